// VMObjectAlloc, for the objects that no `new` in any bytecode accounts for: those of reflection,
// method handles and cloning. The native methods that make them are wrapped, from the first time
// that the event is wanted and for good.
#include <algorithm>
#include <array>
#include <utility>

#include "codegen/tool_needs.h"
#include "debugging/control.h"
#include "jni/binding.h"
#include "jvmti/events.h"
#include "runtime/loading/loading.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

constexpr std::string_view kMakers[] = {"clone", "newArray", "multiNewArray", "allocateInstance",
                                        "newInstance0"};
// One name may be in several classes.
constexpr size_t kMostMakers = 2 * std::size(kMakers);

// These change at a safepoint.
constinit VmFunction originals[kMostMakers] = {};
constinit size_t wrapped_count = 0;

ThrowOr<Value> Announce(Thread& self, ThrowOr<Value> made) {
  const Handle<> object = NewHandle(self, TRY(made).as_object());
  Post(self, JVMTI_EVENT_VM_OBJECT_ALLOC, kJni, kThread, object, object->klass.get(),
       static_cast<jlong>(object->Size()));
  return Value(object);
}

constexpr auto kWrappers = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array<VmFunction, kMostMakers>{[](Thread& self, Arguments arguments) {
    return Announce(self, originals[kIndex](self, arguments));
  }...};
}
(std::make_index_sequence<kMostMakers>());

bool IsMaker(const Method& method) {
  return method.Is(kAccNative) && std::ranges::count(kMakers, method.name->view()) != 0 &&
         FindVmNative(method) != nullptr && !IsHeldInInterpreter(method);
}

// At a safepoint.
void WrapMakersOf(const Class& klass) {
  if (klass.state == ClassState::kLoaded) return;
  for (Method& method : klass.methods) {
    if (!IsMaker(method)) continue;
    CHECK(wrapped_count < kMostMakers);
    HoldNativeMethod(method);
    originals[wrapped_count] = FindVmNative(method);
    NativeBinding(method) = reinterpret_cast<uintptr_t>(kWrappers[wrapped_count++]);
  }
}

void OnClassPrepared(Thread& self, Class* klass) {
  if (std::ranges::none_of(klass->methods, IsMaker)) return;
  const SafepointScope safepoint(self, "WatchVmAllocations");
  WrapMakersOf(*klass);
}

}  // namespace

void UpdateVmAllocationListeners() {
  if (tool_needs.sees_vm_allocations || !IsWanted({JVMTI_EVENT_VM_OBJECT_ALLOC})) return;
  tool_needs.sees_vm_allocations = true;
  vm_events.class_prepared.Subscribe(OnClassPrepared);
  ForEachClass([](const Class& klass) { WrapMakersOf(klass); });
  // Optimized code keeps no list of the native methods that it has replaced.
  ForEachCode([](CompiledCode& code) {
    if (code.tier == Tier::kOptimized) AbandonCode(code);
  });
}

}  // namespace siphon::jvmti
