// The headings and the form of a frame are those of HotSpot's report, which scripts search for.
#include "vm/crash_report.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <utility>

#include "base/events.h"
#include "base/fatal_handlers.h"
#include "base/fault_signals.h"
#include "base/flags.h"
#include "base/processor.h"
#include "base/text.h"
#include "base/version.h"
#include "codegen/execution.h"
#include "heap/inspection.h"
#include "runtime/exceptions/exceptions.h"
#include "service/process.h"
#include "service/services.h"
#include "vm/crash_context.h"
#include "vm/crash_output.h"
#include "vm/lifecycle.h"
#include "vm/native_symbols.h"

namespace siphon {
namespace {

using enum CrashPart;

constexpr int kMaxFrames = 100;
constexpr size_t kReportStackBytes = 1 * kMiB;
// One section may take this share of -XX:ErrorLogTimeout.
constexpr int64_t kSectionsPerTimeout = 8;

// Either a signal with its context, or the message of Fatal().
struct Crash {
  const siginfo_t* info;
  ucontext_t* context;
  const char* message;
  uintptr_t pc;
};

constinit pid_t vm_process = 0;
constinit pid_t reporter = 0;
constinit Crash crash = {};
constinit sigjmp_buf next_section = {};
constinit bool is_in_section = false;

// A section takes locks, those of malloc among them, that the crashed thread may hold.
class Watchdog {
 public:
  Watchdog() {
    if (flags.error_log_timeout <= 0) return;
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { AbandonReportSectionIfReporting(); };
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGALRM;
    event._sigev_un._tid = gettid();
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    exists_ = sigaction(SIGALRM, &action, nullptr) == 0 &&
              pthread_sigmask(SIG_UNBLOCK, &alarm, nullptr) == 0 &&
              timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0;
  }

  // Runs `body`, and goes on if that faults or hangs.
  void Section(FunctionRef<void()> body) {
    if (sigsetjmp(next_section, 1) == 0) {
      is_in_section = true;
      Set(limit_nanos_);
      body();
    } else if (is_in_section = true; sigsetjmp(next_section, 1) == 0) {
      Set(limit_nanos_);  // It may be the output that hangs.
      Say(kStacks, "[a second fault or a timeout cut this short]");
    }
    is_in_section = false;
    Set(0);
  }

 private:
  void Set(int64_t nanos) {
    const itimerspec time{.it_interval = {},
                          .it_value = {nanos / kNanosPerSecond, nanos % kNanosPerSecond}};
    exists_ = exists_ && timer_settime(timer_, 0, &time, nullptr) == 0;
  }

  int64_t limit_nanos_ = std::clamp<int64_t>(flags.error_log_timeout, 0, INT32_MAX) *
                         kNanosPerSecond / kSectionsPerTimeout;
  timer_t timer_{};
  bool exists_ = false;
};

// A letter for the kind of code, and its name.
std::string DescribeCode(uintptr_t pc) {
  if (const std::string native = DescribeNativeCode(pc); !native.empty()) {
    return (native.starts_with("[libjvm.so+") ? "V  " : "C  ") + native;
  }
  const std::string generated = DescribeGeneratedCode(pc);
  if (generated.empty()) return fmt::format("C  {:#018x}", pc);
  return (generated == "interpreter" ? "j  " : generated == "stub" ? "v  " : "J  ") + generated;
}

const char* SignalName() {
  const char* name = sigabbrev_np(crash.info->si_signo);
  return name != nullptr ? name : "NAL";  // It follows "SIG".
}

void SayCause() {
  Say(kSummary, "#\n# A fatal error has been detected by the Java Runtime Environment:\n#");
  if (crash.info != nullptr) {
    Say(kSummary, "#  SIG%s (%#x) at pc=0x%016lx%s, pid=%d, tid=%d", SignalName(),
        crash.info->si_signo, crash.pc, crash.info->si_code > 0 ? "" : " (sent by kill)", getpid(),
        gettid());
  } else {
    Say(kSummary, "#  Internal Error, pid=%d, tid=%d\n#  fatal error: %s", getpid(), gettid(),
        crash.message);
  }
  Say(kSummary, "#\n# JRE version: OpenJDK Runtime Environment (17)");
  Say(kSummary, "# Java VM: Siphon (%s, %s)", kSiphonVersion, PlatformName());
}

void SayWhatIsLeft(const char* path, const Thread* self) {
  rlimit core_limit{};
  if (!flags.create_coredump_on_crash) {
    Say(kSummary, "#\n# CreateCoredumpOnCrash turned off, no core file dumped");
  } else if (getrlimit(RLIMIT_CORE, &core_limit) == 0 && core_limit.rlim_cur == 0) {
    Say(kSummary, "#\n# No core dump will be written. \"ulimit -c unlimited\" allows one.");
  } else {
    Say(kSummary, "#\n# Core dump will be written. /proc/sys/kernel/core_pattern says where.");
  }
  if (path != nullptr) {
    Say(kSummary, "#\n# An error report file with more information is saved as:\n# %s", path);
  }
  if (crash.info != nullptr && self != nullptr && self->mode == ThreadMode::kNative) {
    Say(kSummary, "#\n# The crash happened outside the Java Virtual Machine in native code.");
  }
  Say(kSummary, "#");
}

void SayThread(const Thread* self) {
  char name[16] = {};
  if (pthread_getname_np(pthread_self(), name, sizeof name) != 0) name[0] = '\0';
  Say(kStacks, "\n---------------  T H R E A D  ---------------\n");
  Say(kStacks, "Current thread (%p):  %s \"%s\" [id=%d]", static_cast<const void*>(self),
      self == nullptr     ? "NativeThread"
      : self->is_internal ? "Thread"
                          : "JavaThread",
      name, gettid());
  if (crash.info == nullptr) return;
  if (crash.info->si_code > 0) {
    Say(kStacks, "siginfo: si_signo: %d (SIG%s), si_code: %d, si_addr: 0x%016lx",
        crash.info->si_signo, SignalName(), crash.info->si_code,
        reinterpret_cast<uintptr_t>(crash.info->si_addr));
  }
  if (self != nullptr && crash.info->si_signo == SIGSEGV &&
      StackPointerOf(*crash.context) < self->stack_low + kPageSize) {
    Say(kStacks, "The native stack is full. Its size is %zu KiB (-Xss).",
        (self->stack_high - self->stack_low) / kKiB);
  }
}

// The unwinder starts in this handler, and ends at the first frame of generated code.
void SayNativeStack() {
  int frames = 0;
  Say(kStacks, "\nNative frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)");
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        int& frames = *static_cast<int*>(state);
        const uintptr_t pc = _Unwind_GetIP(frame);
        if (pc == 0 || (frames == 0 && pc != crash.pc)) return _URC_NO_REASON;
        // A return address may already belong to the next function.
        const bool is_exact = frames == 0 && crash.info != nullptr;
        Say(kStacks, "%s", DescribeCode(is_exact ? pc : pc - 1).c_str());
        return ++frames < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &frames);
}

void SayJavaStack(Thread& self) {
  static constexpr char kTierNames[][12] = {"native", "interpreted", "baseline", "optimized"};
  if (crash.context != nullptr) AnchorInterruptedFrame(self, crash.context);
  int frames = 0;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    if (frames == 0) {
      Say(kStacks, "\nJava frames: (J=compiled Java code, j=interpreted, Vv=VM code)");
    }
    const std::string place = DescribeFrame({frame.method, frame.bci});
    Say(kStacks, "%c  %s+%d %s [%s%s]", frame.tier >= Tier::kBaseline ? 'J' : 'j',
        frame.method->FullName().c_str(), frame.bci, place.substr(place.rfind('(')).c_str(),
        kTierNames[static_cast<int>(frame.tier)], frame.is_inlined ? ", inlined" : "");
    return ++frames < kMaxFrames;
  });
  if (frames == 0) Say(kStacks, "\nThe thread has no Java frames.");
}

void SayInstructions() {
  constexpr uintptr_t kReach = 24;
  std::string bytes;
  for (uintptr_t at = crash.pc - kReach; at < crash.pc + kReach; ++at) {
    bytes +=
        fmt::format("{}{:02x}", at == crash.pc ? " >" : " ", *reinterpret_cast<const uint8_t*>(at));
  }
  Say(kStacks, "\nInstructions:%s", bytes.c_str());
}

void SayCommand() {
  Say(kProcess, "\n---------------  P R O C E S S  ---------------\n");
  Say(kProcess, "Command Line: %s %s", JvmArguments().c_str(),
      InitialProperty("sun.java.command").c_str());
  Say(kProcess, "elapsed time: %.3f seconds", static_cast<double>(UptimeNanos()) / kNanosPerSecond);
}

void SayEvents() {
  Say(kProcess, "Latest events, in seconds before now:");
  const int64_t now = MonotonicNanos();
  for (int log = 0; log < static_cast<int>(EventLog::kCount); ++log) {
    for (const Event& event : RecentEvents(static_cast<EventLog>(log))) {
      Say(kProcess, "%10.3f %s", static_cast<double>(now - event.nanos) / kNanosPerSecond,
          event.text);
    }
  }
}

void WriteReport(Watchdog& watchdog) {
  Thread* self = Thread::Current();
  static const char* path = nullptr;
  watchdog.Section([] { path = OpenErrorFile(); });
  watchdog.Section([] { SayCause(); });
  watchdog.Section(
      [] { Say(kSummary, "# Problematic frame:\n# %s", DescribeCode(crash.pc).c_str()); });
  watchdog.Section([&] { SayWhatIsLeft(path, self); });
  watchdog.Section([&] { SayThread(self); });
  watchdog.Section([] { SayNativeStack(); });
  if (self != nullptr) watchdog.Section([&] { SayJavaStack(*self); });
  if (self != nullptr && self->mode == ThreadMode::kRunning && self->has_exception()) {
    watchdog.Section(
        [&] { Say(kStacks, "\nPending: %s", DescribeThrowable(self->exception()).c_str()); });
  }
  if (crash.info != nullptr && crash.info->si_code > 0) {
    watchdog.Section([] {
      Say(kStacks, "\nRegisters:");
      SayRegisters(*crash.context);
      SayInstructions();
    });
  }
  watchdog.Section([] { SayCommand(); });
  watchdog.Section([] { Say(kProcess, "\n%s", DescribeHeap().c_str()); });
  watchdog.Section([] { SayEvents(); });
  watchdog.Section([] {
    Say(kProcess, "\nDynamic libraries:");
    SayContentsOf(kProcess, "/proc/self/maps");
    Say(kProcess, "\nEND.");
  });
  CloseErrorFile();
}

void WaitForDebugger() {
  Say(kSummary, "# To debug, run 'gdb -p %d' and pick thread %d. Press Return to end the process.",
      getpid(), gettid());
  for (char typed = '\0'; typed != '\n' && read(STDIN_FILENO, &typed, 1) == 1;) continue;
}

void RunErrorCommands(Watchdog& watchdog) {
  static const char* commands = nullptr;
  watchdog.Section([] { commands = strdup(ExpandPlaceholders(flags.on_error).c_str()); });
  if (commands == nullptr) return;
  Say(kSummary, "# -XX:OnError=\"%s\"\n#   Executing /bin/sh -c \"%s\" ...", flags.on_error,
      commands);
  if (std::system(commands) == -1) Say(kSummary, "#   It could not be run.");
}

[[noreturn]] void Die() {
  if (exit_hooks.abort != nullptr) exit_hooks.abort();
  if (!flags.create_coredump_on_crash) _exit(1);
  DieOfSignal(SIGABRT);
}

[[noreturn]] void ReportAndDie() {
  UnblockFaultSignals();
  Watchdog watchdog;
  if (!flags.suppress_fatal_error_message) {
    WriteReport(watchdog);
    if (flags.show_message_box_on_error) WaitForDebugger();
    if (flags.on_error != nullptr) RunErrorCommands(watchdog);
  }
  watchdog.Section([] { StopServices(); });
  Die();
}

// Else a second fault would start that stack afresh, over the context of the first.
[[noreturn]] void DropSignalStackAndReport() {
  const stack_t none{nullptr, SS_DISABLE, 0};
  if (sigaltstack(&none, nullptr) != 0) Die();
  ReportAndDie();
}

// Only the first thread to crash gets to report.
[[noreturn]] void TakeOver(const Crash& found) {
  if (getpid() != vm_process) DieOfSignal(found.info != nullptr ? found.info->si_signo : SIGABRT);
  lock_order::StopChecking();
  AbandonReportSectionIfReporting();
  if (pid_t first = 0; !CompareAndSwap(reporter, first, gettid())) {
    if (first == gettid()) DieOfSignal(SIGABRT);
    for (;;) pause();
  }
  crash = found;
  // A host's signal stack may have only a few kilobytes.
  void* stack = mmap(nullptr, kReportStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack != MAP_FAILED) {
    CallOnStack(DropSignalStackAndReport, static_cast<char*>(stack) + kReportStackBytes);
  }
  ReportAndDie();
}

}  // namespace

void PrepareCrashReports() {
  vm_process = getpid();
  PrepareErrorFile();
  fatal_handlers.report = [](const char* message, uintptr_t pc) {
    if (getpid() == vm_process) TakeOver({nullptr, nullptr, message, pc});
  };
  fatal_handlers.abort = [] {
    if (getpid() == vm_process) StopServices();
    Die();
  };
}

void AbandonReportSectionIfReporting() {
  const pid_t reporting = LoadAcquire(reporter);
  if (reporting != 0 && reporting == gettid() && std::exchange(is_in_section, false)) {
    siglongjmp(next_section, 1);
  }
}

void ReportCrashAndDie(const siginfo_t& info, ucontext_t& context) {
  TakeOver({&info, &context, nullptr, ProgramCounterOf(context)});
}

}  // namespace siphon
