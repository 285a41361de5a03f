// Checks for native test code. A failure is printed, so the expected output no longer matches.
#pragma once

#include <jni.h>

#include <cstdio>

inline int passed_checks = 0;

#define EXPECT(condition)                   \
  ((condition)                              \
       ? static_cast<void>(++passed_checks) \
       : static_cast<void>(std::printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition)))

// Whether an exception of that class is pending. It is cleared.
inline bool Threw(JNIEnv* env, const char* class_name) {
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  return thrown != nullptr && env->IsInstanceOf(thrown, env->FindClass(class_name));
}

inline void Report(const char* topic) {
  std::printf("%s: %d checks\n", topic, passed_checks);
  std::fflush(stdout);
  passed_checks = 0;
}
