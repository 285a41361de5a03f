// The mistakes that native code commonly makes, for Misuse.java.
#include <jni.h>

#include <cfenv>
#include <cstring>
#include <thread>

// As the start-up code of a library that was built with -ffast-math changes the mode.
extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* /*vm*/, void* /*reserved*/) {
  std::fesetround(FE_UPWARD);
  return JNI_VERSION_10;
}

extern "C" JNIEXPORT jobject Java_Misuse_make(JNIEnv* env, jclass type, jstring mistake,
                                              jobject object, jintArray numbers) {
  char name[32] = {};
  env->GetStringUTFRegion(mistake, 0, env->GetStringLength(mistake), name);
  const auto is = [&](const char* candidate) { return std::strcmp(name, candidate) == 0; };
  jfieldID size = env->GetFieldID(type, "size", "J");
  jfieldID total = env->GetStaticFieldID(type, "total", "I");
  jmethodID take = env->GetStaticMethodID(type, "take", "(JDLjava/lang/Object;)V");
  static jobject kept = nullptr;

  if (is("keep")) kept = env->NewLocalRef(object);
  if (is("use-kept")) env->GetObjectClass(kept);
  if (is("deleted-global") || is("deleted-argument") || is("deleted-result")) {
    jobject global = env->NewGlobalRef(object);
    env->DeleteGlobalRef(global);
    if (is("deleted-result")) return global;
    if (is("deleted-argument")) env->CallStaticVoidMethod(type, take, jlong{1}, 2.0, global);
    env->DeleteGlobalRef(global);
  }
  if (is("local-as-global")) env->DeleteGlobalRef(object);
  if (is("other-thread")) std::thread([&] { env->GetVersion(); }).join();
  if (is("null-object")) env->GetLongField(nullptr, size);
  if (is("object-as-class")) env->GetFieldID(static_cast<jclass>(object), "size", "J");
  if (is("object-as-string")) env->GetStringLength(static_cast<jstring>(object));
  if (is("object-as-array")) env->GetArrayLength(static_cast<jarray>(object));
  if (is("array-type")) env->GetLongArrayElements(reinterpret_cast<jlongArray>(numbers), nullptr);
  if (is("field-type")) env->GetIntField(object, size);
  if (is("field-holder")) env->GetLongField(numbers, size);
  if (is("static-field")) env->GetIntField(object, total);
  if (is("null-method")) env->CallVoidMethod(object, nullptr);
  if (is("static-method")) env->CallVoidMethod(object, take, jlong{1}, 2.0, object);
  if (is("throw-object")) env->ThrowNew(type, "no throwable");
  if (is("overrun") || is("second-release")) {
    jint* elements = env->GetIntArrayElements(numbers, nullptr);
    elements[is("overrun") ? 4 : 3] = 1;
    env->ReleaseIntArrayElements(numbers, elements, 0);
    env->ReleaseIntArrayElements(numbers, elements, 0);
  }
  if (is("foreign-release")) env->ReleaseStringUTFChars(mistake, name);

  if (is("pending")) {
    env->FindClass("Absent");
    env->GetVersion();
    env->ExceptionClear();
  }
  if (is("unchecked")) {
    env->CallStaticVoidMethod(type, take, jlong{1}, 2.0, object);
    env->GetVersion();
  }
  if (is("critical")) {
    void* elements = env->GetPrimitiveArrayCritical(numbers, nullptr);
    env->GetArrayLength(numbers);
    env->ReleasePrimitiveArrayCritical(numbers, elements, 0);
  }
  if (is("descriptor")) env->FindClass("LMisuse;");
  if (is("latin-1")) env->NewStringUTF("caf\xe9");
  if (is("rounding")) std::fesetround(FE_UPWARD);
  return object;
}
