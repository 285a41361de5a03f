// The thread that a function names, platform or virtual, and its frames as agents see them.
#pragma once

#include "debugging/activations.h"
#include "jvmti/functions.h"

namespace siphon::jvmti {

bool IsVirtual(Ref<> java_thread);
bool IsAlive(Ref<> java_thread);
// The thread on which its code runs. Null for a virtual thread that has no carrier.
Thread* RunnerOf(Ref<> java_thread);
// The id of the java.lang.Thread that agents take it for, or 0.
int64_t SubjectOf(const Thread& thread);
// False while it has no java.lang.Thread yet, or mounts or unmounts a virtual thread.
bool IsShownToAgents(const Thread& self);
// The platform threads that have started and not ended. They do not collect.
std::vector<Ref<>> AllJavaThreads();

struct Target {
  Ref<> java_thread;
  Thread* runner;  // Null if the stack is frozen.
  JavaStack stack;
};
using TargetVisitor = FunctionRef<jvmtiError(const Target&)>;

// `visit` runs while the thread stands still, as a handshake's function does. Objects may move.
jvmtiError Inspect(Thread& self, Handle<> java_thread, TargetVisitor visit);
// The same for a caller that holds a safepoint.
jvmtiError InspectStopped(Ref<> java_thread, TargetVisitor visit);

// The frames that switch stacks are not shown.
bool IsHiddenFromAgents(const Method& method);
void ForEachShownActivation(const JavaStack& stack, FunctionRef<bool(const Activation&)> visit);
// With its height.
jvmtiError FindActivation(const JavaStack& stack, jint depth, Activation& result);
inline jlocation LocationOf(const Activation& activation) {
  return activation.method->code == nullptr ? -1 : std::max(activation.bci, 0);
}

// What GetThreadState gives.
jint StateBitsOf(Ref<> java_thread);

}  // namespace siphon::jvmti
