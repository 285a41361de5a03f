// Frames and the calling convention.
//
// The caller pushes the arguments in order, 8 bytes a slot; a long or a double takes two slots and
// lies in the second. It puts the Method in rbx and calls Method::entry. The callee owns the
// arguments from then on, and pops them. Any result comes back in rax, floating point as its bits.
// r15 holds the Thread and rbp the frame; no other register survives a call, and rsp is not
// aligned.
//
// Optimized code calls Method::register_entry instead. It makes room for the same slots, but leaves
// the first nine unwritten and passes them in registers. Optimized code takes them from there, and
// for any other callee an adapter fills the slots. So a frame looks the same however it was called.
//
// A reference is a NarrowRef everywhere, so a field is at [reference * kRefScale + offset]. It is
// zero-extended when pushed or returned. In a local slot only its low half counts.
//
// The interpreter and the baseline share this frame. An optimized frame has the same first three
// rows, and is its own affair below them.
//
//        arguments, which are the first locals
//   fp+8 return address
//   fp   caller's fp
//   fp-8 the MethodState, and at fp-4 the bytecode pointer (the baseline leaves both unset)
//        other locals
//        operand stack
#pragma once

#include "thread/stack_walk.h"

namespace siphon {

struct CompiledCode;

inline constexpr int kSlotSize = 8;
inline constexpr int kStateOffset = -8;
inline constexpr int kBytecodePointerOffset = -4;
inline constexpr int kLinkageSlots = 3;  // Between the arguments and the other locals.
// In the frame of the stub through which C++ calls Java: the anchor from before the call.
inline constexpr int kSavedAnchorOffset = -64;
// The position of a frame that is still being entered: it has only its arguments, and no handlers.
inline constexpr int kEntryBci = -1;

// From fp. The operand stack continues the locals: its slot i is local max_locals + i.
constexpr int SlotOffset(int slot, int argument_slots) {
  return (argument_slots + 1 - slot - (slot < argument_slots ? 0 : kLinkageSlots)) * kSlotSize;
}

// One frame on the machine's stack.
struct Frame {
  uintptr_t fp = 0;
  uintptr_t sp = 0;  // The lowest address that is its own: a callee's arguments are not.
  uintptr_t pc = 0;  // Where it goes on, just after a call.
  Tier tier = Tier::kNative;
  Method* method = nullptr;  // Of an optimized frame, the outermost.
  CompiledCode* code = nullptr;
  int bci = 0;  // Unless it is optimized.

  template <typename T>
  T& At(int offset) const {
    return *reinterpret_cast<T*>(fp + offset);
  }
};

// Of the instruction in baseline code whose call returns to `pc`.
int BaselineBci(const CompiledCode& code, uintptr_t pc);

// Fills in what follows from its fp and pc.
void IdentifyFrame(Frame& frame);
Method& MethodOfFrame(uintptr_t fp, uintptr_t pc);
// The activations that it stands for. False if `visit` ended the walk.
bool WalkMethodsOf(const Frame& frame, FunctionRef<bool(const JavaFrame&)> visit);
// Those that hold references, null or not.
void VisitSlotsOfFrame(const Frame& frame, SlotVisitor visit);

// What becomes of the frames of a running continuation that are still in its chunks. A collector
// finds them there, and a signal handler cannot thaw them.
enum class Frozen : uint8_t { kThaw, kSkip };

// The one frame walker: for (FrameWalker walker(thread); !walker.done(); walker.Next()).
class FrameWalker {
 public:
  explicit FrameWalker(const Thread& thread, Frozen frozen = Frozen::kThaw)
      : continuation_(thread.continuation), frozen_(frozen) {
    Resume(thread.anchor);
  }

  bool done() const { return frame_.fp == 0; }
  const Frame& frame() const { return frame_; }
  // Whether C++ called this frame, rather than the next Java frame.
  bool is_called_from_vm() const;
  void Next();

 private:
  void Resume(FrameAnchor anchor);
  Frame frame_;
  ContinuationEntry* continuation_;
  Frozen frozen_;
};

// For ThreadSupport. Others call WalkJavaFrames() and VisitFrameRoots().
void WalkFramesOf(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit);
void VisitRootsInFramesOf(Thread& thread, FunctionRef<void(NarrowRef&, uintptr_t fp)> visit,
                          FunctionRef<void(CompiledCode&)> note_code);

// Where a thread goes on, with its frame pointer, stack pointer and result register set to these.
struct Continuation {
  uintptr_t pc;
  uintptr_t fp;
  uintptr_t sp;
  uint64_t result;
};

}  // namespace siphon
