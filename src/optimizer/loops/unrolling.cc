// Puts a second loop ahead of a small counted one. It does several turns for each test of the
// counter, while that many are left. The loop itself stays as it is and does the rest.
#include "optimizer/loops/hot_loops.h"
#include "optimizer/loops/linear_values.h"
#include "optimizer/loops/loop_exits.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostCopies = 4;
constexpr int kMostUnrolledNodes = 64;
// For each copy. With fewer, the two loops' ends are mispredicted more than the tests cost.
constexpr float kFewestTurns = 8;

bool IsSideExit(const Loop& loop, const CountedLoop& counted, const Block* block) {
  const auto leaves = [&](const Block* successor) { return !loop.Contains(successor); };
  return block->last != counted.test && std::ranges::any_of(block->successors, leaves);
}

// How many turns to join: 1 if the loop has work that dwarfs its test.
int CopiesFor(const Loop& loop, const CountedLoop& counted) {
  if (int64_t{counted.bias} * counted.step < 0) return 1;  // The first test might wrap around.
  int size = 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (node->Is(kGoto) || node->Is(kCheckpoint) || node->Is(kRefine) || node->Is(kPoll))
        continue;
      // Joined turns take such a lock once.
      if (node->Is(kMonitorEnter) && loop.IsInvariant(Unwrap(node->input(0)))) continue;
      if (node->HasProperty(kCollects) || node->Is(kCallLeaf) || node->Is(kSwitch) ||
          node->Is(kDiv) || node->Is(kRem) || node->Is(kSqrt)) {
        return 1;
      }
      const bool forks =
          node->Is(kBranch) && node != counted.test && !IsSideExit(loop, counted, block);
      size += forks ? 4 : 1;
    }
  }
  const float turns = TurnsOf(loop);
  int copies = kMostCopies;
  while (copies > 1 && (copies * size > kMostUnrolledNodes || !(turns >= copies * kFewestTurns)))
    copies /= 2;
  return copies;
}

class Unroller {
 public:
  Unroller(Graph& graph, const Loop& loop, const CountedLoop& counted, int copies)
      : graph_(graph), loop_(loop), counted_(counted), copies_(copies), copier_(graph, loop) {}

  void Run() {
    FindSteppingAccesses();
    std::optional<LoopExits> exits;
    const auto leaves = [&](const Block* block) { return IsSideExit(loop_, counted_, block); };
    if (std::ranges::any_of(loop_.blocks, leaves)) exits.emplace(graph_, loop_);
    Block* preheader = loop_.preheader();
    Node* limit = NearerLimit();
    Block* header = graph_.NewBlock(loop_.header->frequency / static_cast<float>(copies_));
    preheader->successors.Truncate(0);
    graph_.AddEdge(preheader, header);
    std::vector<Node*> phis, values;
    for (Node* phi : loop_.header->phis) {
      if (phi->replacement != nullptr) continue;
      phis.push_back(phi);
      values.push_back(copier_.CopyPhi(phi, header));
      values.back()->inputs.Add(graph_.zone(), phi->input(0));
      phi->inputs[0] = values.back();
    }
    Node* test = graph_.NewNode(kBranch, Kind::kVoid, {counted_.counter->input(0), limit});
    test->condition = counted_.step > 0 ? Condition::kLess : Condition::kGreater;
    graph_.Append(header, test);

    Block* end = graph_.NewBlock(header->frequency);
    graph_.AddEdge(header, end);
    for (int turn = 1; turn <= copies_; ++turn) {
      for (size_t i = 0; i < phis.size(); ++i) copier_.SetCopy(phis[i], values[i]);
      end = CopyTurn(end, turn == copies_);
      ShareAddresses(turn - 1);
      if (exits) exits->Connect(copier_, 1 / static_cast<float>(copies_));
      for (size_t i = 0; i < phis.size(); ++i) values[i] = copier_.CopyOf(phis[i]->input(1));
    }
    graph_.Append(end, graph_.NewNode(kGoto, Kind::kVoid));
    graph_.AddEdge(end, header);
    for (size_t i = 0; i < phis.size(); ++i) header->phis[i]->inputs.Add(graph_.zone(), values[i]);

    Block* exit = graph_.NewBlock(preheader->frequency);
    graph_.AddEdge(header, exit);
    graph_.Append(exit, graph_.NewNode(kGoto, Kind::kVoid));
    exit->successors.Add(graph_.zone(), loop_.header);
    loop_.header->predecessors[0] = exit;
    loop_.SetTurns(1 + static_cast<float>(copies_) / 2);
  }

 private:
  // An access that moves by so many bytes in each turn.
  struct Stepping {
    Node* access;
    int64_t distance;
    Node* first = nullptr;  // Its index or offset in the first turn.
  };

  // An int that passes a check on each turn does not wrap around.
  bool IsExact(const Node* value) const { return value == counted_.counter || value->is_wrapper(); }

  std::optional<int64_t> DistanceOf(const Node* access) const {
    constexpr int64_t kLongestDistance = 1 << 16;
    const bool is_element = access->Is(kLoadElement) || access->Is(kStoreElement);
    if (!is_element && !(access->is_raw_access() && access->location == kPrimitiveMemory))
      return {};
    Node* place = access->input(1);
    // Lowering folds the constant of a plain index, and turns may share such an element.
    if (is_element && (AsInduction(loop_, place) || !IsExact(place))) return {};
    const std::optional<LinearValue> linear = AsLinear(loop_, counted_, place);
    const auto is_exact = [&](const Node* widening) { return IsExact(widening->input(0)); };
    if (!linear || !std::ranges::all_of(linear->widenings, is_exact)) return {};
    const int64_t distance = linear->slope * counted_.step;
    if (distance == 0 || std::abs(distance) > kLongestDistance) return {};
    return distance * (is_element ? 1 << SizeShift(access->memory_type) : 1);
  }

  void FindSteppingAccesses() {
    for (const Block* block : loop_.blocks) {
      if (!block->Dominates(loop_.latch())) continue;
      for (Node* node : block->nodes()) {
        if (const auto distance = DistanceOf(node)) stepping_.push_back({node, *distance});
      }
    }
  }

  // The later turns' addresses are the first's plus a constant.
  void ShareAddresses(int earlier_turns) {
    for (Stepping& each : stepping_) {
      Node* copy = copier_.CopyOf(each.access);
      if (earlier_turns == 0) each.first = copy->input(1);
      const int64_t distance = each.distance * earlier_turns;
      if (!copy->is_raw_access()) {
        copy->inputs[1] = each.first;
        copy->value += distance;
      } else if (Node* offset = copy->input(1); offset != each.first && offset->Is(kAdd)) {
        // In place, since the state for a fault has it too.
        offset->inputs[0] = each.first;
        offset->inputs[1] = graph_.Long(distance);
      }
    }
  }

  // While the counter is short of it, the tests of the next turns hold and none wraps around.
  Node* NearerLimit() {
    const auto make = [&](Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
      return InsertSimplified(graph_, loop_.preheader()->last, graph_.NewNode(op, kind, inputs));
    };
    const bool ascends = counted_.step > 0;
    int32_t margin = counted_.bias + (copies_ - 1) * counted_.step;
    if (counted_.condition == Condition::kLessOrEqual) --margin;
    if (counted_.condition == Condition::kGreaterOrEqual) ++margin;
    const Kind kind = counted_.counter->kind;
    const int64_t highest = kind == Kind::kInt ? INT32_MAX : INT64_MAX;
    Node* clamped =
        make(ascends ? kMax : kMin, kind,
             {counted_.limit, graph_.Constant(kind, (ascends ? ~highest : highest) + margin)});
    return make(kAdd, kind, {clamped, graph_.Constant(kind, -margin)});
  }

  Block* CopyTurn(Block* first, bool is_last) {
    return copier_.CopyTurn(first, 1 / static_cast<float>(copies_), [&](Node* node, Block* block) {
      if (node != counted_.test) return !node->Is(kCheckpoint) && (is_last || !node->Is(kPoll));
      copier_.SetCopy(node, graph_.Null());  // What a Refine names when no check is its proof.
      if (node->Is(kBranch)) graph_.Append(block, graph_.NewNode(kGoto, Kind::kVoid));
      return false;
    });
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop counted_;
  const int copies_;
  LoopCopier copier_;
  std::vector<Stepping> stepping_;
};

}  // namespace

void UnrollLoops(Graph& graph) {
  bool changed = false;
  for (const Block* header : HotLoopHeaders(graph)) {
    const Loop* loop = header->loop;
    const std::optional<CountedLoop> counted = FindCountedLoop(*loop);
    const int copies = counted ? CopiesFor(*loop, *counted) : 1;
    if (copies == 1) continue;
    Unroller(graph, *loop, *counted, copies).Run();
    graph.Analyze();
    changed = true;
  }
  if (!changed) return;
  // The turns share their index arithmetic, and one may load what the one before it has stored.
  SimplifyControlFlow(graph);
  NumberValues(graph);
}

}  // namespace siphon::optimizer
