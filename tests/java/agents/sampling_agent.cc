// A profiler in small: it calls AsyncGetCallTrace from a timer's signal on one thread.
#include <dlfcn.h>
#include <jvmti.h>
#include <jvmticmlr.h>
#include <poll.h>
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
std::atomic<int> taken, parks, disturbances;
using Park = void (*)(JNIEnv*, jobject, jboolean, jlong);
Park park;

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

// The rest is for ProfilerHooks.java.

// As async-profiler comes to time the waits for locks.
JNIEXPORT jboolean Java_ProfilerHooks_hookPark(JNIEnv* env, jclass) {
  jclass unsafe = env->FindClass("jdk/internal/misc/Unsafe");
  jniNativeInterface* table;
  Require(jvmti->GetJNIFunctionTable(&table) == JVMTI_ERROR_NONE);
  const auto register_natives = table->RegisterNatives;
  table->RegisterNatives = [](JNIEnv*, jclass, const JNINativeMethod* methods, jint count) {
    for (int i = 0; i < count; ++i) {
      if (strcmp(methods[i].name, "park") == 0) park = reinterpret_cast<Park>(methods[i].fnPtr);
    }
    return 0;
  };
  Require(jvmti->SetJNIFunctionTable(table) == JVMTI_ERROR_NONE);
  env->CallStaticVoidMethod(unsafe, env->GetStaticMethodID(unsafe, "registerNatives", "()V"));
  table->RegisterNatives = register_natives;
  Require(jvmti->SetJNIFunctionTable(table) == JVMTI_ERROR_NONE);
  Free(table);
  const Park counting = [](JNIEnv* jni, jobject object, jboolean is_absolute, jlong time) {
    ++parks;
    park(jni, object, is_absolute, time);
  };
  const JNINativeMethod method = {const_cast<char*>("park"), const_cast<char*>("(ZJ)V"),
                                  reinterpret_cast<void*>(counting)};
  return park != nullptr && env->RegisterNatives(unsafe, &method, 1) == JNI_OK;
}

JNIEXPORT jint Java_ProfilerHooks_parks(JNIEnv*, jclass) { return parks; }

// As it looks for sampled objects that have died.
JNIEXPORT jboolean Java_ProfilerHooks_isDeadWeakZero(JNIEnv* env, jclass klass) {
  jobject object = env->AllocObject(klass);
  const jweak weak[] = {env->NewWeakGlobalRef(klass), env->NewWeakGlobalRef(object),
                        env->NewWeakGlobalRef(klass)};
  env->DeleteLocalRef(object);
  Require(jvmti->ForceGarbageCollection() == JVMTI_ERROR_NONE);
  return *reinterpret_cast<void**>(reinterpret_cast<uintptr_t>(weak[1]) & ~uintptr_t{1}) == nullptr;
}

// The stacks in the compile_info of `outer`, each as "inner:line<outer:line".
JNIEXPORT jstring Java_ProfilerHooks_compiledStacks(JNIEnv* env, jclass) {
  static std::string text;
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_compiled_method_load_events = 1;
  Require(jvmti->AddCapabilities(&capabilities) == JVMTI_ERROR_NONE);
  target = env;
  static const pid_t caller = gettid();
  jvmtiEventCallbacks callbacks{};
  callbacks.CompiledMethodLoad = [](jvmtiEnv*, jmethodID method, jint size, const void* code,
                                    jint length, const jvmtiAddrLocationMap* map,
                                    const void* info) {
    if (gettid() != caller || !Describe({0, method}).starts_with("ProfilerHooks.outer")) return;
    const auto& record = *static_cast<const jvmtiCompiledMethodLoadInlineRecord*>(info);
    Require(record.header.kind == JVMTI_CMLR_INLINE_INFO && record.numpcs == length);
    for (int i = 0; i < length; ++i) {
      const PCStackInfo& stack = record.pcinfo[i];
      Require(stack.pc == map[i].start_address &&
              stack.pc >= (i == 0 ? code : record.pcinfo[i - 1].pc));
      Require(stack.pc <= static_cast<const char*>(code) + size);
      Require(map[i].location == stack.bcis[stack.numstackframes - 1]);
      for (int j = 0; j < stack.numstackframes; ++j) {
        text += (j == 0 ? " " : "<") + Describe({stack.bcis[j], stack.methods[j]});
      }
    }
  };
  Require(jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) == JVMTI_ERROR_NONE);
  const jvmtiEvent event = JVMTI_EVENT_COMPILED_METHOD_LOAD;
  Require(jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr) == JVMTI_ERROR_NONE);
  Require(jvmti->GenerateEvents(event) == JVMTI_ERROR_NONE);
  Require(jvmti->SetEventNotificationMode(JVMTI_DISABLE, event, nullptr) == JVMTI_ERROR_NONE);
  return env->NewStringUTF(text.c_str());
}

// The rest is for RecordedSamples.java.

JNIEXPORT void Java_RecordedSamples_takeSignals(JNIEnv*, jclass) {
  for (int number = SIGRTMAX - 6; number < SIGRTMAX - 2; ++number) {
    signal(number, [](int) { ++disturbances; });
  }
}

// Works in the kernel and out of it, between calls that no SA_RESTART takes up again.
JNIEXPORT jint Java_RecordedSamples_disturbances(JNIEnv*, jclass, jint rounds) {
  for (int i = 0; i < rounds; ++i) {
    for (int j = 0; j < 300; ++j) getppid();
    const timespec instant = {0, 1000};
    disturbances += ppoll(nullptr, 0, &instant, nullptr) != 0;
  }
  return disturbances + (signal(SIGRTMAX - 3, SIG_DFL) == SIG_DFL);
}

}  // extern "C"
