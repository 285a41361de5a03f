// From C into a method handle. Java is entered as for any call from C++, so its frames are walked,
// unwound and pinned like theirs.
#include <alloca.h>
#include <pthread.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "codegen/linker_objects.h"
#include "codegen/native_stubs.h"
#include "codegen/stubs.h"
#include "jdk/foreign_calls.h"
#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/exceptions/exceptions.h"

namespace siphon {
namespace {

[[gnu::cold]] Thread& AttachUntilExit() {
  static const pthread_key_t detacher = [] {
    pthread_key_t key{};
    CHECK(pthread_key_create(&key, [](void* /*vm*/) { java_vm.DetachCurrentThread(); }) == 0);
    return key;
  }();
  void* env = nullptr;
  if (const jint error = java_vm.AttachCurrentThreadAsDaemon(&env, nullptr); error != JNI_OK)
    Fatal("a thread could not be attached for an upcall: JNI error {}", error);
  CHECK(pthread_setspecific(detacher, &java_vm) == 0);
  return *Thread::Current();
}

// The form of a handle is replaced once it has been called often.
Method* EntryOf(Ref<> handle) {
  Ref<> member =
      handle->GetReference(core.offsets.handle_form)->GetReference(core.offsets.form_entry);
  return FromAddress32<Method>(member->At<uint32_t>(core.offsets.member_target));
}

struct DirectUpcall final : Upcall {
  DirectUpcall(Ref<> target, NativeCall description)
      : Upcall(Run, target),
        call(std::move(description)),
        slot_count(call.arguments.empty() ? 1 : call.arguments.back().slot + 1) {}

  static void Run(const UpcallTarget& target, uint64_t* words);

  const NativeCall call;
  const size_t slot_count;  // With the handle's.
};

void DirectUpcall::Run(const UpcallTarget& target, uint64_t* words) {
  const auto& upcall = static_cast<const DirectUpcall&>(target);
  std::array<uint64_t, kResultBufferBytes / sizeof(uint64_t)> buffer;
  words[kResultBufferWord] = reinterpret_cast<uint64_t>(buffer.data());
  const size_t slot_count = upcall.slot_count;
  auto* slots = static_cast<uint64_t*>(alloca(slot_count * sizeof(uint64_t)));
  for (const NativeArgument argument : upcall.call.arguments)
    slots[argument.slot] = FromNativeWord(argument.type, words[argument.word]);
  // The handle may close the arena of its own stub.
  const BasicType result_type = upcall.call.result_type;
  const size_t result_count = upcall.call.results.size();
  std::array<NativeResult, 2> results{};
  for (size_t i = 0; i < result_count; ++i) results[i] = upcall.call.results[i];

  Thread& self = ThreadOfUpcall();
  // Reading the mode is slow, and Java code leaves it as it is, so it is read only once.
  const FloatingPointMode callers_mode = UseJavaFloatingPointMode();
  const RunningScope running(self);
  self.TakeException();  // The C code may have ignored one from the JNI.
  slots[0] = BitsOf(*upcall.handle);
  using Stub = uint64_t (*)(Thread*, Method*, const uint64_t* first, const uint64_t* end);
  const uint64_t result = reinterpret_cast<Stub>(stubs.call_from_vm)(
      &self, EntryOf(Decode(*upcall.handle)), slots, slots + slot_count);
  if (self.has_exception()) EndAfterUpcallThrew(self);
  if (!IsJavaMode(callers_mode)) UseFloatingPointMode(callers_mode);
  if (result_count == 1) words[results[0].word] = ToNativeWord(result_type, result);
  if (result_count < 2) return;
  for (const NativeResult part : results)
    words[part.word] = buffer[part.buffer_offset / sizeof(uint64_t)];
}

bool FreeStub(Thread& /*self*/, int64_t address) {
  const UpcallTarget* target = FreeUpcallStub(address);
  delete static_cast<const Upcall*>(target);
  return target != nullptr;
}

constexpr VmNative kLinkerNatives[] = {
    {"registerNatives", "", DoNothing},
    {"makeUpcallStub", "", Native<MakeUpcallStub>},
};
constexpr VmNative kStubNatives[] = {
    {"registerNatives", "", DoNothing},
    {"freeUpcallStub0", "", Native<FreeStub>},
};

}  // namespace

ThrowOr<int64_t> PublishUpcall(Thread& self, Upcall* upcall) {
  const uintptr_t stub = HasSpareGlobalHandles(Strength::kStrong) ? NewUpcallStub(*upcall) : 0;
  if (stub != 0) return static_cast<int64_t>(stub);
  delete upcall;
  return self.Throw(CoreClass::kOutOfMemoryError, "Failed to allocate upcall stub");
}

Thread& ThreadOfUpcall() {
  Thread* self = Thread::Current();
  if (self == nullptr) return AttachUntilExit();
  if (self->mode != ThreadMode::kNative)
    Fatal("wrong thread state for upcall: a critical function may not call back into Java");
  return *self;
}

void EndAfterUpcallThrew(Thread& self) {
  std::fprintf(stderr, "Uncaught exception:\n%s", DescribeThrowable(self.TakeException()).c_str());
  Fatal("Unrecoverable uncaught exception encountered");
}

ThrowOr<int64_t> MakeUpcallStub(Thread& self, Handle<> handle, Unused /*abi*/, Handle<> registers) {
  const auto storages = [&](std::string_view name) {
    return registers->GetReference<ObjectArray>(OffsetOf(registers->klass, name));
  };
  Ref<> type = handle->GetReference(OffsetOf(ClassOf(CoreClass::kMethodHandle), "type"));
  NativeCall call = DescribeNativeCall(type, 1, storages("argRegs"), storages("retRegs"));
  return PublishUpcall(self, new DirectUpcall(handle.get(), std::move(call)));
}

void RegisterUpcallNatives() {
  RegisterVmNatives("jdk/internal/foreign/abi/UpcallLinker", kLinkerNatives);
  RegisterVmNatives("jdk/internal/foreign/abi/UpcallStubs", kStubNatives);
}

}  // namespace siphon
