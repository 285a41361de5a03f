// What virtual threads and scoped values ask of the VM.
#include "jdk/natives.h"

namespace siphon {
namespace {

Ref<> CurrentCarrier(Thread& self) { return Decode(self.java_thread); }

void SetCurrentThread(Thread& self, Unused /*carrier*/, Handle<> thread) {
  self.current_thread = *thread.slot();
}

Ref<> ScopedValueCache(Thread& self) { return Decode(self.scoped_value_cache); }

void SetScopedValueCache(Thread& self, Handle<> cache) {
  self.scoped_value_cache = Encode(cache.get());
}

ThrowOr<void> FindScopedValueBindings(Thread& self) {
  return self.Throw(CoreClass::kUnsupportedOperationException,
                    "Siphon does not search the stack for the bindings of scoped values");
}

constexpr VmNative kThreadNatives[] = {
    {"currentCarrierThread", "", Native<CurrentCarrier>},
    {"setCurrentThread", "", Native<SetCurrentThread>},
    {"scopedValueCache", "", Native<ScopedValueCache>},
    {"setScopedValueCache", "", Native<SetScopedValueCache>},
    {"findScopedValueBindings", "", Native<FindScopedValueBindings>},
    {"ensureMaterializedForStackWalk", "", DoNothing},
};

}  // namespace

void RegisterVirtualThreadNatives() { RegisterVmNatives("java/lang/Thread", kThreadNatives); }

// So the library gives each virtual thread an OS thread.
SIPHON_EXPORT jboolean JVM_IsContinuationsSupported() { return JNI_FALSE; }

}  // namespace siphon
