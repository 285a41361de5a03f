// Local references are slots on the thread's handle stack. None holds null, so a null slot in the
// innermost frame is a deleted one, which the next reference reuses.
#pragma once

#include "thread/handles.h"

namespace siphon {

// Whoever hands a JNIEnv to native code opens one of these first, in running mode. It frees the
// references made meanwhile.
class LocalFrame {
 public:
  explicit LocalFrame(Thread& self) : LocalFrame(self, /*is_pushed=*/false) {}
  ~LocalFrame() {
    if (!is_pushed_) {
      while (Pop()) {
      }
    }
    self_.handle_top = base_;
    self_.jni_frame_base = outer_base_;
    state = outer_state_;
  }
  LocalFrame(const LocalFrame&) = delete;

  // How many more references native code may make.
  static ptrdiff_t Room(const Thread& self) {
    return self.handle_base + kMostHandles - self.handle_top - kReservedSlots;
  }
  // `object` is not null. Without room, it throws OutOfMemoryError and gives null.
  static NarrowRef* Add(Thread& self, Ref<> object) {
    if (state.holes != 0) return FillHole(self, object);
    const bool has_room =
        Room(self) > 0 && (self.handle_top != self.handle_limit || TryGrowHandles(self));
    return has_room ? NewHandle(self, object).slot() : AddWithoutRoom(self, object);
  }
  static void Delete(Thread& self, NarrowRef* slot);
  // PushLocalFrame and PopLocalFrame. False if no pushed frame is open.
  static void Push(Thread& self) { new LocalFrame(self, /*is_pushed=*/true); }
  static bool Pop() {
    if (state.pushed == nullptr) return false;
    DeletePushed();
    return true;
  }
  // Leaves no state, as for a thread that detaches, whose references belong to no frame.
  static void ForgetAll();

  // Of the innermost frame. Generated code opens and closes frames by itself while it is empty.
  struct State {
    size_t holes;
    NarrowRef* first_hole;  // There is none below this.
    LocalFrame* pushed;     // The innermost frame, if native code opened it.
  };
  static const State* CurrentState() { return &state; }

 private:
  // For the VM's own handles, so that it can go on when native code has used up the rest.
  static constexpr ptrdiff_t kReservedSlots = 1 << 17;

  static inline constinit thread_local State state{};

  LocalFrame(Thread& self, bool is_pushed)
      : self_(self),
        base_(self.handle_top),
        outer_base_(self.jni_frame_base),
        outer_state_(state),
        is_pushed_(is_pushed) {
    self.jni_frame_base = base_;
    state = {0, nullptr, is_pushed ? this : nullptr};
  }
  static NarrowRef* FillHole(Thread& self, Ref<> object);
  [[gnu::cold]] static NarrowRef* AddWithoutRoom(Thread& self, Ref<> object);
  static void DeletePushed();

  Thread& self_;
  NarrowRef* base_;
  NarrowRef* outer_base_;
  State outer_state_;
  bool is_pushed_;
};

}  // namespace siphon
