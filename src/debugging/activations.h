// A stack as the JVMS describes it, whichever tiers run it: its activations and their locals.
//
// The stack's thread is the caller's own or stands still, and nothing collects while a
// JavaStack is in use. Only a walk of the caller's own stack may.
#pragma once

#include <memory>
#include <vector>

#include "codegen/frame.h"
#include "runtime/calls.h"

namespace siphon {

struct FrameEdits;

struct Activation {
  Frame frame;  // The machine's, which an inlined activation shares.
  Method* method;
  int bci;  // kEntryBci if it is native, or is still being entered.
  int inlining_depth;
  bool is_called_from_vm;
  uint32_t lock_key;  // What LockEntry::frame is for the frame, without its recursive bit.
  // How many lie beneath it, which is the same all its life. Only JavaStack::All() counts them.
  int height = 0;
};

class JavaStack {
 public:
  explicit JavaStack(Thread& thread, StackPart part = StackPart::kCurrent);
  // That of a virtual thread whose frames are all in the heap. They can be read, but not written.
  explicit JavaStack(Ref<> unmounted_thread) : java_thread_(Encode(unmounted_thread)) {}

  bool is_frozen() const { return thread_ == nullptr; }

  // The newest first. It ends early when `visit` returns false.
  void ForEachActivation(FunctionRef<bool(const Activation&)> visit) const;
  std::vector<Activation> All() const;
  // Of the newest activation. -1 if there is none.
  int Height() const;
  // That of its java.lang.Thread.
  int64_t id() const;
  // Oldest first. They include those of a monitor that it waits at.
  std::span<const LockEntry> Locks() const;

 private:
  Thread* thread_ = nullptr;
  StackPart part_ = StackPart::kCurrent;
  NarrowRef java_thread_;
};

enum class LocalAccess {
  kDone,
  kNoSuchSlot,  // Or it holds nothing there.
  kOtherType,
  kNeedsSafepoint,  // The frame is optimized, and must be changed first.
  kNoMemory,
};

// One variable of an activation from JavaStack::All(). A type narrower than int counts as int.
struct Local {
  const JavaStack& stack;
  const Activation& activation;
  int slot;
  BasicType type;
};

// `stopper` is the thread that holds a safepoint, or null. A local that optimized code has not kept
// reads as zero; tool_needs.h says which it keeps.
LocalAccess ReadLocal(Thread* stopper, const Local& local, Value& value);
LocalAccess WriteLocal(Thread* stopper, const Local& local, Value value);

// Whether only ReadLocks() knows its locks, since some may be on no lock stack.
bool HasOptimizedLocks(const Activation& activation);
// Oldest first, with those that were eliminated, whose objects this allocates.
LocalAccess ReadLocks(Thread* stopper, const JavaStack& stack, const Activation& activation,
                      std::vector<Ref<>>& locks);

// Those in its locals and operands, null or not. What an object holds that was never allocated
// comes with the slot -1.
void ForEachReferenceIn(const Activation& activation, FunctionRef<void(int slot, Ref<>)> visit);

// For Tiers.
std::unique_ptr<FrameEdits> TakeFrameEdits(Thread& self, const Frame& frame);

}  // namespace siphon
