#include <jni.h>

extern "C" JNIEXPORT void JNICALL Java_Callback_callBack(JNIEnv* env, jclass type, jint value) {
  env->CallStaticVoidMethod(type, env->GetStaticMethodID(type, "calledBack", "(I)V"), 2 * value);
  if (env->ExceptionCheck()) env->ExceptionDescribe();
}
