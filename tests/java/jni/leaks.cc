// The native half of NativeLeaks.java.
#include "expect.h"

extern "C" JNIEXPORT void Java_NativeLeaks_leakReferences(JNIEnv* env, jclass, jobject object) {
  int made = 0;
  while (env->NewLocalRef(object) != nullptr) ++made;
  EXPECT(made > 4'000'000);
  EXPECT(env->ExceptionOccurred() != nullptr);
  env->ExceptionClear();
  EXPECT(env->EnsureLocalCapacity(1) != JNI_OK);
  EXPECT(env->NewStringUTF("one more") == nullptr);
  Report("references");
}

extern "C" JNIEXPORT void Java_NativeLeaks_leakLocks(JNIEnv* env, jclass, jobject object) {
  int held = 0;
  while (env->MonitorEnter(object) == JNI_OK) ++held;
  EXPECT(held > 3'000'000);
  EXPECT(Threw(env, "java/lang/StackOverflowError"));
  while (held > 0 && env->MonitorExit(object) == JNI_OK) --held;
  EXPECT(held == 0);
  Report("locks");
}

extern "C" JNIEXPORT void Java_NativeLeaks_leakGlobals(JNIEnv* env, jclass, jobject object) {
  jobject last = nullptr;
  int made = 0;
  for (jobject next; (next = env->NewGlobalRef(object)) != nullptr; ++made) last = next;
  EXPECT(made > 60'000'000);
  env->DeleteGlobalRef(last);
  EXPECT(env->IsSameObject(env->NewGlobalRef(object), object));
  Report("globals");
}
