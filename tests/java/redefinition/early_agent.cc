// The agent of EarlyLoadHook.java.
#include <jvmti.h>

#include <algorithm>
#include <string>

namespace {

std::string first_class;

void OnClassFile(jvmtiEnv* jvmti, JNIEnv*, jclass, jobject, const char* name, jobject, jint size,
                 const unsigned char* bytes, jint* new_size, unsigned char** new_bytes) {
  if (!first_class.empty()) return;
  first_class = name;
  std::string file(bytes, bytes + size);
  file.replace(file.find("nanosecond"), 10, "NANOSECOND");
  if (jvmti->Allocate(size, new_bytes) != JVMTI_ERROR_NONE) return;
  std::copy(file.begin(), file.end(), *new_bytes);
  *new_size = size;
}

}  // namespace

extern "C" {

JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char*, void*) {
  jvmtiEnv* jvmti = nullptr;
  jvmtiCapabilities wanted{};
  wanted.can_generate_all_class_hook_events = wanted.can_generate_early_class_hook_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.ClassFileLoadHook = OnClassFile;
  const bool failed = vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_9) != JNI_OK ||
                      jvmti->AddCapabilities(&wanted) != 0 ||
                      jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) != 0 ||
                      jvmti->SetEventNotificationMode(
                          JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr) != 0 ||
                      jvmti->AddToBootstrapClassLoaderSearch("for-boot") != 0 ||
                      jvmti->AddToSystemClassLoaderSearch("for-system") != 0;
  return failed ? JNI_ERR : JNI_OK;
}

JNIEXPORT jstring Java_EarlyLoadHook_firstClass(JNIEnv* env, jclass) {
  return env->NewStringUTF(first_class.c_str());
}
}
