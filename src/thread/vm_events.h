// What the VM tells those who watch it. A listener runs on the thread to which the event happens,
// in running mode, and the VM behaves the same without it: what the VM needs done goes through an
// interface instead (vm/wiring.cc).
#pragma once

#include "base/event_source.h"
#include "thread/exhausted.h"
#include "thread/handles.h"

namespace siphon {

struct CompiledCode;
struct InstructionEvent;

// What a virtual thread's notifyJvmti methods tell, in the order of a first mount and the next.
enum class VirtualStep : uint8_t {
  kMounting,
  kStarted,
  kUnmounting,
  kUnmounted,
  kMounted,
  kEnding,
  kActingAsCarrier,
  kActingAsItself,
};

// A time in which a platform thread has slept.
struct EndedWait {
  enum Kind : uint8_t { kEnter, kWait, kPark, kSleep };
  Kind kind;
  int64_t start_nanos;
  int64_t timeout_nanos = kForever;
  Handle<> monitor = {};
  bool has_timed_out = false;
  Handle<> waker = {};  // The java.lang.Thread that released the monitor, or that notified.
};

struct EndedCompilation {
  const Method& method;
  int64_t start_nanos;
  size_t code_bytes;
  bool is_optimized = false;
  bool is_loop_entry = false;
  const char* failure = nullptr;
};

struct VmEvents {
  // The listeners of these must not collect.

  // Before the call has a frame. Threads that race may each report it.
  EventSource<Method&> first_call;
  EventSource<Thread&, const EndedCompilation&> compilation_ended;
  // With the innermost method at that place, its bci, and the reason.
  EventSource<const Method&, int, const char*> deoptimized;
  EventSource<Thread&, const EndedWait&> wait_ended;
  // Around a time that a continuation may spend off its carrier. The first has all the frames, and
  // the monitor that it wants, if any. The second has none yet.
  EventSource<Thread&, Ref<>> leaving_carrier;
  EventSource<Thread&> back_on_carrier;
  // On the thread that starts another, which has yet to run.
  EventSource<Thread&, Thread&> thread_spawned;
  // An object for which the thread's buffer had no zeroed room.
  EventSource<Thread&, const Class*> slow_allocation;
  // Under the code cache's lock, or at a safepoint.
  EventSource<const CompiledCode&> code_installed, code_freed;
  // At the collection's safepoint.
  EventSource<> collection_starts, collection_ends;
  // At the redefinition's safepoint, once the class has its new version.
  EventSource<Class*> class_redefined;

  // The listeners of these may block and collect.

  // While the thread has its java.lang.Thread, before and after all of the program's code on it.
  EventSource<Thread&> thread_started, thread_ending;
  // Only once a tool holds the method that tells it (debugging/control.h).
  EventSource<Thread&, Handle<>, VirtualStep> virtual_thread;
  // Not for array classes, nor for those that an image has loaded or linked already.
  EventSource<Thread&, Class*> class_loaded, class_prepared;
  // As `slow_allocation`, but the object has its size by now.
  EventSource<Thread&, Handle<>> object_allocated;
  // A listener may put another function in its place.
  EventSource<Thread&, Method&, const void*&> native_binding;
  // Before the JNI reads or writes a field. The object is null for a static one, and a reference is
  // written as a jobject.
  EventSource<Thread&, Field&, Handle<>> jni_field_read;
  EventSource<Thread&, Field&, Handle<>, uint64_t> jni_field_write;
  // Before a thread sleeps for a lock, and once it has it.
  EventSource<Thread&, Handle<>> monitor_contended, monitor_entered;
  // Around Object.wait: with its nanoseconds or kForever, and with whether they ran out.
  EventSource<Thread&, Handle<>, int64_t> monitor_waiting;
  EventSource<Thread&, Handle<>, bool> monitor_waited;

  // Before an instruction that is marked or whose thread is traced (debugging/control.h), with the
  // anchor at its frame and the whole operand stack in memory.
  EventSource<Thread&, InstructionEvent&> instruction;
  // In the frame of a native method on a traced thread, unless it throws. The second has the bits
  // of the result.
  EventSource<Thread&, Method&> native_entered;
  EventSource<Thread&, Method&, uint64_t&> native_returning;
  // These three are posted where Thread::is_unwinding_watched, with the anchor at the frame in
  // question. The first may come again for the same throw, whenever unwinding is taken up anew.
  // If a listener of the first two takes the exception from an interpreted frame, that goes on.
  EventSource<Thread&> unwinding_starts, frame_unwinding;
  EventSource<Thread&, Handle<>> exception_caught;

  // Before an OutOfMemoryError is thrown, with its message.
  EventSource<Thread&, Exhausted, const char*> out_of_memory;
  // After the thread's handler has dealt with the throwable.
  EventSource<Thread&, Handle<>> uncaught_exception;
  // After CatchQuitSignal(), on the signal dispatcher and inside a HandleScope.
  EventSource<Thread&> quit_signal;
};
inline constinit VmEvents vm_events;

}  // namespace siphon
