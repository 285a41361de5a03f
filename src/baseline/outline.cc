#include "baseline/outline.h"

#include <algorithm>

#include "baseline/baseline.h"
#include "classfile/bytecodes.h"
#include "codegen/method_state.h"

namespace siphon {
namespace {

// By the bytecode alone, so that the profiles of different runs can be added up.
bool HasTypeProfile(Op op) {
  return op == Op::kInvokevirtual || op == Op::kInvokeinterface || op == Op::kCheckcast ||
         op == Op::kInstanceof;
}

}  // namespace

Outline OutlineOf(const Method& method) {
  const Code& code = *method.code;
  Outline outline;
  outline.marks.resize(code.length);
  for (const ExceptionHandler& handler : code.handlers()) {
    outline.marks[handler.handler_pc] |= Outline::kBlockStart | Outline::kHandler;
  }
  for (int bci = 0; bci < code.length;) {
    const Instruction instruction(code.bytes(), bci);
    const Op op = instruction.op();
    const auto mark = [&](int target) {
      outline.marks[target] |= Outline::kBlockStart | (target <= bci ? Outline::kLoopHead : 0);
    };
    if (IsConditionalBranch(op) || IsGoto(op)) {
      mark(instruction.target());
    } else if (IsSwitch(op)) {
      mark(instruction.default_target());
      for (int i = 0; i < instruction.case_count(); ++i) mark(instruction.case_target(i));
    } else if (op == Op::kMonitorenter) {
      outline.enters_monitors = true;
    } else if (IsBetween(op, Op::kIstore, Op::kAstore) && instruction.local() == 0) {
      outline.overwrites_local_zero = true;
    }
    bci = instruction.next_bci();
  }
  return outline;
}

Profile* EnsureProfile(Method& method) { return EnsureProfile(method, OutlineOf(method)); }

Profile* EnsureProfile(Method& method, const Outline& outline) {
  Ptr32<Profile>& kept = StateOf(method).profile;
  Ptr32<Profile> earlier = LoadAcquire(kept);
  if (earlier != nullptr) return earlier;
  const Code& code = *method.code;
  std::vector<Profile::Site> sites;
  uint32_t words = 1;
  const auto take = [&](size_t count) { return static_cast<uint16_t>((words += count) - count); };
  int arrivals = -1;  // A word that already counts the arrivals here, or -1.
  for (int bci = 0; bci < code.length;) {
    const Instruction instruction(code.bytes(), bci);
    const Op op = instruction.op();
    const auto at = static_cast<uint16_t>(bci);
    // Only without calls between, or a call that is still running would read as a taken branch.
    if (outline.marks[bci] != 0 || IsInvoke(op) || !FallsThrough(op)) arrivals = -1;
    if (IsConditionalBranch(op)) {
      const uint16_t first = arrivals >= 0 ? arrivals : take(1);
      sites.push_back({at, first, take(1), arrivals < 0});
      arrivals = sites.back().second;
    } else if (IsSwitch(op)) {
      sites.push_back({at, take(1 + instruction.case_count()), 0});
    } else if (HasTypeProfile(op)) {
      sites.push_back({at, take(sizeof(TypeProfile) / sizeof(uint32_t)), Profile::kTypeSite});
    }
    bci = instruction.next_bci();
  }
  if (words >= Profile::kTypeSite) return nullptr;
  Arena& arena = method.version()->owner->arena;
  auto* profile = arena.New<Profile>();
  profile->words = arena.NewArray<uint32_t>(words);
  profile->sites = arena.NewArray<Profile::Site>(sites.size());
  std::copy(sites.begin(), sites.end(), profile->sites.begin());
  return CompareAndSwap<Ptr32<Profile>>(kept, earlier, profile) ? profile : earlier.get();
}

}  // namespace siphon
