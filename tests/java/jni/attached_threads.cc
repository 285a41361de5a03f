// The native half of AttachedThreads.java.
#include <thread>

#include "expect.h"

namespace {

void Visit(JavaVM* vm, jobject group, bool as_daemon, jobject lock) {
  char name[] = "visitor";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name, group};
  void* attached = nullptr;
  void* again = nullptr;
  EXPECT(vm->GetEnv(&attached, JNI_VERSION_10) == JNI_EDETACHED);
  EXPECT((as_daemon ? vm->AttachCurrentThreadAsDaemon(&attached, &arguments)
                    : vm->AttachCurrentThread(&attached, &arguments)) == JNI_OK);
  EXPECT(vm->AttachCurrentThread(&again, nullptr) == JNI_OK && again == attached);

  auto* env = static_cast<JNIEnv*>(attached);
  jobject deleted = env->NewLocalRef(lock);
  jclass test = env->FindClass("AttachedThreads");  // With no Java frame, by the system loader.
  env->DeleteLocalRef(deleted);
  EXPECT(env->MonitorEnter(lock) == JNI_OK);
  env->CallStaticVoidMethod(test, env->GetStaticMethodID(test, "visit", "()V"));
  EXPECT(!env->ExceptionCheck());
  EXPECT(vm->DetachCurrentThread() == JNI_OK);
  EXPECT(vm->GetEnv(&attached, JNI_VERSION_10) == JNI_EDETACHED);

  // Nothing is left of the first attachment's local references.
  EXPECT(vm->AttachCurrentThread(&attached, nullptr) == JNI_OK);
  env = static_cast<JNIEnv*>(attached);
  EXPECT(env->IsSameObject(env->NewLocalRef(lock), lock));
  EXPECT(vm->DetachCurrentThread() == JNI_OK);
}

}  // namespace

extern "C" JNIEXPORT void Java_AttachedThreads_runVisitor(JNIEnv* env, jclass, jobject group,
                                                          jboolean as_daemon, jobject lock) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  std::thread(Visit, vm, env->NewGlobalRef(group), as_daemon, env->NewGlobalRef(lock)).join();
  Report("visit");
}
