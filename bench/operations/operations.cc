// The native methods of Threads.java.
#include <jni.h>

#include <cstring>
#include <numeric>

extern "C" {

JNIEXPORT jint Java_Threads_add(JNIEnv*, jclass, jint a, jint b) { return a + b; }

JNIEXPORT jdouble Java_Threads_mix(JNIEnv*, jclass, jlong a, jdouble b, jobject c, jint d,
                                   jfloat e) {
  return static_cast<double>(a) + b + (c != nullptr ? d : 0) + e;
}

JNIEXPORT jint Java_Threads_sumOfRegion(JNIEnv* env, jclass, jintArray values) {
  constexpr int kCount = 16;
  jint copy[kCount];
  env->GetIntArrayRegion(values, 0, kCount, copy);
  return std::accumulate(copy, copy + kCount, env->GetArrayLength(values));
}

JNIEXPORT jint Java_Threads_firstCritically(JNIEnv* env, jclass, jintArray values) {
  void* elements = env->GetPrimitiveArrayCritical(values, nullptr);
  if (elements == nullptr) return -1;
  const jint first = *static_cast<jint*>(elements);
  env->ReleasePrimitiveArrayCritical(values, elements, JNI_ABORT);
  return first;
}

JNIEXPORT jint Java_Threads_lengthInUtf8(JNIEnv* env, jclass, jstring text) {
  const char* bytes = env->GetStringUTFChars(text, nullptr);
  if (bytes == nullptr) return -1;
  const auto length = static_cast<jint>(std::strlen(bytes));
  env->ReleaseStringUTFChars(text, bytes);
  return length;
}

JNIEXPORT jstring Java_Threads_newString(JNIEnv* env, jclass) {
  return env->NewStringUTF("some text");
}

JNIEXPORT jint Java_Threads_readCount(JNIEnv* env, jobject self) {
  static jfieldID count = env->GetFieldID(env->GetObjectClass(self), "count", "I");
  return env->GetIntField(self, count);
}

JNIEXPORT jint Java_Threads_callBack(JNIEnv* env, jobject self) {
  static jmethodID one = env->GetMethodID(env->GetObjectClass(self), "one", "()I");
  return env->CallIntMethod(self, one);
}

JNIEXPORT jint Java_Threads_lockedNothing(JNIEnv*, jobject) { return 0; }

}  // extern "C"
