#include "runtime/linking/linking.h"

#include <utility>

#include "base/log.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/linking_times.h"
#include "runtime/linking/override_constraints.h"
#include "runtime/linking/verification.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/unloading.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/load_hooks.h"
#include "runtime/redefinition/redefinition.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// Guards `state` and `busy_thread` of all classes. Threads rarely wait, so they share a condition.
constinit Mutex<LockRank::kClassStates> state_lock;
constinit Condition state_changed;

enum class Turn { kTaken, kAlreadyOurs, kOver };

// Makes `self` the thread that takes the class out of state `from`, after waiting for any other
// that is at it. Meanwhile the class is in state `during`.
Turn TakeTurn(Thread& self, Class* klass, ClassState from, ClassState during) {
  ClassDetails& details = *klass->details;
  for (;;) {
    {
      const MutexLock lock(state_lock);
      if (klass->state > during) return Turn::kOver;
      if (details.busy_thread == &self) return Turn::kAlreadyOurs;
      if (details.busy_thread == nullptr) {
        DCHECK(klass->state == from);
        details.busy_thread = &self;
        StoreRelease(klass->state, during);
        return Turn::kTaken;
      }
    }
    const BlockedScope blocked(self);
    const MutexLock lock(state_lock);
    while (klass->state == during && details.busy_thread != nullptr) state_changed.Wait(state_lock);
  }
}

// False if the turn was over already.
bool EndTurn(Thread& self, Class* klass, ClassState during, ClassState result) {
  const MutexLock lock(state_lock);
  // A loader that the verifier called may have linked the class, and more, on this thread.
  if (klass->state != during || klass->details->busy_thread != &self) return false;
  klass->details->busy_thread = nullptr;
  StoreRelease(klass->state, result);
  state_changed.NotifyAll();
  return true;
}

ThrowOr<void> VerifyAndPrepare(Thread& self, Class* klass) {
  if (!klass->details->unverified_bytes.empty()) {
    const LinkingTimer timer(LinkingStep::kVerification);
    TRY(Verify(self, klass));
  }
  if (klass->state != ClassState::kLoaded) return {};
  TRY(ConstrainOverrides(self, klass));
  return RemoveSubroutines(self, klass);
}

// An overflow here fails the class for good, so the way up may use a little of the VM's own stack.
// Then a class without initialisers, such as an exception that the VM throws, survives its first
// use in the last frame.
ThrowOr<void> CheckStackForSupertype(Thread& self) {
  constexpr size_t kAllowance = 8 * kKiB;
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return here + kAllowance > self.stack_limit ? ThrowOr<void>() : self.ThrowStackOverflow();
}

// JVMS 5.5, step 7: depth first, and only those that declare default methods.
ThrowOr<void> InitializeSuperinterfaces(Thread& self, const Class* klass) {
  const auto needs_work = [](const Class* interface) {
    for (const Ptr32<Class>* next = interface->secondary_supers; *next != nullptr; ++next) {
      const Class* super = *next;
      if (super->Has(Class::kHasDefaultMethods) && !super->is_initialized()) return true;
    }
    return false;
  };
  for (Class* interface : klass->interfaces) {
    if (!needs_work(interface)) continue;
    TRY(CheckStackForSupertype(self));
    TRY(InitializeSuperinterfaces(self, interface));
    if (interface->Has(Class::kHasDefaultMethods)) TRY(EnsureInitialized(self, interface));
  }
  return {};
}

ThrowOr<void> InitializeSupertypes(Thread& self, const Class* klass) {
  if (klass->is_interface() || klass->super == nullptr) return {};
  if (!klass->super->is_initialized()) {
    TRY(CheckStackForSupertype(self));
    TRY(InitializeSlowly(self, klass->super));
  }
  return InitializeSuperinterfaces(self, klass);
}

ThrowOr<void> RunInitializer(Thread& self, const Class* klass) {
  Method* initializer = klass->FindDeclaredMethod("<clinit>", "()V");
  LOG(kClassInit, kInfo, "Initializing '{}'{}", klass->name->view(),
      initializer == nullptr ? "(no method)" : "");
  if (initializer == nullptr || !initializer->is_static()) return {};
  const InitializerTimer timer(*klass);
  TRY(Call(self, initializer, {}));
  return {};
}

// Stands for `thrown` from now on. It has the stack trace, but keeps no class in it alive.
ThrowOr<Ref<>> SummarizeFailure(Thread& self, Handle<> thrown) {
  std::string text = "Exception " + thrown->klass->ExternalName();
  if (Ref<String> message = thrown->GetReference<String>(core.offsets.throwable_message)) {
    text += ": " + ToModifiedUtf8(message);
  }
  Ref<> thread = Decode(self.java_thread);
  Ref<String> name =
      thread != nullptr ? thread->GetReference<String>(core.offsets.thread_name) : nullptr;
  text += fmt::format(" [in thread \"{}\"]", name != nullptr ? ToModifiedUtf8(name) : "main");

  Class* type = TRY(LoadCoreClass(self, CoreClass::kExceptionInInitializerError));
  Ref<String> message = TRY(NewString(self, text));
  const Handle<> summary =
      NewHandle(self, TRY(Construct(self, type, "(Ljava/lang/String;)V", {message})));
  const ThrowOr<Value> trace =
      CallVirtual(self, "getStackTrace", "()[Ljava/lang/StackTraceElement;", {thrown});
  if (trace.threw()) {
    self.TakeException();
  } else {
    summary->SetReference(core.offsets.throwable_stack_trace, trace.value().as_object());
    summary->SetReference(core.offsets.throwable_backtrace, nullptr);
  }
  return summary.get();
}

// Leaves the pending exception as it is.
void RecordFailure(Thread& self, Class* klass) {
  const HandleScope scope(self);
  const Handle<> thrown = NewHandle(self, self.TakeException());
  if (Ref<> summary = SummarizeFailure(self, thrown).value()) {
    klass->details->initialization_error = klass->owner->NewRoot(Encode(summary));
  }
  static_cast<void>(self.Throw(thrown.get()));
}

Thrown ThrowEarlierFailure(Thread& self, const Class* klass) {
  TRY(self.CheckStack());  // The error's own class may have failed too.
  const std::string message = "Could not initialize class " + klass->ExternalName();
  const NarrowRef* cause = klass->details->initialization_error;
  if (cause == nullptr) return self.Throw(CoreClass::kNoClassDefFoundError, "{}", message);
  static_cast<void>(self.Throw(Decode(*cause)));
  return ThrowWithCause(self, CoreClass::kNoClassDefFoundError, message.c_str());
}

// JVMS 5.5, step 11.
Thrown WrapInitializerException(Thread& self) {
  const HandleScope scope(self);
  const Handle<> thrown = NewHandle(self, self.TakeException());
  Class* type = TRY(LoadCoreClass(self, CoreClass::kExceptionInInitializerError));
  return self.Throw(TRY(Construct(self, type, "(Ljava/lang/Throwable;)V", {thrown})));
}

}  // namespace

ThrowOr<void> LinkClass(Thread& self, Class* klass) {
  MayCollect();
  constexpr ClassState kLoaded = ClassState::kLoaded;
  if (LoadAcquire(klass->state) != kLoaded) return {};
  const auto link_supertype = [&](Class* super) -> ThrowOr<void> {
    if (super == nullptr || LoadAcquire(super->state) != kLoaded) return {};
    TRY(self.CheckStack());
    return LinkClass(self, super);
  };
  TRY(link_supertype(klass->super));
  for (Class* interface : klass->interfaces) TRY(link_supertype(interface));

  const Turn turn = TakeTurn(self, klass, kLoaded, kLoaded);
  if (turn == Turn::kOver) return {};
  const ThrowOr<void> result = VerifyAndPrepare(self, klass);
  if (turn == Turn::kAlreadyOurs && result.threw()) return result;
  const bool is_ours =
      EndTurn(self, klass, kLoaded, result.threw() ? kLoaded : ClassState::kLinked);
  // Only the outermost attempt knows that no verifier reads the bytes any more.
  if (turn == Turn::kTaken && !result.threw()) DropUnverifiedBytes(*klass);
  if (is_ours && !result.threw()) vm_events.class_prepared.Post(self, klass);
  return result;
}

ThrowOr<void> InitializeSlowly(Thread& self, Class* klass) {
  constexpr ClassState kInitializing = ClassState::kInitializing;
  if (IsBeingInitializedBy(self, klass)) return {};
  TRY(LinkClass(self, klass));
  if (HasLoadHooks() && LoadAcquire(klass->state) == ClassState::kLinked) {
    ShowPreloadedClass(self, klass);
  }
  // Steps 1 to 6.
  if (TakeTurn(self, klass, ClassState::kLinked, kInitializing) != Turn::kTaken) {
    if (klass->state == ClassState::kFailed) return ThrowEarlierFailure(self, klass);
    return {};
  }
  // Steps 7 to 10.
  const bool supertypes_failed = InitializeSupertypes(self, klass).threw();
  if (!supertypes_failed && !RunInitializer(self, klass).threw()) {
    EndTurn(self, klass, kInitializing, ClassState::kInitialized);
    return {};
  }
  // Steps 11 and 12.
  RecordFailure(self, klass);
  EndTurn(self, klass, kInitializing, ClassState::kFailed);
  if (supertypes_failed || IsPending(self, CoreClass::kError)) return Thrown{};
  return WrapInitializerException(self);
}

bool IsBeingInitializedBy(const Thread& thread, const Class* klass) {
  return LoadAcquire(klass->state) == ClassState::kInitializing &&
         LoadAcquire(klass->details->busy_thread) == &thread;
}

}  // namespace siphon
