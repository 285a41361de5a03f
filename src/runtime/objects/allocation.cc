#include "runtime/objects/allocation.h"

#include <cstring>
#include <utility>

#include "heap/allocator.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "runtime/objects/finalization.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

Thrown ThrowNegativeLength(Thread& self, int32_t length) {
  return self.Throw(CoreClass::kNegativeArraySizeException, "{}", length);
}

ThrowOr<Ref<Array>> NewNestedArrays(Thread& self, Class* array_class,
                                    std::span<const int32_t> lengths) {
  Ref<Array> array = TRY(NewArray(self, array_class, lengths[0]));
  if (lengths.size() == 1) return array;
  int32_t made = 0;
  if (lengths.size() == 2 && lengths[1] <= Array::kMaxLength) {
    // Rows that fit in the thread's buffer take no handle.
    Class* row_class = array_class->component;
    const size_t words = Array::SizeFor(row_class->element_shift, lengths[1]) / kRefScale;
    for (; made < lengths[0] && self.tlab.top + words <= self.tlab.end; ++made) {
      const NarrowRef row = RefFromBits(std::exchange(self.tlab.top, self.tlab.top + words));
      Decode(row)->klass = row_class;
      Decode<Array>(row)->length = lengths[1];
      array->Element<HeapSlot>(made).Store(row);
    }
  }
  HandleScope scope(self);
  const Handle<ObjectArray> outer = scope.New(array.As<ObjectArray>());
  for (int32_t i = made; i < lengths[0]; ++i) {
    Ref<Array> inner = TRY(NewNestedArrays(self, array_class->component, lengths.subspan(1)));
    outer->Set(i, inner);
  }
  return outer.get();
}

Ref<> Announce(Thread& self, Ref<> object) {
  HandleScope scope(self);
  const Handle<> kept = scope.New(object);
  vm_events.object_allocated.Post(self, kept);
  return kept.get();
}

}  // namespace

ThrowOr<Ref<>> AllocateSlowly(Thread& self, Class* klass, size_t bytes) {
  Ref<> object = AllocateOrCollect(self, bytes);
  if (object == nullptr) return ThrowOutOfMemory(self, Exhausted::kHeap);
  object->klass = klass;
  vm_events.slow_allocation.Post(self, klass);
  if (vm_events.object_allocated.has_listeners() && klass->kind != ObjectKind::kMirror &&
      !klass->is_array()) {
    object = Announce(self, object);
  }
  barrier::AfterSlowAllocation(object.raw(NoGcScope()), bytes);
  return object;
}

ThrowOr<Ref<Array>> NewArray(Thread& self, Class* array_class, int32_t length) {
  if (length < 0) return ThrowNegativeLength(self, length);
  if (length > Array::kMaxLength) return ThrowOutOfMemory(self, Exhausted::kArrayLength);
  const size_t bytes = Array::SizeFor(array_class->element_shift, length);
  const bool is_slow = self.tlab.top + bytes / kRefScale > self.tlab.end;
  Ref<Array> array = TRY(Allocate(self, array_class, bytes)).As<Array>();
  array->length = length;
  if (is_slow && vm_events.object_allocated.has_listeners()) {
    array = Announce(self, array).As<Array>();
    barrier::AfterSlowAllocation(array.raw(NoGcScope()), bytes);
  }
  return array;
}

ThrowOr<Ref<Array>> NewPrimitiveArray(Thread& self, BasicType type, int32_t length) {
  return NewArray(self, BasicArrayClass(type), length);
}

ThrowOr<Ref<ObjectArray>> NewObjectArray(Thread& self, Class* component, int32_t length) {
  Class* array_class = TRY(ArrayClassOf(self, component));
  return TRY(NewArray(self, array_class, length)).As<ObjectArray>();
}

ThrowOr<Ref<Array>> NewMultiArray(Thread& self, Class* array_class,
                                  std::span<const int32_t> lengths) {
  // JVMS 6.5 multianewarray: a negative length counts even after one that is zero.
  for (const int32_t length : lengths) {
    if (length < 0) return ThrowNegativeLength(self, length);
  }
  return NewNestedArrays(self, array_class, lengths);
}

ThrowOr<Ref<>> CloneObject(Thread& self, Ref<> original) {
  Class* klass = original->klass;
  const bool is_reference =
      klass->kind >= ObjectKind::kSoftReference && klass->kind <= ObjectKind::kPhantomReference;
  if (!klass->is_array() && (!klass->Has(Class::kCloneable) || is_reference)) {
    return self.Throw(CoreClass::kCloneNotSupportedException, "{}", klass->ExternalName());
  }
  HandleScope scope(self);
  const Handle<> source = scope.New(original);
  const size_t size = original->Size();
  Ref<> clone = TRY(Allocate(self, klass, size));
  if (klass->is_array() && size > kLargestArrayWithFreeStores) {
    const int32_t length = clone.As<Array>()->length = source.get().As<Array>()->length;
    const Handle<> kept = scope.New(clone);
    TRY(CopyArray(self, source.get(), 0, clone, 0, length));
    return kept.get();
  }
  CopyElements(&clone->At<char>(sizeof(Object)), &source->At<char>(sizeof(Object)),
               size - sizeof(Object));
  barrier::AfterCloning(clone.raw(NoGcScope()));
  if (klass->kind == ObjectKind::kClassLoader) clone.As<LoaderObject>()->data = nullptr;
  if (!klass->Has(Class::kHasFinalizer)) return clone;
  const Handle<> kept = scope.New(clone);
  TRY(RegisterFinalizer(self, clone));
  return kept.get();
}

ThrowOr<void> RegisterFinalizer(Thread& self, Ref<> object) {
  if (!is_finalization_enabled) return {};
  TRY(CallStatic(self, CoreClass::kFinalizer, "register", "(Ljava/lang/Object;)V", {object}));
  return {};
}

}  // namespace siphon
