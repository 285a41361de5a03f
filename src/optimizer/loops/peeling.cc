// Copies of a loop's first turns, ahead of it: of one that differs from the rest, or of all that a
// short loop has.
#include "optimizer/loops/counted_loop.h"
#include "optimizer/loops/hot_loops.h"
#include "optimizer/loops/loop_exits.h"
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostConstantTurns = 8;
constexpr int kMostUnrolledNodes = 256;  // For one loop.
constexpr int kUnrollingBudget = 768;    // For a graph.
constexpr int kMostPeeledNodes = 100;
constexpr int kMostPeeledLoops = 4;
constexpr float kFewestTurnsToPeel = 6;

void Peel(Graph& graph, const Loop& loop, int turns, float share) {
  LoopExits exits(graph, loop);
  LoopCopier copier(graph, loop);
  const std::vector<Node*> phis = PhisOf(loop);
  for (int turn = 0; turn < turns; ++turn) {
    Block* first = graph.NewBlock(loop.header->frequency * share);
    loop.preheader()->successors.Truncate(0);
    graph.AddEdge(loop.preheader(), first);
    for (const Node* phi : phis) copier.SetCopy(phi, phi->input(0));
    Block* last = copier.CopyTurn(first, share, [](Node*, Block*) { return true; });
    // The poll's state is that at the header, as a preheader needs it.
    for (Node* node : last->nodes()) {
      if (node->Is(kPoll)) node->op = kCheckpoint;
    }
    graph.Append(last, graph.NewNode(kGoto, Kind::kVoid));
    exits.Connect(copier, share);
    for (Node* phi : phis) phi->inputs[0] = copier.CopyOf(phi->input(1));
    last->successors.Add(graph.zone(), loop.header);
    loop.header->predecessors[0] = last;
  }
}

// How often the test holds, if that is known and few.
std::optional<int> ConstantTurns(const CountedLoop& counted) {
  const Node* start = Unwrap(counted.start);
  const Node* limit = Unwrap(counted.limit);
  constexpr int64_t kFarFromWrapping = 1 << 30;
  const auto is_small = [](const Node* node) {
    return node->is_constant() && node->value > -kFarFromWrapping && node->value < kFarFromWrapping;
  };
  if (!counted.test->Is(kBranch) || !is_small(start) || !is_small(limit)) return {};
  const int64_t sign = counted.step > 0 ? 1 : -1;
  const int64_t span = sign * (limit->value - start->value - counted.bias) - counted.is_strict();
  const int64_t turns = span < 0 ? 0 : span / std::abs(counted.step) + 1;
  if (turns > kMostConstantTurns) return {};
  return static_cast<int>(turns);
}

// Gives how many nodes it has added, if it has.
std::optional<int> UnrollIfConstant(Graph& graph, const Loop& loop, int budget) {
  const std::optional<CountedLoop> counted = FindCountedLoop(loop);
  const std::optional<int> turns = counted ? ConstantTurns(*counted) : std::nullopt;
  if (!turns || !LoopExits::CanCopy(loop)) return {};
  const int size = *turns * SizeOf(loop);
  if (size > std::min(budget, kMostUnrolledNodes) / (IsBusyCalling(loop) ? 4 : 1)) return {};
  const float share = std::min(1.0F, loop.preheader()->frequency / counted->body->frequency);
  Peel(graph, loop, *turns, share);
  for (Block* block : loop.blocks) block->frequency *= share;
  LeaveAtTest(graph, loop, *counted);
  return size;
}

// The one value that the later turns give the phi, unless they leave it as it is.
Node* SettledValueOf(const Loop& loop, Node* phi) {
  std::vector<Node*> web{phi, phi->input(1)};
  Node* settled = nullptr;
  for (size_t i = 1; i < web.size(); ++i) {
    Node* value = web[i];
    if (loop.IsInvariant(value) && (settled == nullptr || settled == value)) {
      settled = value;
      continue;
    }
    if (!value->Is(kPhi) || loop.IsInvariant(value) || value->block == loop.header) return nullptr;
    for (Node*& input : value->inputs) {
      if (std::ranges::find(web, Resolve(input)) == web.end()) web.push_back(input);
    }
  }
  return settled;
}

// Whether the first turn would settle the node's outcome for the others.
bool IsDecidedByFirstTurn(const Loop& loop, const Node* node) {
  const auto is_invariant = [&](Node*& input) { return loop.IsInvariant(Resolve(input)); };
  if (node->HasProperty(kChecks))
    return node->block->Dominates(loop.latch()) && std::ranges::all_of(node->inputs, is_invariant);
  if (!node->Is(kBranch) && !node->Is(kSelect)) return false;
  Node* flag = node->input(0);
  return flag->Is(kPhi) && flag->block == loop.header && flag->input(0)->is_constant() &&
         node->input(1)->is_constant() && SettledValueOf(loop, flag) != nullptr;
}

bool IsWorthPeeling(const Loop& loop) {
  if (!(TurnsOf(loop) >= kFewestTurnsToPeel) || SizeOf(loop) > kMostPeeledNodes ||
      IsBusyCalling(loop) || !LoopExits::CanCopy(loop)) {
    return false;
  }
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (IsDecidedByFirstTurn(loop, node)) return true;
    }
  }
  return false;
}

}  // namespace

void UnrollConstantLoops(Graph& graph) {
  // Each round makes the loops around the unrolled ones innermost.
  for (int budget = kUnrollingBudget;;) {
    bool changed = false;
    for (const Block* header : HotLoopHeaders(graph)) {
      const std::optional<int> size = UnrollIfConstant(graph, *header->loop, budget);
      if (!size) continue;
      graph.Analyze();
      budget -= *size;
      changed = true;
      if (*size == 0) break;  // What its turns alone led to is gone, maybe another of the loops.
    }
    if (!changed) return;
    TidyCopies(graph);
  }
}

void PeelLoops(Graph& graph) {
  int peeled = 0;
  for (const Block* header : HotLoopHeaders(graph)) {
    const Loop& loop = *header->loop;
    if (peeled == kMostPeeledLoops || !IsWorthPeeling(loop)) continue;
    Peel(graph, loop, 1, 1 / TurnsOf(loop));
    graph.Analyze();
    ++peeled;
  }
  if (peeled == 0) return;
  TidyCopies(graph);
  bool has_settled = false;
  for (const Loop* loop : graph.loops()) {
    for (Node* phi : PhisOf(*loop)) {
      if (SettledValueOf(*loop, phi) != phi->input(0)) continue;
      graph.Replace(phi, phi->input(0));
      has_settled = true;
    }
  }
  if (has_settled) TidyCopies(graph);
  HoistInvariants(graph);
}

}  // namespace siphon::optimizer
