// jdk.internal.misc.Unsafe: layouts, classes, native memory and parking. The library has checked
// most arguments.
#include <time.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "jdk/parking.h"
#include "jni/binding.h"
#include "metaspace/held_symbol.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/exposed_statics.h"
#include "runtime/reflection/reflection.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

constexpr char kUnsafe[] = "jdk/internal/misc/Unsafe";

template <bool kStatic>
ThrowOr<const Field*> FieldOfKind(Thread& self, Handle<> reflected) {
  const Field* field = FieldOfReflected(reflected.get());
  if (field->is_static() != kStatic) return self.Throw(CoreClass::kIllegalArgumentException);
  return field;
}

template <bool kStatic>
ThrowOr<int64_t> FieldOffset(Thread& self, Unused /*unsafe*/, Handle<> reflected) {
  const Field* field = TRY(FieldOfKind<kStatic>(self, reflected));
  NoteExposedField(*field);
  return field->offset;
}

ThrowOr<Class*> StaticFieldBase(Thread& self, Unused /*unsafe*/, Handle<> reflected) {
  return TRY(FieldOfKind<true>(self, reflected))->holder.get();
}

ThrowOr<int64_t> NamedFieldOffset(Thread& self, Unused /*unsafe*/, Class* klass,
                                  Handle<String> name) {
  const Field* field = klass->FindDeclaredField(ToModifiedUtf8(name.get()));
  if (field == nullptr) return self.Throw(CoreClass::kInternalError);
  NoteExposedField(*field);
  return field->offset;
}

ThrowOr<void> CheckArrayClass(Thread& self, const Class* klass) {
  if (klass->is_array()) return {};
  return self.Throw(CoreClass::kIllegalArgumentException, "not an array class");
}

ThrowOr<int32_t> ArrayBaseOffset(Thread& self, Unused /*unsafe*/, Class* klass) {
  TRY(CheckArrayClass(self, klass));
  return static_cast<int32_t>(Array::kDataOffset);
}

ThrowOr<int32_t> ArrayIndexScale(Thread& self, Unused /*unsafe*/, Class* klass) {
  TRY(CheckArrayClass(self, klass));
  return 1 << klass->element_shift;
}

bool ShouldBeInitialized(Thread& /*self*/, Unused /*unsafe*/, Class* klass) {
  return !klass->is_array() && !klass->is_primitive() && !klass->is_initialized();
}

ThrowOr<void> Initialize(Thread& self, Unused unsafe, Class* klass) {
  if (!ShouldBeInitialized(self, unsafe, klass)) return {};
  return EnsureInitialized(self, klass);
}

ThrowOr<Ref<>> AllocateInstance(Thread& self, Unused /*unsafe*/, Class* klass) {
  if (klass == nullptr) return self.Throw(CoreClass::kNullPointerException);
  if (klass->is_primitive()) return self.Throw(CoreClass::kInstantiationException);
  if (klass->is_array() || klass->is_interface() || klass->Is(kAccAbstract)) {
    return self.Throw(CoreClass::kInstantiationException, "{}", klass->ExternalName());
  }
  if (klass->kind == ObjectKind::kMirror) {
    return self.Throw(CoreClass::kIllegalAccessException, "{}", klass->ExternalName());
  }
  TRY(EnsureInitialized(self, klass));
  return NewInstance(self, klass);
}

ThrowOr<Class*> Define(Thread& self, Unused /*unsafe*/, Handle<String> dotted_name,
                       Handle<Array> array, int32_t offset, int32_t length, Handle<> loader,
                       Handle<> domain) {
  if (offset < 0 || length < 0 || offset > array->length - length) {
    return self.Throw(CoreClass::kArrayIndexOutOfBoundsException);
  }
  const std::vector bytes(array->data<uint8_t>(NoGcScope()) + offset,
                          array->data<uint8_t>(NoGcScope()) + offset + length);
  ClassDefinition definition{.bytes = bytes, .loader = loader, .protection_domain = domain};
  HeldSymbol symbol;
  if (!dotted_name.is_null()) {
    std::string name = ToModifiedUtf8(dotted_name.get());
    if (name.size() > UINT16_MAX) return self.Throw(CoreClass::kNoClassDefFoundError, "{}", name);
    std::replace(name.begin(), name.end(), '.', '/');
    symbol = HeldSymbol(name);
    definition.name = symbol;
  }
  return DefineClass(self, definition);
}

ThrowOr<void> ThrowException(Thread& self, Unused /*unsafe*/, Handle<> throwable) {
  if (throwable.is_null()) return self.Throw(CoreClass::kNullPointerException);
  return self.Throw(throwable.get());
}

int64_t AllocateMemory(Thread& /*self*/, Unused /*unsafe*/, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::malloc(bytes));
}

int64_t ReallocateMemory(Thread& /*self*/, Unused /*unsafe*/, int64_t address, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::realloc(reinterpret_cast<void*>(address), bytes));
}

void FreeMemory(Thread& /*self*/, Unused /*unsafe*/, int64_t address) {
  std::free(reinterpret_cast<void*>(address));
}

// `time` is milliseconds since the epoch if absolute; else nanoseconds from now, and 0 for ever.
ThrowOr<void> ParkThread(Thread& self, Unused /*unsafe*/, bool is_absolute, int64_t time) {
  if (!is_absolute && time == 0) return ParkIndefinitely(self);
  time = std::max<int64_t>(time, 0);
  if (is_absolute) {
    timespec now;
    CHECK(clock_gettime(CLOCK_REALTIME, &now) == 0);
    time = MillisToNanos(time) - (now.tv_sec * 1'000'000'000 + now.tv_nsec);
  }
  Park(self, std::clamp<int64_t>(time, 0, INT64_MAX / 2));
  return {};
}

void ParkByJni(JNIEnv* env, jobject /*unsafe*/, jboolean is_absolute, jlong time) {
  const RunningScope running(ThreadOf(env));
  (void)ParkThread(ThreadOf(env), {}, is_absolute != 0, time);  // An error stays pending.
}

// To see who waits for locks, a profiler hooks RegisterNatives and calls this again. It learns the
// address of `park` so, and registers its own function around that.
ThrowOr<void> RegisterPark(Thread& self) {
  const JNINativeMethod park = {const_cast<char*>("park"), const_cast<char*>("(ZJ)V"),
                                reinterpret_cast<void*>(ParkByJni)};
  const Class* unsafe = TRY(LoadBootClass(self, kUnsafe));
  const LocalFrame frame(self);
  {
    const NativeScope native(self);
    EnvOf(self)->RegisterNatives(reinterpret_cast<jclass>(unsafe->mirror.get()), &park, 1);
  }
  if (self.has_exception()) return Thrown{};
  return {};
}

void UnparkThread(Thread& /*self*/, Unused /*unsafe*/, Handle<> thread) {
  if (!thread.is_null() && thread->IsInstanceOf(ClassOf(CoreClass::kThread))) Unpark(thread.get());
}

int32_t GetLoadAverage(Thread& /*self*/, Unused /*unsafe*/, Handle<Array> averages, int32_t count) {
  return getloadavg(averages->data<double>(NoGcScope()), count);
}

// Boot tells the library that cache lines cannot be written back, so it does not ask.
ThrowOr<void> RefuseWriteBack(Thread& self) {
  return self.Throw(CoreClass::kUnsupportedOperationException,
                    "Siphon does not write cache lines back to persistent memory");
}

constexpr VmNative kNatives[] = {
    {"registerNatives", "", Native<RegisterPark>},
    {"objectFieldOffset0", "", Native<FieldOffset<false>>},
    {"objectFieldOffset1", "", Native<NamedFieldOffset>},
    {"staticFieldOffset0", "", Native<FieldOffset<true>>},
    {"staticFieldBase0", "", Native<StaticFieldBase>},
    {"arrayBaseOffset0", "", Native<ArrayBaseOffset>},
    {"arrayIndexScale0", "", Native<ArrayIndexScale>},
    {"shouldBeInitialized0", "", Native<ShouldBeInitialized>},
    {"ensureClassInitialized0", "", Native<Initialize>},
    {"allocateInstance", "", Native<AllocateInstance>},
    {"defineClass0", "", Native<Define>},
    {"throwException", "", Native<ThrowException>},
    {"allocateMemory0", "", Native<AllocateMemory>},
    {"reallocateMemory0", "", Native<ReallocateMemory>},
    {"freeMemory0", "", Native<FreeMemory>},
    {"park", "", Native<ParkThread>},
    {"unpark", "", Native<UnparkThread>},
    {"getLoadAverage0", "", Native<GetLoadAverage>},
    {"writeback0", "", Native<RefuseWriteBack>},
    {"writebackPreSync0", "", Native<RefuseWriteBack>},
    {"writebackPostSync0", "", Native<RefuseWriteBack>},
};

}  // namespace

void RegisterUnsafeNatives() {
  RegisterVmNatives(kUnsafe, kNatives);
  AllowRebinding(Native<ParkThread>, reinterpret_cast<const void*>(ParkByJni));
}

}  // namespace siphon
