// The native half of AgentQueries.java.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <span>
#include <thread>
#include <vector>

#include "../jni/expect.h"
#include "agent_support.h"

#define EXPECT_OK(call) EXPECT(jvmti->call == JVMTI_ERROR_NONE)
#define EXPECT_ERROR(name, call) EXPECT(jvmti->call == JVMTI_ERROR_##name)

namespace {

JavaVM* java_vm;
std::string history;  // The events of the start, each with its phase.
jvmtiEventCallbacks callbacks;

void Note(const char* event) {
  jvmtiPhase phase{};
  jvmti->GetPhase(&phase);
  history += event + std::to_string(phase) + ' ';
}

void Switch(jvmtiEventMode mode, std::initializer_list<jvmtiEvent> events) {
  EXPECT_OK(SetEventCallbacks(&callbacks, sizeof callbacks));
  for (const jvmtiEvent event : events) EXPECT_OK(SetEventNotificationMode(mode, event, nullptr));
}

std::string NameOfThread(jthread thread) {
  jvmtiThreadInfo info{};
  jvmti->GetThreadInfo(thread, &info);
  return Take(info.name);
}

template <typename T>
bool Has(JNIEnv* env, T* objects, jint count, jobject wanted) {
  return std::any_of(objects, objects + count,
                     [&](jobject each) { return env->IsSameObject(each, wanted); });
}

}  // namespace

extern "C" {

JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void*) {
  java_vm = vm;
  void* refused = nullptr;
  EXPECT(vm->GetEnv(&refused, JVMTI_VERSION_INTERFACE_JVMTI | 99 << 16) == JNI_EVERSION);
  EXPECT(vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2) == JNI_OK);
  Note(options);
  jint count = 0;
  jthread* threads = nullptr;
  EXPECT_ERROR(WRONG_PHASE, GetAllThreads(&count, &threads));
  EXPECT_ERROR(MUST_POSSESS_CAPABILITY, SetHeapSamplingInterval(1));
  jvmtiCapabilities wanted{};
  wanted.can_tag_objects = wanted.can_generate_object_free_events = wanted.can_get_bytecodes = 1;
  wanted.can_get_line_numbers = wanted.can_get_source_file_name = wanted.can_get_constant_pool = 1;
  wanted.can_access_local_variables = wanted.can_signal_thread = wanted.can_get_monitor_info = 1;
  wanted.can_generate_garbage_collection_events = wanted.can_get_thread_cpu_time = 1;
  wanted.can_generate_sampled_object_alloc_events = wanted.can_maintain_original_method_order = 1;
  wanted.can_generate_native_method_bind_events = wanted.can_generate_compiled_method_load_events =
      1;
  wanted.can_generate_vm_object_alloc_events = 1;
  EXPECT_OK(AddCapabilities(&wanted));
  char* path = nullptr;
  EXPECT_OK(GetSystemProperty("java.library.path", &path));
  EXPECT_OK(SetSystemProperty("java.library.path", (Take(path) + ":set by the agent").c_str()));
  EXPECT_ERROR(NOT_AVAILABLE, GetSystemProperty("no.such.property", &path));
  callbacks.VMStart = [](jvmtiEnv*, JNIEnv*) { Note("start"); };
  callbacks.VMInit = [](jvmtiEnv*, JNIEnv*, jthread thread) { Note(NameOfThread(thread).c_str()); };
  callbacks.VMDeath = [](jvmtiEnv*, JNIEnv*) { Note("death"); };
  Switch(JVMTI_ENABLE, {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH});
  return JNI_OK;
}

JNIEXPORT void Agent_OnUnload(JavaVM*) {
  Note("unload");
  std::puts(history.c_str());
}

JNIEXPORT void Java_AgentQueries_checkStart(JNIEnv*, jclass) {
  // A second environment has capabilities and storage of its own.
  jvmtiEnv* other = nullptr;
  EXPECT(java_vm->GetEnv(reinterpret_cast<void**>(&other), JVMTI_VERSION_11) == JNI_OK);
  jvmtiCapabilities capabilities{};
  other->GetCapabilities(&capabilities);
  EXPECT(capabilities.can_tag_objects == 0);
  capabilities.can_generate_early_vmstart = 1;
  EXPECT(other->AddCapabilities(&capabilities) == JVMTI_ERROR_NOT_AVAILABLE);
  void* data = nullptr;
  EXPECT_OK(SetEnvironmentLocalStorage(&history));
  EXPECT_OK(SetThreadLocalStorage(nullptr, &callbacks));
  EXPECT(other->GetEnvironmentLocalStorage(&data) == JVMTI_ERROR_NONE && data == nullptr);
  EXPECT(other->GetThreadLocalStorage(nullptr, &data) == JVMTI_ERROR_NONE && data == nullptr);
  EXPECT(jvmti->GetThreadLocalStorage(nullptr, &data) == JVMTI_ERROR_NONE && data == &callbacks);
  EXPECT(other->DisposeEnvironment() == JVMTI_ERROR_NONE);
  EXPECT(other->GetEnvironmentLocalStorage(&data) == JVMTI_ERROR_INVALID_ENVIRONMENT);
  jint version = 0;
  char* feature = nullptr;
  EXPECT_OK(GetVersionNumber(&version));
  EXPECT_OK(GetSystemProperty("java.vm.specification.version", &feature));
  EXPECT(std::to_string(version >> JVMTI_VERSION_SHIFT_MAJOR & 0xfff) == Take(feature));
  Report("start");
}

JNIEXPORT void Java_AgentQueries_checkErrors(JNIEnv*, jclass own, jobject text) {
  jint number = 0;
  char* name = nullptr;
  EXPECT_ERROR(INVALID_CLASS, GetClassStatus(static_cast<jclass>(text), &number));
  EXPECT_ERROR(INVALID_CLASS, GetClassStatus(nullptr, &number));
  EXPECT_ERROR(NULL_POINTER, GetClassStatus(own, nullptr));
  EXPECT_ERROR(INVALID_METHODID, GetMethodModifiers(nullptr, &number));
  EXPECT_ERROR(INVALID_FIELDID, GetFieldModifiers(own, nullptr, &number));
  EXPECT_ERROR(INVALID_THREAD, GetFrameCount(text, &number));
  EXPECT_ERROR(INVALID_OBJECT, GetObjectHashCode(nullptr, &number));
  EXPECT_ERROR(INVALID_MONITOR, RawMonitorEnter(nullptr));
  EXPECT_ERROR(WRONG_PHASE, SetSystemProperty("java.class.path", ""));
  EXPECT_ERROR(MUST_POSSESS_CAPABILITY, SuspendThread(nullptr));
  EXPECT_ERROR(MUST_POSSESS_CAPABILITY,
               SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, nullptr));
  EXPECT_ERROR(INVALID_EVENT_TYPE,
               SetEventNotificationMode(JVMTI_ENABLE, static_cast<jvmtiEvent>(3), nullptr));
  EXPECT_ERROR(ILLEGAL_ARGUMENT, GetErrorName(static_cast<jvmtiError>(1), &name));
  EXPECT_OK(GetErrorName(JVMTI_ERROR_NAMES_DONT_MATCH, &name));
  EXPECT(Take(name) == "JVMTI_ERROR_NAMES_DONT_MATCH");
  std::thread([&] { EXPECT_ERROR(UNATTACHED_THREAD, GetFrameCount(nullptr, &number)); }).join();
  Report("errors");
}

JNIEXPORT void Java_AgentQueries_checkClasses(JNIEnv* env, jclass, jclass node, jclass unprepared,
                                              jclass hidden) {
  char *name = nullptr, *signature = nullptr, *generic = nullptr;
  EXPECT_OK(GetClassSignature(node, &signature, &generic));
  EXPECT(Take(signature) == "LAgentQueries$Node;");
  EXPECT(Take(generic) == "<T:Ljava/lang/Object;>Ljava/lang/Object;LAgentQueries$Sized;");
  EXPECT(SignatureOf(hidden).find(".0x") != std::string::npos);
  EXPECT(SignatureOf(env->FindClass("[[I")) == "[[I");
  EXPECT(jvmti->GetSourceFileName(node, &name) == JVMTI_ERROR_NONE &&
         Take(name) == "AgentQueries.java");
  EXPECT_ERROR(ABSENT_INFORMATION, GetSourceFileName(env->FindClass("[I"), &name));
  jint count = 0, status = -1;
  EXPECT(jvmti->GetClassStatus(node, &status) == JVMTI_ERROR_NONE && status == 7);
  EXPECT(jvmti->GetClassStatus(unprepared, &status) == JVMTI_ERROR_NONE && status == 0);

  jfieldID* fields = nullptr;
  jmethodID* methods = nullptr;
  EXPECT_ERROR(CLASS_NOT_PREPARED, GetClassFields(unprepared, &count, &fields));
  EXPECT(jvmti->GetClassFields(node, &count, &fields) == JVMTI_ERROR_NONE && count == 4);
  EXPECT_OK(GetFieldName(node, fields[2], &name, nullptr, &generic));
  EXPECT(Take(name) == "next" && Take(generic) == "LAgentQueries$Node<TT;>;");
  EXPECT(jvmti->GetClassMethods(node, &count, &methods) == JVMTI_ERROR_NONE && count == 2);
  EXPECT(NameOf(methods[1]) == "link");
  EXPECT(jvmti->GetArgumentsSize(methods[1], &count) == JVMTI_ERROR_NONE && count == 4);
  jvmtiLocalVariableEntry* variables = nullptr;
  EXPECT(jvmti->GetLocalVariableTable(methods[1], &count, &variables) == JVMTI_ERROR_NONE &&
         count == 3);
  EXPECT(Take(variables[1].generic_signature) == "Ljava/util/List<TU;>;");
  EXPECT(Take(variables[2].generic_signature) == "(none)" && variables[2].slot == 2);
  unsigned char* bytes = nullptr;
  EXPECT(jvmti->GetBytecodes(methods[1], &count, &bytes) == JVMTI_ERROR_NONE && count == 7);
  EXPECT(bytes[0] == 0x2b && bytes[1] == 0xb9 && bytes[6] == 0xac);
  jint size = 0;
  EXPECT_OK(GetConstantPool(node, &count, &size, &bytes));
  EXPECT(memmem(bytes, size, "\1\0\6weight", 9) != nullptr);

  jclass* classes = nullptr;
  jobject loader = nullptr;
  EXPECT(jvmti->GetLoadedClasses(&count, &classes) == JVMTI_ERROR_NONE &&
         Has(env, classes, count, hidden));
  EXPECT_OK(GetClassLoader(node, &loader));
  EXPECT_OK(GetClassLoaderClasses(loader, &count, &classes));
  EXPECT(Has(env, classes, count, node) && !Has(env, classes, count, hidden));
  EXPECT(jvmti->GetImplementedInterfaces(node, &count, &classes) == JVMTI_ERROR_NONE && count == 1);
  Report("classes");
}

JNIEXPORT void Java_AgentQueries_checkModules(JNIEnv* env, jclass own) {
  jobject base = nullptr, none = own, unnamed = env->GetModule(own);
  EXPECT_OK(GetNamedModule(nullptr, "java/lang", &base));
  EXPECT(jvmti->GetNamedModule(nullptr, "no/such", &none) == JVMTI_ERROR_NONE && none == nullptr);
  jint count = 0;
  jobject* modules = nullptr;
  EXPECT_OK(GetAllModules(&count, &modules));
  EXPECT(Has(env, modules, count, base) && Has(env, modules, count, unnamed));
  jmethodID is_open = env->GetMethodID(env->GetObjectClass(base), "isOpen",
                                       "(Ljava/lang/String;Ljava/lang/Module;)Z");
  EXPECT(!env->CallBooleanMethod(base, is_open, env->NewStringUTF("java.util"), unnamed));
  EXPECT_OK(AddModuleOpens(base, "java.util", unnamed));
  EXPECT(env->CallBooleanMethod(base, is_open, env->NewStringUTF("java.util"), unnamed));
  EXPECT_ERROR(ILLEGAL_ARGUMENT, AddModuleExports(base, "no.such", unnamed));
  EXPECT_ERROR(INVALID_MODULE, AddModuleReads(own, unnamed));
  Report("modules");
}

JNIEXPORT void Java_AgentQueries_checkThreads(JNIEnv* env, jclass own, jthread unstarted) {
  static std::atomic<bool> has_run;
  jint state = -1, count = 0;
  EXPECT(jvmti->GetThreadState(unstarted, &state) == JVMTI_ERROR_NONE && state == 0);
  EXPECT_ERROR(THREAD_NOT_ALIVE, GetFrameCount(unstarted, &count));
  const auto body = [](jvmtiEnv*, JNIEnv*, void*) {
    has_run = NameOfThread(nullptr) == "for the agent";
  };
  EXPECT_ERROR(INVALID_PRIORITY, RunAgentThread(unstarted, body, nullptr, 11));
  EXPECT_OK(RunAgentThread(unstarted, body, nullptr, JVMTI_THREAD_MAX_PRIORITY));
  while (state != JVMTI_THREAD_STATE_TERMINATED) jvmti->GetThreadState(unstarted, &state);
  EXPECT(has_run);

  jthread self = nullptr, *threads = nullptr;
  jvmtiThreadInfo info{};
  jvmtiThreadGroupInfo group{};
  jthreadGroup* groups = nullptr;
  jint group_count = 0;
  EXPECT_OK(GetCurrentThread(&self));
  EXPECT(jvmti->GetThreadInfo(self, &info) == JVMTI_ERROR_NONE && !info.is_daemon &&
         info.priority == 5);
  EXPECT(jvmti->GetThreadGroupInfo(info.thread_group, &group) == JVMTI_ERROR_NONE &&
         Take(group.name) == "main");
  EXPECT_OK(GetThreadGroupChildren(group.parent, &count, &threads, &group_count, &groups));
  EXPECT(Has(env, groups, group_count, info.thread_group) && !Has(env, threads, count, self));
  EXPECT(jvmti->GetAllThreads(&count, &threads) == JVMTI_ERROR_NONE &&
         Has(env, threads, count, self));

  jvmtiFrameInfo frames[4];
  EXPECT(jvmti->GetStackTrace(nullptr, 0, 4, frames, &count) == JVMTI_ERROR_NONE && count == 2);
  EXPECT(NameOf(frames[0].method) == "checkThreads" && frames[0].location == -1);
  EXPECT(jvmti->GetStackTrace(nullptr, -1, 4, frames, &count) == JVMTI_ERROR_NONE && count == 1);
  EXPECT(NameOf(frames[0].method) == "main");
  EXPECT_ERROR(ILLEGAL_ARGUMENT, GetStackTrace(nullptr, 2, 4, frames, &count));
  jvmtiStackInfo* stacks = nullptr;
  EXPECT(jvmti->GetThreadListStackTraces(1, &self, 1, &stacks) == JVMTI_ERROR_NONE &&
         stacks->frame_count == 1);
  jlong nanos = 0;
  EXPECT(jvmti->GetThreadCpuTime(self, &nanos) == JVMTI_ERROR_NONE && nanos > 0);

  jvmtiMonitorUsage usage{};
  env->MonitorEnter(own);
  env->MonitorEnter(own);
  EXPECT_OK(GetObjectMonitorUsage(own, &usage));
  EXPECT(env->IsSameObject(usage.owner, self) && usage.entry_count == 2 && usage.waiter_count == 0);
  env->MonitorExit(own);
  env->MonitorExit(own);
  Report("threads");
}

JNIEXPORT void Java_AgentQueries_checkRawMonitors(JNIEnv*, jclass, jthread waiter) {
  static jrawMonitorID monitor;
  static jvmtiError outcome = JVMTI_ERROR_INTERNAL;
  EXPECT_OK(CreateRawMonitor("test", &monitor));
  EXPECT_ERROR(NOT_MONITOR_OWNER, RawMonitorNotify(monitor));
  EXPECT_OK(RawMonitorEnter(monitor));
  EXPECT_OK(RawMonitorEnter(monitor));
  EXPECT_OK(RawMonitorWait(monitor, 1));
  const auto body = [](jvmtiEnv*, JNIEnv*, void*) {
    jvmti->RawMonitorEnter(monitor);
    jvmti->RawMonitorNotify(monitor);
    outcome = jvmti->RawMonitorWait(monitor, 0);
    jvmti->RawMonitorNotifyAll(monitor);
    jvmti->RawMonitorExit(monitor);
  };
  EXPECT_OK(RunAgentThread(waiter, body, nullptr, JVMTI_THREAD_NORM_PRIORITY));
  EXPECT_OK(RawMonitorWait(monitor, 0));
  EXPECT_OK(InterruptThread(waiter));
  EXPECT_OK(RawMonitorWait(monitor, 0));
  EXPECT(outcome == JVMTI_ERROR_INTERRUPT);
  EXPECT_OK(RawMonitorExit(monitor));
  EXPECT_OK(RawMonitorExit(monitor));
  EXPECT_ERROR(NOT_MONITOR_OWNER, RawMonitorExit(monitor));
  Report("raw monitors");
}

JNIEXPORT void Java_AgentQueries_checkHeap(JNIEnv* env, jclass, jobject first, jclass node) {
  constexpr jlong kFirst = 1, kClass = 2, kFound = 3, kGarbage = 4;
  static std::atomic<jlong> freed;
  static std::vector<std::string> seen;
  callbacks.ObjectFree = [](jvmtiEnv*, jlong tag) { freed += tag; };
  Switch(JVMTI_ENABLE, {JVMTI_EVENT_OBJECT_FREE});
  jobject garbage = env->NewIntArray(1);
  EXPECT_OK(SetTag(first, kFirst));
  EXPECT_OK(SetTag(node, kClass));
  EXPECT_OK(SetTag(garbage, kGarbage));
  env->DeleteLocalRef(garbage);
  EXPECT_OK(ForceGarbageCollection());
  Switch(JVMTI_DISABLE, {JVMTI_EVENT_OBJECT_FREE});
  EXPECT(freed == kGarbage);

  jvmtiHeapCallbacks on{};
  on.heap_iteration_callback = [](jlong class_tag, jlong, jlong* tag, jint, void*) -> jint {
    if (class_tag == kClass) *tag = kFound;
    return 0;
  };
  EXPECT_OK(IterateThroughHeap(JVMTI_HEAP_FILTER_TAGGED, node, &on, nullptr));
  jint count = 0;
  jobject* objects = nullptr;
  EXPECT(jvmti->GetObjectsWithTags(1, &kFound, &count, &objects, nullptr) == JVMTI_ERROR_NONE &&
         count == 1);

  on.heap_reference_callback = [](jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info,
                                  jlong, jlong, jlong, jlong* tag, jlong* from, jint,
                                  void*) -> jint {
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && *tag == kFirst &&
        info->stack_local.depth == 1) {
      seen.push_back("local " + std::to_string(info->stack_local.slot));
    }
    if (kind != JVMTI_HEAP_REFERENCE_FIELD) return 0;
    seen.push_back(std::to_string(*from) + " field " + std::to_string(info->field.index));
    return JVMTI_VISIT_OBJECTS;
  };
  on.primitive_field_callback = [](jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo* info,
                                   jlong, jlong* tag, jvalue value, jvmtiPrimitiveType,
                                   void*) -> jint {
    if (*tag == kFirst)
      seen.push_back("int " + std::to_string(info->field.index) + '=' + std::to_string(value.i));
    return 0;
  };
  on.string_primitive_value_callback = [](jlong, jlong, jlong*, const jchar* text, jint length,
                                          void*) -> jint {
    seen.emplace_back(text, text + length);
    return 0;
  };
  EXPECT_OK(FollowReferences(0, nullptr, first, &on, nullptr));
  on.string_primitive_value_callback = nullptr;
  EXPECT_OK(FollowReferences(JVMTI_HEAP_FILTER_UNTAGGED, node, nullptr, &on, nullptr));
  // The interface's field has index 0, and the static one has 1.
  for (const char* expected : {"1 field 3", "3 field 4", "int 2=42", "second", "local 1"}) {
    EXPECT(std::ranges::count(seen, expected) >= 1);
  }
  static int instances = 0;
  const auto count_one = [](jlong, jlong, jlong*, void*) {
    return ++instances, JVMTI_ITERATION_CONTINUE;
  };
  EXPECT_OK(IterateOverInstancesOfClass(node, JVMTI_HEAP_OBJECT_EITHER, count_one, nullptr));
  EXPECT(instances == 2);
  Report("heap");
}

JNIEXPORT jint Java_AgentQueries_boundLate(JNIEnv*, jclass) { return 1; }

JNIEXPORT void Java_AgentQueries_checkEvents(JNIEnv* env, jclass, jobject action) {
  static std::atomic<int> starts, ends, samples, interpreters;
  static std::string order;
  callbacks.GarbageCollectionStart = [](jvmtiEnv*) { ++starts; };
  callbacks.GarbageCollectionFinish = [](jvmtiEnv*) { ++ends; };
  callbacks.SampledObjectAlloc = [](jvmtiEnv*, JNIEnv*, jthread, jobject, jclass klass,
                                    jlong size) {
    samples += size == 16 + 127 * 8 && SignatureOf(klass) == "[J";
  };
  callbacks.DynamicCodeGenerated = [](jvmtiEnv*, const char* name, const void*, jint) {
    interpreters += std::strcmp(name, "Interpreter") == 0;
  };
  callbacks.VMObjectAlloc = [](jvmtiEnv*, JNIEnv*, jthread, jobject, jclass klass, jlong) {
    if (SignatureOf(klass) == "[LAgentQueries;") order += "made ";
  };
  callbacks.ClassPrepare = [](jvmtiEnv*, JNIEnv*, jthread, jclass klass) {
    if (SignatureOf(klass) == "LAgentQueries$Unprepared;") order += "prepared ";
  };
  callbacks.ThreadStart = [](jvmtiEnv*, JNIEnv*, jthread thread) {
    if (NameOfThread(thread) == "short") order += "started ";
  };
  callbacks.ThreadEnd = [](jvmtiEnv*, JNIEnv*, jthread thread) {
    if (NameOfThread(thread) == "short") order += "ended ";
  };
  callbacks.NativeMethodBind = [](jvmtiEnv*, JNIEnv*, jthread, jmethodID method, void*,
                                  void** function) {
    if (NameOf(method) == "boundLate")
      *function = reinterpret_cast<void*>(+[]() -> jint { return 2; });
  };
  const auto events = {JVMTI_EVENT_GARBAGE_COLLECTION_START,
                       JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                       JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                       JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
                       JVMTI_EVENT_CLASS_PREPARE,
                       JVMTI_EVENT_THREAD_START,
                       JVMTI_EVENT_THREAD_END,
                       JVMTI_EVENT_NATIVE_METHOD_BIND,
                       JVMTI_EVENT_VM_OBJECT_ALLOC};
  EXPECT_OK(SetHeapSamplingInterval(10'000));
  Switch(JVMTI_ENABLE, events);
  env->CallVoidMethod(action, env->GetMethodID(env->GetObjectClass(action), "run", "()V"));
  env->FindClass("AgentQueries$Unprepared");
  EXPECT_OK(GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED));
  EXPECT_OK(ForceGarbageCollection());
  Switch(JVMTI_DISABLE, events);
  EXPECT(order == "made made started ended prepared ");
  EXPECT(starts >= 1 && starts == ends && interpreters == 1);
  EXPECT(samples > 150 && samples < 600);  // About one in ten of the 3,000.

  static jniNativeInterface* original;
  jniNativeInterface* changed = nullptr;
  EXPECT_OK(GetJNIFunctionTable(&original));
  EXPECT_OK(GetJNIFunctionTable(&changed));
  changed->GetVersion = [](JNIEnv* caller) { return -original->GetVersion(caller); };
  EXPECT_OK(SetJNIFunctionTable(changed));
  EXPECT(env->GetVersion() < 0);
  EXPECT_OK(SetJNIFunctionTable(original));
  Report("events");
}

}  // extern "C"
