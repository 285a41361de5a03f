#include <jni.h>

#include <cstdlib>

extern "C" JNIEXPORT void Java_Crash_writeThroughNull(JNIEnv* /*env*/, jclass /*type*/) {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 1;
}

extern "C" JNIEXPORT void Java_Crash_abort(JNIEnv* /*env*/, jclass /*type*/) { std::abort(); }

extern "C" JNIEXPORT jint Java_Crash_recurse(JNIEnv* env, jclass type, jint depth) {
  volatile jint buffer[256] = {depth};
  return depth < 0 ? 0 : Java_Crash_recurse(env, type, depth + 1) + buffer[0];
}

extern "C" JNIEXPORT void Java_Crash_fatal(JNIEnv* env, jclass /*type*/) {
  env->FatalError("given up");
}
