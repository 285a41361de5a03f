#include "vm/crash_report.h"

#include <fcntl.h>
#include <unistd.h>
#include <unwind.h>

#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/flags.h"
#include "base/text.h"
#include "base/version.h"
#include "codegen/execution.h"
#include "runtime/exceptions.h"
#include "service/services.h"
#include "vm/lifecycle.h"
#include "vm/native_symbols.h"

namespace siphon {
namespace {

constexpr int kMaxFrames = 100;
// The report takes locks, those of malloc among them, that the crashed thread may hold.
constexpr unsigned kSecondsBeforeGivingUp = 20;

constinit pid_t reporter = 0;
constinit sigjmp_buf next_section = {};
constinit int error_file = -1;

// Needs no heap, so the first lines appear even when that is what broke.
[[gnu::format(printf, 1, 2)]] void Say(const char* format, ...) {
  static char line[1024];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(line, sizeof line - 1, format, arguments);
  va_end(arguments);
  size_t length = std::strlen(line);
  line[length++] = '\n';
  for (const int file : {STDERR_FILENO, error_file}) {
    if (file >= 0) write(file, line, length);
  }
}

void Section(FunctionRef<void()> write_section) {
  if (sigsetjmp(next_section, 1) == 0) {
    write_section();
  } else {
    Say("  (a second fault cut this short)");
  }
}

std::string DescribeCode(uintptr_t pc) {
  std::string text = DescribeNativeCode(pc);
  if (text.empty()) text = DescribeGeneratedCode(pc);
  return text.empty() ? "unknown code" : text;
}

// The unwinder starts in this handler, and ends at the first frame of generated code.
void SayNativeStack(uintptr_t fault_pc) {
  struct Walk {
    uintptr_t fault_pc;
    int frames = 0;
  } walk{fault_pc};
  Say("\nNative stack:");
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        Walk& walk = *static_cast<Walk*>(state);
        const uintptr_t pc = _Unwind_GetIP(frame);
        if (pc == 0 || (walk.frames == 0 && pc != walk.fault_pc)) return _URC_NO_REASON;
        // A return address may already belong to the next function.
        Say("  %s", DescribeCode(walk.frames == 0 ? pc : pc - 1).c_str());
        return ++walk.frames < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
}

void SayJavaStack(Thread& self, ucontext_t& context) {
  static constexpr char kTierNames[][12] = {"native", "interpreted", "baseline", "optimized"};
  AnchorInterruptedFrame(self, &context);
  int frames = 0;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    if (frames == 0) Say("\nFaulting method: %s\nJava stack:", frame.method->FullName().c_str());
    Say("  at %s [bci %d, %s%s]", DescribeFrame({frame.method, frame.bci}).c_str(), frame.bci,
        kTierNames[static_cast<int>(frame.tier)], frame.is_inlined ? ", inlined" : "");
    return ++frames < kMaxFrames;
  });
  if (frames == 0) Say("\nThe thread has no Java frames.");
}

void SayRegisters(const ucontext_t& context) {
  // In the order of gregs.
  static constexpr char kNames[][4] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                       "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
  const greg_t* values = context.uc_mcontext.gregs;
  Say("\nRegisters:");
  for (size_t i = 0; i < std::size(kNames); i += 4) {
    Say("  %3s=%016llx %3s=%016llx %3s=%016llx %3s=%016llx", kNames[i], values[i], kNames[i + 1],
        values[i + 1], kNames[i + 2], values[i + 2], kNames[i + 3], values[i + 3]);
  }
}

void SayInstructions(uintptr_t pc) {
  constexpr uintptr_t kReach = 24;
  std::string bytes;
  for (uintptr_t at = pc - kReach; at < pc + kReach; ++at) {
    bytes += fmt::format("{}{:02x}", at == pc ? " >" : " ", *reinterpret_cast<const uint8_t*>(at));
  }
  Say("\nInstructions:%s", bytes.c_str());
}

bool IsStackFull(const Thread& self, const ucontext_t& context) {
  return static_cast<uintptr_t>(context.uc_mcontext.gregs[REG_RSP]) < self.stack_low + kPageSize;
}

void OpenErrorFile() {
  if (flags.error_file == nullptr) return;
  error_file = open(ExpandPlaceholders(flags.error_file).c_str(),
                    O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

void RunErrorCommands() {
  if (flags.on_error == nullptr) return;
  const std::string commands = ExpandPlaceholders(flags.on_error);
  Say("\nRunning: %s", commands.c_str());
  alarm(0);
  std::system(commands.c_str());
}

[[noreturn]] void Die(int /*signal*/ = 0) {
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

}  // namespace

void AbandonReportSectionIfReporting() {
  const pid_t reporting = LoadAcquire(reporter);
  if (reporting != 0 && reporting == gettid()) siglongjmp(next_section, 1);
}

void ReportCrashAndDie(const siginfo_t& info, ucontext_t& context) {
  if (pid_t none = 0; !CompareAndSwap(reporter, none, gettid())) {
    for (;;) pause();
  }
  std::signal(SIGALRM, Die);
  alarm(kSecondsBeforeGivingUp);
  const auto pc = static_cast<uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
  Thread* self = Thread::Current();

  Section([] { OpenErrorFile(); });
  Section([&] {
    char name[16] = {};
    pthread_getname_np(pthread_self(), name, sizeof name);
    Say("\nSiphon %s crashed with SIG%s in thread %d \"%s\" of process %d", kSiphonVersion,
        sigabbrev_np(info.si_signo), gettid(), name, getpid());
    if (info.si_code > 0) Say("Faulting address: %#lx", reinterpret_cast<uintptr_t>(info.si_addr));
    if (self != nullptr && info.si_signo == SIGSEGV && IsStackFull(*self, context)) {
      Say("The native stack is full. Its size is %zu KiB (-Xss).",
          (self->stack_high - self->stack_low) / kKiB);
    }
    Say("Faulting code: %#lx %s", pc, DescribeCode(pc).c_str());
  });
  Section([&] { SayNativeStack(pc); });
  if (self != nullptr) Section([&] { SayJavaStack(*self, context); });
  if (self != nullptr && self->mode == ThreadMode::kRunning && self->has_exception()) {
    Section([&] { Say("\nPending: %s", DescribeThrowable(self->exception()).c_str()); });
  }
  if (info.si_signo != SIGABRT) {
    Section([&] { SayRegisters(context); });
    Section([&] { SayInstructions(pc); });
  }
  Section([] { RunErrorCommands(); });
  Section([] { StopServices(); });
  if (exit_hooks.abort != nullptr) Section([] { exit_hooks.abort(); });
  Die();
}

}  // namespace siphon
