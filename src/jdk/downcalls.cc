// From Java into a C function, for the interpreter and the baseline. Optimized code makes the same
// call by itself. No code is generated: what the library takes for a stub is a NativeCall.
#include <alloca.h>

#include <cerrno>
#include <cstring>

#include "base/flags.h"
#include "codegen/frame.h"
#include "codegen/linker_objects.h"
#include "jdk/foreign_calls.h"
#include "jdk/natives.h"

namespace siphon {
namespace {

ThrowOr<Value> Downcall(Thread& self, const NativeCall& call, Arguments arguments) {
  auto* words = static_cast<uint64_t*>(alloca(call.word_count * sizeof(uint64_t)));
  uint64_t base = 0;
  for (const NativeArgument argument : call.arguments) {
    const NarrowRef* slot = arguments.Reference(argument.slot).slot();
    if (argument.type == BasicType::kReference) {
      base = uint64_t{BitsOf(*slot)} * kRefScale;
    } else {
      words[argument.word] = std::exchange(base, 0) +
                             ToNativeWord(argument.type, *reinterpret_cast<const uint64_t*>(slot));
    }
  }
  TRY(CallForeignFunction(self, words, call.word_count, call.is_critical, call.saves_errno));
  if (call.results.size() == 1)
    return Value(FromNativeWord(call.result_type, words[call.results[0].word]));
  for (const NativeResult result : call.results) {
    std::memcpy(reinterpret_cast<char*>(words[kResultBufferWord]) + result.buffer_offset,
                &words[result.word], sizeof(uint64_t));
  }
  return Value();
}

// The entry point is the last argument, so the frame keeps its description from being freed.
ThrowOr<Value> LinkToNative(Thread& self, Arguments arguments) {
  const auto* last = reinterpret_cast<const NarrowRef*>(self.anchor.fp + SlotOffset(0, 1));
  if (const NativeCall* kept = KeptDowncall(Decode(*last))) return Downcall(self, *kept, arguments);
  const NativeCall call = DescribeDowncall(Decode(*last));
  return Downcall(self, call, arguments);
}

int64_t MakeDowncallStub(Thread& /*self*/, Handle<> type, Unused /*abi*/,
                         Handle<ObjectArray> arguments, Handle<ObjectArray> results,
                         Unused /*needs_buffer*/, int32_t captured_state, bool needs_transition) {
  auto* call = new NativeCall(DescribeNativeCall(type.get(), 0, arguments.get(), results.get()));
  constexpr int32_t kErrnoBit = 4;
  call->saves_errno &= (captured_state & kErrnoBit) != 0;
  call->is_critical = !needs_transition;
  return reinterpret_cast<int64_t>(call);
}

bool FreeDowncallStub(Thread& /*self*/, int64_t stub) {
  delete reinterpret_cast<NativeCall*>(stub);
  return true;
}

constexpr VmNative kHandleNatives[] = {{"linkToNative", "", LinkToNative}};
constexpr VmNative kEntryPointNatives[] = {
    {"registerNatives", "", DoNothing},
    {"makeDowncallStub", "", Native<MakeDowncallStub>},
    {"freeDowncallStub0", "", Native<FreeDowncallStub>},
};

}  // namespace

// errno is saved before the VM's own work can change it.
ThrowOr<void> CallForeignFunction(Thread& self, uint64_t* words, size_t count, bool is_critical,
                                  bool saves_errno) {
  const auto call = [&] {
    CallNative(words, count);
    if (saves_errno) std::memcpy(reinterpret_cast<void*>(words[kErrnoWord]), &errno, sizeof errno);
    if (flags.restore_mxcsr_on_jni_calls) UseJavaFloatingPointMode();
  };
  if (is_critical) {
    call();
    return {};
  }
  const LocalFrame frame(self);  // The function may use the JNI too.
  {
    const NativeScope native(self);
    call();
  }
  if (self.has_exception()) return Thrown{};
  return {};
}

void RegisterDowncallNatives() {
  RegisterVmNatives("java/lang/invoke/MethodHandle", kHandleNatives);
  RegisterVmNatives("jdk/internal/foreign/abi/NativeEntryPoint", kEntryPointNatives);
}

}  // namespace siphon
