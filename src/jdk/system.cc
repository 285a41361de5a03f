// java.lang.System, Runtime and Shutdown, and the arithmetic natives.
#include <time.h>

#include "base/check.h"
#include "base/flags.h"
#include "base/machine.h"
#include "jdk/boot.h"
#include "jdk/natives.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/runtime_support.h"

namespace siphon {
namespace {

constexpr int64_t kNanosPerSecond = 1'000'000'000;

timespec WallClock() {
  timespec now;
  CHECK(clock_gettime(CLOCK_REALTIME, &now) == 0);
  return now;
}

int64_t WallClockMillis() {
  const timespec now = WallClock();
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

int64_t CurrentTimeMillis(Thread& /*self*/) { return WallClockMillis(); }
int64_t NanoTime(Thread& /*self*/) { return MonotonicNanos(); }

// The time since `seconds` after the epoch, or -1 if that is 2^32 seconds away or more.
int64_t NanoTimeAdjustment(Thread& /*self*/, int64_t seconds) {
  constexpr int64_t kFarthest = int64_t{1} << 32;
  const timespec now = WallClock();
  if (seconds <= now.tv_sec - kFarthest || seconds >= now.tv_sec + kFarthest) return -1;
  return (now.tv_sec - seconds) * kNanosPerSecond + now.tv_nsec;
}

ThrowOr<void> ArrayCopy(Thread& self, Handle<> source, int32_t source_index, Handle<> target,
                        int32_t target_index, int32_t length) {
  return CopyArray(self, source.get(), source_index, target.get(), target_index, length);
}

ThrowOr<Ref<String>> TemporaryDirectory(Thread& self) { return NewString(self, "/tmp"); }

// Libraries ask in hot paths, and the answer takes a system call.
int32_t RecentProcessorCount() {
  constexpr int64_t kLifeNanos = 20'000'000;
  static constinit int32_t count = 0;
  static constinit int64_t expiry = 0;
  if (const int64_t now = MonotonicNanos(); now >= LoadAcquire(expiry)) {
    StoreRelease(count, AvailableProcessors());
    StoreRelease(expiry, now + kLifeNanos);
  }
  return LoadAcquire(count);
}

void Halt(Thread& self, int32_t status) {
  runtime_support->halt(self, status);
  UNREACHABLE();
}

template <typename To, typename From>
To Reinterpret(Thread& /*self*/, From value) {
  return std::bit_cast<To>(value);
}

double SquareRoot(Thread& /*self*/, double value) { return __builtin_sqrt(value); }

constexpr VmNative kSystemNatives[] = {
    {"registerNatives", "", DoNothing},
    {"currentTimeMillis", "", Native<CurrentTimeMillis>},
    {"nanoTime", "", Native<NanoTime>},
    {"arraycopy", "", Native<ArrayCopy>},
};
constexpr VmNative kVmNatives[] = {
    {"initialize", "", DoNothing},
    {"getNanoTimeAdjustment", "", Native<NanoTimeAdjustment>},
};
constexpr VmNative kFloatNatives[] = {
    {"floatToRawIntBits", "", Native<Reinterpret<int32_t, float>>},
    {"intBitsToFloat", "", Native<Reinterpret<float, int32_t>>},
};
constexpr VmNative kDoubleNatives[] = {
    {"doubleToRawLongBits", "", Native<Reinterpret<int64_t, double>>},
    {"longBitsToDouble", "", Native<Reinterpret<double, int64_t>>},
};
constexpr VmNative kMathNatives[] = {{"sqrt", "", Native<SquareRoot>}};

}  // namespace

void RegisterSystemNatives() {
  RegisterVmNatives("java/lang/System", kSystemNatives);
  RegisterVmNatives("jdk/internal/misc/VM", kVmNatives);
  RegisterVmNatives("java/lang/Float", kFloatNatives);
  RegisterVmNatives("java/lang/Double", kDoubleNatives);
  RegisterVmNatives("java/lang/StrictMath", kMathNatives);
}

// libnet passes no JNIEnv to the clocks.
SIPHON_EXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*caller*/) { return MonotonicNanos(); }
SIPHON_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv* /*env*/, jclass /*caller*/) {
  return WallClockMillis();
}
SIPHON_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv* env, jclass /*caller*/, jlong seconds) {
  return Enter(env, NanoTimeAdjustment, seconds);
}
SIPHON_EXPORT void JVM_ArrayCopy(JNIEnv* env, jclass /*caller*/, jobject source, jint source_index,
                                 jobject target, jint target_index, jint length) {
  Enter(env, ArrayCopy, source, source_index, target, target_index, length);
}
SIPHON_EXPORT jobject JVM_GetTemporaryDirectory(JNIEnv* env) {
  return Enter(env, TemporaryDirectory);
}
SIPHON_EXPORT jint JVM_ActiveProcessorCount() { return RecentProcessorCount(); }
SIPHON_EXPORT jboolean JVM_IsUseContainerSupport() { return flags.use_container_support; }
SIPHON_EXPORT jboolean JVM_IsContainerized() {
  return flags.use_container_support && IsInContainer();
}
SIPHON_EXPORT jboolean JVM_IsPreviewEnabled() { return ArePreviewClassesEnabled(); }
SIPHON_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
SIPHON_EXPORT jboolean JVM_IsForeignLinkerSupported() { return JNI_TRUE; }
SIPHON_EXPORT jboolean JVM_SupportsCX8() { return JNI_TRUE; }
SIPHON_EXPORT void JVM_BeforeHalt() {}
SIPHON_EXPORT void JVM_Halt(jint status) { Enter(EnvOf(*Thread::Current()), Halt, status); }

}  // namespace siphon
