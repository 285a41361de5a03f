// What the incubator modules for vectors and foreign memory ask of the VM.
#include "jdk/natives.h"
#include "thread/handshake.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

// A @Scoped method checks that its scope is open and then accesses the memory, all within a few
// frames.
bool IsAccessingScope(Thread& thread, NarrowRef scope) {
  constexpr int kDeepestAccess = 10;
  uintptr_t access_fp = 0;
  int depth = 0;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    if (frame.method->Has(Method::kScoped)) access_fp = frame.fp;
    return access_fp == 0 && ++depth < kDeepestAccess;
  });
  if (access_fp == 0) return false;
  bool holds_scope = false;
  VisitFrameRoots(thread, [&](NarrowRef& slot, uintptr_t fp) {
    holds_scope |= fp == access_fp && slot == scope;
  });
  return holds_scope;
}

// False if another thread is between the check and the access. The library has marked the
// scope already, so a thread that is not between them at its turn will fail its next check.
bool CloseScope(Thread& self, Unused /*receiver*/, Handle<> scope, Unused /*error*/) {
  bool is_in_use = false;
  HandshakeWithEachThread(self, "CloseScopedMemory", [&](Thread& thread) {
    is_in_use |= IsAccessingScope(thread, *scope.slot());
  });
  return !is_in_use;
}

// -1 makes the library use its own Java code for every vector operation.
int32_t GetMaxLaneCount(Thread& /*self*/, Unused /*element_type*/) { return -1; }

ThrowOr<void> RefuseForeignLinker(Thread& self) {
  return self.Throw(CoreClass::kUnsupportedOperationException,
                    "Siphon does not support the linker of jdk.incubator.foreign");
}

constexpr VmNative kScopedNatives[] = {
    {"registerNatives", "", DoNothing},
    {"closeScope0", "", Native<CloseScope>},
};
constexpr VmNative kVectorNatives[] = {
    {"registerNatives", "", DoNothing},
    {"getMaxLaneCount", "", Native<GetMaxLaneCount>},
};
constexpr VmNative kLinkerNatives[] = {{"registerNatives", "", Native<RefuseForeignLinker>}};

}  // namespace

void RegisterIncubatorNatives() {
  RegisterVmNatives("jdk/internal/misc/ScopedMemoryAccess", kScopedNatives);
  RegisterVmNatives("jdk/internal/vm/vector/VectorSupport", kVectorNatives);
  RegisterVmNatives("jdk/internal/invoke/NativeEntryPoint", kLinkerNatives);
  RegisterVmNatives("jdk/internal/foreign/abi/ProgrammableInvoker", kLinkerNatives);
  RegisterVmNatives("jdk/internal/foreign/abi/ProgrammableUpcallHandler", kLinkerNatives);
}

}  // namespace siphon
