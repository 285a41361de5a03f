// Objects that must exist although the heap is full: those that optimized code did without, once
// its frame goes back to the interpreter. Failing to make them would skip the frame's handlers.
#pragma once

#include "thread/thread.h"

namespace siphon {

// An instance, or an array of `length`. If a collection finds no room it lies beyond the heap's
// limit, and other allocations fail until that is made up for. It throws nothing, and gives null
// only if the addresses for that are used up too.
Ref<> AllocateWithOverdraft(Thread& self, Class* klass, int32_t length);
// For the frames of a continuation, which get half as much. A virtual thread that could not unmount
// would keep its carrier from the threads that it waits for. The caller sets the chunk's size.
ThrowOr<Ref<StackChunk>> AllocateChunkWithOverdraft(Thread& self, size_t bytes);
bool IsHeapOverdrawn();

}  // namespace siphon
