// Partial escape analysis: walks until the decisions are settled, and then rewrites the graph.
#include <fmt/core.h>

#include "base/check.h"
#include "base/flags.h"
#include "base/vm_output.h"
#include "codegen/optimizer_journal.h"
#include "optimizer/escape/walk.h"
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace escape {
namespace {

constexpr int kMaxWalks = 12;
// One pin can lead to the next. After this many walks, they are not worth more walks.
constexpr int kWalksThatWeigh = 2;
// An object that escapes more often than this is as well off where it is, in less code.
constexpr float kMaxEscapingShare = 0.95F;

void SumUpGroups(Allocations& allocations) {
  for (Allocation& allocation : allocations.all()) {
    Allocation& leader = allocation.leader();
    if (&leader == &allocation) continue;
    leader.births += allocation.births;
    leader.escapes += allocation.escapes;
    leader.loses_locks |= allocation.loses_locks;
    if (leader.cause.text == nullptr) leader.cause = allocation.cause;
  }
}

// Whether there were any.
bool PinThoseThatGainNothing(Allocations& allocations) {
  bool has_pinned = false;
  for (Allocation& allocation : allocations.all()) {
    const Allocation& group = allocation.leader();
    if (allocation.is_pinned || group.cause.text == nullptr || group.loses_locks) continue;
    if (group.escapes < kMaxEscapingShare * group.births) continue;
    allocation.Pin(group.cause);
    has_pinned = true;
  }
  return has_pinned;
}

void RemoveAllocations(Graph& graph, Zone& zone, Allocations& allocations) {
  const Liveness liveness(graph, zone, allocations);
  Lessons lessons;
  const auto walk = [&](Walk::Mode mode) {
    const bool is_settled = Walk(graph, allocations, liveness, lessons, mode).Run();
    SumUpGroups(allocations);
    return is_settled;
  };
  for (int walks = 0; walks < kMaxWalks && allocations.HasCandidate(); ++walks) {
    const bool is_settled = walk(Walk::Mode::kLook);
    const bool has_pinned = walks < kWalksThatWeigh && PinThoseThatGainNothing(allocations);
    if (is_settled && !has_pinned) {
      const bool is_still_settled = walk(Walk::Mode::kRewrite);
      CHECK(is_still_settled);
      graph.has_virtual_objects = true;
      return;
    }
  }
  for (Allocation& allocation : allocations.all()) {
    if (!allocation.is_pinned) allocation.Pin({"the analysis did not settle"});
  }
}

std::string DescribeFate(Allocation& allocation) {
  const Allocation& group = allocation.is_pinned ? allocation : allocation.leader();
  if (group.cause.text == nullptr) return group.loses_locks ? "removed, with its locks" : "removed";
  const std::string cause =
      group.cause.text + (group.cause.callee != nullptr ? group.cause.callee->FullName() : "");
  if (allocation.is_pinned) return "kept: " + cause;
  const int percent = group.births > 0 ? static_cast<int>(100 * group.escapes / group.births) : 0;
  return fmt::format("moved to where it escapes ({}%): {}", percent, cause);
}

void NoteFates(Graph& graph, Allocations& allocations) {
  for (Allocation& allocation : allocations.all()) {
    const Cause cause = (allocation.is_pinned ? allocation : allocation.leader()).cause;
    const Symbol* callee = cause.callee != nullptr ? cause.callee->name.get() : nullptr;
    graph.allocation_notes.push_back({allocation.site->method,
                                      allocation.site->bci,
                                      allocation.klass,
                                      {cause.text, callee, !allocation.is_pinned}});
    NoteAllocation(*graph.method(), graph.allocation_notes.back());
  }
}

void PrintFates(const Graph& graph, Allocations& allocations) {
  std::string text = fmt::format("Allocations of {}\n", graph.method()->FullName());
  for (Allocation& allocation : allocations.all()) {
    text += fmt::format("  {} in {}@{}: {}\n", allocation.klass->ExternalName(),
                        allocation.site->method->name->view(), allocation.site->bci,
                        DescribeFate(allocation));
  }
  PrintVmOutput(text);
}

}  // namespace
}  // namespace escape

void AnalyzeEscapes(Graph& graph) {
  Zone zone;
  escape::Allocations allocations(graph, zone);
  if (allocations.HasCandidate()) escape::RemoveAllocations(graph, zone, allocations);
  escape::NoteFates(graph, allocations);
  if (flags.print_escape_analysis && !allocations.all().empty()) {
    escape::PrintFates(graph, allocations);
  }
}

}  // namespace siphon::optimizer
