// Making objects. Each of these may collect, and throws OutOfMemoryError when that does not help.
#pragma once

#include "thread/handles.h"

namespace siphon {

// Zeroed but for its class. The caller sets what Object::Size() needs before the next safepoint.
ThrowOr<Ref<>> AllocateSlowly(Thread& self, Class* klass, size_t bytes);

inline ThrowOr<Ref<>> Allocate(Thread& self, Class* klass, size_t bytes) {
  MayCollect();
  const uint64_t top = self.tlab.top;
  if (top + bytes / kRefScale > self.tlab.end) return AllocateSlowly(self, klass, bytes);
  self.tlab.top = top + bytes / kRefScale;
  Ref<> object = Decode(RefFromBits(top));
  object->klass = klass;
  return object;
}

// Neither initialises the class nor runs a constructor.
inline ThrowOr<Ref<>> NewInstance(Thread& self, Class* klass) {
  return Allocate(self, klass, klass->instance_size);
}
// These throw NegativeArraySizeException too.
ThrowOr<Ref<Array>> NewArray(Thread& self, Class* array_class, int32_t length);
ThrowOr<Ref<Array>> NewPrimitiveArray(Thread& self, BasicType type, int32_t length);
ThrowOr<Ref<ObjectArray>> NewObjectArray(Thread& self, Class* component, int32_t length);
ThrowOr<Ref<Array>> NewMultiArray(Thread& self, Class* array_class,
                                  std::span<const int32_t> lengths);

// Object.clone and System.arraycopy, with all their checks.
ThrowOr<Ref<>> CloneObject(Thread& self, Ref<> original);
ThrowOr<void> CopyArray(Thread& self, Ref<> source, int32_t source_index, Ref<> target,
                        int32_t target_index, int32_t length);
// Like memmove, but another thread never sees a part of an aligned element of up to 8 bytes.
void CopyElements(void* target, const void* source, size_t bytes);
// Called by Object.<init> for an instance of a class with kHasFinalizer.
ThrowOr<void> RegisterFinalizer(Thread& self, Ref<> object);

}  // namespace siphon
