#include "debugging/activations.h"

#include <algorithm>
#include <map>

#include "codegen/frame_edits.h"
#include "codegen/frozen_frames.h"
#include "codegen/reference_map.h"
#include "codegen/stubs.h"
#include "debugging/control.h"
#include "optimizer/frames.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

// Not the frame's address, which changes when a continuation is moved: the id of its stack, and the
// height of its outermost activation.
using FrameKey = std::pair<int64_t, int>;

constinit Mutex<LockRank::kFrameEdits> edits_lock;
constinit std::map<FrameKey, std::unique_ptr<FrameEdits>>* all_edits GUARDED_BY(edits_lock) =
    nullptr;

FrameKey KeyOf(const Local& local) {
  return {local.stack.id(), local.activation.height - local.activation.inlining_depth};
}

// The edits last until the frame goes on.
FrameEdits* FindEdits(const Local& local) {
  const MutexLock lock(edits_lock);
  if (all_edits == nullptr) return nullptr;
  const auto found = all_edits->find(KeyOf(local));
  const bool fits = found != all_edits->end() && found->second->pc == local.activation.frame.pc;
  return fits ? found->second.get() : nullptr;
}

// At a safepoint.
FrameEdits& BeginEdits(const Local& local) {
  if (FrameEdits* begun = FindEdits(local)) return *begun;
  AbandonCode(*local.activation.frame.code);
  const MutexLock lock(edits_lock);
  if (all_edits == nullptr) all_edits = new std::map<FrameKey, std::unique_ptr<FrameEdits>>();
  return *((*all_edits)[KeyOf(local)] = std::make_unique<FrameEdits>(local.activation.frame.pc));
}

int ValueSlot(const Local& local) { return local.slot + SlotCount(local.type) - 1; }

// Optimized code that is still being entered will be called again, with the arguments in the frame.
bool IsInPlace(const Activation& activation) {
  return activation.frame.tier != Tier::kOptimized || activation.bci == kEntryBci;
}

uint64_t& PlaceOf(const Local& local) {
  const Activation& activation = local.activation;
  return activation.frame.At<uint64_t>(
      SlotOffset(ValueSlot(local), activation.method->argument_slots));
}

LocalAccess CheckType(const Local& local) {
  const Method& method = *local.activation.method;
  const int bci = local.activation.bci;
  const int count = bci == kEntryBci ? method.argument_slots : method.code->max_locals;
  if (local.slot < 0 || local.slot >= count) return LocalAccess::kNoSuchSlot;
  const SlotType found = SlotTypesAt(method, bci)[local.slot];
  if (found == SlotType::kUnusable || found == SlotType::kSecondHalf) {
    return LocalAccess::kNoSuchSlot;
  }
  return found == SlotTypeOf(local.type) ? LocalAccess::kDone : LocalAccess::kOtherType;
}

std::vector<InspectedSlot> Inspect(const Activation& activation) {
  // The frame lists its activations from the innermost, and the depth counts from the other end.
  std::vector<std::vector<InspectedSlot>> of_each;
  ReadOptimizedFrame(activation.frame,
                     [&](Method& /*method*/, int /*bci*/, std::span<const InspectedSlot> slots) {
                       of_each.emplace_back(slots.begin(), slots.end());
                     });
  return of_each.rbegin()[activation.inlining_depth];
}

// An object that escape analysis has removed is allocated for it.
LocalAccess Realize(Thread* stopper, const Local& local, InspectedSlot found, uint64_t& bits) {
  bits = found.bits;
  if (found.replaced == nullptr) return LocalAccess::kDone;
  FrameEdits* edits = FindEdits(local);
  if (edits == nullptr || edits->objects.empty()) {
    if (stopper == nullptr) return LocalAccess::kNeedsSafepoint;
    edits = &BeginEdits(local);
    if (!AllocateReplacedObjects(*stopper, local.activation.frame, *edits)) {
      return LocalAccess::kNoMemory;
    }
  }
  bits = BitsOf(*edits->objects[found.bits]);
  return LocalAccess::kDone;
}

LocalAccess ReadOptimized(Thread* stopper, const Local& local, uint64_t& bits) {
  const FrameEdits* edits = FindEdits(local);
  for (size_t i = edits != nullptr ? edits->slots.size() : 0; i-- > 0;) {
    const FrameEdits::Slot& edit = edits->slots[i];
    if (edit.activation != local.activation.inlining_depth || edit.slot != ValueSlot(local)) {
      continue;
    }
    bits = edit.object != nullptr ? BitsOf(*edit.object) : edit.bits;
    return LocalAccess::kDone;
  }
  return Realize(stopper, local, Inspect(local.activation)[ValueSlot(local)], bits);
}

// `base` is what the keys of locks are counted from.
bool VisitActivationsOf(const Frame& frame, uintptr_t base,
                        FunctionRef<bool(const Activation&)> visit) {
  const bool is_called_from_vm = frame.At<uintptr_t>(kSlotSize) == stubs.call_from_vm_return;
  const auto key = static_cast<uint32_t>(frame.fp - base);
  if (frame.tier != Tier::kOptimized) {
    return visit({frame, frame.method, frame.bci, 0, is_called_from_vm, key});
  }
  int depth = 0;
  WalkInlinedMethods(frame, [&](Method* /*method*/, int /*bci*/) { return ++depth, true; });
  return WalkInlinedMethods(frame, [&](Method* method, int bci) {
    --depth;
    return visit({frame, method, bci, depth, depth == 0 && is_called_from_vm, key});
  });
}

Ref<> ContinuationOf(NarrowRef virtual_thread) {
  return Decode(virtual_thread)->GetReference(core.offsets.virtual_continuation);
}

// With those of the continuations that it was running. False if `visit` ended the walk.
bool VisitFrozen(Ref<> continuation, FunctionRef<bool(const Activation&)> visit) {
  Ref<> child = continuation->GetReference(core.offsets.continuation_child);
  if (child != nullptr && !VisitFrozen(child, visit)) return false;
  const NoGcScope no_gc;
  for (Ref<StackChunk> next = TailOf(continuation); next != nullptr;
       next = Decode<StackChunk>(next->parent.Load())) {
    StackChunk& chunk = *next.raw(no_gc);
    const auto base = reinterpret_cast<uintptr_t>(chunk.words() + chunk.bottom + chunk.depth);
    const auto expand = [&](const Frame& frame) { return VisitActivationsOf(frame, base, visit); };
    if (!ForEachFrozenFrame(chunk, expand)) return false;
  }
  return true;
}

}  // namespace

JavaStack::JavaStack(Thread& thread, StackPart part) : thread_(&thread), part_(part) {
  const bool is_virtual = part == StackPart::kCurrent && VirtualThreadEntry(thread) != nullptr;
  java_thread_ = is_virtual ? thread.current_thread : thread.java_thread;
}

void JavaStack::ForEachActivation(FunctionRef<bool(const Activation&)> visit) const {
  if (is_frozen()) {
    VisitFrozen(ContinuationOf(java_thread_), visit);
    return;
  }
  const ContinuationEntry* border =
      part_ != StackPart::kWhole ? VirtualThreadEntry(*thread_) : nullptr;
  for (FrameWalker walker(*thread_); !walker.done(); walker.Next()) {
    const Frame& frame = walker.frame();
    if (border != nullptr && part_ == StackPart::kCurrent && frame.fp == border->fp) return;
    if (border != nullptr && part_ == StackPart::kPlatform && frame.fp < border->fp) continue;
    if (!VisitActivationsOf(frame, 0, visit)) return;
  }
}

std::span<const LockEntry> JavaStack::Locks() const {
  if (is_frozen()) return FrozenLocksOf(ContinuationOf(java_thread_));
  const std::span<const LockEntry> all(thread_->lock_base, thread_->lock_top);
  const ContinuationEntry* border = VirtualThreadEntry(*thread_);
  if (border == nullptr || part_ == StackPart::kWhole) return all;
  const std::span<const LockEntry> inner = LocksOf(*thread_, *border);
  return part_ == StackPart::kCurrent ? inner : all.first(all.size() - inner.size());
}

std::vector<Activation> JavaStack::All() const {
  std::vector<Activation> all;
  ForEachActivation([&](const Activation& activation) { return all.push_back(activation), true; });
  int height = static_cast<int>(all.size());
  for (Activation& activation : all) activation.height = --height;
  return all;
}

int JavaStack::Height() const {
  int height = -1;
  ForEachActivation([&](const Activation& /*activation*/) { return ++height, true; });
  return height;
}

int64_t JavaStack::id() const {
  Ref<> java_thread = Decode(java_thread_);
  return java_thread != nullptr ? java_thread->At<int64_t>(core.offsets.thread_id) : 0;
}

LocalAccess ReadLocal(Thread* stopper, const Local& local, Value& value) {
  LocalAccess outcome = CheckType(local);
  if (outcome != LocalAccess::kDone) return outcome;
  uint64_t bits = 0;
  if (IsInPlace(local.activation)) {
    bits = PlaceOf(local);
  } else {
    outcome = ReadOptimized(stopper, local, bits);
  }
  value = SlotCount(local.type) == 2 ? bits : static_cast<uint32_t>(bits);
  return outcome;
}

LocalAccess WriteLocal(Thread* stopper, const Local& local, Value value) {
  if (const LocalAccess fault = CheckType(local); fault != LocalAccess::kDone) return fault;
  const Activation& activation = local.activation;
  if (activation.frame.tier == Tier::kOptimized && stopper == nullptr) {
    return LocalAccess::kNeedsSafepoint;
  }
  if (IsInPlace(activation)) {
    if (activation.frame.tier == Tier::kOptimized) AbandonCode(*activation.frame.code);
    PlaceOf(local) = value.bits;
    return LocalAccess::kDone;
  }
  const bool is_reference = local.type == BasicType::kReference;
  BeginEdits(local).slots.push_back({activation.inlining_depth, ValueSlot(local), value.bits,
                                     is_reference ? NewGlobalHandle(value.as_object()) : nullptr});
  return LocalAccess::kDone;
}

bool HasOptimizedLocks(const Activation& activation) { return !IsInPlace(activation); }

LocalAccess ReadLocks(Thread* stopper, const JavaStack& stack, const Activation& activation,
                      std::vector<Ref<>>& locks) {
  const Local any{stack, activation, 0, BasicType::kReference};
  for (const InspectedSlot lock : ReadOptimizedLocks(activation.frame, activation.inlining_depth)) {
    // Code that is about to wait for a lock is already past the instruction.
    if (lock.replaced == nullptr &&
        std::ranges::count(stack.Locks(), RefFromBits(lock.bits), &LockEntry::object) == 0) {
      continue;
    }
    uint64_t bits = 0;
    const LocalAccess outcome = Realize(stopper, any, lock, bits);
    if (outcome != LocalAccess::kDone) return outcome;
    locks.push_back(Decode(RefFromBits(bits)));
  }
  return LocalAccess::kDone;
}

void ForEachReferenceIn(const Activation& activation, FunctionRef<void(int slot, Ref<>)> visit) {
  const Frame& frame = activation.frame;
  const std::vector<InspectedSlot> slots =
      IsInPlace(activation) ? std::vector<InspectedSlot>() : Inspect(activation);
  bool has_replaced = false;
  const std::vector<SlotType> types = SlotTypesAt(*activation.method, activation.bci);
  for (int slot = 0; slot < std::ssize(types); ++slot) {
    if (types[slot] != SlotType::kReference) continue;
    if (IsInPlace(activation)) {
      const int offset = SlotOffset(slot, activation.method->argument_slots);
      if (frame.fp + offset >= frame.sp) visit(slot, Decode(frame.At<NarrowRef>(offset)));
    } else if (slot < std::ssize(slots) && slots[slot].replaced != nullptr) {
      has_replaced = true;
    } else if (slot < std::ssize(slots)) {
      visit(slot, Decode(RefFromBits(slots[slot].bits)));
    }
  }
  if (has_replaced) VisitOptimizedFrame(frame, [&](NarrowRef& held) { visit(-1, Decode(held)); });
}

std::unique_ptr<FrameEdits> TakeFrameEdits(Thread& self, const Frame& frame) {
  if (LoadWithoutLock(&all_edits) == nullptr) return nullptr;
  const JavaStack stack(self);
  const MutexLock lock(edits_lock);
  const auto first = all_edits->lower_bound({stack.id(), 0});
  if (first == all_edits->end() || first->first.first != stack.id()) return nullptr;
  int height = 0;
  stack.ForEachActivation([&](const Activation& activation) {
    height = activation.frame.fp == frame.fp ? 0 : height + 1;
    return true;
  });
  auto taken = all_edits->extract({stack.id(), height});
  return taken && taken.mapped()->pc == frame.pc ? std::move(taken.mapped()) : nullptr;
}

}  // namespace siphon
