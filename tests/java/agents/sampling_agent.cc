// A profiler in small: it calls AsyncGetCallTrace from a timer's signal on one thread.
#include <dlfcn.h>
#include <jvmti.h>
#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr int kDepth = 48;
constexpr long kPeriodNanos = 100'000;

struct CallFrame {
  jint bci;
  jmethodID method;
};
struct CallTrace {
  JNIEnv* env;
  jint count;
  CallFrame* frames;
};
struct Recorded {
  jint count;
  CallFrame frames[kDepth];
};

jvmtiEnv* jvmti;
void (*get_call_trace)(CallTrace*, jint, void*);
JNIEnv* target;
timer_t timer;
Recorded* recorded;
int wanted, burst, steps_left;
std::atomic<int> taken;

void Require(bool holds) {
  if (!holds) abort();
}

#ifdef __x86_64__
// With the trap flag, the processor stops after each instruction. A system call might block the
// trap's signal, or start a thread that inherits the flag.
void StepIf(bool steps, void* context) {
  constexpr greg_t kTrapFlag = 0x100;
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto* next = reinterpret_cast<const unsigned char*>(registers[REG_RIP]);
  steps = steps && !(next[0] == 0x0f && next[1] == 0x05);
  registers[REG_EFL] = steps ? registers[REG_EFL] | kTrapFlag : registers[REG_EFL] & ~kTrapFlag;
  if (!steps) steps_left = 0;
}
#else
void StepIf(bool /*steps*/, void* /*context*/) { steps_left = 0; }
#endif

void Arm() {
  const itimerspec once = {{}, {0, kPeriodNanos}};
  timer_settime(timer, 0, &once, nullptr);
}

void OnSignal(int signal, siginfo_t* /*info*/, void* context) {
  if (signal != SIGTRAP) steps_left = burst;
  if (taken < wanted) {
    Recorded& next = recorded[taken];
    CallTrace trace = {target, 0, next.frames};
    get_call_trace(&trace, kDepth, context);
    next.count = trace.count;
    ++taken;
  }
  StepIf(--steps_left > 0 && taken < wanted, context);
  if (steps_left == 0 && taken < wanted) Arm();
}

template <typename T>
void Free(T* memory) {
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(memory));
}

// "Class.method:line"
std::string Describe(CallFrame frame) {
  jclass holder;
  char *class_name, *name;
  Require(jvmti->GetMethodDeclaringClass(frame.method, &holder) == JVMTI_ERROR_NONE);
  Require(jvmti->GetClassSignature(holder, &class_name, nullptr) == JVMTI_ERROR_NONE);
  Require(jvmti->GetMethodName(frame.method, &name, nullptr, nullptr) == JVMTI_ERROR_NONE);
  target->DeleteLocalRef(holder);
  jint count = 0, line = frame.bci;
  jvmtiLineNumberEntry* table = nullptr;
  jlocation best = -1;
  if (jvmti->GetLineNumberTable(frame.method, &count, &table) != JVMTI_ERROR_NONE) count = 0;
  for (int i = 0; i < count; ++i) {
    if (table[i].start_location > frame.bci || table[i].start_location < best) continue;
    best = table[i].start_location;
    line = table[i].line_number;
  }
  const std::string text =
      std::string(class_name + 1, strlen(class_name) - 2) + "." + name + ":" + std::to_string(line);
  Free(table), Free(name), Free(class_name);
  return text;
}

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  Require(vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2) == JNI_OK);
  jvmtiCapabilities capabilities{};
  capabilities.can_get_line_numbers = 1;
  Require(jvmti->AddCapabilities(&capabilities) == JVMTI_ERROR_NONE);
  get_call_trace = reinterpret_cast<decltype(get_call_trace)>(
      dlsym(dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD), "AsyncGetCallTrace"));
  Require(get_call_trace != nullptr);
  struct sigaction action {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaddset(&action.sa_mask, SIGPROF);
  for (const int signal : {SIGPROF, SIGTRAP}) Require(sigaction(signal, &action, nullptr) == 0);
  return JNI_VERSION_1_8;
}

JNIEXPORT void Java_CallTraces_start(JNIEnv* env, jclass, jint count, jint instructions) {
  target = env;
  recorded = new Recorded[count];
  taken = 0;
  wanted = count;
  burst = instructions;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = gettid();
  Require(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  Arm();
}

JNIEXPORT jboolean Java_CallTraces_isDone(JNIEnv*, jclass) { return taken == wanted; }

// A line for each different trace: its count, and its frames from the oldest.
JNIEXPORT jstring Java_CallTraces_finish(JNIEnv* env, jclass) {
  Require(timer_delete(timer) == 0);
  target = env;
  std::map<std::vector<std::pair<jmethodID, jint>>, int> counts;
  for (int i = 0; i < taken; ++i) {
    std::vector<std::pair<jmethodID, jint>> frames;
    for (int j = recorded[i].count; j-- > 0;) {
      frames.emplace_back(recorded[i].frames[j].method, recorded[i].frames[j].bci);
    }
    ++counts[frames];
  }
  delete[] recorded;
  std::string text;
  std::map<std::pair<jmethodID, jint>, std::string> names;
  for (const auto& [frames, count] : counts) {
    text += std::to_string(count);
    for (const auto& frame : frames) {
      std::string& name = names[frame];
      if (name.empty()) name = Describe({frame.second, frame.first});
      text += " " + name;
    }
    text += "\n";
  }
  return env->NewStringUTF(text.c_str());
}

JNIEXPORT jint Java_CallTraces_callBack(JNIEnv* env, jclass, jclass klass, jint value) {
  return env->CallStaticIntMethod(klass, env->GetStaticMethodID(klass, "calledBack", "(I)I"),
                                  value);
}

// As async-profiler finds the JNIEnv of the thread that its signal has stopped.
JNIEXPORT jboolean Java_CallTraces_isFoundByKey(JNIEnv* env, jclass, jobject thread) {
  const jlong address =
      env->GetLongField(thread, env->GetFieldID(env->GetObjectClass(thread), "eetop", "J"));
  for (pthread_key_t key = 0; key < 1024; ++key) {
    if (reinterpret_cast<jlong>(pthread_getspecific(key)) == address) return address != 0;
  }
  return false;
}

// As it finds the kernel's id of any thread.
JNIEXPORT jboolean Java_CallTraces_hasOwnId(JNIEnv* env, jclass, jobject thread) {
  void* jvm = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
  const auto read = [&](const std::string& name) {
    return *static_cast<uintptr_t*>(dlsym(jvm, ("gHotSpotVMStruct" + name).c_str()));
  };
  const auto offset_of = [&](const std::string& type, const std::string& field) {
    for (uintptr_t entry = read("s");; entry += read("EntryArrayStride")) {
      if (*reinterpret_cast<char**>(entry + read("EntryTypeNameOffset")) == type &&
          *reinterpret_cast<char**>(entry + read("EntryFieldNameOffset")) == field) {
        return *reinterpret_cast<int*>(entry + read("EntryOffsetOffset"));
      }
    }
  };
  const jlong address =
      env->GetLongField(thread, env->GetFieldID(env->GetObjectClass(thread), "eetop", "J"));
  char* own = *reinterpret_cast<char**>(address + offset_of("JavaThread", "_osthread"));
  return *reinterpret_cast<int*>(own + offset_of("OSThread", "_thread_id")) == gettid();
}

}  // extern "C"
