#include "runtime/exceptions/exceptions.h"

#include "base/log.h"
#include "runtime/calls.h"
#include "runtime/exceptions/backtrace.h"
#include "runtime/exceptions/trace_seed.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// The first few errors for a full heap get a stack trace. All later ones are one shared object.
constexpr int32_t kTracedHeapErrors = 4;

SIPHON_STATE Ptr32<NarrowRef> heap_errors;  // The root of an array: the traced, then the shared.
SIPHON_STATE int32_t heap_errors_used = 0;

const char* MessageFor(Exhausted area) {
  switch (area) {
    case Exhausted::kHeap:
      return "Java heap space";
    case Exhausted::kMetaspace:
      return "Metaspace";
    case Exhausted::kStringTable:
      return "Metaspace has no room for the table of interned strings";
    case Exhausted::kArrayLength:
      return "Requested array size exceeds VM limit";
    case Exhausted::kLocalReferences:
      return "too many JNI local references";
    case Exhausted::kThreads:
      return "unable to create native thread: possibly out of memory or process/resource limits "
             "reached";
  }
  UNREACHABLE();
}

[[noreturn]] void FailDuringBoot(std::string_view type, const char* message) {
  Fatal("{} was thrown before the class library could make exceptions: {}", type,
        message != nullptr ? message : "no message");
}

bool CanConstructThrowables() {
  const Class* thread = ClassOf(CoreClass::kThread);
  return thread != nullptr && thread->is_initialized();
}

ThrowOr<Ref<>> NewThrowable(Thread& self, Class* type, const char* message) {
  if (!CanConstructThrowables()) FailDuringBoot(type->name->view(), message);
  LOG(kExceptions, kInfo, "Exception <a '{}': {}>", type->name->view(),
      message != nullptr ? message : "");
  self.TakeException();
  if (message == nullptr) return Construct(self, type, "()V", {});
  Ref<String> text = TRY(NewString(self, message));
  return Construct(self, type, "(Ljava/lang/String;)V", {text});
}

ThrowOr<Ref<>> NewThrowable(Thread& self, CoreClass type, const char* message) {
  if (!CanConstructThrowables()) FailDuringBoot(NameOf(type), message);
  self.TakeException();
  return NewThrowable(self, TRY(LoadCoreClass(self, type)), message);
}

// Runs no Java code, so it needs neither stack nor metaspace.
ThrowOr<Ref<>> NewErrorWithoutConstructor(Thread& self, CoreClass type, const char* message) {
  if (heap_errors == nullptr) FailDuringBoot(NameOf(type), message);
  self.TakeException();
  HandleScope scope(self);
  const Handle<> error = scope.New(TRY(NewInstance(self, ClassOf(type))));
  if (message != nullptr) {
    Ref<String> text = TRY(NewString(self, message));
    error->SetReference(core.offsets.throwable_message, text);
  }
  FillInStackTrace(self, error);
  return error.get();
}

Ref<> TakeHeapError(Thread& thread) {
  if (heap_errors == nullptr) FailDuringBoot("OutOfMemoryError", MessageFor(Exhausted::kHeap));
  Ref<ObjectArray> errors = Decode<ObjectArray>(*heap_errors);
  int32_t index = LoadAcquire(heap_errors_used);
  while (index < kTracedHeapErrors && !CompareAndSwap(heap_errors_used, index, index + 1)) {
  }
  Ref<> error = errors->Get(index);
  if (index < kTracedHeapErrors) {
    errors->Set(index, nullptr);  // Its trace must not keep classes loaded for ever.
    FillInBlankBacktrace(thread, error);
  }
  return error;
}

// The library may not get to undo a binding now. Without these it searches the stack for them.
void ForgetScopedValues(Thread& self) {
  if (core.offsets.thread_bindings == 0 || self.current_thread == kNullRef) return;
  self.scoped_value_cache = kNullRef;
  Decode(self.current_thread)->SetReference(core.offsets.thread_bindings, nullptr);
}

}  // namespace

Thrown ThrowCoreClass(Thread& self, CoreClass type, const char* message) {
  return self.Throw(TRY(NewThrowable(self, type, message)));
}

Thrown ThrowStackOverflowError(Thread& self) {
  ForgetScopedValues(self);
  return self.Throw(TRY(NewErrorWithoutConstructor(self, CoreClass::kStackOverflowError, nullptr)));
}

Thrown ThrowNew(Thread& self, Class* type, const char* message) {
  return self.Throw(TRY(NewThrowable(self, type, message)));
}

Thrown ThrowWithCause(Thread& self, CoreClass type, const char* message) {
  HandleScope scope(self);
  const Handle<> cause = scope.New(self.TakeException());
  Ref<> throwable = TRY(NewThrowable(self, type, message));
  // Not by initCause(), which some constructors rule out.
  throwable->SetReference(core.offsets.throwable_cause, cause.get());
  return self.Throw(throwable);
}

bool IsPending(const Thread& self, CoreClass type) {
  const Class* klass = ClassOf(type);
  return self.has_exception() && klass != nullptr && self.exception()->IsInstanceOf(klass);
}

CoreClass ExceptionFor(FailedCheck check) {
  using enum CoreClass;
  constexpr CoreClass kTypes[] = {kThrowable,
                                  kNullPointerException,
                                  kArithmeticException,
                                  kArrayIndexOutOfBoundsException,
                                  kClassCastException,
                                  kArrayStoreException,
                                  kNegativeArraySizeException};
  return kTypes[static_cast<int>(check)];
}

std::string MessageFor(FailedCheck check, int32_t first, int32_t second) {
  const auto* actual = FromAddress32<const Class>(static_cast<uint32_t>(first));
  const auto* wanted = FromAddress32<const Class>(static_cast<uint32_t>(second));
  switch (check) {
    case FailedCheck::kDivisor:
      return "/ by zero";
    case FailedCheck::kIndex:
      return fmt::format("Index {} out of bounds for length {}", first, second);
    case FailedCheck::kCast:
      return fmt::format("class {} cannot be cast to class {} ({})", actual->ExternalName(),
                         wanted->ExternalName(), DescribeOrigins(actual, wanted));
    case FailedCheck::kStore:
      return actual->ExternalName();
    case FailedCheck::kLength:
      return std::to_string(first);
    default:
      return {};
  }
}

Thrown ThrowFailedCheck(Thread& self, FailedCheck check, int32_t first, int32_t second) {
  const std::string message = MessageFor(check, first, second);
  return ThrowCoreClass(self, ExceptionFor(check), message.empty() ? nullptr : message.c_str());
}

Thrown ThrowClassCast(Thread& self, const Class* actual, const Class* wanted) {
  return ThrowFailedCheck(self, FailedCheck::kCast, static_cast<int32_t>(Address32(actual)),
                          static_cast<int32_t>(Address32(wanted)));
}

Thrown ThrowIndexOutOfBounds(Thread& self, int32_t index, int32_t length) {
  return ThrowFailedCheck(self, FailedCheck::kIndex, index, length);
}

Thrown ThrowArrayStore(Thread& self, const Class* stored) {
  return ThrowFailedCheck(self, FailedCheck::kStore, static_cast<int32_t>(Address32(stored)), 0);
}

Thrown ThrowOutOfMemory(Thread& self, Exhausted area) {
  const char* message = MessageFor(area);
  vm_events.out_of_memory.Post(self, area, message);
  ForgetScopedValues(self);
  if (area == Exhausted::kHeap) return self.Throw(TakeHeapError(self));
  return self.Throw(TRY(NewErrorWithoutConstructor(self, CoreClass::kOutOfMemoryError, message)));
}

ThrowOr<void> PreallocateErrors(Thread& self) {
  TRY(EnsureInitialized(self, TRY(LoadCoreClass(self, CoreClass::kStackOverflowError))));
  Class* type = TRY(LoadCoreClass(self, CoreClass::kOutOfMemoryError));
  TRY(EnsureInitialized(self, type));
  HandleScope scope(self);
  const Handle<> message = scope.New(TRY(NewString(self, MessageFor(Exhausted::kHeap))));
  const Handle<ObjectArray> errors =
      scope.New(TRY(NewObjectArray(self, ClassOf(CoreClass::kObject), kTracedHeapErrors + 1)));
  for (int32_t i = 0; i <= kTracedHeapErrors; ++i) {
    Ref<> error = TRY(NewInstance(self, type));
    error->SetReference(core.offsets.throwable_message, message.get());
    errors->Set(i, error);
    if (i == kTracedHeapErrors) break;
    Ref<> backtrace = TRY(NewBlankBacktrace(self));
    errors->Get(i)->SetReference(core.offsets.throwable_backtrace, backtrace);
  }
  heap_errors = BootLoaderData()->NewRoot(Encode(errors.get()));
  return {};
}

}  // namespace siphon
