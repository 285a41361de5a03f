// The JNI invocation API: how a launcher or an embedding program creates the VM and attaches to it.
#include <cstdlib>

#include "base/flags.h"
#include "base/log_options.h"
#include "base/vm_output.h"
#include "jdk/threads.h"
#include "jni/entry.h"
#include "thread/threads.h"
#include "vm/lifecycle.h"

namespace siphon {
namespace {

enum class VmState { kAbsent, kStarting, kRunning, kDestroyed };
constinit VmState vm_state = VmState::kAbsent;

// The arguments of JNI 1.1, as far as the launcher reads them to size the main thread's stack.
struct OldInitArgs {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

bool IsSupportedVersion(jint version) {
  return version == JNI_VERSION_1_2 || version == JNI_VERSION_1_4 || version == JNI_VERSION_1_6 ||
         version == JNI_VERSION_1_8 || version == JNI_VERSION_9 || version == JNI_VERSION_10;
}

bool Adopt(Thread& self, const JavaVMAttachArgs* arguments, bool is_daemon) {
  const JavaVMAttachArgs given = arguments != nullptr && IsSupportedVersion(arguments->version)
                                     ? *arguments
                                     : JavaVMAttachArgs{};
  const RunningScope running(self);
  const HandleScope scope(self);
  if (!AdoptThread(self, given.name, HandleOf(given.group), is_daemon).threw()) return true;
  self.TakeException();
  return false;
}

template <bool kIsDaemon>
jint Attach(JavaVM* /*vm*/, void** env, void* arguments) {
  Thread* self = Thread::Current();
  if (self == nullptr) {
    if (LoadAcquire(vm_state) != VmState::kRunning) return JNI_ERR;
    self = AttachCurrentThread();
    if (self == nullptr) return JNI_ENOMEM;
    if (!Adopt(*self, static_cast<JavaVMAttachArgs*>(arguments), kIsDaemon)) {
      DetachCurrentThread(*self);
      return JNI_ERR;
    }
  }
  *env = EnvOf(*self);
  return JNI_OK;
}

bool IsInsideJava(const Thread& self) {
  return self.anchor.fp != 0 || self.mode != ThreadMode::kNative;
}

jint Detach(JavaVM* /*vm*/) {
  Thread* self = Thread::Current();
  if (self == nullptr) return JNI_OK;
  if (IsInsideJava(*self)) return JNI_ERR;
  {
    const RunningScope running(*self);
    LocalFrame::ForgetAll();
    const HandleScope scope(*self);
    ExitJavaThread(*self);
  }
  DetachCurrentThread(*self);
  return JNI_OK;
}

jint Destroy(JavaVM* vm) {
  char name[] = "DestroyJavaVM";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name, nullptr};
  void* env = nullptr;
  if (const jint result = Attach<false>(vm, &env, &arguments); result != JNI_OK) return result;
  if (IsInsideJava(*Thread::Current())) return JNI_ERR;
  DestroyVm(*Thread::Current());
  StoreRelease(vm_state, VmState::kDestroyed);
  return JNI_OK;
}

jint GetEnv(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  Thread* self = Thread::Current();
  if (self == nullptr) return JNI_EDETACHED;
  if (version != JNI_VERSION_1_1 && !IsSupportedVersion(version)) return JNI_EVERSION;
  *env = EnvOf(*self);
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvokeFunctions = {
    nullptr, nullptr, nullptr, Destroy, Attach<false>, Detach, GetEnv, Attach<true>,
};
constinit JavaVM java_vm{&kInvokeFunctions};

// Three options carry a function in place of text.
std::vector<Option> TakeOptions(const JavaVMInitArgs& arguments) {
  std::vector<Option> options;
  for (const JavaVMOption& option : std::span(arguments.options, arguments.nOptions)) {
    const std::string_view text = option.optionString;
    if (text == "exit") {
      exit_hooks.exit = reinterpret_cast<void (*)(int)>(option.extraInfo);
    } else if (text == "abort") {
      exit_hooks.abort = reinterpret_cast<void (*)()>(option.extraInfo);
    } else if (text == "vfprintf") {
      vm_output_hook = reinterpret_cast<VmOutputHook>(option.extraInfo);
    } else {
      options.push_back({option.optionString});
    }
  }
  return options;
}

}  // namespace

JavaVM* TheJavaVm() { return &java_vm; }

SIPHON_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  const jint version = static_cast<JavaVMInitArgs*>(arguments)->version;
  if (version == JNI_VERSION_1_1) {
    auto* old = static_cast<OldInitArgs*>(arguments);
    old->version = JNI_VERSION_1_2;
    old->java_stack_size = static_cast<jint>(flags.thread_stack_size * kKiB);
  }
  return IsSupportedVersion(version) ? JNI_OK : JNI_EVERSION;
}

SIPHON_EXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* raw_arguments) {
  const auto& arguments = *static_cast<JavaVMInitArgs*>(raw_arguments);
  if (!IsSupportedVersion(arguments.version)) return JNI_EVERSION;
  if (VmState found = VmState::kAbsent; !CompareAndSwap(vm_state, found, VmState::kStarting)) {
    return found == VmState::kDestroyed ? JNI_ERR : JNI_EEXIST;
  }
  StartLogClock();
  std::vector<Option> options = TakeOptions(arguments);
  VmOptions parsed;
  std::string error = GatherOptions(options);
  if (error.empty()) error = ParseOptions(options, arguments.ignoreUnrecognized != 0, parsed);
  if (!error.empty()) {
    PrintVmProblem(error + '\n');
    StoreRelease(vm_state, VmState::kAbsent);
    return JNI_EINVAL;
  }
  if (!parsed.answer.empty()) {
    PrintVmOutput(parsed.answer);
    std::exit(0);
  }
  *env = EnvOf(StartVm(std::move(parsed)));
  *vm = &java_vm;
  StoreRelease(vm_state, VmState::kRunning);
  return JNI_OK;
}

SIPHON_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const bool exists = LoadAcquire(vm_state) == VmState::kRunning;
  if (count != nullptr) *count = exists ? 1 : 0;
  if (exists && capacity > 0) *vms = &java_vm;
  return JNI_OK;
}

}  // namespace siphon
