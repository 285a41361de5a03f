// -XX:+StressDeopt: now and then a frame deoptimizes for no reason.
#include "base/flags.h"
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace {

constexpr int kOneSiteIn = 8;
constexpr int kOneVisitIn = 1 << 12;

int32_t visits = 0;

}  // namespace

void AddStressExits(Graph& graph) {
  uint64_t random = flags.stress_seed + graph.method()->name->hash;
  for (Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (!node->HasProperty(kChecks) && !node->Is(Opcode::kCheckpoint)) continue;
      if (HasStateOnlyForFailure(node)) continue;
      random = random * 6364136223846793005U + 1442695040888963407U;
      if ((random >> 40) % kOneSiteIn != 0) continue;
      const auto add = [&](Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
        Node* added = graph.InsertBefore(node, graph.NewNode(op, kind, inputs));
        added->memory_type = BasicType::kInt;
        return added;
      };
      Node* address = graph.Long(reinterpret_cast<int64_t>(&visits));
      Node* count = add(Opcode::kAdd, Kind::kInt,
                        {add(Opcode::kLoadRaw, Kind::kInt, {graph.Null(), address}), graph.Int(1)});
      add(Opcode::kStoreRaw, Kind::kVoid, {graph.Null(), address, count});
      Node* guard = add(Opcode::kGuard, Kind::kVoid, {count, graph.Int(kOneVisitIn - 1)});
      guard->condition = Condition::kCommonBits;
      guard->reason = TrapReason::kStress;
      guard->flags = Node::kNoRecompile;
      guard->state = node->state;
    }
  }
}

}  // namespace siphon::optimizer
