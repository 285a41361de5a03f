// The JNI invocation API: how a launcher or an embedding program creates the VM and attaches to it.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/fault_signals.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/log_options.h"
#include "base/vm_output.h"
#include "jdk/threads.h"
#include "jni/entry.h"
#include "jvmti/environment.h"
#include "releases/jni_versions.h"
#include "runtime/loading/boot_class_path.h"
#include "thread/threads.h"
#include "vm/java_home.h"
#include "vm/lifecycle.h"

namespace siphon {
namespace {

enum class VmState { kAbsent, kStarting, kRunning, kDestroyed };
constinit VmState vm_state = VmState::kAbsent;
// The fault signals that this thread had blocked before it was attached.
constinit thread_local unsigned faults_blocked_by_host = 0;

// The arguments of JNI 1.1, as far as the launcher reads them to size the main thread's stack.
struct OldInitArgs {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

// An agent may attach its threads from VMInit on, before JNI_CreateJavaVM returns.
bool IsOpen() {
  const VmState state = LoadAcquire(vm_state);
  return state == VmState::kRunning ||
         (state == VmState::kStarting && jvmti::CurrentPhase() == jvmti::kLive);
}

bool Adopt(Thread& self, const JavaVMAttachArgs* arguments, bool is_daemon) {
  // Half of so small a stack is kept for the VM, which could not even throw with less.
  constexpr size_t kSmallestStack = 48 * kKiB;
  if (self.stack_high - self.stack_low < kSmallestStack) return false;
  const JavaVMAttachArgs given =
      arguments != nullptr && IsJniVersion(arguments->version) ? *arguments : JavaVMAttachArgs{};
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
    if (!IsOpen()) return JNI_ERR;
    self = AttachCurrentThread();
    if (self == nullptr) return JNI_ENOMEM;
    const JavaFloatingPointScope arithmetic;
    faults_blocked_by_host = UnblockFaultSignals();
    if (!Adopt(*self, static_cast<JavaVMAttachArgs*>(arguments), kIsDaemon)) {
      DetachCurrentThread(*self);
      BlockFaultSignals(faults_blocked_by_host);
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
    const JavaFloatingPointScope arithmetic;
    const RunningScope running(*self);
    LocalFrame::ForgetAll();
    const HandleScope scope(*self);
    ExitJavaThread(*self);
  }
  DetachCurrentThread(*self);
  BlockFaultSignals(faults_blocked_by_host);
  return JNI_OK;
}

jint Destroy(JavaVM* vm) {
  char name[] = "DestroyJavaVM";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name, nullptr};
  void* env = nullptr;
  if (const jint result = Attach<false>(vm, &env, &arguments); result != JNI_OK) return result;
  if (IsInsideJava(*Thread::Current())) return JNI_ERR;
  const JavaFloatingPointScope arithmetic;
  DestroyVm(*Thread::Current());
  BlockFaultSignals(faults_blocked_by_host);
  StoreRelease(vm_state, VmState::kDestroyed);
  return JNI_OK;
}

jint GetEnv(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  if (jvmti::IsInterfaceVersion(version)) return jvmti::NewEnvironment(version, env);
  Thread* self = Thread::Current();
  if (self == nullptr) return JNI_EDETACHED;
  if (version != JNI_VERSION_1_1 && !IsJniVersion(version)) return JNI_EVERSION;
  *env = EnvOf(*self);
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvokeFunctions = {
    nullptr, nullptr, nullptr, Destroy, Attach<false>, Detach, GetEnv, Attach<true>,
};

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

// Shells and service managers set a soft limit of 1,024 only for the sake of select().
void RaiseOpenFileLimit() {
  rlimit limit{};
  CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
  if (limit.rlim_cur == limit.rlim_max) return;
  limit.rlim_cur = limit.rlim_max;
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) {
    LOG(kStartup, kInfo, "The limit of open files cannot be raised: {}", std::strerror(errno));
  }
}

// The launcher would only add that the VM could not be created, and a host that gave an abort hook
// counts on that. Any other host goes on, though it cannot try again.
jint GiveUp(const std::vector<Option>& options) {
  const bool is_launcher = std::any_of(options.begin(), options.end(), [](const Option& option) {
    return option.text == "-Dsun.java.launcher=SUN_STANDARD";
  });
  if (exit_hooks.abort != nullptr) exit_hooks.abort();
  if (exit_hooks.abort != nullptr || is_launcher) _exit(1);
  Thread::current = nullptr;
  BlockFaultSignals(faults_blocked_by_host);
  StoreRelease(vm_state, VmState::kDestroyed);
  return JNI_ERR;
}

}  // namespace

SIPHON_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  IdentifyLinkedJdk();
  const jint version = static_cast<JavaVMInitArgs*>(arguments)->version;
  if (version == JNI_VERSION_1_1) {
    auto* old = static_cast<OldInitArgs*>(arguments);
    old->version = JNI_VERSION_1_2;
    old->java_stack_size = static_cast<jint>(flags.thread_stack_size * kKiB);
  }
  return IsJniVersion(version) ? JNI_OK : JNI_EVERSION;
}

SIPHON_EXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* raw_arguments) {
  const auto& arguments = *static_cast<JavaVMInitArgs*>(raw_arguments);
  const LinkedJdk& jdk = IdentifyLinkedJdk();
  if (!IsJniVersion(arguments.version)) return JNI_EVERSION;
  if (VmState found = VmState::kAbsent; !CompareAndSwap(vm_state, found, VmState::kStarting)) {
    return found == VmState::kDestroyed ? JNI_ERR : JNI_EEXIST;
  }
  const JavaFloatingPointScope arithmetic;
  StartLogClock();
  std::vector<Option> options = TakeOptions(arguments);
  VmOptions parsed;
  std::string error = GatherOptions(ReadImageOptions(jdk.java_home), options);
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
  if (flags.max_fd_limit) RaiseOpenFileLimit();
  faults_blocked_by_host = UnblockFaultSignals();
  java_vm.functions = &kInvokeFunctions;
  Thread* self = StartVm(std::move(parsed));
  if (self == nullptr) return GiveUp(options);
  *env = EnvOf(*self);
  *vm = &java_vm;
  StoreRelease(vm_state, VmState::kRunning);
  return JNI_OK;
}

SIPHON_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const bool exists = IsOpen();
  if (count != nullptr) *count = exists ? 1 : 0;
  if (exists && capacity > 0) *vms = &java_vm;
  return JNI_OK;
}

}  // namespace siphon
