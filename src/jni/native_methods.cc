// From Java into a native method.
#include <alloca.h>

#include "base/flags.h"
#include "codegen/stubs.h"
#include "jni/binding.h"
#include "jni/call_check.h"
#include "jni/method_stubs.h"
#include "runtime/exceptions/reserved_stack.h"
#include "thread/monitors.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

Handle<> ReceiverOrClass(const Method& method, Arguments arguments) {
  return method.is_static() ? Handle<>(method.holder->mirror) : arguments.Reference(0);
}

constexpr uint16_t kCallsBeforeStub = 200;

[[gnu::cold]] void GiveStub(Method& method, JniBinding& binding) {
  if (method.Is(kAccSynchronized) || binding.loads_library || flags.check_jni_calls ||
      flags.restore_mxcsr_on_jni_calls || !UsesBaseline()) {
    return;
  }
  auto common = static_cast<uint32_t>(stubs.native_entry);  // An intrinsic has a better one.
  if (LoadAcquire(method.entry) != common) return;
  if (const uintptr_t stub = JniMethodStub(method, binding))
    CompareAndSwap(method.entry, common, static_cast<uint32_t>(stub));
}

[[gnu::noinline]] ThrowOr<Value> CallJniFunction(Thread& self, Method& method, JniBinding& binding,
                                                 Arguments arguments) {
  const void* function = LoadAcquire(binding.function);
  while (function == nullptr) {
    TRY(BindNativeMethod(self, method));
    function = LoadAcquire(binding.function);
  }
  if (const uint16_t calls = LoadAcquire(binding.calls); calls < kCallsBeforeStub) {
    StoreRelease<uint16_t>(binding.calls, calls + 1);
    if (calls + 1 == kCallsBeforeStub) GiveStub(method, binding);
  }
  auto* words = static_cast<uint64_t*>(alloca(binding.word_count * sizeof(uint64_t)));
  words[kFunctionWord] = reinterpret_cast<uint64_t>(function);
  words[binding.env_word] = reinterpret_cast<uint64_t>(EnvOf(self));
  words[binding.receiver_word] =
      reinterpret_cast<uint64_t>(ReceiverOrClass(method, arguments).slot());
  for (const NativeArgument argument : binding.arguments()) {
    const NarrowRef* slot = arguments.Reference(argument.slot).slot();
    if (argument.type == BasicType::kReference) {
      words[argument.word] = *slot != kNullRef ? reinterpret_cast<uint64_t>(slot) : 0;
    } else {
      words[argument.word] = *reinterpret_cast<const uint64_t*>(slot);
    }
  }
  const LocalFrame frame(self);
  self.BecomeSafe(ThreadMode::kNative);
  CallNative(words, binding.word_count);
  const uint64_t result = words[binding.result_word];
  const bool is_reference = method.result_type == BasicType::kReference;
  // A library that was built with -ffast-math changes the mode of the thread that loads it.
  if (binding.loads_library || flags.restore_mxcsr_on_jni_calls) UseJavaFloatingPointMode();
  self.BecomeRunning();
  if (flags.check_jni_calls) [[unlikely]] {
    CheckNativeReturn(self, is_reference ? reinterpret_cast<jobject>(result) : nullptr);
  }
  if (self.has_exception()) return Thrown{};
  if (is_reference) return Value(HandleOf(reinterpret_cast<jobject>(result)));
  return Value(FromNativeWord(method.result_type, result));
}

[[gnu::noinline]] ThrowOr<Value> BindAndCall(Thread& self, Method& method, Arguments arguments) {
  TRY(BindNativeMethod(self, method));
  return InvokeNativeMethod(self, method, arguments);
}

[[gnu::cold]] uint64_t AnnounceResult(Thread& self, Method& method, uint64_t result) {
  vm_events.native_returning.Post(self, method, result);
  return result;
}

}  // namespace

ThrowOr<Value> InvokeNativeMethod(Thread& self, Method& method, Arguments arguments) {
  const auto binding = static_cast<intptr_t>(LoadAcquire(NativeBinding(method)));
  if (binding > 0) return reinterpret_cast<decltype(VmNative::function)>(binding)(self, arguments);
  if (binding == 0) return BindAndCall(self, method, arguments);
  return CallJniFunction(self, method, *reinterpret_cast<JniBinding*>(-binding), arguments);
}

uint64_t RunNativeMethod(Thread& self, Method& method, uint64_t* first_argument) {
  if (self.anchor.sp <= self.stack_limit && !MayUseReservedStack(self, self.anchor.sp)) {
    static_cast<void>(self.ThrowStackOverflow());
    return 0;
  }
  HandleScope scope(self);
  const Arguments arguments(first_argument);
  const bool is_synchronized = method.Is(kAccSynchronized);
  if (is_synchronized) MonitorEnter(self, ReceiverOrClass(method, arguments).get(), self.anchor.fp);
  if (self.tracers != 0) [[unlikely]] {
    vm_events.native_entered.Post(self, method);
  }
  uint64_t result = InvokeNativeMethod(self, method, arguments).value().bits;
  if (self.tracers != 0 && !self.has_exception()) [[unlikely]] {
    result = AnnounceResult(self, method, result);
  }
  if (is_synchronized) ReleaseFrameLocks(self, self.anchor.fp);
  return result;
}

}  // namespace siphon
