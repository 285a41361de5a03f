#include "runtime/redefinition/redefinition.h"

#include <algorithm>
#include <list>
#include <unordered_set>

#include "base/log.h"
#include "metaspace/blocks.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/core_layout.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "runtime/redefinition/attribute_update.h"
#include "runtime/redefinition/class_files.h"
#include "runtime/redefinition/load_hooks.h"
#include "runtime/redefinition/new_version.h"
#include "runtime/runtime_support.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// The sole right to redefine some classes, so that no thread's change is lost to another's.
class Claim {
 public:
  Claim(Thread& self, std::span<Class* const> classes)
      : thread_(&self), classes_(classes.begin(), classes.end()) {
    const BlockedScope blocked(self);
    const MutexLock guard(lock);
    while (IsTaken()) released.Wait(lock);
    next_ = first;
    first = this;
  }
  ~Claim() {
    const MutexLock guard(lock);
    Claim** link = &first;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    released.NotifyAll();
  }
  Claim(const Claim&) = delete;

 private:
  bool IsTaken() const REQUIRES(lock) {
    for (const Claim* other = first; other != nullptr; other = other->next_) {
      const auto is_shared = [&](const Class* klass) { return other->classes_.contains(klass); };
      if (other->thread_ != thread_ && std::ranges::any_of(classes_, is_shared)) return true;
    }
    return false;
  }

  static inline constinit Mutex<LockRank::kNameClaims> lock;
  static inline constinit Condition released;
  static inline constinit Claim* first GUARDED_BY(lock) = nullptr;
  const Thread* thread_;
  const std::unordered_set<const Class*> classes_;
  Claim* next_ GUARDED_BY(lock) = nullptr;
};

Refusal LinkOld(Thread& self, Class* klass) {
  if (!LinkClass(self, klass).threw()) return Refusal::kNone;
  const bool is_out_of_memory = IsPending(self, CoreClass::kOutOfMemoryError);
  self.TakeException();
  return is_out_of_memory ? Refusal::kOutOfMemory : Refusal::kErroneous;
}

// Its handles are in the caller's scope.
Transformation TransformationOf(Thread& self, const Class* klass, Bytes file, Class* redefined) {
  return {klass->name, NewHandle(self, LoaderOf(klass->loader())),
          NewHandle(self, MirrorOf(klass)->GetReference(core.offsets.class_protection_domain)),
          file, redefined};
}

// With no file, it is a retransformation.
Refusal Prepare(Thread& self, NewVersion& next, const Bytes* file) {
  Class* klass = next.klass();
  if (const Refusal refusal = LinkOld(self, klass); refusal != Refusal::kNone) return refusal;
  const HandleScope scope(self);
  const OriginalFile original = file == nullptr ? FindOriginalFile(self, klass) : OriginalFile();
  Transformation transformation =
      TransformationOf(self, klass, file != nullptr ? *file : BytesOf(original.bytes), klass);
  file != nullptr ? transformation.Run(self) : transformation.RunRepeatable(self);
  return next.Build(self, transformation.bytes(), transformation.repeatable_start(),
                    original.lacks_stack_maps);
}

Refusal InstallAll(Thread& self, std::list<NewVersion>& versions) {
  // Of a class that is named twice, the last version counts.
  std::unordered_set<const Class*> seen;
  versions.reverse();
  versions.remove_if([&](const NewVersion& next) { return !seen.insert(next.klass()).second; });

  const SafepointScope safepoint(self, "RedefineClasses");
  FinishUnloading();  // Its walks would miss the methods that move, and ours meet dead classes.
  std::list<AttributeUpdate> updates;
  for (const NewVersion& next : versions) {
    if (!updates.emplace_back(next.version()).fits()) return Refusal::kPoolIsFull;
  }
  for (AttributeUpdate& update : updates) update.Apply();
  std::vector<Class*> classes;
  for (NewVersion& next : versions) {
    next.Install();
    classes.push_back(next.klass());
    LOG(kClassLoad, kInfo, "{} source: __VM_RedefineClasses__", next.klass()->ExternalName());
  }
  runtime_support->methods_replaced(classes);
  for (Class* klass : classes) vm_events.class_redefined.Post(klass);
  return Refusal::kNone;
}

// `files` is empty for a retransformation.
Refusal Change(Thread& self, std::span<Class* const> classes, std::span<const Bytes> files) {
  if (classes.empty()) return Refusal::kNone;
  if (!std::ranges::all_of(classes, IsModifiable)) return Refusal::kUnmodifiable;
  const Claim claim(self, classes);
  std::list<NewVersion> versions;
  for (size_t i = 0; i < classes.size(); ++i) {
    const Refusal refusal =
        Prepare(self, versions.emplace_back(classes[i]), files.empty() ? nullptr : &files[i]);
    if (refusal != Refusal::kNone) return refusal;
  }
  return InstallAll(self, versions);
}

// The VM initialises its core classes where no transformer could run.
bool IsPreloadedAndUnseen(const Class* klass) {
  return load_hooks.miss_preloaded_classes && IsInImage(klass) && IsModifiable(klass) &&
         klass->details->cached == nullptr && LoadAcquire(klass->details->history) == nullptr &&
         !IdentifyCoreClass(klass->name->view());
}

// True only once for each. Others go on without waiting, since a transformer may need their locks.
bool TakeTurnToShow(const Class* klass) {
  static constinit Mutex<LockRank::kNameClaims> lock;
  const MutexLock guard(lock);
  static auto* const shown = new std::unordered_set<const Class*>();
  return shown->insert(klass).second;
}

}  // namespace

// The stubs that switch stacks know the frames of Continuation's methods.
bool IsModifiable(const Class* klass) {
  return !klass->is_array() && !klass->is_primitive() && !klass->Has(Class::kHidden) &&
         !klass->Has(Class::kVersion) && klass != ClassOf(CoreClass::kContinuation);
}

Refusal RedefineClasses(Thread& self, std::span<const Redefinition> redefinitions) {
  std::vector<Class*> classes;
  std::vector<Bytes> files;
  for (const Redefinition& redefinition : redefinitions) {
    classes.push_back(redefinition.klass);
    files.push_back(redefinition.file);
  }
  return Change(self, classes, files);
}

Refusal RetransformClasses(Thread& self, std::span<Class* const> classes) {
  for (const Class* klass : classes) {
    if (LoadAcquire(klass->state) == ClassState::kFailed) return Refusal::kErroneous;
  }
  return Change(self, classes, {});
}

void ShowPreloadedClass(Thread& self, Class* klass) {
  if (!IsPreloadedAndUnseen(klass) || !TakeTurnToShow(klass)) return;
  const HandleScope scope(self);
  const OriginalFile original = FindOriginalFile(self, klass);
  Transformation transformation = TransformationOf(self, klass, BytesOf(original.bytes), nullptr);
  transformation.Run(self);
  if (!transformation.has_changed()) return;
  const Claim claim(self, {&klass, 1});
  if (WasRedefined(klass)) return;
  std::list<NewVersion> versions;
  Refusal refusal = versions.emplace_back(klass).Build(
      self, transformation.bytes(), transformation.repeatable_start(), original.lacks_stack_maps);
  if (refusal == Refusal::kNone) refusal = InstallAll(self, versions);
  if (refusal == Refusal::kNone) return;
  LOG(kClassLoad, kWarning,
      "An agent's change to {} is dropped: the image has loaded the class, and it cannot be "
      "redefined so. Give the agent with -javaagent, or use -Xshare:off",
      klass->ExternalName());
}

}  // namespace siphon
