// A routine cannot collect, so it allocates only from what is left of its thread's buffer, and
// declines when that is too little.
#pragma once

#include "codegen/tool_needs.h"
#include "codegen/x64/routines/routine.h"
#include "thread/thread.h"

namespace siphon::routines {

// Where the next object will lie, if it has no more than so many bytes. They are all zero.
inline Ref<> RoomFor(size_t bytes) {
  const auto& tlab = Thread::Current()->tlab;
  const bool fits = tlab.top + bytes / kRefScale <= tlab.end && bytes <= kMaxBytes;
  return fits && !tool_needs.sees_vm_allocations ? Decode(RefFromBits(tlab.top)) : nullptr;
}

// These give null if there is no room.
inline Ref<> TryAllocate(Class* klass, size_t bytes) {
  Ref<> object = RoomFor(bytes);
  if (object == nullptr) return nullptr;
  Thread::Current()->tlab.top += bytes / kRefScale;
  object->klass = klass;
  return object;
}

inline Ref<Array> TryNewArray(Class* klass, int32_t length) {
  if (length < 0) return nullptr;
  Ref<Array> array = TryAllocate(klass, Array::SizeFor(klass->element_shift, length)).As<Array>();
  if (array != nullptr) array->length = length;
  return array;
}

inline uint64_t Result(Ref<> made) {
  return made != nullptr ? BitsOf(Encode(made)) : kRoutineDeclined;
}

}  // namespace siphon::routines
