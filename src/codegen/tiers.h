// The interface through which the code that the tiers share reaches each tier, and through which a
// tier reaches the policy that moves methods between them.
#pragma once

#include <memory>
#include <optional>

#include "codegen/frame.h"

namespace siphon {

struct FrameEdits;
struct MethodState;

struct Tiers {
  // Fills in quick_code(), for the interpreter.
  void (&translate_bytecode)(MethodState& state);

  // Generated code calls these three at their own addresses. They may collect.

  // Runs a native method whose frame is the newest. Gives the bits of the result.
  uint64_t (&run_native_method)(Thread& self, Method& method, uint64_t* first_argument);
  // A countdown ran out, or is 0 under -Xcomp. They give the next tier's code to go on in, at the
  // entry or at the loop that starts at `bci`, or 0.
  uintptr_t (&interpreted_code_is_hot)(Thread& self, Method& method, int bci);
  uintptr_t (&baseline_code_is_hot)(Thread& self, Method& method, int bci);

  // What a debugger has changed in an optimized frame of `self` that now ends, or null. It does not
  // collect.
  std::unique_ptr<FrameEdits> (&take_frame_edits)(Thread& self, const Frame& frame);

  // At a safepoint, just before it is freed.
  void (&forget_optimized_code)(const CompiledCode& code);

  // Only the optimizer knows the layout of its frames.

  // The innermost method first. Stops, and returns false, when `visit` does.
  bool (&walk_inlined_methods)(const Frame& frame, FunctionRef<bool(Method*, int bci)> visit);
  // Each slot that holds a reference, once: its own arguments too, but not a callee's.
  void (&visit_optimized_frame)(const Frame& frame, SlotVisitor visit);
  // An exception is pending, and all frames newer than `frame` are dead, though still walkable from
  // the anchor. Gives nothing if the frame is simply to be dropped; the unwinder then releases the
  // locks that were taken under its fp. Otherwise it gives where to go on.
  std::optional<Continuation> (&unwind_optimized_frame)(Thread& self, const Frame& frame);
  // A signal arose at an instruction of `code`. True if `context`, a ucontext_t, was redirected.
  bool (&handle_optimized_fault)(Thread& self, CompiledCode& code, int signal, void* context);
};
inline constinit const Tiers* tiers = nullptr;

}  // namespace siphon
