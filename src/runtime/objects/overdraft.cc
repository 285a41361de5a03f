#include "runtime/objects/overdraft.h"

#include "base/address_map.h"
#include "heap/allocator.h"
#include "heap/spaces.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/collection.h"

namespace siphon {
namespace {

// Part of the spare addresses at the end of the old generation.
constexpr size_t kMostOverdraft = 16 * kMiB;

Ref<> AllocateOrOverdraw(Thread& self, size_t bytes, size_t most_overdraft) {
  const auto overdraw = [&] {
    const uintptr_t limit = spaces.old.start + spaces.sizes.max.usable() + most_overdraft;
    return Ref<>(AllocateOld(self.tlab, bytes, limit));
  };
  // An error may unwind thousands of frames, and each must not cost a vain collection.
  Ref<> object = IsHeapOverdrawn() ? overdraw() : nullptr;
  if (object == nullptr) object = AllocateOrCollect(self, bytes);
  return object != nullptr ? object : overdraw();
}

}  // namespace

bool IsHeapOverdrawn() { return spaces.old.used() > spaces.sizes.max.usable(); }

Ref<> AllocateWithOverdraft(Thread& self, Class* klass, int32_t length) {
  MayCollect();
  const size_t bytes =
      klass->is_array() ? Array::SizeFor(klass->element_shift, length) : klass->instance_size;
  Ref<> object = AllocateOrOverdraw(self, bytes, kMostOverdraft);
  if (object == nullptr) return nullptr;
  object->klass = klass;
  if (klass->is_array()) object.As<Array>()->length = length;
  return object;
}

ThrowOr<Ref<StackChunk>> AllocateChunkWithOverdraft(Thread& self, size_t bytes) {
  Class* klass = ClassOf(CoreClass::kStackChunk);
  if (self.tlab.top + bytes / kRefScale <= self.tlab.end) {
    return TRY(Allocate(self, klass, bytes)).As<StackChunk>();
  }
  Ref<> chunk = AllocateOrOverdraw(self, bytes, kMostOverdraft / 2);
  if (chunk == nullptr) return ThrowOutOfMemory(self, Exhausted::kHeap);
  if (IsHeapOverdrawn()) LendToHeap(bytes, kMostOverdraft / 2);
  chunk->klass = klass;
  barrier::AfterSlowAllocation(chunk.raw(NoGcScope()), bytes);
  return chunk.As<StackChunk>();
}

}  // namespace siphon
