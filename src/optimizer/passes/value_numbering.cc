// One walk in order. Each location of memory has a version, which a write changes, so a load is
// numbered like any pure node, with the version as one more operand.
#include <array>
#include <bit>

#include "optimizer/passes/facts.h"
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph)
      : graph_(graph),
        facts_(graph),
        table_(std::bit_ceil(static_cast<size_t>(graph.node_count()))),
        memory_after_(graph.block_count()) {}

  void Run() {
    for (Block* block : graph_.blocks()) {
      if (!Enter(block)) continue;
      for (Node* node : block->nodes()) {
        if (!Visit(node)) break;
      }
      memory_after_[block->id] = memory_;
    }
    if (changed_edges_) graph_.Analyze();
  }

 private:
  using Memory = std::array<uint32_t, kAnywhere + 1>;
  struct Entry {
    Node* key;  // A store stands for the load of the same place.
    uint32_t version;
    Entry* older;
  };

  static Opcode LoadOf(Opcode op) {
    return op == kStoreField ? kLoadField : op == kStoreElement ? kLoadElement : op;
  }
  static int OperandCount(const Node* node) {
    return node->input_count() - (LoadOf(node->op) != node->op);
  }

  // Those of a commutative node are given in the order of their ids.
  static const Node* Operand(const Node* node, int i) {
    if (node->HasProperty(kCommutative) &&
        Unwrap(node->input(0))->id > Unwrap(node->input(1))->id) {
      i = 1 - i;
    }
    return Unwrap(node->input(i));
  }

  static bool AreAlike(const Node* key, const Node* node) {
    if (LoadOf(key->op) != node->op || key->value != node->value ||
        key->memory_type != node->memory_type || key->condition != node->condition ||
        key->location != node->location || OperandCount(key) != node->input_count() ||
        (key->op == node->op && (key->kind != node->kind || key->operand != node->operand))) {
      return false;
    }
    for (int i = 0; i < node->input_count(); ++i) {
      if (Operand(key, i) != Operand(node, i)) return false;
    }
    return true;
  }

  Entry*& Chain(const Node* node, uint32_t version) {
    uint64_t hash = static_cast<uint64_t>(LoadOf(node->op)) + 64 * version + 8191 * node->value;
    for (int i = 0; i < OperandCount(node); ++i) hash = hash * 1021 + Operand(node, i)->id;
    return table_[(hash * 0x9e37'79b9'7f4a'7c15 >> 32) & (table_.size() - 1)];
  }

  void Remember(Entry*& chain, Node* node, uint32_t version) {
    chain = graph_.zone().New<Entry>(node, version, chain);
  }

  void Share(Node* node, uint32_t version) {
    Entry*& chain = Chain(node, version);
    for (const Entry* entry = chain; entry != nullptr; entry = entry->older) {
      Node* key = entry->key;
      if (entry->version != version || !AreAlike(key, node) ||
          !key->block->Dominates(node->block)) {
        continue;
      }
      if (key->op != node->op) {
        key = NarrowForMemory(graph_, node, key->input(key->input_count() - 1), node->memory_type);
      }
      if (Node* refined = RefineAsElement(graph_, key, node))
        key = InsertSimplified(graph_, node, refined);
      return graph_.Replace(node, key);
    }
    Remember(chain, node, version);
  }

  void Kill(LocationSet locations) {
    if (locations == 0) return;
    if (memory_ != own_memory_) own_memory_ = memory_ = graph_.zone().New<Memory>(*memory_);
    ++last_version_;
    for (; locations != 0; locations &= locations - 1) {
      (*memory_)[std::countr_zero(locations)] = last_version_;
    }
  }

  // False if the block can no longer be reached.
  bool Enter(Block* block) {
    own_memory_ = nullptr;
    if (block == graph_.entry()) {
      memory_ = graph_.zone().New<Memory>();
      return true;
    }
    memory_ = nullptr;
    LocationSet differing = 0;
    for (int i = block->predecessors.size() - 1; i >= 0; --i) {
      const Block* from = block->predecessors[i];
      if (from->order >= block->order) continue;
      Memory* other = memory_after_[from->id];
      if (other == nullptr) {
        graph_.RemovePredecessor(block, i);
      } else if (memory_ == nullptr) {
        memory_ = other;
      } else if (other != memory_) {
        for (int j = 0; j < kAnywhere; ++j)
          differing |= LocationSet{(*other)[j] != (*memory_)[j]} << j;
      }
    }
    if (memory_ == nullptr) return false;
    Kill(block->is_loop_header() ? block->loop->Kills() : differing);
    for (Node* phi : block->phis) {
      if (phi->replacement != nullptr) continue;
      if (Node* only = OnlyValueOf(phi)) {
        graph_.Replace(phi, only);
      } else if (phi->kind == Kind::kReference) {
        phi->type = Intersection(phi->type, TypeOfPhi(phi));
      }
    }
    const Block* from = block->predecessors[0];
    if (from->last->Is(kBranch)) {
      const Condition condition = from->last->condition;
      facts_.Add({from->successors[0] == block ? condition : Negate(condition),
                  from->last->input(0), from->last->input(1)},
                 block, nullptr);
    }
    return true;
  }

  std::optional<Facts::Verdict> Decide(Node* node) {
    Test test{node->condition, node->input(0), node->input(1)};
    if (const std::optional<bool> outcome = SimplifyTest(graph_, test)) {
      return Facts::Verdict{*outcome, nullptr};
    }
    if (test.right != node->input(1)) node->klass = nullptr;
    node->condition = test.condition;
    node->inputs[0] = test.left;
    node->inputs[1] = test.right;
    return facts_.Decide(test, node->block);
  }

  void VisitWrappingCheck(Node* node, Test test) {
    const std::optional<Facts::Verdict> verdict = facts_.Decide(test, node->block);
    if (!verdict || !verdict->holds) return facts_.Add(test, node->block, node);
    node->op = kRefine;
    node->state = nullptr;
    node->inputs.Truncate(1);
    if (verdict->check != nullptr) node->inputs.Add(graph_.zone(), verdict->check);
  }

  // False if the block ends here now.
  bool VisitGuard(Node* guard) {
    const std::optional<Facts::Verdict> verdict = Decide(guard);
    if (!verdict) {
      facts_.Add({guard->condition, guard->input(0), guard->input(1)}, guard->block, guard);
    } else if (verdict->holds) {
      graph_.Replace(guard, verdict->check != nullptr ? verdict->check : graph_.Null());
    } else {
      guard->op = kDeoptimize;
      guard->inputs.Truncate(0);
      Block* rest = graph_.SplitBefore(guard->next);
      rest->order = guard->block->order;
      memory_after_.resize(graph_.block_count());
      changed_edges_ = true;
      return false;
    }
    return true;
  }

  bool Visit(Node* node) {
    if (node->Is(kGuard)) return VisitGuard(node);
    if (node->Is(kBranch)) {
      if (const std::optional<Facts::Verdict> verdict = Decide(node)) {
        graph_.KeepOnlySuccessor(node->block, verdict->holds ? 0 : 1);
        changed_edges_ = true;
      }
      return true;
    }
    if (Node* simpler = Simplify(graph_, node); simpler != node) {
      graph_.Replace(node, simpler);
      return true;
    }
    Kill(node->kills());
    if (node->Has(Node::kVolatile | Node::kOrdered)) return true;
    if (node->HasProperty(kPure)) {
      Share(node, 0);
    } else if (node->HasProperty(kReads)) {
      Share(node, (*memory_)[node->location]);
    } else if (LoadOf(node->op) != node->op) {
      const uint32_t version = (*memory_)[node->location];
      Remember(Chain(node, version), node, version);
    } else if (node->Is(kNullCheck)) {
      VisitWrappingCheck(node, {Condition::kNotEqual, node->input(0), graph_.Null()});
    } else if (node->Is(kBoundsCheck)) {
      VisitWrappingCheck(node, {Condition::kBelow, node->input(0), node->input(1)});
    }
    return true;
  }

  Graph& graph_;
  Facts facts_;
  std::vector<Entry*> table_;
  std::vector<Memory*> memory_after_;  // Null for a block that is not reached.
  Memory* memory_ = nullptr;
  Memory* own_memory_ = nullptr;  // Blocks share the versions until they write.
  uint32_t last_version_ = 0;
  bool changed_edges_ = false;
};

}  // namespace

void NumberValues(Graph& graph) { ValueNumbering(graph).Run(); }

}  // namespace siphon::optimizer
