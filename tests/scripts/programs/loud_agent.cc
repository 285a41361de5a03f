// Says what happens to it. Its options are the status that it starts with.
#include <jvmti.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace {

void Say(const char* what, const char* detail = "") {
  std::printf("agent: %s %s\n", what, detail != nullptr ? detail : "(no options)");
  std::fflush(stdout);
}

jint Start(JavaVM* vm, const char* options) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities early{};
  early.can_generate_early_vmstart = options != nullptr && std::strcmp(options, "early") == 0;
  jvmtiEventCallbacks on{};
  on.DataDumpRequest = [](jvmtiEnv*) { Say("dump"); };
  on.VMDeath = [](jvmtiEnv*, JNIEnv*) { Say("death"); };
  on.ResourceExhausted = [](jvmtiEnv*, JNIEnv*, jint, const void*, const char* text) {
    Say("out of", text);
  };
  on.ClassLoad = [](jvmtiEnv* env, JNIEnv*, jthread, jclass klass) {
    char* name = nullptr;
    env->GetClassSignature(klass, &name, nullptr);
    if (std::strcmp(name, "Ljava/lang/ModuleLayer;") == 0) Say("loaded", name);
  };
  jint status = jvmti->AddCapabilities(&early) | jvmti->SetEventCallbacks(&on, sizeof on);
  for (const jvmtiEvent event : {JVMTI_EVENT_DATA_DUMP_REQUEST, JVMTI_EVENT_VM_DEATH,
                                 JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_RESOURCE_EXHAUSTED}) {
    status |= jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  return options != nullptr ? status | std::atoi(options) : status;
}

}  // namespace

extern "C" JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void*) {
  Say("load", options);
  return Start(vm, options);
}

extern "C" JNIEXPORT jint Agent_OnAttach(JavaVM* vm, char* options, void*) {
  Say("attach", options);
  return Start(vm, options);
}

extern "C" JNIEXPORT void Agent_OnUnload(JavaVM*) { Say("unload"); }
