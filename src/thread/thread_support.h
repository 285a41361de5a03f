// The interface through which threads reach the layers that know frames and classes.
#pragma once

#include "thread/thread.h"

namespace siphon {

struct CompiledCode;
struct JavaFrame;

struct ThreadSupport {
  // As stack_walk.h describes them.
  void (&walk_frames)(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit);
  void (&visit_frame_roots)(Thread& thread, FunctionRef<void(NarrowRef&, uintptr_t fp)> visit,
                            FunctionRef<void(CompiledCode&)> note_code);

  // Makes the throwable by its constructor. `message` may be null.
  Thrown (&throw_new)(Thread& self, CoreClass type, const char* message);
  // Needs no stack.
  Thrown (&throw_stack_overflow)(Thread& self);
};
inline constinit const ThreadSupport* thread_support = nullptr;

}  // namespace siphon
