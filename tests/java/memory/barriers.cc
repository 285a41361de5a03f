// The stores and weak loads of Barriers.java that go through the JNI.
#include <jni.h>

namespace {

constexpr const char* kObject = "Ljava/lang/Object;";

jweak HandleOf(jlong weak) { return reinterpret_cast<jweak>(weak); }

}  // namespace

extern "C" {

JNIEXPORT void Java_Barriers_setField(JNIEnv* env, jclass /*type*/, jobject cell, jobject value) {
  env->SetObjectField(cell, env->GetFieldID(env->GetObjectClass(cell), "first", kObject), value);
}

JNIEXPORT void Java_Barriers_setStatic(JNIEnv* env, jclass type, jobject value) {
  env->SetStaticObjectField(type, env->GetStaticFieldID(type, "shared", kObject), value);
}

JNIEXPORT void Java_Barriers_setElement(JNIEnv* env, jclass /*type*/, jobjectArray array,
                                        jobject value) {
  env->SetObjectArrayElement(array, 0, value);
}

JNIEXPORT jobject Java_Barriers_newArray(JNIEnv* env, jclass /*type*/, jobject value) {
  return env->NewObjectArray(2, env->GetObjectClass(value), value);
}

JNIEXPORT jobject Java_Barriers_getReferent(JNIEnv* env, jclass /*type*/, jobject reference) {
  return env->GetObjectField(reference,
                             env->GetFieldID(env->GetObjectClass(reference), "referent", kObject));
}

JNIEXPORT jlong Java_Barriers_newWeak(JNIEnv* env, jclass /*type*/, jobject object) {
  return reinterpret_cast<jlong>(env->NewWeakGlobalRef(object));
}

JNIEXPORT jobject Java_Barriers_localOfWeak(JNIEnv* env, jclass /*type*/, jlong weak) {
  return env->NewLocalRef(HandleOf(weak));
}

JNIEXPORT jobject Java_Barriers_returnWeak(JNIEnv* /*env*/, jclass /*type*/, jlong weak) {
  return HandleOf(weak);
}

JNIEXPORT jboolean Java_Barriers_isCleared(JNIEnv* env, jclass /*type*/, jlong weak) {
  return env->IsSameObject(HandleOf(weak), nullptr);
}

}  // extern "C"
