// The critical section of HeldArray.java.
#include <jni.h>

#include <chrono>
#include <semaphore>

namespace {

std::binary_semaphore is_held(0);
std::binary_semaphore may_end(0);

}  // namespace

extern "C" {

JNIEXPORT jboolean Java_HeldArray_hold(JNIEnv* env, jclass /*type*/, jintArray array) {
  auto* elements = static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  is_held.release();
  const bool is_in_time = may_end.try_acquire_for(std::chrono::seconds(30));
  elements[0] = 1;
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
  return is_in_time;
}

JNIEXPORT void Java_HeldArray_awaitHolder(JNIEnv* /*env*/, jclass /*type*/) { is_held.acquire(); }

JNIEXPORT void Java_HeldArray_endHolding(JNIEnv* /*env*/, jclass /*type*/) { may_end.release(); }

}  // extern "C"
