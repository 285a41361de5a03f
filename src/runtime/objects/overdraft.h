// Objects that must exist although the heap is full: those that optimized code did without, once
// its frame goes back to the interpreter. Failing to make them would skip the frame's handlers.
#pragma once

#include "thread/thread.h"

namespace siphon {

// An instance, or an array of `length`. If a collection finds no room it lies beyond the heap's
// limit, and other allocations fail until that is made up for. It throws nothing, and gives null
// only if the addresses for that are used up too.
Ref<> AllocateWithOverdraft(Thread& self, Class* klass, int32_t length);
bool IsHeapOverdrawn();

}  // namespace siphon
