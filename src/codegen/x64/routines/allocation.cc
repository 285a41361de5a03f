// Natives and copies that make an object whose class is known only at run time.
#include "codegen/x64/routines/allocation.h"

namespace siphon::routines {
namespace {

uint64_t NewArray(NarrowRef component, int32_t length) {
  if (component == kNullRef) return kRoutineDeclined;
  Class* klass = LoadAcquire(Decode<Mirror>(component)->described->array_class);
  return klass != nullptr ? Result(TryNewArray(klass, length)) : kRoutineDeclined;
}

uint64_t Clone(NarrowRef original) {
  Class* klass = Decode(original)->klass;
  if (!klass->is_array() && (klass->kind != ObjectKind::kPlain || !klass->Has(Class::kCloneable) ||
                             klass->Has(Class::kHasFinalizer))) {
    return kRoutineDeclined;
  }
  const size_t size = Decode(original)->Size();
  Ref<> clone = TryAllocate(klass, size);
  if (clone == nullptr) return kRoutineDeclined;
  std::memcpy(&clone->At<char>(sizeof(Object)), &Decode(original)->At<char>(sizeof(Object)),
              size - sizeof(Object));
  barrier::AfterCloning(clone.raw(NoGcScope()));
  return Result(clone);
}

uint64_t CopyOfRange(ArrayOf<HeapSlot> original, int32_t from, int32_t end, NarrowRef type) {
  if (!original.Covers(from, 0) || end < from || type == kNullRef) return kRoutineDeclined;
  Class* klass = Decode<Mirror>(type)->described;
  if (klass->kind != ObjectKind::kReferenceArray) return kRoutineDeclined;
  Ref<Array> copy = TryNewArray(klass, end - from);
  if (copy == nullptr) return kRoutineDeclined;
  const std::span<HeapSlot> elements(&copy->Element<HeapSlot>(0),
                                     std::min(end, original.length()) - from);
  std::memcpy(static_cast<void*>(elements.data()), original.data() + from, elements.size_bytes());
  barrier::AfterCloning(copy.raw(NoGcScope()));
  if (Decode(original.reference)->IsInstanceOf(klass)) return Result(copy);
  // The copy is checked, since another thread may be changing the original.
  const Class* component = klass->component;
  for (const HeapSlot& slot : elements) {
    Ref<> element = Decode(slot.Load());
    if (element != nullptr && !element->IsInstanceOf(component)) return kRoutineDeclined;
  }
  return Result(copy);
}

uint64_t CopyOf(ArrayOf<HeapSlot> original, int32_t length, NarrowRef type) {
  return CopyOfRange(original, 0, length, type);
}

}  // namespace

using enum CpuFeature;

SIPHON_ROUTINE(kReflectNewArray, Define<NewArray>{.needs = kPlain});
SIPHON_ROUTINE(kClone, Define<Clone>{.needs = kPlain});
SIPHON_ROUTINE(kCopyOfAsType, Define<CopyOf>{.needs = kPlain});
SIPHON_ROUTINE(kCopyOfRangeAsType, Define<CopyOfRange>{.needs = kPlain});

}  // namespace siphon::routines
