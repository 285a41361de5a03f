// The layout of Java objects. Their references are HeapSlots, which only the barrier writes.
#pragma once

#include "base/address_map.h"
#include "heap/barrier.h"
#include "heap/ref.h"
#include "metaspace/class.h"
#include "metaspace/core_classes.h"

namespace siphon {

struct Object {
  // The status word. It is zero in a new object, and changed by compare-and-swap.
  static constexpr uint32_t kLockedBit = 1;
  static constexpr uint32_t kContendedBit = 2;  // A thread sleeps until the lock is free.
  static constexpr int kAgeShift = 2;
  static constexpr uint32_t kAgeMask = 15 << kAgeShift;
  static constexpr int kHashShift = 6;  // The hash is 0 until it is asked for.

  Ptr32<Class> klass;
  uint32_t status;

  template <typename T>
  T& At(size_t offset) {
    static_assert(!std::is_same_v<T, NarrowRef>, "a reference in an object is a HeapSlot");
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(this) + offset);
  }
  template <typename T = Object>
  Ref<T> GetReference(size_t offset) {
    return Decode<T>(At<HeapSlot>(offset).Load());
  }
  // For a field that the program has chosen, which may be a Reference's referent.
  NarrowRef LoadAnyReference(size_t offset) {
    const HeapSlot& slot = At<HeapSlot>(offset);
    if (LoadAcquire(*barrier::referent_switch)) barrier::BeforeLoad(&slot, Encode(this));
    return slot.LoadAcquire();
  }
  void SetReference(size_t offset, Ref<> value) { At<HeapSlot>(offset).Store(Encode(value)); }
  bool IsInstanceOf(const Class* type) const { return klass->IsSubtypeOf(type); }
  // In bytes, a multiple of kRefScale.
  size_t Size() const;
};

struct Array : Object {
  static constexpr size_t kLengthOffset = 8;
  static constexpr size_t kDataOffset = 16;
  static constexpr int32_t kMaxLength = INT32_MAX - 2;

  int32_t length;
  uint32_t padding;

  template <typename T>
  T& Element(size_t index) {
    return At<T>(kDataOffset + index * sizeof(T));
  }
  template <typename T>
  T* data(const NoGcScope& /*proof*/) {
    return &At<T>(kDataOffset);
  }
  static size_t SizeFor(int element_shift, size_t length) {
    return AlignUp(kDataOffset + (length << element_shift), kRefScale);
  }
};

struct ObjectArray : Array {
  template <typename T = Object>
  Ref<T> Get(int32_t index) {
    return Decode<T>(Element<HeapSlot>(index).Load());
  }
  void Set(int32_t index, Ref<> value) { Element<HeapSlot>(index).Store(Encode(value)); }
};

// The classes below have their first fields at fixed offsets. Field layout sees to that, and boot
// checks it.

// A java.lang.Class. The static fields of `described` follow its own, with the references first.
struct Mirror : Object {
  Ptr32<Class> described;
  uint32_t size;
  uint32_t static_reference_count;  // They start at klass->instance_size.
};

struct LoaderObject : Object {
  Ptr32<LoaderData> data;  // Null until first needed.
};

struct ReferenceObject : Object {
  HeapSlot referent;
  HeapSlot queue;
  HeapSlot next;
  HeapSlot discovered;
};

inline bool IsReferent(const Field& field) {
  return field.offset == offsetof(ReferenceObject, referent) && !field.is_static() &&
         field.holder == ClassOf(CoreClass::kReference);
}

struct String : Object {
  static constexpr uint8_t kLatin1 = 0, kUtf16 = 1;

  HeapSlot value;
  int32_t hash;
  uint8_t coder;

  Ref<Array> bytes() const { return Decode<Array>(value.Load()); }
  // It is or was in the string table, which must hear when it moves.
  bool& is_interned() { return At<bool>(core.offsets.string_is_interned); }
  int32_t length() const { return bytes()->length >> coder; }
  char16_t CharAt(int32_t i) const {
    return coder == kLatin1 ? bytes()->Element<uint8_t>(i) : bytes()->Element<char16_t>(i);
  }
};

// A jdk.internal.vm.StackChunk: a piece of a continuation's stack, word for word. Ahead of the
// frames may come a Sleeper's address, the continuation's locks, and a stub's saved registers.
// After the words comes a bit for each, set if its low half is a reference: see heap/stack_chunk.h.
struct StackChunk : Object {
  uint32_t pc;      // Of the newest frame.
  uint32_t fp;      // The same, as an index.
  uint32_t origin;  // The low half of the address that word 0 had, for the saved frame pointers.
  uint32_t depth;   // The words of the older chunks' frames.
  uint32_t lock_count;
  uint16_t saved_words;
  bool has_sleeper;
  bool is_mapped;
  HeapSlot parent;  // The next older chunk.
  uint32_t size;    // In words. Those from `sp` up to `bottom` are in use.
  uint32_t sp;
  uint32_t bottom;

  uint64_t* words() { return reinterpret_cast<uint64_t*>(this + 1); }
  uint64_t* bitmap() { return words() + size; }
  bool is_empty() const { return sp == bottom; }
  uint32_t IndexOf(uintptr_t old_address) const {
    return (static_cast<uint32_t>(old_address) - origin) / sizeof(uint64_t);
  }
  static size_t SizeFor(size_t word_count) {
    return sizeof(StackChunk) + (word_count + (word_count + 63) / 64) * sizeof(uint64_t);
  }
};

inline size_t Object::Size() const {
  if (klass->kind < ObjectKind::kMirror) return klass->instance_size;
  if (klass->is_array()) {
    return Array::SizeFor(klass->element_shift, static_cast<const Array*>(this)->length);
  }
  if (klass->kind == ObjectKind::kMirror) return static_cast<const Mirror*>(this)->size;
  return StackChunk::SizeFor(static_cast<const StackChunk*>(this)->size);
}

inline Ref<Mirror> MirrorOf(const Class* klass) { return Decode<Mirror>(*klass->mirror); }

using SlotVisitor = FunctionRef<void(NarrowRef&)>;

}  // namespace siphon
