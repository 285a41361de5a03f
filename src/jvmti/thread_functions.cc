// The thread and thread group functions, but for suspension and monitors.
#include "jdk/library_objects.h"
#include "jdk/threads.h"
#include "jni/functions.h"
#include "jvmti/suspension.h"
#include "jvmti/targets.h"
#include "jvmti/thread_state.h"
#include "runtime/objects/strings.h"
#include "thread/monitors.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

constexpr PhaseSet kStarted = kStart | kLive;

// For the functions to which null does not mean the current thread.
jvmtiError CheckNamed(jthread given, ThreadObject& thread) {
  return given != nullptr ? Check(given, thread) : JVMTI_ERROR_INVALID_THREAD;
}

jvmtiError CheckAlive(Handle<> thread) {
  return IsAlive(thread.get()) ? kOk : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

jvmtiError GiveName(Ref<String> name, char*& result) {
  return GiveText(name != nullptr ? ToModifiedUtf8(name) : std::string(), &result);
}

jvmtiError GetThreadState(Caller /*caller*/, ThreadObject thread, jint& result) {
  result = StateBitsOf(thread.get());
  return kOk;
}

jvmtiError GetCurrentThread(Caller caller, jthread& result) {
  result = NewLocal(caller.self, Decode(caller.self.current_thread));
  return kOk;
}

jvmtiError GetAllThreads(Caller caller, jint& count, jthread*& result) {
  return GiveObjects(caller.self, AllJavaThreads(), count, result);
}

jvmtiError StopThread(Caller caller, jthread given, jobject given_throwable) {
  ThreadObject thread;
  Handle<> throwable;
  RETURN_IF_ERROR(CheckNamed(given, thread));
  RETURN_IF_ERROR(Check(given_throwable, throwable));
  if (!throwable->IsInstanceOf(ClassOf(CoreClass::kThrowable))) return JVMTI_ERROR_INVALID_OBJECT;
  if (Encode(thread.get()) == caller.self.current_thread) {
    SetAsyncException(caller.self, throwable.get());
    return kOk;
  }
  return Inspect(caller.self, thread, [&](const Target& target) {
    if (IsVirtual(target.java_thread)) {
      if (!IsSuspended(target.java_thread)) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
      if (target.runner == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
    }
    SendAsyncException(*target.runner, throwable.get());
    return kOk;
  });
}

jvmtiError InterruptThread(Caller caller, jthread given) {
  ThreadObject thread;
  RETURN_IF_ERROR(CheckNamed(given, thread));
  RETURN_IF_ERROR(CheckAlive(thread));
  if (!IsVirtual(thread.get())) {
    StoreRelease(thread->At<bool>(core.offsets.thread_interrupted), true);
    Interrupt(thread.get());
    return kOk;
  }
  const HandleScope scope(caller.self);
  const SetAsideException set_aside(caller.self);
  static_cast<void>(CallVirtual(caller.self, "interrupt", "()V", {Handle<>(thread)}));
  return caller.self.TakeException() == nullptr ? kOk : JVMTI_ERROR_INTERNAL;
}

// Null if there is no memory to make it.
Ref<> GroupOfVirtualThreads(Thread& self) {
  const HandleScope scope(self);
  const SetAsideException set_aside(self);
  const Class* constants = InitializeBootClass(self, "java/lang/Thread$Constants").value();
  self.TakeException();
  if (constants == nullptr) return nullptr;
  return MirrorOf(constants)->GetReference(OffsetOf(constants, "VTHREAD_GROUP"));
}

jvmtiError GetThreadInfo(Caller caller, ThreadObject thread, jvmtiThreadInfo& result) {
  result = {.priority = JVMTI_THREAD_NORM_PRIORITY, .is_daemon = JNI_TRUE};
  Ref<> group = IsVirtual(thread.get()) ? GroupOfVirtualThreads(caller.self) : nullptr;
  if (Ref<> fields = PlatformFieldsOf(thread.get())) {
    result.priority = fields->At<int32_t>(core.offsets.thread_priority);
    result.is_daemon = fields->At<bool>(core.offsets.thread_daemon);
    group = fields->GetReference(core.offsets.thread_group);
  }
  if (StateBitsOf(thread.get()) == JVMTI_THREAD_STATE_TERMINATED) group = nullptr;
  result.thread_group = NewLocal(caller.self, group);
  const uint32_t loader = OffsetOf(ClassOf(CoreClass::kThread), "contextClassLoader");
  result.context_class_loader = NewLocal(caller.self, thread->GetReference(loader));
  return GiveName(thread->GetReference<String>(core.offsets.thread_name), result.name);
}

void RunAgentBody(Thread& self) {
  const ThreadState& state = StateOf(Decode(self.java_thread));
  const LocalFrame frame(self);
  const NativeScope native(self);
  state.agent_body(state.agent_env, EnvOf(self), const_cast<void*>(state.agent_argument));
}

jvmtiError RunAgentThread(Caller caller, jthread given, jvmtiStartFunction body,
                          const void* argument, jint priority) {
  ThreadObject thread;
  RETURN_IF_ERROR(CheckNamed(given, thread));
  if (body == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (IsVirtual(thread.get())) return kErrorUnsupportedOperation;
  if (StatusOf(thread.get()) != ThreadStatus::kNew) return JVMTI_ERROR_INVALID_THREAD;
  if (priority < JVMTI_THREAD_MIN_PRIORITY || priority > JVMTI_THREAD_MAX_PRIORITY) {
    return JVMTI_ERROR_INVALID_PRIORITY;
  }
  ThreadState& state = StateOf(thread.get());
  state.agent_env = &caller.env;
  state.agent_body = body;
  state.agent_argument = argument;
  PlatformFieldsOf(thread.get())->At<int32_t>(core.offsets.thread_priority) = priority;
  const HandleScope scope(caller.self);
  const SetAsideException set_aside(caller.self);
  static_cast<void>(StartAsDaemon(caller.self, thread, RunAgentBody));
  return caller.self.TakeException() == nullptr ? kOk : JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError SetThreadLocalStorage(Caller caller, ThreadObject thread, const void* data) {
  RETURN_IF_ERROR(CheckAlive(thread));
  SetStorage(caller.env, thread.get(), data);
  return kOk;
}

jvmtiError GetThreadLocalStorage(Caller caller, ThreadObject thread, void*& result) {
  result = const_cast<void*>(StorageOf(caller.env, thread.get()));
  return CheckAlive(thread);
}

jvmtiError CheckGroup(jthreadGroup given, Ref<>& group) {
  group = HandleOf(given).get();
  const bool is_group = group != nullptr && group->IsInstanceOf(ClassOf(CoreClass::kThreadGroup));
  return is_group ? kOk : JVMTI_ERROR_INVALID_THREAD_GROUP;
}

const Field* GroupField(std::string_view name) {
  return ClassOf(CoreClass::kThreadGroup)->FindDeclaredField(name);
}

jvmtiError GetTopThreadGroups(Caller caller, jint& count, jthreadGroup*& result) {
  return GiveObjects(caller.self, {SystemThreadGroup()}, count, result);
}

jvmtiError GetThreadGroupInfo(Caller caller, jthreadGroup given, jvmtiThreadGroupInfo& result) {
  Ref<> group = nullptr;
  RETURN_IF_ERROR(CheckGroup(given, group));
  result.parent = NewLocal(caller.self, group->GetReference(GroupField("parent")->offset));
  result.max_priority = group->At<int32_t>(GroupField("maxPriority")->offset);
  result.is_daemon = group->At<bool>(GroupField("daemon")->offset);
  return GiveName(group->GetReference<String>(GroupField("name")->offset), result.name);
}

// Without the group's lock, which a suspended thread may hold. Its arrays are null where unused.
std::vector<Ref<>> SubgroupsOf(Ref<> group) {
  std::vector<Ref<>> subgroups;
  for (const char* name : {"groups", "weaks"}) {
    const Field* field = GroupField(name);
    Ref<ObjectArray> array =
        field != nullptr ? group->GetReference<ObjectArray>(field->offset) : nullptr;
    for (int32_t i = 0; array != nullptr && i < array->length; ++i) {
      Ref<> element = array->Get(i);
      if (element != nullptr && element->klass->kind == ObjectKind::kWeakReference) {
        element = Decode(element->LoadAnyReference(offsetof(ReferenceObject, referent)));
      }
      if (element != nullptr) subgroups.push_back(element);
    }
  }
  return subgroups;
}

jvmtiError GetThreadGroupChildren(Caller caller, jthreadGroup given, jint& thread_count,
                                  jthread*& threads, jint& group_count, jthreadGroup*& groups) {
  Ref<> group = nullptr;
  RETURN_IF_ERROR(CheckGroup(given, group));
  std::vector<Ref<>> members = AllJavaThreads();
  std::erase_if(members, [&](Ref<> thread) {
    return PlatformFieldsOf(thread)->GetReference(core.offsets.thread_group) != group;
  });
  RETURN_IF_ERROR(GiveObjects(caller.self, members, thread_count, threads));
  return GiveObjects(caller.self, SubgroupsOf(group), group_count, groups);
}

}  // namespace

void AddThreadFunctions(Table& table) {
  Offer({Capability::kSignalThread, Capability::kSupportVirtualThreads});
  table.GetThreadState = Function<GetThreadState>;
  table.GetCurrentThread = Function<GetCurrentThread, kStarted>;
  table.GetAllThreads = Function<GetAllThreads>;
  table.StopThread = Function<StopThread, kLive, Capability::kSignalThread>;
  table.InterruptThread = Function<InterruptThread, kLive, Capability::kSignalThread>;
  table.GetThreadInfo = Function<GetThreadInfo>;
  table.RunAgentThread = Function<RunAgentThread>;
  table.SetThreadLocalStorage = Function<SetThreadLocalStorage, kStarted>;
  table.GetThreadLocalStorage = Function<GetThreadLocalStorage, kStarted>;
  table.GetTopThreadGroups = Function<GetTopThreadGroups>;
  table.GetThreadGroupInfo = Function<GetThreadGroupInfo>;
  table.GetThreadGroupChildren = Function<GetThreadGroupChildren>;
}

}  // namespace siphon::jvmti
