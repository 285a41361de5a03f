#include "jvmti/targets.h"

#include <algorithm>

#include "codegen/frozen_frames.h"
#include "jdk/threads.h"
#include "jvmti/suspension.h"
#include "jvmti/thread_state.h"
#include "thread/continuation.h"
#include "thread/threads.h"
#include "thread/virtual_status.h"

namespace siphon::jvmti {
namespace {

jvmtiError VisitVirtual(Ref<> thread, Thread* carrier, TargetVisitor visit) {
  if (!IsAlive(thread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  return visit({thread, carrier, carrier != nullptr ? JavaStack(*carrier) : JavaStack(thread)});
}

jvmtiError VisitPlatform(Thread& thread, TargetVisitor visit) {
  return visit({Decode(thread.java_thread), &thread, JavaStack(thread, StackPart::kPlatform)});
}

ThreadStatus StatusOfAny(Ref<> thread) {
  if (!IsVirtual(thread)) return StatusOf(thread);
  return StatusOfVirtual(thread, thread->GetReference(core.offsets.virtual_carrier));
}

}  // namespace

bool IsVirtual(Ref<> java_thread) { return IsVirtualThread(java_thread); }

bool IsAlive(Ref<> java_thread) {
  if (!IsVirtual(java_thread)) return NativeThreadOf(java_thread) != nullptr;
  const ThreadStatus status = StatusOfVirtual(java_thread, nullptr);
  return status != ThreadStatus::kNew && status != ThreadStatus::kTerminated;
}

Thread* RunnerOf(Ref<> java_thread) {
  if (IsVirtual(java_thread)) java_thread = java_thread->GetReference(core.offsets.virtual_carrier);
  return java_thread != nullptr ? NativeThreadOf(java_thread) : nullptr;
}

int64_t SubjectOf(const Thread& thread) {
  if (thread.carried_id != 0) return thread.carried_id;
  return thread.current_thread != kNullRef ? IdOf(Decode(thread.current_thread)) : 0;
}

bool IsShownToAgents(const Thread& self) {
  if (self.carried_id != 0) return !self.is_switching && VirtualThreadEntry(self) != nullptr;
  return self.java_thread != kNullRef && StatusOf(Decode(self.java_thread)) != ThreadStatus::kNew;
}

std::vector<Ref<>> AllJavaThreads() {
  std::vector<Ref<>> threads;
  const ThreadListScope list;
  ForEachThread([&](const Thread& thread) {
    Ref<> java_thread = Decode(LoadAcquire(thread.java_thread));
    if (java_thread == nullptr || !IsAlive(java_thread)) return;
    if (StatusOf(java_thread) != ThreadStatus::kNew) threads.push_back(java_thread);
  });
  std::ranges::reverse(threads);
  return threads;
}

jvmtiError Inspect(Thread& self, Handle<> java_thread, TargetVisitor visit) {
  if (Encode(java_thread.get()) == self.current_thread) {
    return InspectStopped(java_thread.get(), visit);
  }
  jvmtiError result = JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (IsVirtual(java_thread.get())) {
    InspectVirtualThread(self, java_thread, [&](const VirtualStack& stack) {
      result = VisitVirtual(java_thread.get(), stack.carrier(), visit);
    });
  } else {
    HandshakeWith(self, "AgentInspectsThread", java_thread,
                  [&](Thread& thread) { result = VisitPlatform(thread, visit); });
  }
  return result;
}

jvmtiError InspectStopped(Ref<> java_thread, TargetVisitor visit) {
  if (IsVirtual(java_thread)) {
    return VisitVirtual(java_thread, VirtualStack(java_thread).carrier(), visit);
  }
  Thread* thread = NativeThreadOf(java_thread);
  return thread != nullptr ? VisitPlatform(*thread, visit) : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

bool IsHiddenFromAgents(const Method& method) {
  return method.holder == ClassOf(CoreClass::kContinuation) ||
         (method.holder == ClassOf(CoreClass::kVirtualThread) && method.Is(kAccNative));
}

void ForEachShownActivation(const JavaStack& stack, FunctionRef<bool(const Activation&)> visit) {
  stack.ForEachActivation([&](const Activation& activation) {
    return IsHiddenFromAgents(*activation.method) || visit(activation);
  });
}

jvmtiError FindActivation(const JavaStack& stack, jint depth, Activation& result) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  for (const Activation& activation : stack.All()) {
    if (IsHiddenFromAgents(*activation.method) || depth-- > 0) continue;
    result = activation;
    return kOk;
  }
  return JVMTI_ERROR_NO_MORE_FRAMES;
}

jint StateBitsOf(Ref<> java_thread) {
  const bool is_virtual = IsVirtual(java_thread);
  auto bits = static_cast<jint>(StatusOfAny(java_thread));
  if ((bits & JVMTI_THREAD_STATE_ALIVE) == 0) return bits;
  const Thread* runner = RunnerOf(java_thread);
  if (!is_virtual && runner != nullptr && runner->carried_id != 0) {
    bits = JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_WAITING |
           JVMTI_THREAD_STATE_WAITING_INDEFINITELY;
  } else if (runner != nullptr && LoadAcquire(runner->mode) == ThreadMode::kNative) {
    bits |= JVMTI_THREAD_STATE_IN_NATIVE;
  }
  if (IsSuspended(java_thread)) bits |= JVMTI_THREAD_STATE_SUSPENDED;
  if (LoadAcquire(java_thread->At<bool>(core.offsets.thread_interrupted))) {
    bits |= JVMTI_THREAD_STATE_INTERRUPTED;
  }
  return bits;
}

}  // namespace siphon::jvmti
