// A program that embeds the VM. Arguments: libjvm.so, one of the habits below, and VM options.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define REQUIRE(condition) \
  ((condition) ? void() : (std::printf("line %d: %s\n", __LINE__, #condition), _exit(2)))

namespace {

void* library = nullptr;
std::vector<JavaVMOption> options;
JavaVM* vm = nullptr;

#define FROM_LIBRARY(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

void AddOption(const char* text, void* extra = nullptr) {
  options.push_back({const_cast<char*>(text), extra});
}

jint TryToCreate(bool ignore_unknown = false) {
  JavaVMInitArgs arguments{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(),
                           ignore_unknown};
  void* env = nullptr;
  return FROM_LIBRARY(JNI_CreateJavaVM)(&vm, &env, &arguments);
}

void Create() { REQUIRE(TryToCreate() == JNI_OK); }

JNIEnv* Attach() {
  void* env = nullptr;
  REQUIRE(vm->AttachCurrentThread(&env, nullptr) == JNI_OK);
  return static_cast<JNIEnv*>(env);
}

// Calls a method of programs/Guest.java.
bool Ask(const char* name) {
  JNIEnv* env = Attach();
  jclass guest = env->FindClass("Guest");
  REQUIRE(guest != nullptr);
  const bool answer =
      env->CallStaticBooleanMethod(guest, env->GetStaticMethodID(guest, name, "()Z"));
  return !env->ExceptionCheck() && answer;
}

bool IsBlocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, signal) == 1;
}

void BlockEverySignal() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

void WriteThroughNull() {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 1;
}

std::string CurrentThreadName(JNIEnv* env) {
  jclass type = env->FindClass("java/lang/Thread");
  jobject thread = env->CallStaticObjectMethod(
      type, env->GetStaticMethodID(type, "currentThread", "()Ljava/lang/Thread;"));
  jobject name =
      env->CallObjectMethod(thread, env->GetMethodID(type, "getName", "()Ljava/lang/String;"));
  return env->GetStringUTFChars(static_cast<jstring>(name), nullptr);
}

void AttachAndDetach() {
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

void UseInvocationApi() {
  auto* list = FROM_LIBRARY(JNI_GetCreatedJavaVMs);
  JavaVM* found = nullptr;
  void* env = nullptr;
  jsize count = -1;
  for (const char* unknown : {"-XX:+UnheardOf", "-Xunheard-of", "--unheard-of"}) AddOption(unknown);
  REQUIRE(TryToCreate() < 0);
  REQUIRE(list(&found, 1, &count) == JNI_OK && count == 0);
  REQUIRE(TryToCreate(/*ignore_unknown=*/true) == JNI_OK);
  REQUIRE(list(&found, 1, &count) == JNI_OK && count == 1 && found == vm);
  REQUIRE(CurrentThreadName(Attach()) == "main");
  REQUIRE(TryToCreate() == JNI_EEXIST);
  REQUIRE(vm->GetEnv(&env, 0x7fff0000) == JNI_EVERSION);
  std::thread(AttachAndDetach).join();
  REQUIRE(vm->DestroyJavaVM() == JNI_OK);
  REQUIRE(vm->AttachCurrentThread(&env, nullptr) < 0);
}

void FailToCreate() {
  REQUIRE(TryToCreate() == JNI_ERR);
  REQUIRE(TryToCreate() == JNI_ERR);
}

void GiveHooks() {
  AddOption("exit",
            reinterpret_cast<void*>(+[](int status) { std::printf("exit hook %d\n", status); }));
  AddOption("vfprintf",
            reinterpret_cast<void*>(+[](FILE* stream, const char* format, va_list arguments) {
              std::puts("print hook");
              return std::vfprintf(stream, format, arguments);
            }));
  AddOption("abort", reinterpret_cast<void*>(+[] { std::puts("abort hook"); }));
  Create();
  Ask("exits");
}

void BlockSignals() {
  BlockEverySignal();
  Create();
  REQUIRE(Ask("catchesNull") && Ask("isSoundInNewThread"));
  std::thread([] {
    BlockEverySignal();
    REQUIRE(Ask("catchesNull") && IsBlocked(SIGUSR1));
    REQUIRE(vm->DetachCurrentThread() == JNI_OK && IsBlocked(SIGSEGV) && IsBlocked(SIGFPE));
  }).join();
  REQUIRE(vm->DestroyJavaVM() == JNI_OK && IsBlocked(SIGSEGV));
}

// No thread of the VM may take a signal that the host waits for.
void WaitForOwnSignals() {
  BlockEverySignal();
  AddOption("-Xrs");
  Create();
  REQUIRE(Ask("isSoundInNewThread"));
  // By then the thread that publishes the counters has set its mask.
  const std::string counters = std::string(std::getenv("COUNTERS")) + std::to_string(getpid());
  while (access(counters.c_str(), F_OK) != 0) usleep(1000);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2}) {
    struct sigaction action {};
    REQUIRE(sigaction(signal, nullptr, &action) == 0);
    REQUIRE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    REQUIRE(kill(getpid(), signal) == 0 && sigwaitinfo(&only, nullptr) == signal);
  }
}

sigjmp_buf recovery;
volatile int pipe_signals = 0;

void Recover(int signal, siginfo_t* info, void* /*context*/) {
  REQUIRE(info->si_addr == nullptr && IsBlocked(signal) && IsBlocked(SIGUSR1));
  siglongjmp(recovery, 1);
}

void InstallHandlers(int more_flags = 0) {
  struct sigaction action {};
  action.sa_sigaction = Recover;
  action.sa_flags = SA_SIGINFO | more_flags;
  sigaddset(&action.sa_mask, SIGUSR1);
  REQUIRE(sigaction(SIGSEGV, &action, nullptr) == 0);
  std::signal(SIGPIPE, [](int /*signal*/) {
    pipe_signals = pipe_signals + 1;
    errno = EDOM;
  });
}

void FaultAndRecover() {
  if (sigsetjmp(recovery, 1) == 0) WriteThroughNull();
  std::puts("recovered");
}

void CheckHandlers() {
  REQUIRE(Ask("catchesNull"));
  FaultAndRecover();
  std::thread(FaultAndRecover).join();
  errno = 0;
  REQUIRE(raise(SIGPIPE) == 0 && pipe_signals == 1 && errno == 0);
  REQUIRE(Ask("catchesNull"));
}

void HandleBefore() {
  InstallHandlers();
  Create();
  CheckHandlers();
}

void HandleAfter() {
  Create();
  InstallHandlers();
  CheckHandlers();
}

void HandleOnce() {
  InstallHandlers(SA_RESETHAND);
  Create();
  FaultAndRecover();
  REQUIRE(Ask("catchesNull"));
  FaultAndRecover();
}

void HandleFirst() {
  struct sigaction action {};
  action.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
    static auto* const ask_vm = reinterpret_cast<int (*)(int, siginfo_t*, void*, int)>(
        dlsym(library, "JVM_handle_linux_signal"));
    if (ask_vm(signal, info, context, 0) == 0) siglongjmp(recovery, 1);
  };
  action.sa_flags = SA_SIGINFO;
  struct sigaction found {};
  REQUIRE(sigaction(SIGSEGV, &action, nullptr) == 0);
  AddOption("-XX:+AllowUserSignalHandlers");
  Create();
  REQUIRE(sigaction(SIGSEGV, nullptr, &found) == 0 && found.sa_sigaction == action.sa_sigaction);
  REQUIRE(Ask("catchesNull"));
  FaultAndRecover();
}

void CrashOnSmallSignalStack() {
  constexpr size_t kGuard = 1 << 16;
  const size_t size = sysconf(_SC_MINSIGSTKSZ) + 4096;
  auto* memory = static_cast<char*>(
      mmap(nullptr, kGuard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const stack_t stack{memory + kGuard, 0, size};
  REQUIRE(mprotect(stack.ss_sp, size, PROT_READ | PROT_WRITE) == 0 &&
          sigaltstack(&stack, nullptr) == 0);
  Create();
  REQUIRE(Ask("catchesNull"));
  WriteThroughNull();
}

void Abort() {
  Create();
  std::abort();
}

int SignalThatEndsChild(void (*body)()) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    std::exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

void Fork() {
  Create();
  REQUIRE(SignalThatEndsChild([] { raise(SIGTERM); }) == SIGTERM);
  REQUIRE(SignalThatEndsChild(WriteThroughNull) == SIGSEGV);
  REQUIRE(SignalThatEndsChild([] {}) == 0);
  REQUIRE(Ask("isSound"));
}

void OutliveVm() {
  std::signal(SIGTERM, [](int /*signal*/) { std::puts("the host's handler"); });
  Create();
  REQUIRE(vm->DestroyJavaVM() == JNI_OK);
  raise(SIGTERM);
}

// The cache's writer, which starts as the VM ends, must not stay as the host's zombie.
void OutliveWriter() {
  Create();
  for (const char* name : {"javax/swing/JTable", "javax/swing/JTree"}) {
    REQUIRE(Attach()->FindClass(name) != nullptr);
  }
  REQUIRE(vm->DestroyJavaVM() == JNI_OK);
  siginfo_t child{};
  for (int looks = 0; waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0; ++looks) {
    REQUIRE(looks < 200);
    usleep(100'000);
  }
}

void UseOwnArithmetic() {
  const auto set_mode = [] {
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID);
  };
  const auto has_mode = [] {
    volatile double one = 1, three = 3;
    return one / three > 0x1.5555555555555p-2;
  };
  set_mode();
  Create();
  REQUIRE(has_mode());
  REQUIRE(Ask("isSound") && Ask("isSoundInNewThread") && Ask("isSoundInInitializer") && has_mode());
  std::thread([&] {
    set_mode();
    REQUIRE(Ask("isSound") && vm->DetachCurrentThread() == JNI_OK && has_mode());
  }).join();
  REQUIRE(vm->DestroyJavaVM() == JNI_OK && has_mode());
}

void RunOnStackOf(size_t bytes, void* (*body)(void*)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, &attributes, body, nullptr) == 0);
  pthread_join(thread, nullptr);
}

void UseOddStacks() {
  Create();
  REQUIRE(Ask("overflows"));
  // The smallest first, since the C library may reuse a larger one.
  RunOnStackOf(PTHREAD_STACK_MIN, [](void*) -> void* {
    void* env = nullptr;
    REQUIRE(vm->AttachCurrentThread(&env, nullptr) == JNI_ERR);
    return nullptr;
  });
  for (const size_t kilobytes : {64, 128, 256}) {
    RunOnStackOf(kilobytes << 10, [](void*) -> void* {
      REQUIRE(Ask("overflows") && Ask("isSound") && vm->DetachCurrentThread() == JNI_OK);
      return nullptr;
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> habits = {
      {"api", UseInvocationApi},
      {"failure", FailToCreate},
      {"hooks", GiveHooks},
      {"blocked-signals", BlockSignals},
      {"own-signals", WaitForOwnSignals},
      {"handler-before", HandleBefore},
      {"handler-after", HandleAfter},
      {"handler-once", HandleOnce},
      {"handler-first", HandleFirst},
      {"small-signal-stack", CrashOnSmallSignalStack},
      {"abort", Abort},
      {"fork", Fork},
      {"outlive", OutliveVm},
      {"outlive-writer", OutliveWriter},
      {"arithmetic", UseOwnArithmetic},
      {"stacks", UseOddStacks},
  };
  std::setbuf(stdout, nullptr);
  library = dlopen(argv[1], RTLD_NOW);
  REQUIRE(library != nullptr);
  for (int i = 3; i < argc; ++i) AddOption(argv[i]);
  habits.at(argv[2])();
  std::printf("done in %d\n", getpid());
}
