// What the VM tells those who watch it. A listener runs on the thread to which the event happens,
// in running mode, and the VM behaves the same without it: what the VM needs done goes through an
// interface instead (vm/wiring.cc).
#pragma once

#include "base/event_source.h"
#include "thread/exhausted.h"
#include "thread/handles.h"

namespace siphon {

struct VmEvents {
  // The listeners of these must not collect.

  // Before the call has a frame. Threads that race may each report it.
  EventSource<Method&> first_call;
  // An object for which the thread's buffer had no zeroed room.
  EventSource<Thread&, const Class*> slow_allocation;

  // The listeners of these may block and collect.

  // Before each instruction that is interpreted, with the anchor at that frame and the whole
  // operand stack in memory. A change of its listeners is followed by UpdateInstructionEvents().
  EventSource<Thread&> instruction;
  // Before an OutOfMemoryError is thrown, with its message.
  EventSource<Thread&, Exhausted, const char*> out_of_memory;
  // After the thread's handler has dealt with the throwable.
  EventSource<Thread&, Handle<>> uncaught_exception;
  // After CatchQuitSignal(), on the signal dispatcher and inside a HandleScope.
  EventSource<Thread&> quit_signal;
};
inline constinit VmEvents vm_events;

}  // namespace siphon
