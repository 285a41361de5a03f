// java.lang.Object
#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/objects/allocation.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

Class* GetClass(Thread& /*self*/, Handle<> object) { return object->klass; }

int32_t HashCode(Thread& self, Handle<> object) {
  return object.is_null() ? 0 : IdentityHash(self, object.get());
}

ThrowOr<Ref<>> Clone(Thread& self, Handle<> object) { return CloneObject(self, object.get()); }

ThrowOr<void> Notify(Thread& self, Handle<> object) {
  return MonitorNotify(self, object.get(), /*all=*/false);
}

ThrowOr<void> NotifyAll(Thread& self, Handle<> object) {
  return MonitorNotify(self, object.get(), /*all=*/true);
}

ThrowOr<void> Wait(Thread& self, Handle<> object, int64_t millis) {
  if (millis < 0) {
    return self.Throw(CoreClass::kIllegalArgumentException, "timeout value is negative");
  }
  return MonitorWait(self, object.get(), millis == 0 ? kForever : MillisToNanos(millis));
}

constexpr VmNative kObjectNatives[] = {
    {"getClass", "", Native<GetClass>},   {"hashCode", "", Native<HashCode>},
    {"clone", "", Native<Clone>},         {"notify", "", Native<Notify>},
    {"notifyAll", "", Native<NotifyAll>}, {"wait", "", Native<Wait>},
    {"wait0", "", Native<Wait>},
};
constexpr VmNative kSystemNatives[] = {{"identityHashCode", "", Native<HashCode>}};

}  // namespace

void RegisterObjectNatives() {
  RegisterVmNatives("java/lang/Object", kObjectNatives);
  RegisterVmNatives("java/lang/System", kSystemNatives);
}

SIPHON_EXPORT jint JVM_IHashCode(JNIEnv* env, jobject object) {
  return Enter(env, HashCode, object);
}
SIPHON_EXPORT jobject JVM_Clone(JNIEnv* env, jobject object) { return Enter(env, Clone, object); }
SIPHON_EXPORT void JVM_MonitorNotify(JNIEnv* env, jobject object) { Enter(env, Notify, object); }
SIPHON_EXPORT void JVM_MonitorNotifyAll(JNIEnv* env, jobject object) {
  Enter(env, NotifyAll, object);
}
SIPHON_EXPORT void JVM_MonitorWait(JNIEnv* env, jobject object, jlong millis) {
  Enter(env, Wait, object, millis);
}

}  // namespace siphon
