// The native half of NativesOnVirtualThreads.java.
#include "expect.h"

extern "C" {

JNIEXPORT void Java_NativesOnVirtualThreads_enter(JNIEnv* env, jclass /*caller*/, jobject monitor) {
  EXPECT(env->MonitorEnter(monitor) == JNI_OK);
}

JNIEXPORT void Java_NativesOnVirtualThreads_exit(JNIEnv* env, jclass /*caller*/, jobject monitor) {
  EXPECT(env->MonitorExit(monitor) == JNI_OK);
}

JNIEXPORT void Java_NativesOnVirtualThreads_call(JNIEnv* env, jclass /*caller*/, jobject body) {
  env->CallVoidMethod(body, env->GetMethodID(env->GetObjectClass(body), "run", "()V"));
}
}
