// The native half of HotNatives.java.
#include <jni.h>

#include <initializer_list>

namespace {

jint Second(JNIEnv* /*env*/, jclass /*test*/) { return 2; }

}  // namespace

extern "C" {

// More of each sort than there are registers.
JNIEXPORT jdouble Java_HotNatives_weigh(JNIEnv* /*env*/, jclass /*test*/, jbyte a, jfloat b,
                                        jlong c, jobject d, jchar e, jdouble f, jdouble g,
                                        jdouble h, jdouble i, jdouble j, jdouble k, jdouble l,
                                        jfloat m, jobject n, jobject o, jshort p) {
  const auto is_there = [](jobject object) { return object != nullptr ? 1.0 : 0.0; };
  double sum = 0;
  for (const double each : {1.0 * a, 1.0 * b, static_cast<double>(c), is_there(d), 1.0 * e, f, g, h,
                            i, j, k, l, 1.0 * m, is_there(n), is_there(o), 1.0 * p}) {
    sum = 2 * sum + each;
  }
  return sum;
}

// Each gives more bits than its Java type has.
JNIEXPORT jint Java_HotNatives_asByte(JNIEnv* /*env*/, jclass /*test*/, jint bits) { return bits; }
JNIEXPORT jint Java_HotNatives_asBoolean(JNIEnv* /*env*/, jclass /*test*/, jint bits) {
  return bits;
}

JNIEXPORT jobject Java_HotNatives_either(JNIEnv* /*env*/, jobject receiver, jobject other,
                                         jboolean takes_other) {
  return takes_other != 0 ? other : receiver;
}

// Calls Java with a deleted reference below a live one, and leaves a frame open.
JNIEXPORT jobject Java_HotNatives_untidy(JNIEnv* env, jclass test, jint depth) {
  jobject deleted = env->NewStringUTF("deleted");
  jobject kept = env->NewStringUTF("kept");
  if (depth % 2 == 0) env->DeleteLocalRef(deleted);
  env->CallStaticVoidMethod(test, env->GetStaticMethodID(test, "below", "(I)V"), depth);
  if (env->ExceptionCheck() != 0) return nullptr;
  return depth % 3 == 0 && env->PushLocalFrame(1) == JNI_OK ? env->NewLocalRef(kept) : kept;
}

JNIEXPORT jint Java_HotNatives_version(JNIEnv* /*env*/, jclass /*test*/) { return 1; }

JNIEXPORT void Java_HotNatives_rebind(JNIEnv* env, jclass test, jboolean unregisters) {
  char name[] = "version";
  char descriptor[] = "()I";
  const JNINativeMethod method{name, descriptor, reinterpret_cast<void*>(Second)};
  unregisters != 0 ? env->UnregisterNatives(test) : env->RegisterNatives(test, &method, 1);
}

}  // extern "C"
