// jdk.internal.misc.Unsafe: reading and writing memory. The tiers have code of their own for single
// accesses; these serve wherever they do not use it.
#include "jdk/unsafe_access.h"

#include <csetjmp>
#include <cstring>

#include "jdk/natives.h"

namespace siphon {
namespace {

char* AddressOf(Handle<> base, int64_t offset) {
  return reinterpret_cast<char*>(base.get().address() + offset);
}

constinit thread_local jmp_buf* fault_landing = nullptr;

// Memory outside the heap may be a mapped file that has shrunk.
template <auto kAccess>
ThrowOr<Value> Guarded(Thread& self, Arguments arguments) {
  jmp_buf landing;
  if (const NoGcScope no_gc; _setjmp(landing) == 0) {
    fault_landing = &landing;
    self.in_unsafe_access = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    const ThrowOr<Value> result = kAccess(self, arguments);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.in_unsafe_access = false;
    fault_landing = nullptr;
    return result;
  }
  self.in_unsafe_access = false;
  return self.Throw(CoreClass::kInternalError,
                    "a fault occurred in an unsafe memory access operation");
}

// All accessors take (Object base, long offset), and then their operands. These are moved as the
// integer type T of the right size, whatever their Java type.
template <typename T>
T* PlaceOf(Arguments arguments) {
  return reinterpret_cast<T*>(AddressOf(arguments.Reference(1), arguments.Long(2)));
}

template <typename T>
T OperandOf(Arguments arguments, int index) {
  if constexpr (sizeof(T) == sizeof(int64_t)) return static_cast<T>(arguments.Long(4 + 2 * index));
  return static_cast<T>(arguments.Int(4 + index));
}

template <typename T>
ThrowOr<Value> Get(Thread& /*self*/, Arguments arguments) {
  return Value(static_cast<int64_t>(LoadAcquire(*PlaceOf<T>(arguments))));
}

ThrowOr<Value> GetBoolean(Thread& self, Arguments arguments) {
  return Value(TRY(Get<uint8_t>(self, arguments)).as_bool());
}

template <typename T, int kOrder>
ThrowOr<Value> Put(Thread& /*self*/, Arguments arguments) {
  T* place = PlaceOf<T>(arguments);
  T value = OperandOf<T>(arguments, 0);
  __atomic_store(place, &value, kOrder);
  return Value();
}

template <typename T, bool kGivesWitness>
ThrowOr<Value> Exchange(Thread& /*self*/, Arguments arguments) {
  T* place = PlaceOf<T>(arguments);
  T witness = OperandOf<T>(arguments, 0);
  const bool stored = CompareAndSwap(*place, witness, OperandOf<T>(arguments, 1));
  return kGivesWitness ? Value(static_cast<int64_t>(witness)) : Value(stored);
}

// A reference without a base lies outside the heap, where the collector does not look.
bool IsInObject(Arguments arguments) { return !arguments.Reference(1).is_null(); }

ThrowOr<Value> GetReference(Thread& self, Arguments arguments) {
  if (!IsInObject(arguments)) return Get<NarrowBits>(self, arguments);
  return Value(Decode(arguments.Reference(1)->LoadAnyReference(arguments.Long(2))));
}

template <int kOrder>
ThrowOr<Value> PutReference(Thread& self, Arguments arguments) {
  if (!IsInObject(arguments)) return Put<NarrowBits, kOrder>(self, arguments);
  arguments.Reference(1)->SetReference(arguments.Long(2), arguments.Reference(4).get());
  __atomic_thread_fence(kOrder);
  return Value();
}

template <bool kGivesWitness>
ThrowOr<Value> ExchangeReference(Thread& self, Arguments arguments) {
  if (!IsInObject(arguments)) return Exchange<NarrowBits, kGivesWitness>(self, arguments);
  // The witness may be a referent.
  if (kGivesWitness) arguments.Reference(1)->LoadAnyReference(arguments.Long(2));
  NarrowRef witness = Encode(arguments.Reference(4).get());
  const bool stored =
      PlaceOf<HeapSlot>(arguments)->CompareAndSwap(witness, Encode(arguments.Reference(5).get()));
  return kGivesWitness ? Value(Decode(witness)) : Value(stored);
}

template <int kOrder>
void Fence(Thread& /*self*/) {
  __atomic_thread_fence(kOrder);
}

void SetMemory(Thread& /*self*/, Unused /*unsafe*/, Handle<> base, int64_t offset, int64_t bytes,
               int8_t value) {
  std::memset(AddressOf(base, offset), value, bytes);
}

void CopyMemory(Thread& /*self*/, Unused /*unsafe*/, Handle<> source, int64_t source_offset,
                Handle<> target, int64_t target_offset, int64_t bytes) {
  std::memmove(AddressOf(target, target_offset), AddressOf(source, source_offset), bytes);
}

// The ranges may overlap.
template <typename T>
void CopySwapped(char* target, const char* source, size_t bytes) {
  const bool goes_down = target > source;
  for (size_t done = 0; done < bytes; done += sizeof(T)) {
    const size_t at = goes_down ? bytes - done - sizeof(T) : done;
    T element;
    std::memcpy(&element, source + at, sizeof(T));
    element = static_cast<T>(__builtin_bswap64(element) >> (64 - 8 * sizeof(T)));
    std::memcpy(target + at, &element, sizeof(T));
  }
}

void CopySwapMemory(Thread& /*self*/, Unused /*unsafe*/, Handle<> source, int64_t source_offset,
                    Handle<> target, int64_t target_offset, int64_t bytes, int64_t element_size) {
  const auto copy = element_size == 2   ? CopySwapped<uint16_t>
                    : element_size == 4 ? CopySwapped<uint32_t>
                                        : CopySwapped<uint64_t>;
  copy(AddressOf(target, target_offset), AddressOf(source, source_offset), bytes);
}

Ref<> GetUncompressedObject(Thread& /*self*/, Unused /*unsafe*/, int64_t address) {
  return Decode(RefFromBits(*reinterpret_cast<uintptr_t*>(address) >> kRefShift));
}

// clang-format off
#define ACCESSORS(Name, T, getter) \
  {"get" #Name, "", Guarded<getter>}, {"get" #Name "Volatile", "", Guarded<getter>}, \
  {"put" #Name, "", Guarded<Put<T, __ATOMIC_RELEASE>>}, \
  {"put" #Name "Volatile", "", Guarded<Put<T, __ATOMIC_SEQ_CST>>}
#define EXCHANGERS(Name, T) \
  {"compareAndSet" #Name, "", Guarded<Exchange<T, false>>}, \
  {"compareAndExchange" #Name, "", Guarded<Exchange<T, true>>}
// clang-format on

constexpr VmNative kNatives[] = {
    ACCESSORS(Boolean, uint8_t, GetBoolean),
    ACCESSORS(Byte, int8_t, Get<int8_t>),
    ACCESSORS(Char, uint16_t, Get<uint16_t>),
    ACCESSORS(Short, int16_t, Get<int16_t>),
    ACCESSORS(Int, int32_t, Get<int32_t>),
    ACCESSORS(Float, int32_t, Get<int32_t>),
    ACCESSORS(Long, int64_t, Get<int64_t>),
    ACCESSORS(Double, int64_t, Get<int64_t>),
    EXCHANGERS(Int, int32_t),
    EXCHANGERS(Long, int64_t),
    {"getReference", "", Guarded<GetReference>},
    {"getReferenceVolatile", "", Guarded<GetReference>},
    {"putReference", "", Guarded<PutReference<__ATOMIC_RELEASE>>},
    {"putReferenceVolatile", "", Guarded<PutReference<__ATOMIC_SEQ_CST>>},
    {"compareAndSetReference", "", Guarded<ExchangeReference<false>>},
    {"compareAndExchangeReference", "", Guarded<ExchangeReference<true>>},
    {"loadFence", "", Native<Fence<__ATOMIC_ACQUIRE>>},
    {"storeFence", "", Native<Fence<__ATOMIC_RELEASE>>},
    {"fullFence", "", Native<Fence<__ATOMIC_SEQ_CST>>},
    {"setMemory0", "", Guarded<Native<SetMemory>>},
    {"copyMemory0", "", Guarded<Native<CopyMemory>>},
    {"copySwapMemory0", "", Guarded<Native<CopySwapMemory>>},
    {"getUncompressedObject", "", Native<GetUncompressedObject>},
};
#undef ACCESSORS
#undef EXCHANGERS

}  // namespace

void AbandonUnsafeAccess() { _longjmp(*fault_landing, 1); }

void RegisterUnsafeAccessNatives() { RegisterVmNatives("jdk/internal/misc/Unsafe", kNatives); }

}  // namespace siphon
