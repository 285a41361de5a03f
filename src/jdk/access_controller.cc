// java.security.AccessController: the protection domains on a thread's stack.
#include <vector>

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "optimizer/frames.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/security_checks.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

Ref<> DomainOf(const Class* klass) {
  return MirrorOf(klass)->GetReference(core.offsets.class_protection_domain);
}

struct PrivilegedCall {
  Ref<> context;
  Ref<Mirror> caller;
};

// The library keeps both arguments alive for this. `newer` counts the activations that are inlined
// into the same frame above it.
PrivilegedCall ReadPrivilegedCall(Thread& self, const JavaFrame& call, int newer) {
  FrameWalker walker(self);
  while (walker.frame().fp != call.fp) walker.Next();
  const Frame& frame = walker.frame();
  if (frame.tier != Tier::kOptimized) {
    const auto argument = [&](int slot) {
      return frame.At<NarrowRef>(SlotOffset(slot, call.method->argument_slots));
    };
    return {Decode(argument(1)), Decode<Mirror>(argument(2))};
  }
  PrivilegedCall found;
  ReadOptimizedFrame(
      frame, [&](Method& /*method*/, int /*bci*/, std::span<const InspectedSlot> slots) {
        if (newer-- != 0) return;
        CHECK(!slots[1].is_dead && !slots[2].is_dead && slots[1].replaced == nullptr);
        found = {Decode(RefFromBits(slots[1].bits)), Decode<Mirror>(RefFromBits(slots[2].bits))};
      });
  return found;
}

// The domains down to the nearest privileged call. Null stands for the system's full rights.
ThrowOr<Ref<>> GetStackContext(Thread& self) {
  std::vector<const Class*> classes;  // Each stands for its domain; the stack keeps them loaded.
  Handle<> privileged_context;
  bool is_privileged = false;
  int newer = 0;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    const Class* klass = frame.method->holder;
    if (IsPrivilegedCall(klass->name, *frame.method)) {
      is_privileged = true;
      const PrivilegedCall call = ReadPrivilegedCall(self, frame, newer);
      privileged_context = NewHandle(self, call.context);
      if (call.caller != nullptr) klass = call.caller->described;
    }
    newer = frame.is_inlined ? newer + 1 : 0;
    Ref<> domain = DomainOf(klass);
    if (domain != nullptr && (classes.empty() || DomainOf(classes.back()) != domain)) {
      classes.push_back(klass);
    }
    return !is_privileged;
  });
  if (classes.empty() && is_privileged && privileged_context.is_null()) return nullptr;

  Class* type = TRY(InitializeBootClass(self, "java/security/AccessControlContext"));
  const Handle<> context = NewHandle(self, TRY(NewInstance(self, type)));
  context->At<bool>(OffsetOf(type, "isAuthorized")) = true;
  context->At<bool>(OffsetOf(type, "isPrivileged")) = is_privileged;
  context->SetReference(OffsetOf(type, "privilegedContext"), privileged_context.get());
  if (!classes.empty()) {
    const auto count = static_cast<int32_t>(classes.size());
    Class* domain_class = TRY(LoadBootClass(self, "java/security/ProtectionDomain"));
    Ref<ObjectArray> domains = TRY(NewObjectArray(self, domain_class, count));
    for (int32_t i = 0; i < count; ++i) domains->Set(i, DomainOf(classes[i]));
    context->SetReference(OffsetOf(type, "context"), domains);
  }
  return context.get();
}

Ref<> GetInheritedContext(Thread& self) {
  return Decode(self.java_thread)
      ->GetReference(OffsetOf(ClassOf(CoreClass::kThread), "inheritedAccessControlContext"));
}

constexpr VmNative kNatives[] = {
    {"getStackAccessControlContext", "", Native<GetStackContext>},
    {"getInheritedAccessControlContext", "", Native<GetInheritedContext>},
    {"ensureMaterializedForStackWalk", "", DoNothing},
};

}  // namespace

void RegisterAccessControllerNatives() {
  RegisterVmNatives("java/security/AccessController", kNatives);
}

SIPHON_EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv* env, jclass /*caller*/) {
  return Enter(env, GetStackContext);
}
SIPHON_EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv* env, jclass /*caller*/) {
  return Enter(env, GetInheritedContext);
}

}  // namespace siphon
