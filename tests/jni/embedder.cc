// A program that embeds a VM through the invocation API.
// Usage: embedder <libjvm.so> <VM options>...
#include <dlfcn.h>

#include <thread>
#include <vector>

#include "expect.h"

namespace {

JavaVM* vm = nullptr;

void CallEmbedded(JNIEnv* env, const char* name) {
  jclass embedded = env->FindClass("Embedded");
  env->CallStaticVoidMethod(embedded, env->GetStaticMethodID(embedded, name, "()V"));
  EXPECT(!env->ExceptionCheck());
}

// Detaching must release `lock`.
void Visit(jobject lock, bool as_daemon) {
  char name[] = "visitor";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name, nullptr};
  void* env = nullptr;
  void* again = nullptr;
  EXPECT(vm->GetEnv(&env, JNI_VERSION_10) == JNI_EDETACHED);
  EXPECT((as_daemon ? vm->AttachCurrentThreadAsDaemon(&env, &arguments)
                    : vm->AttachCurrentThread(&env, &arguments)) == JNI_OK);
  EXPECT(vm->AttachCurrentThread(&again, nullptr) == JNI_OK && again == env);
  EXPECT(static_cast<JNIEnv*>(env)->MonitorEnter(lock) == JNI_OK);
  CallEmbedded(static_cast<JNIEnv*>(env), "visit");
  EXPECT(vm->DetachCurrentThread() == JNI_OK);
  EXPECT(vm->GetEnv(&env, JNI_VERSION_10) == JNI_EDETACHED);
}

}  // namespace

int main(int argc, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
#define FUNCTION(name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))
  jsize count = -1;
  EXPECT(FUNCTION(JNI_GetCreatedJavaVMs)(&vm, 1, &count) == JNI_OK && count == 0);

  char greeting[] = "-Dgreeting=hello", unknown[] = "-Xnot-an-option";
  std::vector<JavaVMOption> options = {{greeting, nullptr}, {unknown, nullptr}};
  for (int i = 2; i < argc; ++i) options.push_back({argv[i], nullptr});
  JavaVMInitArgs arguments{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(),
                           /*ignoreUnrecognized=*/JNI_TRUE};
  EXPECT(FUNCTION(JNI_GetDefaultJavaVMInitArgs)(&arguments) == JNI_OK);
  JNIEnv* env = nullptr;
  EXPECT(FUNCTION(JNI_CreateJavaVM)(&vm, reinterpret_cast<void**>(&env), &arguments) == JNI_OK);
  JavaVM* other = nullptr;
  void* other_env = nullptr;
  EXPECT(FUNCTION(JNI_GetCreatedJavaVMs)(&other, 1, &count) == JNI_OK && count == 1 && other == vm);
  EXPECT(FUNCTION(JNI_CreateJavaVM)(&other, &other_env, &arguments) == JNI_EEXIST);
  EXPECT(vm->GetEnv(&other_env, 0x7fff) == JNI_EVERSION);
  CallEmbedded(env, "start");

  auto embedded = static_cast<jclass>(env->NewGlobalRef(env->FindClass("Embedded")));
  jmethodID is_alive = env->GetStaticMethodID(embedded, "visitorIsAlive", "()Z");
  for (const bool as_daemon : {false, true}) {
    std::thread(Visit, embedded, as_daemon).join();
    EXPECT(!env->CallStaticBooleanMethod(embedded, is_alive));
  }
  EXPECT(vm->DetachCurrentThread() == JNI_OK);
  EXPECT(vm->DestroyJavaVM() == JNI_OK);
  Report("invocation");
}
