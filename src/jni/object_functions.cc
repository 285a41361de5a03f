// Local, global and weak references, and what applies to any object.
#include "base/flags.h"
#include "jni/functions.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

template <Strength kStrength>
jobject NewGlobal(JNIEnv* env, jobject reference) {
  const RunningScope running(ThreadOf(env));
  Ref<> object = HandleOf(reference).get();
  if (object == nullptr) return nullptr;
  if (HasSpareGlobalHandles(kStrength)) {
    return reinterpret_cast<jobject>(NewGlobalHandle(object, kStrength));
  }
  // The specification has only NewWeakGlobalRef throw.
  if (kStrength == Strength::kWeak && !ThreadOf(env).has_exception()) {
    const HandleScope scope(ThreadOf(env));
    static_cast<void>(
        ThreadOf(env).Throw(CoreClass::kOutOfMemoryError, "Too many weak global references"));
  }
  return nullptr;
}

void DeleteGlobal(JNIEnv* env, jobject reference) {
  if (reference == nullptr) return;
  const RunningScope running(ThreadOf(env));
  DeleteGlobalHandle(PeekHandle(reference).slot());
}

jobject NewLocalRef(JNIEnv* env, jobject reference) {
  const RunningScope running(ThreadOf(env));
  return NewLocal(ThreadOf(env), HandleOf(reference).get());
}

void DeleteLocalRef(JNIEnv* env, jobject reference) {
  const RunningScope running(ThreadOf(env));
  LocalFrame::Delete(ThreadOf(env), PeekHandle(reference).slot());
}

jint EnsureLocalCapacity(JNIEnv* env, jint capacity) {
  if (flags.max_jni_local_capacity > 0 && capacity > flags.max_jni_local_capacity) return JNI_ERR;
  return capacity >= 0 && capacity <= LocalFrame::Room(ThreadOf(env)) ? JNI_OK : JNI_ERR;
}

jint PushLocalFrame(JNIEnv* env, jint capacity) {
  if (EnsureLocalCapacity(env, capacity) != JNI_OK) return JNI_ERR;
  LocalFrame::Push(ThreadOf(env));
  return JNI_OK;
}

jobject PopLocalFrame(JNIEnv* env, jobject result) {
  const RunningScope running(ThreadOf(env));
  Ref<> kept = HandleOf(result).get();
  LocalFrame::Pop();
  return NewLocal(ThreadOf(env), kept);
}

jobjectRefType GetObjectRefType(JNIEnv* env, jobject reference) {
  const RunningScope running(ThreadOf(env));
  return KindOfReference(ThreadOf(env), reference);
}

jboolean IsSameObject(JNIEnv* env, jobject first, jobject second) {
  const RunningScope running(ThreadOf(env));
  return PeekHandle(first).get() == PeekHandle(second).get();
}

jobject AllocObject(JNIEnv* env, jclass type) {
  return EnterJava(env, [&](Thread& self) { return AllocateObject(self, DescribedClass(type)); });
}

jclass GetObjectClass(JNIEnv* env, jobject object) {
  return EnterVm(env, [&](Thread&) -> ThrowOr<Class*> { return HandleOf(object)->klass; });
}

jboolean IsInstanceOf(JNIEnv* env, jobject reference, jclass type) {
  const RunningScope running(ThreadOf(env));
  Ref<> object = HandleOf(reference).get();
  return object == nullptr || object->IsInstanceOf(DescribedClass(type));
}

jboolean IsVirtualThread(JNIEnv* env, jobject reference) {
  const RunningScope running(ThreadOf(env));
  Ref<> object = HandleOf(reference).get();
  if (object == nullptr) return JNI_FALSE;
  // Its subclasses are final, and only the library's loaders may define a class of that name.
  const Class* super = object->klass->super;
  return super != nullptr && super->name->view() == "java/lang/BaseVirtualThread";
}

jint EnterMonitor(JNIEnv* env, jobject reference) {
  Thread& self = ThreadOf(env);
  const RunningScope running(self);
  if (HandleOf(reference).is_null()) return StatusOf(self.Throw(CoreClass::kNullPointerException));
  if (IsLockStackFull(self)) return StatusOf(self.ThrowStackOverflow());
  MonitorEnter(self, HandleOf(reference).get());
  return JNI_OK;
}

jint ExitMonitor(JNIEnv* env, jobject reference) {
  Thread& self = ThreadOf(env);
  const RunningScope running(self);
  if (HandleOf(reference).is_null()) return StatusOf(self.Throw(CoreClass::kNullPointerException));
  return StatusOf(MonitorExit(self, HandleOf(reference).get()));
}

}  // namespace

jobjectRefType KindOfReference(const Thread& self, jobject reference) {
  const NarrowRef* slot = PeekHandle(reference).slot();
  if (slot == nullptr) return JNIInvalidRefType;
  if (IsGlobalHandle(slot, Strength::kStrong)) return JNIGlobalRefType;
  if (IsGlobalHandle(slot, Strength::kWeak)) return JNIWeakGlobalRefType;
  const auto address = reinterpret_cast<uintptr_t>(slot);
  const bool is_made = slot >= self.handle_base && slot < self.handle_top;
  const bool is_argument = address >= self.stack_low && address < self.stack_high;
  const bool is_class_argument = IsInMetaspace(address);
  return is_made || is_argument || is_class_argument ? JNILocalRefType : JNIInvalidRefType;
}

void AddObjectFunctions(JniTable& table) {
  table.NewGlobalRef = NewGlobal<Strength::kStrong>;
  table.NewWeakGlobalRef = NewGlobal<Strength::kWeak>;
  table.DeleteGlobalRef = table.DeleteWeakGlobalRef = DeleteGlobal;
  table.NewLocalRef = NewLocalRef;
  table.DeleteLocalRef = DeleteLocalRef;
  table.EnsureLocalCapacity = EnsureLocalCapacity;
  table.PushLocalFrame = PushLocalFrame;
  table.PopLocalFrame = PopLocalFrame;
  table.GetObjectRefType = GetObjectRefType;
  table.IsSameObject = IsSameObject;
  table.AllocObject = AllocObject;
  table.GetObjectClass = GetObjectClass;
  table.IsInstanceOf = IsInstanceOf;
  table.MonitorEnter = EnterMonitor;
  table.MonitorExit = ExitMonitor;
  table.newer().IsVirtualThread = IsVirtualThread;
}

}  // namespace siphon
