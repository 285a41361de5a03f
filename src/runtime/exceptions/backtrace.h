// Backtraces that are allocated before they are needed, for when the heap is full.
#pragma once

#include "thread/handles.h"

namespace siphon {

ThrowOr<Ref<>> NewBlankBacktrace(Thread& self);
// The throwable's backtrace is a blank one. Records as many frames as fit, and does not collect.
void FillInBlankBacktrace(Thread& thread, Ref<> throwable);

}  // namespace siphon
