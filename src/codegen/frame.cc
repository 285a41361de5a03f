#include "codegen/frame.h"

#include <algorithm>
#include <utility>

#include "codegen/code_cache.h"
#include "codegen/method_state.h"
#include "codegen/reference_map.h"
#include "codegen/stubs.h"
#include "codegen/switching.h"
#include "codegen/tiers.h"
#include "thread/handles.h"

namespace siphon {
namespace {

constexpr int kReturnAddressOffset = 8;
constexpr int kArgumentsOffset = 16;

void VisitJvmsFrame(const Frame& frame, SlotVisitor visit) {
  const int arguments = frame.method->argument_slots;
  for (const uint32_t slot : ReferenceSlots(*frame.method, frame.bci)) {
    // The map is of the frame before the instruction, which may have consumed operands since.
    const uintptr_t address = frame.fp + SlotOffset(static_cast<int>(slot), arguments);
    if (address < frame.sp) return;
    visit(*reinterpret_cast<NarrowRef*>(address));
  }
}

}  // namespace

int BaselineBci(const CompiledCode& code, uintptr_t pc) {
  const auto offset = static_cast<uint32_t>(pc - code.start());
  const CodePosition* after = std::partition_point(
      code.positions.begin(), code.positions.end(),
      [&](const CodePosition& position) { return position.pc_offset < offset; });
  return after[-1].info;
}

bool FrameWalker::is_called_from_vm() const {
  return frame_.At<uintptr_t>(kReturnAddressOffset) == stubs.call_from_vm_return;
}

void FrameWalker::Next() {
  const uintptr_t caller_fp = frame_.At<uintptr_t>(0);
  if (is_called_from_vm()) {
    Resume(*reinterpret_cast<FrameAnchor*>(caller_fp + kSavedAnchorOffset));
    return;
  }
  frame_.pc = frame_.At<uintptr_t>(kReturnAddressOffset);
  if (frame_.pc == stubs.return_to_frozen) [[unlikely]] {
    while (continuation_->fp <= frame_.fp) continuation_ = continuation_->parent;
    if (frozen_ == Frozen::kSkip) {
      return Resume({continuation_->fp, continuation_->base(), stubs.continuation_return});
    }
    frame_.pc = frame_.At<uintptr_t>(kReturnAddressOffset) = ThawMore(*continuation_);
  }
  frame_.sp = frame_.fp + kArgumentsOffset + frame_.method->argument_slots * size_t{kSlotSize};
  frame_.fp = caller_fp;
  IdentifyFrame(frame_);
}

void FrameWalker::Resume(FrameAnchor anchor) {
  // A stub with no frame of its own may have been called straight from C++.
  while (anchor.fp != 0 && anchor.pc == stubs.call_from_vm_return) {
    anchor = *reinterpret_cast<FrameAnchor*>(anchor.fp + kSavedAnchorOffset);
  }
  frame_.fp = anchor.fp;
  frame_.sp = anchor.sp;
  frame_.pc = anchor.pc;
  if (!done()) IdentifyFrame(frame_);
}

void IdentifyFrame(Frame& frame) {
  frame.code = FindCode(frame.pc);
  if (frame.code != nullptr) {
    frame.tier = frame.code->tier;
    frame.method = frame.code->method;
    frame.bci = frame.tier == Tier::kBaseline ? BaselineBci(*frame.code, frame.pc) : 0;
    return;
  }
  MethodState* state = frame.At<Ptr32<MethodState>>(kStateOffset);
  frame.method = state->method;
  if (frame.method->code == nullptr) {
    frame.tier = Tier::kNative;
    frame.bci = kEntryBci;
  } else {
    frame.tier = Tier::kInterpreter;
    frame.bci =
        static_cast<int>(frame.At<Ptr32<uint8_t>>(kBytecodePointerOffset) - state->quick_code());
  }
}

Method& MethodOfFrame(uintptr_t fp, uintptr_t pc) {
  if (const CompiledCode* code = FindCode(pc)) return *code->method;
  return *Frame{.fp = fp}.At<Ptr32<MethodState>>(kStateOffset)->method;
}

bool WalkMethodsOf(const Frame& frame, FunctionRef<bool(const JavaFrame&)> visit) {
  if (frame.tier != Tier::kOptimized) {
    return visit({frame.method, std::max(frame.bci, 0), frame.tier, false, frame.fp});
  }
  // Each is reported one step late, when it is known not to be the outermost.
  JavaFrame held{nullptr, 0, frame.tier, true, frame.fp};
  const bool goes_on = tiers->walk_inlined_methods(frame, [&](Method* method, int bci) {
    if (held.method != nullptr && !visit(held)) return false;
    held.method = method;
    held.bci = std::max(bci, 0);
    return true;
  });
  held.is_inlined = false;
  return goes_on && visit(held);
}

void VisitSlotsOfFrame(const Frame& frame, SlotVisitor visit) {
  if (frame.tier == Tier::kOptimized) return tiers->visit_optimized_frame(frame, visit);
  VisitJvmsFrame(frame, visit);
}

void WalkFramesOf(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit) {
  FrameWalker walker(thread);
  while (!walker.done() && WalkMethodsOf(walker.frame(), visit)) walker.Next();
}

void VisitRootsInFramesOf(Thread& thread, FunctionRef<void(NarrowRef&, uintptr_t fp)> visit,
                          FunctionRef<void(CompiledCode&)> note_code) {
  // A frame keeps alive its class and what its code embeds. Those slots are updated by their
  // owners, so the visitor gets copies, which last as long as the safepoint in the unused handle
  // slots.
  NarrowRef* next_copy = thread.handle_top;
  const void* recently_kept[256] = {};
  const auto is_new = [&](const void* owner) {
    const void*& entry = recently_kept[(Address32(owner) * 0x9e3779b9U) >> 24];
    return std::exchange(entry, owner) != owner;
  };
  for (FrameWalker walker(thread, Frozen::kSkip); !walker.done(); walker.Next()) {
    const Frame& frame = walker.frame();
    const auto visit_slot = [&](NarrowRef& slot) {
      if (slot != kNullRef) visit(slot, frame.fp);
    };
    const auto keep = [&](NarrowRef object) {
      if (next_copy == thread.handle_limit) GrowHandles(thread);
      *next_copy = object;
      visit_slot(*next_copy++);
    };
    const auto keep_loader = [&](const LoaderData* data) {
      if (data->holder != nullptr && is_new(data)) keep(*data->holder);
    };
    keep_loader(frame.method->version()->owner);
    VisitSlotsOfFrame(frame, visit_slot);
    if (frame.code == nullptr || !is_new(frame.code)) continue;
    note_code(*frame.code);
    if (frame.tier != Tier::kOptimized) continue;
    for (const LoaderData* data : frame.code->loaders) keep_loader(data);
    for (const uint32_t offset : frame.code->references) {
      keep(*reinterpret_cast<NarrowRef*>(frame.code->start() + offset));
    }
  }
}

}  // namespace siphon
