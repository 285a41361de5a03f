#include "runtime/objects/overdraft.h"

#include "base/address_map.h"
#include "heap/allocator.h"
#include "heap/spaces.h"
#include "runtime/objects/collection.h"

namespace siphon {
namespace {

// Part of the spare addresses at the end of the old generation.
constexpr size_t kMostOverdraft = 16 * kMiB;

Ref<> Overdraw(Thread& self, size_t bytes) {
  return Ref<>(
      AllocateOld(self.tlab, bytes, spaces.old.start + spaces.sizes.max.usable() + kMostOverdraft));
}

}  // namespace

bool IsHeapOverdrawn() { return spaces.old.used() > spaces.sizes.max.usable(); }

Ref<> AllocateWithOverdraft(Thread& self, Class* klass, int32_t length) {
  MayCollect();
  const size_t bytes =
      klass->is_array() ? Array::SizeFor(klass->element_shift, length) : klass->instance_size;
  // An error may unwind thousands of frames, and each must not cost a vain collection.
  Ref<> object = IsHeapOverdrawn() ? Overdraw(self, bytes) : nullptr;
  if (object == nullptr) object = AllocateOrCollect(self, bytes);
  if (object == nullptr) object = Overdraw(self, bytes);
  if (object == nullptr) return nullptr;
  object->klass = klass;
  if (klass->is_array()) object.As<Array>()->length = length;
  return object;
}

}  // namespace siphon
