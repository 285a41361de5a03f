// Closing a shared arena. The library has marked it closed, and frees its memory once closeScope0
// returns. By then no thread may be between a check of that mark and the access that follows it.
//
// A thread that is inside a @Scoped method is waited for, so closing never fails and no error has
// to be thrown into another thread. Optimized code may have checked long ago, as before a loop. It
// forgets what it has read at each call, so only a thread's newest frame can rely on an old check,
// and that frame goes back to the interpreter.
#include <algorithm>

#include "codegen/code_cache.h"
#include "jdk/natives.h"
#include "optimizer/frames.h"
#include "thread/handshake.h"

namespace siphon {
namespace {

// Each access ends with a reachability fence, so a frame that has one ahead holds its scope.
bool Holds(const Frame& optimized, NarrowRef scope) {
  bool holds = std::ranges::any_of(optimized.code->references, [&](uint32_t offset) {
    return *reinterpret_cast<const NarrowRef*>(optimized.code->start() + offset) == scope;
  });
  VisitOptimizedFrame(optimized, [&](NarrowRef& slot) { holds |= slot == scope; });
  return holds;
}

void ForgetChecks(Thread& thread, NarrowRef scope) {
  const FrameWalker walker(thread);
  if (!walker.done() && walker.frame().tier == Tier::kOptimized && Holds(walker.frame(), scope))
    DeoptimizeUnlessInCall(walker.frame());
}

bool IsAccessing(Thread& thread, NarrowRef scope) {
  // The Java code of the vector module makes the deepest accesses.
  constexpr int kDeepestAccess = 32;
  std::vector<uintptr_t> accesses;
  int depth = 0;
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    if (frame.method->Has(Method::kScoped)) accesses.push_back(frame.fp);
    return ++depth < kDeepestAccess;
  });
  if (accesses.empty()) return false;
  bool holds_scope = false;
  VisitFrameRoots(thread, [&](NarrowRef& slot, uintptr_t fp) {
    holds_scope |= slot == scope && std::ranges::find(accesses, fp) != accesses.end();
  });
  return holds_scope;
}

// Before Java 22 it tells whether it succeeded.
bool CloseScope(Thread& self, Unused /*receiver*/, Handle<> scope) {
  constexpr int64_t kFirstPauseNanos = 10'000, kLongestPauseNanos = 10'000'000;
  std::vector<const Thread*> accessors;
  HandshakeWithEachThread(self, "CloseScopedMemory", [&](Thread& thread) {
    if (&thread == &self) return;
    ForgetChecks(thread, *scope.slot());
    if (IsAccessing(thread, *scope.slot())) accessors.push_back(&thread);
  });
  // Whoever is once seen outside an access fails the check of the next.
  for (int64_t pause = kFirstPauseNanos; !accessors.empty();
       pause = std::min(2 * pause, kLongestPauseNanos)) {
    {
      const BlockedScope blocked(self);
      uint32_t never_changes = 0;
      FutexWait(never_changes, 0, pause);
    }
    const std::vector<const Thread*> awaited = std::exchange(accessors, {});
    HandshakeWithEachThread(self, "CloseScopedMemory", [&](Thread& thread) {
      if (std::ranges::find(awaited, &thread) == awaited.end()) return;
      ForgetChecks(thread, *scope.slot());
      if (IsAccessing(thread, *scope.slot())) accessors.push_back(&thread);
    });
  }
  return true;
}

constexpr VmNative kNatives[] = {
    {"registerNatives", "", DoNothing},
    {"closeScope0", "", Native<CloseScope>},
};

}  // namespace

void RegisterScopedMemoryNatives() {
  RegisterVmNatives("jdk/internal/misc/ScopedMemoryAccess", kNatives);
}

}  // namespace siphon
