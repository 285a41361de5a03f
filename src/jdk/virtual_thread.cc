// The native methods behind virtual threads. Those that switch stacks are stubs: see
// codegen/switching.h. The frequent ones here have stubs too, which leave the rare cases to these.
#include "codegen/switching.h"
#include "jdk/natives.h"
#include "thread/virtual_monitors.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

Ref<> CurrentCarrier(Thread& self) { return Decode(self.java_thread); }

void SetCurrentThread(Thread& self, Unused /*carrier*/, Handle<> thread) {
  self.current_thread = Encode(thread.get());
}

ThrowOr<void> PinContinuation(Thread& self) {
  if (self.continuation == nullptr) return {};
  if (self.continuation->pin_count == INT32_MAX) {
    return self.Throw(CoreClass::kIllegalStateException, "pin overflow");
  }
  ++self.continuation->pin_count;
  return {};
}

ThrowOr<void> UnpinContinuation(Thread& self) {
  if (self.continuation == nullptr) return {};
  if (self.continuation->pin_count == 0) {
    return self.Throw(CoreClass::kIllegalStateException, "not pinned");
  }
  --self.continuation->pin_count;
  return {};
}

int32_t FindPinInScope(Thread& self, Handle<> scope) {
  const ContinuationEntry* last = self.continuation;
  if (last == nullptr) return static_cast<int32_t>(Pin::kNone);
  while (last->parent != nullptr && !IsOfScope(last->continuation.get(), scope.get())) {
    last = last->parent;
  }
  return static_cast<int32_t>(FindPin(self, *last));
}

template <VirtualStep kStep>
void Announce(Thread& self, Handle<> thread) {
  vm_events.virtual_thread.Post(self, thread, kStep);
}

template <VirtualStep kBeginning, VirtualStep kEnd>
void AnnounceEither(Thread& self, Handle<> thread, bool begins) {
  vm_events.virtual_thread.Post(self, thread, begins ? kBeginning : kEnd);
}

constexpr VmNative kThreadNatives[] = {
    {"currentCarrierThread", "", Native<CurrentCarrier>},
    {"setCurrentThread", "", Native<SetCurrentThread>},
};
constexpr VmNative kVirtualThreadNatives[] = {
    {"registerNatives", "", DoNothing},
    {"takeVirtualThreadListToUnblock", "", Native<TakeThreadsToUnblock>},
    // These tell agents and Flight Recorder.
    {"notifyJvmtiStart", "", Native<Announce<VirtualStep::kStarted>>},
    {"notifyJvmtiEnd", "", Native<Announce<VirtualStep::kEnding>>},
    {"notifyJvmtiMount", "", Native<AnnounceEither<VirtualStep::kMounting, VirtualStep::kMounted>>},
    {"notifyJvmtiUnmount", "",
     Native<AnnounceEither<VirtualStep::kUnmounting, VirtualStep::kUnmounted>>},
    {"notifyJvmtiHideFrames", "",
     Native<AnnounceEither<VirtualStep::kActingAsCarrier, VirtualStep::kActingAsItself>>},
    {"notifyJvmtiDisableSuspend", "", DoNothing},
    {"postPinnedEvent", "", DoNothing},
};
constexpr VmNative kContinuationNatives[] = {
    {"registerNatives", "", DoNothing},
    {"pin", "", Native<PinContinuation>},
    {"unpin", "", Native<UnpinContinuation>},
    {"isPinned0", "", Native<FindPinInScope>},
};

}  // namespace

void RegisterVirtualThreadNatives() {
  RegisterVmNatives("java/lang/Thread", kThreadNatives);
  RegisterVmNatives("java/lang/VirtualThread", kVirtualThreadNatives);
  RegisterVmNatives("jdk/internal/vm/Continuation", kContinuationNatives);
}

SIPHON_EXPORT jboolean JVM_IsContinuationsSupported() { return JNI_TRUE; }

}  // namespace siphon
