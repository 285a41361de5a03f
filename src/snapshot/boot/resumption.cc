#include "snapshot/boot/resumption.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "codegen/method_state.h"
#include "heap/spaces.h"
#include "jdk/threads.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "snapshot/boot/boot_recorder.h"
#include "snapshot/boot/image_rules.h"
#include "snapshot/boot/optional_steps.h"
#include "snapshot/boot/renewals.h"
#include "snapshot/code/code_store.h"
#include "snapshot/files/image_key.h"
#include "thread/threads.h"

namespace siphon {
namespace {

struct Suspended {
  Ptr32<NarrowRef> main_thread;
  Array32<Ptr32<NarrowRef>> other_threads;
  // The natives with which libjava registers its functions and looks up its fields.
  Array32<Ptr32<Method>> native_set_up;
  // The keys of the properties that the module system took away as it booted.
  Array32<Ptr32<NarrowRef>> removed_properties;
};
SIPHON_STATE Suspended suspended;

template <typename T>
Array32<Ptr32<T>> Keep(const std::vector<T*>& items) {
  const auto kept = BootLoaderData()->arena.NewArray<Ptr32<T>>(items.size());
  std::copy(items.begin(), items.end(), kept.begin());
  return kept;
}

ThrowOr<Value> CallWithKey(Thread& self, std::string_view method, Ref<> key) {
  return CallStatic(self, CoreClass::kSystem, method, "(Ljava/lang/String;)Ljava/lang/String;",
                    {key});
}

ThrowOr<void> NoteRemovedProperties(Thread& self) {
  std::vector<NarrowRef*> keys;
  for (const SystemProperty& property : GetLibraryOptions().properties) {
    if (!property.key.starts_with("jdk.module.")) continue;
    const Handle<> key = NewHandle(self, TRY(NewString(self, property.key)));
    if (TRY(CallWithKey(self, "getProperty", key.get())).as_object() == nullptr)
      keys.push_back(BootLoaderData()->NewRoot(*key.slot()));
  }
  suspended.removed_properties = Keep(keys);
  return {};
}

// System.initPhase1 will add it again.
ThrowOr<void> LeaveThreadGroup(Thread& self) {
  const Handle<> thread(&self.java_thread);
  const Handle<> group =
      NewHandle(self, PlatformFieldsOf(thread.get())->GetReference(core.offsets.thread_group));
  TRY(CallVirtual(self, "remove", "(Ljava/lang/Thread;)V", {group, thread}));
  TRY(CallVirtual(self, "addUnstarted", "()V", {group}));
  return {};
}

// So that it can run again from its start. False if the table does not say how.
bool RewindThread(Ref<> thread) {
  const std::span<const ThreadRule> rules = CurrentImageRules().threads;
  const auto rule = std::ranges::find_if(rules, [&](const ThreadRule& candidate) {
    return thread->klass->name->view() == candidate.type;
  });
  if (rule == rules.end()) return false;
  thread->At<Thread*>(core.offsets.thread_native) = nullptr;
  if (rule->started_field[0] == '\0') return true;
  const Field* field = thread->klass->FindDeclaredField(rule->started_field);
  if (field == nullptr || field->type != BasicType::kBoolean) return false;
  thread->At<bool>(field->offset) = false;
  return true;
}

std::string SuspendThreads(Thread& self) {
  std::string fault;
  std::vector<NarrowRef*> threads;
  ForEachThread([&](Thread& thread) {
    if (thread.java_thread == kNullRef) return;
    NarrowRef* root = BootLoaderData()->NewRoot(thread.java_thread);
    if (&thread == &self) {
      suspended.main_thread = root;
      return;
    }
    for (const LockEntry* lock = thread.lock_base; lock != thread.lock_top; ++lock) {
      if (lock->object != thread.waiting_on) fault = "a thread holds a lock";
    }
    if (!RewindThread(Decode(*root)))
      fault = fmt::format("a thread of {} runs", Decode(*root)->klass->name->view());
    threads.insert(threads.begin(), root);
  });
  suspended.other_threads = Keep(threads);
  return fault;
}

bool IsRepeated(const Method& native) {
  const std::string name = fmt::format("{}.{}", native.holder->name->view(), native.name->view());
  const ReadRule* rule = FindReadRule(CurrentImageRules().calls, name, "*");
  return rule != nullptr && rule->safety == Safety::kRepeated;
}

std::string SuspendClasses() {
  std::string fault;
  std::vector<Method*> set_up;
  ForEachClass([&](Class& klass) {
    if (klass.state == ClassState::kInitializing || klass.state == ClassState::kFailed)
      fault = fmt::format("the initialiser of {} has not come to its end", klass.name->view());
    for (Method& method : klass.methods) {
      if (!method.Is(kAccNative) || method.state == nullptr) continue;
      if (klass.is_initialized() && IsRepeated(method)) set_up.insert(set_up.begin(), &method);
      NativeBinding(method) = 0;
    }
  });
  suspended.native_set_up = Keep(set_up);
  return fault;
}

// Where the collector has left dead objects in place, their bytes would go into the file.
void WipeGaps() {
  for (uintptr_t address = spaces.old.start; address < spaces.old.top;) {
    const size_t size = SizeOfObjectOrGap(ObjectAt(address));
    if (IsGap(ObjectAt(address)))
      std::memset(BytesAt(address + sizeof(Object)), 0, size - sizeof(Object));
    address += size;
  }
}

}  // namespace

void IsolateLibrary(LibraryOptions& options) {
  std::erase_if(options.properties,
                [](const SystemProperty& property) { return !IsBakedProperty(property.key); });
  for (const char* key : {"java.class.path", "java.library.path", "user.dir", "user.home"}) {
    options.properties.push_back({key, "/"});
  }
  options.properties.push_back({"user.name", "?"});
  // The locale decides which charset's classes are initialised.
  CHECK(setenv("LC_ALL", "C.UTF-8", /*overwrite=*/1) == 0);
  StartRecordingReads();
}

std::string DetachLibrary(Thread& self) {
  constexpr int kClassFileVersionOfJdk0 = 44;
  const int version = ClassOf(CoreClass::kObject)->major_version - kClassFileVersionOfJdk0;
  if (version != CurrentImageRules().jdk_version)
    return fmt::format("there are no rules for an image of JDK {}", version);
  if (const std::string reads = FinishRecordingReads(self); !reads.empty()) {
    RestartWithoutUnsafeSteps();
    return "the library does what is not known to be safe in an image: " + reads;
  }
  const HandleScope scope(self);
  if (NoteRemovedProperties(self).threw() || LeaveThreadGroup(self).threw())
    return DescribeThrowable(self.TakeException());
  const std::string fault = EmptyRenewedFields();
  return fault.empty() ? UninitializeClasses() : fault;
}

std::string SuspendLibrary(Thread& self) {
  if (UnsafeReadCount() != 0) return "a thread of the library did what is not known to be safe";
  WipeGaps();
  const std::string fault = SuspendThreads(self);
  return fault.empty() ? SuspendClasses() : fault;
}

ThrowOr<void> ResumeLibrary(Thread& self) {
  const HandleScope scope(self);
  ResumeMainThread(self, Decode(*suspended.main_thread));
  self.hash_state = ~self.hash_state;  // Or it would give out the image's hashes again.
  RenewNumbers();
  for (Method* method : suspended.native_set_up) TRY(Call(self, method, {}));
  TRY(CallStatic(self, CoreClass::kSystem, "initPhase1", "()V", {}));
  for (const NarrowRef* key : suspended.removed_properties) {
    TRY(CallWithKey(self, "clearProperty", Decode(*key)));
  }
  TRY(RenewCopies(self));
  OfferStoredCode();
  for (NarrowRef* thread : suspended.other_threads) TRY(StartJavaThread(self, Handle<>(thread)));
  return {};
}

}  // namespace siphon
