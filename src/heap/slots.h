// Which parts of an object are references. These slots are raw: only a collector may write them.
#pragma once

#include "heap/object.h"
#include "heap/stack_chunk.h"

namespace siphon {

inline constexpr size_t kHeaderSize = sizeof(Object);

inline NarrowRef& RawSlot(HeapSlot& slot) { return slot.value_; }
inline NarrowRef* RawSlotAt(Object* object, size_t offset) {
  return &RawSlot(object->At<HeapSlot>(offset));
}

inline NarrowRef* FirstField(Object* object) { return RawSlotAt(object, kHeaderSize); }

inline bool IsReferenceKind(ObjectKind kind) {
  return kind >= ObjectKind::kSoftReference && kind <= ObjectKind::kPhantomReference;
}

inline std::span<NarrowRef> StaticSlots(Mirror* mirror) {
  return {RawSlotAt(mirror, mirror->klass->instance_size), mirror->static_reference_count};
}

inline std::span<NarrowRef> ElementSlots(Object* object) {
  auto* array = static_cast<Array*>(object);
  return {RawSlotAt(array, Array::kDataOffset), static_cast<size_t>(array->length)};
}

template <typename Visitor>
[[gnu::always_inline]] inline void ForEachSlot(Object* object, Visitor visit) {
  const Class* klass = object->klass;
  if (klass->kind == ObjectKind::kReferenceArray) {
    for (NarrowRef& slot : ElementSlots(object)) visit(slot);
    return;
  }
  if (uint64_t bits = klass->reference_bits; bits != 0) {
    for (; bits != 0; bits &= bits - 1) visit(FirstField(object)[__builtin_ctzll(bits)]);
  } else {
    for (const ReferenceRun& run : klass->reference_runs) {
      for (NarrowRef& slot : std::span(RawSlotAt(object, run.offset), run.count)) visit(slot);
    }
  }
  if (klass->kind == ObjectKind::kMirror) {
    for (NarrowRef& slot : StaticSlots(static_cast<Mirror*>(object))) visit(slot);
  } else if (klass->kind == ObjectKind::kStackChunk) [[unlikely]] {
    ForEachFrozenSlot(*static_cast<StackChunk*>(object), visit);
  }
}

// `offset` is a multiple of 4 inside the object. An array's padding counts, since it is zero.
inline bool IsReferenceSlot(Object* object, size_t offset) {
  const Class* klass = object->klass;
  if (klass->is_array()) {
    return klass->kind == ObjectKind::kReferenceArray && offset >= Array::kDataOffset;
  }
  if (offset >= klass->instance_size) {
    if (klass->kind == ObjectKind::kStackChunk) {
      return IsFrozenSlot(*static_cast<StackChunk*>(object), offset);
    }
    const uint32_t statics = static_cast<Mirror*>(object)->static_reference_count;
    return (offset - klass->instance_size) / sizeof(NarrowRef) < statics;
  }
  if (klass->reference_bits != 0) {
    const size_t bit = (offset - kHeaderSize) / sizeof(NarrowRef);
    return bit < 64 && (klass->reference_bits >> bit & 1) != 0;
  }
  for (const ReferenceRun& run : klass->reference_runs) {
    if (offset - run.offset < run.count * sizeof(NarrowRef)) return true;
  }
  return false;
}

template <typename Visitor>
void ForEachRootSlot(LoaderData& data, Visitor visit) {
  for (RootChunk* chunk = data.roots; chunk != nullptr; chunk = chunk->next) {
    for (NarrowRef& slot : chunk->slots()) visit(slot);
  }
}

}  // namespace siphon
