#include "snapshot/boot/library_threads.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "jdk/threads.h"
#include "releases/image_rules.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "thread/stack_walk.h"
#include "thread/threads.h"

namespace siphon {
namespace {

struct SuspendedThreads {
  Ptr32<NarrowRef> main;
  Array32<Ptr32<NarrowRef>> rewound;
  Ptr32<int64_t> next_id;  // Null if the library keeps that counter itself.
  int64_t first_id_of_phase1;
};
SIPHON_STATE SuspendedThreads threads{};

// Null if the class does not declare it with that type.
const Field* FindField(const Class* klass, std::string_view name, BasicType type) {
  const Field* field = klass->FindDeclaredField(name);
  return field != nullptr && field->type == type && !field->is_static() ? field : nullptr;
}

// The condition that it is parked on, or null.
Ref<> AwaitedCondition(Ref<> thread) {
  const Field* field = FindField(ClassOf(CoreClass::kThread), "parkBlocker", BasicType::kReference);
  Ref<> blocker = field != nullptr ? thread->GetReference(field->offset) : nullptr;
  const bool is_condition =
      blocker != nullptr && blocker->klass->name->view().ends_with("Synchronizer$ConditionObject");
  return is_condition ? blocker : nullptr;
}

// A signal would move the place that it had in the queue to the lock's, where it would block all.
bool LeaveCondition(Ref<> condition) {
  const Field* first = FindField(condition->klass, "firstWaiter", BasicType::kReference);
  const Field* last = FindField(condition->klass, "lastWaiter", BasicType::kReference);
  if (first == nullptr || last == nullptr) return false;
  condition->SetReference(first->offset, nullptr);
  condition->SetReference(last->offset, nullptr);
  return true;
}

// So that it can run again from its start. False if it is not as the rule expects.
bool Rewind(Ref<> thread, const ThreadRule& rule) {
  thread->At<Thread*>(core.offsets.thread_native) = nullptr;
  if (Ref<> condition = AwaitedCondition(thread);
      condition != nullptr && !LeaveCondition(condition))
    return false;
  if (rule.started_field[0] == '\0') return true;
  const Field* started = FindField(thread->klass, rule.started_field, BasicType::kBoolean);
  if (started != nullptr) thread->At<bool>(started->offset) = false;
  return started != nullptr;
}

bool NoteIdOfPhase1(Ref<> thread) {
  const Field* field = FindField(ClassOf(CoreClass::kThread), "tid", BasicType::kLong);
  if (field == nullptr || threads.next_id == nullptr) return false;
  threads.first_id_of_phase1 =
      std::min(threads.first_id_of_phase1, thread->At<int64_t>(field->offset));
  return true;
}

const ThreadRule* RuleOf(Ref<> thread) {
  for (const ThreadRule& rule : AllImageRules().threads) {
    if (thread->klass->name->view() == rule.type && Applies(rule)) return &rule;
  }
  return nullptr;
}

bool IsIdle(Thread& thread) {
  std::string_view method;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    method = frame.method->name->view();
    return false;
  });
  return thread.waiting_on != kNullRef || method == "waitForReferencePendingList" ||
         (method == "park" && AwaitedCondition(Decode(thread.java_thread)) != nullptr);
}

}  // namespace

ThrowOr<void> DetachThreads(Thread& self) {
  if (Method* counter =
          ClassOf(CoreClass::kThread)->FindDeclaredMethod("getNextThreadIdOffset", "()J")) {
    threads.next_id = FromAddress32<int64_t>(TRY(Call(self, counter, {})).as_long());
    threads.first_id_of_phase1 = *threads.next_id;
  }
  // Where a group lists its threads, System.initPhase1 will add this one again.
  Method* remove =
      ClassOf(CoreClass::kThreadGroup)->FindDeclaredMethod("remove", "(Ljava/lang/Thread;)V");
  if (remove == nullptr) return {};
  const Handle<> thread(&self.java_thread);
  const Handle<> group =
      NewHandle(self, PlatformFieldsOf(thread.get())->GetReference(core.offsets.thread_group));
  TRY(Call(self, remove, {group, thread}));
  TRY(CallVirtual(self, "addUnstarted", "()V", {group}));
  return {};
}

bool AreOthersIdle(const Thread& self) {
  bool are_idle = !HasPendingReferences();
  ForEachThread([&](Thread& thread) {
    are_idle &= &thread == &self || thread.java_thread == kNullRef || IsIdle(thread);
  });
  return are_idle;
}

std::string SuspendThreads(Thread& self) {
  Arena& arena = BootLoaderData()->arena;
  std::string fault;
  std::vector<NarrowRef*> rewound;
  threads.main = BootLoaderData()->NewRoot(self.java_thread);
  ForEachThread([&](Thread& thread) {
    if (thread.java_thread == kNullRef || &thread == &self) return;
    for (const LockEntry* lock = thread.lock_base; lock != thread.lock_top; ++lock) {
      if (lock->object != thread.waiting_on) fault = "a thread holds a lock";
    }
    Ref<> object = Decode(thread.java_thread);
    const ThreadRule* rule = RuleOf(object);
    if (rule == nullptr || !Rewind(object, *rule) ||
        (rule->restart == Restart::kByPhase1 && !NoteIdOfPhase1(object))) {
      fault = fmt::format("a thread of {} runs", object->klass->name->view());
    } else if (rule->restart == Restart::kFromItsStart) {
      rewound.insert(rewound.begin(), BootLoaderData()->NewRoot(thread.java_thread));
    }
  });
  threads.rewound = arena.NewArray<Ptr32<NarrowRef>>(rewound.size());
  std::ranges::copy(rewound, threads.rewound.begin());
  return fault;
}

void ResumeMainThread(Thread& self) { ResumeMainThread(self, Decode(*threads.main)); }

ThrowOr<void> RepeatPhase1(Thread& self) {
  int64_t* const next_id = threads.next_id;
  const int64_t first_free =
      next_id != nullptr ? std::exchange(*next_id, threads.first_id_of_phase1) : 0;
  TRY(CallStatic(self, CoreClass::kSystem, "initPhase1", "()V", {}));
  if (next_id != nullptr) *next_id = std::max(*next_id, first_free);
  return {};
}

ThrowOr<void> ResumeOtherThreads(Thread& self) {
  for (NarrowRef* thread : threads.rewound) TRY(StartJavaThread(self, Handle<>(thread)));
  return {};
}

}  // namespace siphon
