// What a debugger has changed in an optimized frame. The frame's code is invalid by then, so the
// changes wait here for the deoptimization that comes as soon as the frame goes on.
#pragma once

#include <vector>

#include "thread/handles.h"

namespace siphon {

struct FrameEdits {
  struct Slot {
    int activation;  // Counted from the outermost that the frame stands for.
    int slot;
    uint64_t bits;
    NarrowRef* object;  // A global handle in place of the bits, or null.
  };

  explicit FrameEdits(uintptr_t stopped_at) : pc(stopped_at) {}
  ~FrameEdits() {
    for (NarrowRef* object : objects) DeleteGlobalHandle(object);
    for (const Slot& slot : slots) DeleteGlobalHandle(slot.object);
  }
  FrameEdits(const FrameEdits&) = delete;

  uintptr_t pc;
  // Global handles of all the objects that escape analysis had removed, or of none.
  std::vector<NarrowRef*> objects;
  std::vector<Slot> slots;  // A later one wins.
};

}  // namespace siphon
