// What ScopedValue asks of the VM.
#include "jdk/natives.h"
#include "optimizer/frames.h"

namespace siphon {
namespace {

constexpr int kBindingsLocal = 1;

Ref<> Cache(Thread& self) { return Decode(self.scoped_value_cache); }

void SetCache(Thread& self, Handle<> cache) { self.scoped_value_cache = Encode(cache.get()); }

bool HoldsBindings(const Method& method) {
  const Class* holder = method.holder;
  return method.name->view() == "runWith" &&
         (holder == ClassOf(CoreClass::kThread) || holder == ClassOf(CoreClass::kVirtualThread) ||
          holder->name->view() == "java/lang/ScopedValue$Carrier");
}

NarrowRef BindingsIn(const Frame& frame) {
  if (frame.tier != Tier::kOptimized) {
    if (!HoldsBindings(*frame.method)) return kNullRef;
    return frame.At<NarrowRef>(SlotOffset(kBindingsLocal, frame.method->argument_slots));
  }
  NarrowRef found = kNullRef;
  ReadOptimizedFrame(frame, [&](Method& method, int /*bci*/, std::span<const InspectedSlot> slots) {
    if (found == kNullRef && HoldsBindings(method)) found = RefFromBits(slots[kBindingsLocal].bits);
  });
  return found;
}

// After an error has made the VM clear those of the thread.
Ref<> FindBindings(Thread& self) {
  for (FrameWalker walker(self); !walker.done(); walker.Next()) {
    if (Ref<> bindings = Decode(BindingsIn(walker.frame()))) return bindings;
  }
  return nullptr;
}

constexpr VmNative kThreadNatives[] = {
    {"scopedValueCache", "", Native<Cache>},
    {"setScopedValueCache", "", Native<SetCache>},
    {"findScopedValueBindings", "", Native<FindBindings>},
    {"ensureMaterializedForStackWalk", "", DoNothing},
};

}  // namespace

void RegisterScopedValueNatives() { RegisterVmNatives("java/lang/Thread", kThreadNatives); }

}  // namespace siphon
