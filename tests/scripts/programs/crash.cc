#include <jni.h>

#include <cstdlib>

extern "C" JNIEXPORT void Java_Crash_writeThroughNull(JNIEnv* /*env*/, jclass /*type*/) {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 1;
}

extern "C" JNIEXPORT void Java_Crash_abort(JNIEnv* /*env*/, jclass /*type*/) { std::abort(); }
