#include "jni/local_frame.h"

#include "runtime/exceptions/exceptions.h"

namespace siphon {

void LocalFrame::Delete(Thread& self, NarrowRef* slot) {
  // Arguments and class references lie elsewhere, and go when the native method returns.
  if (slot < self.handle_base || slot >= self.handle_top || *slot == kNullRef) return;
  *slot = kNullRef;
  if (slot < self.jni_frame_base) return;
  if (state.holes++ == 0 || slot < state.first_hole) state.first_hole = slot;
  while (state.holes != 0 && self.handle_top[-1] == kNullRef) {
    --self.handle_top;
    --state.holes;
  }
}

NarrowRef* LocalFrame::FillHole(Thread& self, Ref<> object) {
  NarrowRef* slot = state.first_hole;
  while (*slot != kNullRef) ++slot;
  CHECK(slot < self.handle_top);
  state.first_hole = slot + 1;
  --state.holes;
  *slot = Encode(object);
  return slot;
}

NarrowRef* LocalFrame::AddWithoutRoom(Thread& self, Ref<> object) {
  // ExceptionOccurred must not answer that nothing was thrown.
  if (object == self.exception() && Room(self) > -kReservedSlots / 2) {
    return NewHandle(self, object).slot();
  }
  if (!self.has_exception()) static_cast<void>(ThrowOutOfMemory(self, Exhausted::kLocalReferences));
  return nullptr;
}

void LocalFrame::ForgetAll() {
  while (Pop()) {
  }
  state = {};
}

void LocalFrame::DeletePushed() { delete state.pushed; }

}  // namespace siphon
