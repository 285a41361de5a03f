// A program that embeds the VM whose libjvm.so it is given, and checks the invocation API.
#include <dlfcn.h>
#include <jni.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#define REQUIRE(condition) \
  ((condition) ? void() : (std::printf("line %d: %s\n", __LINE__, #condition), std::exit(1)))

namespace {

std::string CurrentThreadName(JNIEnv* env) {
  jclass type = env->FindClass("java/lang/Thread");
  jobject thread = env->CallStaticObjectMethod(
      type, env->GetStaticMethodID(type, "currentThread", "()Ljava/lang/Thread;"));
  jobject name =
      env->CallObjectMethod(thread, env->GetMethodID(type, "getName", "()Ljava/lang/String;"));
  return env->GetStringUTFChars(static_cast<jstring>(name), nullptr);
}

void AttachAndDetach(JavaVM* vm) {
  void* env = nullptr;
  char name[] = "guest";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name, nullptr};
  for (int round = 0; round < 2; ++round) {
    REQUIRE(vm->GetEnv(&env, JNI_VERSION_10) == JNI_EDETACHED);
    REQUIRE(vm->AttachCurrentThread(&env, &arguments) == JNI_OK);
    REQUIRE(CurrentThreadName(static_cast<JNIEnv*>(env)) == "guest");
    REQUIRE(vm->DetachCurrentThread() == JNI_OK);
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  REQUIRE(library != nullptr);
  auto* create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  auto* list =
      reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(dlsym(library, "JNI_GetCreatedJavaVMs"));

  char unknown[] = "-Xunheard-of";
  JavaVMOption option{unknown, nullptr};
  JavaVMInitArgs arguments{JNI_VERSION_10, 1, &option, JNI_FALSE};
  JavaVM* vm = nullptr;
  JavaVM* found = nullptr;
  void* env = nullptr;
  jsize count = -1;
  REQUIRE(create(&vm, &env, &arguments) < 0);
  REQUIRE(list(&found, 1, &count) == JNI_OK && count == 0);
  arguments.ignoreUnrecognized = JNI_TRUE;
  REQUIRE(create(&vm, &env, &arguments) == JNI_OK);
  REQUIRE(list(&found, 1, &count) == JNI_OK && count == 1 && found == vm);
  REQUIRE(CurrentThreadName(static_cast<JNIEnv*>(env)) == "main");
  REQUIRE(create(&found, &env, &arguments) == JNI_EEXIST);
  REQUIRE(vm->GetEnv(&env, 0x7fff0000) == JNI_EVERSION);
  std::thread(AttachAndDetach, vm).join();
  REQUIRE(vm->DestroyJavaVM() == JNI_OK);
  REQUIRE(vm->AttachCurrentThread(&env, nullptr) < 0);
  std::puts("embedded");
}
