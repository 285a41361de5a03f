// System.arraycopy.
#include "runtime/objects/array_copy.h"

#include <algorithm>
#include <cstring>

#include "runtime/objects/allocation.h"

namespace siphon {
namespace {

// The first and the last sizeof(T) bytes, which may overlap.
template <typename T>
void CopyEnds(char* target, const char* source, size_t bytes) {
  T first, last;
  memcpy(&first, source, sizeof(T));
  memcpy(&last, source + bytes - sizeof(T), sizeof(T));
  memcpy(target, &first, sizeof(T));
  memcpy(target + bytes - sizeof(T), &last, sizeof(T));
}

using Piece [[gnu::vector_size(16)]] = int64_t;  // One vector register.

struct Line {
  Piece parts[2];
};

const char* ElementName(const Class* array_class) {
  switch (array_class->element_type) {
    case BasicType::kBoolean:
      return "boolean";
    case BasicType::kChar:
      return "char";
    case BasicType::kFloat:
      return "float";
    case BasicType::kDouble:
      return "double";
    case BasicType::kByte:
      return "byte";
    case BasicType::kShort:
      return "short";
    case BasicType::kInt:
      return "int";
    case BasicType::kLong:
      return "long";
    default:
      return "object array";
  }
}

[[gnu::cold]] Thrown ThrowTypeMismatch(Thread& self, const Class* source, const Class* target) {
  constexpr CoreClass kType = CoreClass::kArrayStoreException;
  if (!source->is_array()) {
    return self.Throw(kType, "arraycopy: source type {} is not an array", source->ExternalName());
  }
  if (!target->is_array()) {
    return self.Throw(kType, "arraycopy: destination type {} is not an array",
                      target->ExternalName());
  }
  return self.Throw(kType, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                    ElementName(source), ElementName(target));
}

[[gnu::cold]] Thrown ThrowElementMismatch(Thread& self, const Class* source, const Class* target) {
  constexpr CoreClass kType = CoreClass::kArrayStoreException;
  if (!target->IsSubtypeOf(source)) {
    return self.Throw(kType, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                      source->ExternalName(), target->ExternalName());
  }
  return self.Throw(kType,
                    "arraycopy: element type mismatch: can not cast one of the elements of {}[] to "
                    "the type of the destination array, {}",
                    source->ExternalName(), target->ExternalName());
}

[[gnu::cold]] Thrown ThrowBadRange(Thread& self, Ref<Array> source, int32_t source_index,
                                   Ref<Array> target, int32_t target_index, int32_t length) {
  constexpr CoreClass kType = CoreClass::kArrayIndexOutOfBoundsException;
  const auto out_of_bounds = [&](const char* what, int64_t index, Ref<Array> array) {
    return self.Throw(kType, "arraycopy: {} index {} out of bounds for {}[{}]", what, index,
                      ElementName(array->klass), int32_t{array->length});
  };
  if (source_index < 0) return out_of_bounds("source", source_index, source);
  if (target_index < 0) return out_of_bounds("destination", target_index, target);
  if (length < 0) return self.Throw(kType, "arraycopy: length {} is negative", length);
  const int64_t source_end = int64_t{source_index} + length;
  if (source_end > source->length) return out_of_bounds("last source", source_end, source);
  return out_of_bounds("last destination", int64_t{target_index} + length, target);
}

// A marker may read any of them meanwhile. Up to this size glibc moves aligned elements whole;
// beyond it, it may use an instruction that goes byte by byte.
void MoveWholeReferences(NarrowRef* target, const HeapSlot* source, size_t bytes) {
  constexpr size_t kMostMovedInRegisters = 2048;
  if (bytes > kMostMovedInRegisters) return CopyElements(target, source, bytes);
  std::memmove(target, source, bytes);
}

// Stops at the first element that does not fit, and returns how many were copied.
int32_t CopyCheckingEach(NarrowRef* target, const HeapSlot* source, int32_t length,
                         const Class* component) {
  for (int32_t i = 0; i < length; ++i) {
    const NarrowRef element = source[i].LoadAcquire();
    if (element != kNullRef && !Decode(element)->IsInstanceOf(component)) return i;
    StoreRelease(target[i], element);
  }
  return length;
}

// A copy goes in pieces of so many elements.
constexpr int32_t kPieceLength = 256 * 1024;

// The ranges have been checked.
ThrowOr<void> CopyInPieces(Thread& self, Ref<> source, int32_t source_index, Ref<> target,
                           int32_t target_index, int32_t length) {
  const bool goes_backwards = source == target && target_index > source_index;
  HandleScope scope(self);
  const Handle<> from = scope.New(source);
  const Handle<> to = scope.New(target);
  for (int32_t left = length; left > 0;) {
    const int32_t count = std::min(left, kPieceLength);
    const int32_t first = goes_backwards ? left - count : length - left;
    TRY(CopyArray(self, from.get(), source_index + first, to.get(), target_index + first, count));
    left -= count;
    self.Poll();
  }
  return {};
}

}  // namespace

// memmove promises nothing about the units in which it moves. Here each access is a whole number of
// elements, and no element crosses a cache line.
void CopyElements(void* target, const void* source, size_t bytes) {
  auto* to = static_cast<char*>(target);
  const auto* from = static_cast<const char*>(source);
  if (bytes < 16) {
    if (bytes >= 8) return CopyEnds<uint64_t>(to, from, bytes);
    if (bytes >= 4) return CopyEnds<uint32_t>(to, from, bytes);
    if (bytes >= 2) return CopyEnds<uint16_t>(to, from, bytes);
    if (bytes == 1) *to = *from;
    return;
  }
  if (bytes <= sizeof(Line)) return CopyEnds<Piece>(to, from, bytes);

  const auto load = [from](size_t offset) {
    Line line;
    memcpy(&line.parts[0], from + offset, sizeof(Piece));
    memcpy(&line.parts[1], from + offset + sizeof(Piece), sizeof(Piece));
    return line;
  };
  const auto store = [to](size_t offset, Line line) {
    memcpy(to + offset, &line.parts[0], sizeof(Piece));
    memcpy(to + offset + sizeof(Piece), &line.parts[1], sizeof(Piece));
  };
  const size_t last = bytes - sizeof(Line);
  const Line head = load(0), tail = load(last);
  const size_t misalignment = reinterpret_cast<uintptr_t>(to) % sizeof(Line);
  if (static_cast<size_t>(to - from) >= bytes) {
    for (size_t at = sizeof(Line) - misalignment; at < last; at += sizeof(Line))
      store(at, load(at));
  } else {
    auto at = static_cast<ptrdiff_t>(last - (misalignment + last) % sizeof(Line));
    for (; at > 0; at -= sizeof(Line)) store(at, load(at));
  }
  store(0, head);
  store(last, tail);
}

bool CopyReferences(Ref<Array> source, int32_t source_index, Ref<Array> target,
                    int32_t target_index, int32_t length) {
  const HeapSlot* origin = &source->Element<HeapSlot>(source_index);
  int32_t copied = length;
  HeapSlot::StoreRange(
      {target->data<HeapSlot>(NoGcScope()) + target_index, static_cast<size_t>(length)},
      [&](NarrowRef* first) {
        if (source->klass == target->klass || source->IsInstanceOf(target->klass)) {
          MoveWholeReferences(first, origin, length * sizeof(NarrowRef));
        } else {
          copied = CopyCheckingEach(first, origin, length, target->klass->component);
        }
      });
  return copied == length;
}

ThrowOr<void> CopyArray(Thread& self, Ref<> source, int32_t source_index, Ref<> target,
                        int32_t target_index, int32_t length) {
  if (source == nullptr || target == nullptr) return self.Throw(CoreClass::kNullPointerException);
  const Class* source_class = source->klass;
  const Class* target_class = target->klass;
  const bool holds_references = source_class->kind == ObjectKind::kReferenceArray &&
                                target_class->kind == ObjectKind::kReferenceArray;
  if (!holds_references && (source_class != target_class || !source_class->is_array())) {
    return ThrowTypeMismatch(self, source_class, target_class);
  }
  Ref<Array> from = source.As<Array>();
  Ref<Array> to = target.As<Array>();
  if ((source_index | target_index | length) < 0 || length > from->length - source_index ||
      length > to->length - target_index) {
    return ThrowBadRange(self, from, source_index, to, target_index, length);
  }
  if (length > kPieceLength)
    return CopyInPieces(self, source, source_index, target, target_index, length);

  if (!holds_references) {
    const NoGcScope no_gc;
    const int shift = source_class->element_shift;
    char* first = to->data<char>(no_gc) + (size_t(target_index) << shift);
    const char* origin = from->data<char>(no_gc) + (size_t(source_index) << shift);
    if (shift == 0) {
      memmove(first, origin, length);
    } else {
      CopyElements(first, origin, size_t(length) << shift);
    }
    return {};
  }
  if (CopyReferences(from, source_index, to, target_index, length)) return {};
  return ThrowElementMismatch(self, source_class->component, target_class->component);
}

}  // namespace siphon
