#include "vm/lifecycle.h"

#include <unistd.h>

#include <cstdlib>

#include "base/flags.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/native_memory.h"
#include "base/virtual_memory.h"
#include "base/vm_output.h"
#include "heap/inspection.h"
#include "heap/reach.h"
#include "heap/shadow.h"
#include "jdk/signals.h"
#include "jdk/threads.h"
#include "jni/call_check.h"
#include "jni/entry.h"
#include "jvmti/agents.h"
#include "metaspace/arena.h"
#include "metaspace/intrinsics.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "service/exit_reports.h"
#include "service/probe/probe.h"
#include "service/recorder/recorder.h"
#include "service/services.h"
#include "service/start_steps.h"
#include "snapshot/snapshot.h"
#include "thread/threads.h"
#include "vm/fault_handlers.h"
#include "vm/java_home.h"
#include "vm/pauses.h"
#include "vm/tiering.h"
#include "vm/wiring.h"

namespace siphon {
namespace {

constinit bool is_ending = false;

// On standard output, where scripts written for HotSpot look for it.
void FailToStart(std::string reason) {
  if (!reason.empty()) {
    if (!reason.ends_with('\n')) reason += '\n';
    if (AddressSpaceLimit() != UINT64_MAX) {
      reason += fmt::format("The address space is limited to {}KB (ulimit -v)\n",
                            AddressSpaceLimit() / kKiB);
    }
    PrintVmOutput("Error occurred during initialization of VM\n" + reason);
  }
  StopServices();
  ReturnSignalsToHost();
}

bool Passes(const char* step, const std::string& error) {
  if (error.empty()) {
    EndStartStep(step);
  } else {
    FailToStart(error);
  }
  return error.empty();
}

void StopOtherThreadsForGood(Thread& self) {
  alignas(SafepointScope) static std::byte last_safepoint[sizeof(SafepointScope)];
  new (last_safepoint) SafepointScope(self, "Exit");
}

// Native code may call exit() without a word to the VM. The files are not a forked child's.
void StopServicesAtExit() {
  static constinit pid_t vm_process = 0;
  vm_process = getpid();
  CHECK(std::atexit([] {
          if (!LoadAcquire(is_ending) && getpid() == vm_process) StopServices();
        }) == 0);
}

// Later reservations cannot all fail gracefully, so a start that leaves no room for them is
// refused.
std::string CheckSpareAddresses() {
  constexpr size_t kLeastSpare = 640 * kMiB;
  if (AddressSpaceLimit() == UINT64_MAX) return "";
  const uintptr_t spare = ReserveAddresses(kLeastSpare);
  if (spare == 0) return "Too little address space is left for threads: lower -Xmx";
  Unreserve(spare, kLeastSpare);
  return "";
}

// The first thread to come here ends the VM, and returns with all others stopped. A later one
// never returns.
void EndVm(Thread& self) {
  if (bool expected = false; !CompareAndSwap(is_ending, expected, true)) {
    const BlockedScope blocked(self);
    for (;;) pause();
  }
  jvmti::EndAgents(self);
  probe::LingerAtExit(self);
  MakeExitReports(self);
  StopServices();
  ShutDownTiers();
  StopOtherThreadsForGood(self);
  shadow::Check();
  UpdateCache();
  LogHeapAtExit();
  PauseAtExit();
  CloseVmOutputLog();
}

ThrowOr<void> CallBootMethod(Thread& self, const char* class_name, const char* method_name) {
  Class* klass = TRY(LoadBootClass(self, class_name));
  TRY(CallStatic(self, klass, method_name, "()V", {}));
  return {};
}

ThrowOr<void> StartLibrary(Thread& self, const VmOptions& options) {
  TRY(ResumeOrBoot(self, recorder::WillRecordFromStart()));
  EndStartStep("Image mapped, or module system booted");
  DropCodeThatDefiesFlags(self);
  TRY(recorder::ResumeFromImage(self));
  jvmti::StartAgents(self);
  TRY(FinishBoot(self));
  EndStartStep("Class loaders ready");
  TRY(StartServices(self));
  EndStartStep("Services started");
  jvmti::InitializeAgents(self);
  TRY(RunUnprofiled([&] { return recorder::ApplyOptions(self); }));
  if (!options.start_management_agent) return {};
  return CallBootMethod(self, "jdk/internal/agent/Agent", "startAgent");
}

void PrintRequestedFlags() {
  if (flags.print_command_line_flags) {
    std::string line;
    for (const FlagState& flag : ListFlags()) {
      if (flag.origin != FlagOrigin::kDefault) line += flag.AsOption() + ' ';
    }
    PrintVmOutput(line + '\n');
  }
  if (flags.print_flags_final) PrintVmOutput(FlagTable());
  if (flags.list_intrinsics) PrintVmOutput(ListIntrinsics());
}

}  // namespace

Thread* StartVm(VmOptions options) {
  InstallInterfaces();
  LetNewUseSpareMemory();
  PrepareServices();
  const LinkedJdk& jdk = IdentifyLinkedJdk();
  const std::string& home = jdk.java_home;
  options.library.java_home = home;
  options.library.jdk_version = jdk.version;
  if (!Passes("Options read", CheckLinkedJdk(jdk))) return nullptr;
  MakeWayForHeap();
  const char* const kNoMetaspace = "Could not reserve the address range for class metadata";
  if (!Passes("Metaspace reserved", InitializeMetaspace() ? "" : kNoMetaspace)) return nullptr;
  if (!Passes("Heap reserved", InitializeHeapAndRoots())) return nullptr;
  InstallFaultHandlers();
  if (!Passes("Interpreter generated", InitializeTiers())) return nullptr;
  if (!Passes("Address space checked", CheckSpareAddresses())) return nullptr;
  default_jni_functions = flags.check_jni_calls ? CheckedJniFunctionTable() : JniFunctionTable();
  Thread* self = AttachCurrentThread();
  if (self == nullptr) {
    FailToStart("There is no memory for the main thread");
    return nullptr;
  }
  if (!Passes("Native library loaded", LoadBootNativeLibrary(home))) return nullptr;
  if (!Passes("Boot class path opened",
              OpenBootClassPath(home, options.boot_class_path, options.module_patches))) {
    return nullptr;
  }
  if (options.enable_preview) EnablePreviewClasses();
  PrintRequestedFlags();

  const RunningScope running(*self);
  const HandleScope scope(*self);
  if (flags.build_image != nullptr) {
    BuildImage(*self, std::move(options.library), recorder::PrepareImage);
  }
  PrepareLibrary(std::move(options.library));
  if (const std::string error = jvmti::LoadAgents(*self, options.agents); !error.empty()) {
    FailToStart(error);
    return nullptr;
  }
  if (StartLibrary(*self, options).threw()) {
    FailToStart(self->has_exception() ? DescribeThrowable(self->TakeException()) : "");
    StopOtherThreadsForGood(*self);
    return nullptr;
  }
  StopServicesAtExit();
  EndStartStep("Library booted");
  return self;
}

void DestroyVm(Thread& self) {
  self.BecomeRunning();
  const HandleScope scope(self);
  self.TakeException();
  WaitForNonDaemonThreads(self);
  if (CallBootMethod(self, "java/lang/Shutdown", "shutdown").threw()) self.TakeException();
  EndVm(self);
  ReturnSignalsToHost();
  Thread::current = nullptr;
}

void HaltVm(Thread& self, int status) {
  EndVm(self);
  if (exit_hooks.exit != nullptr) exit_hooks.exit(status);
  std::exit(status);
}

}  // namespace siphon
