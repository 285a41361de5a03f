#include <utility>

#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

bool IsElementAccess(const Node* node) { return node->Is(kLoadElement) || node->Is(kStoreElement); }
bool IsStore(const Node* node) { return node->Is(kStoreField) || node->Is(kStoreElement); }

// A test of an object that is not null becomes one of its class.
void LowerTypeTest(Graph& graph, Node* node) {
  const bool is_negated = static_cast<int>(node->condition) % 2 != 0;
  if (node->condition >= Condition::kInstanceOf) {
    if (!node->input(0)->type.is_non_null) return;
    node->inputs[0] =
        graph.InsertBefore(node, graph.NewNode(kLoadClass, Kind::kInt, {node->input(0)}));
    node->condition = is_negated ? Condition::kNotSubtype : Condition::kSubtype;
  }
  const Node* wanted = node->input(1);
  if ((node->condition == Condition::kSubtype || node->condition == Condition::kNotSubtype) &&
      wanted->is_constant() && IsLeaf(FromAddress32<Class>(static_cast<uint32_t>(wanted->value)))) {
    node->condition = is_negated ? Condition::kNotEqual : Condition::kEqual;
  }
}

// An index is used as an unsigned number, so what is left of it must not be negative.
void FoldIndex(Node* access) {
  constexpr int kLargestDisplacement = 1 << 16;
  const Node* index = Unwrap(access->input(1));
  if (access->input(1)->Is(kBoundsCheck) || !index->Is(kAdd) || !index->input(1)->is_constant())
    return;
  const int64_t constant = index->input(1)->value;
  if (std::abs(constant) > kLargestDisplacement ||
      (constant > 0 && RangeOf(index->input(0)).low < 0)) {
    return;
  }
  access->inputs[1] = index->input(0);
  access->value += constant * (1 << SizeShift(access->memory_type));
}

void FoldOffset(Node* access) {
  constexpr int kLargestDisplacement = 1 << 16;
  const Node* offset = access->input(1);
  if (!offset->Is(kAdd) || !offset->input(1)->is_constant()) return;
  const int64_t constant = offset->input(1)->value;
  if (constant < -kLargestDisplacement || constant > kLargestDisplacement) return;
  access->inputs[1] = offset->input(0);
  access->value += constant;
}

void DropWrappers(Graph& graph) {
  std::vector<Node*> wrappers;
  for (Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->Is(kCheckpoint)) graph.Remove(node);
      if (node->Is(kBranch) || node->Is(kGuard) || node->Is(kSelect)) LowerTypeTest(graph, node);
      if (IsElementAccess(node)) FoldIndex(node);
      if (node->is_raw_access() && node->location == kPrimitiveMemory) FoldOffset(node);
      if (node->is_wrapper()) wrappers.push_back(node);
    }
  }
  for (Node* wrapper : wrappers) {
    if (!wrapper->Is(kRefine))
      graph.InsertBefore(wrapper, graph.Clone(wrapper))->kind = Kind::kVoid;
    graph.Replace(wrapper, wrapper->input(0));
  }
}

void MakeImplicit(Graph& graph, Node* check) {
  if (check->Has(Node::kNoRecompile)) return;  // A signal is too slow for what does happen.
  for (Node* node = check->next;; node = node->next) {
    const bool is_access = node->Is(kLoadField) || node->Is(kStoreField) ||
                           node->Is(kArrayLength) || node->Is(kLoadClass);
    if (is_access && node->input(0) == check->input(0) && node->state == nullptr) {
      node->flags |= Node::kMayFault;
      node->state = check->state;
      node->reason = check->reason;
      return graph.Remove(check);
    }
    if (!node->HasProperty(kPure | kReads) || node->state != nullptr ||
        (node->input_count() > 0 && node->input(0) == check->input(0))) {
      return;
    }
  }
}

// An object is new until something may collect.
void FindStoresIntoNewObjects(Graph& graph) {
  constexpr int kLongestFreshArray = 128;
  std::vector<Node*> fresh_after(graph.block_count());
  for (Block* block : graph.blocks()) {
    Node* fresh =
        block->predecessors.size() == 1 ? fresh_after[block->predecessors[0]->id] : nullptr;
    for (Node* node : block->nodes()) {
      if (node->HasProperty(kCollects)) {
        const bool is_small =
            node->Is(kNew) ||
            (node->Is(kNewArray) && RangeOf(node->input(0)).high <= kLongestFreshArray);
        fresh = is_small ? node : nullptr;
      }
      if (IsStore(node) && node->input(0) == fresh) node->flags |= Node::kIntoNewObject;
    }
    fresh_after[block->id] = fresh;
  }
}

// A new object is all zeros. This also notes the stores that follow another in the same word.
void DropRedundantWrites(Graph& graph, const Block* block) {
  const Node* fresh = nullptr;
  uint64_t written = 0;  // By offset in units of 4 bytes, through any reference.
  const Node* previous = nullptr;
  for (Node* node : block->nodes()) {
    if (node->HasProperty(kCollects)) previous = nullptr;
    if (node->Is(kNew)) {
      fresh = node;
      written = 0;
    }
    if (!node->Is(kStoreField) || node->Has(Node::kVolatile | Node::kOrdered)) {
      if (node->kills() != 0) fresh = nullptr;
      continue;
    }
    const uint64_t place = uint64_t{1} << node->value / 4 % 64;
    if (node->input(0) == fresh && node->input(1)->IsConstant(0) && (written & place) == 0) {
      graph.Remove(node);
      continue;
    }
    written |= place;
    if (node->memory_type != BasicType::kReference || node->Has(Node::kIntoNewObject) ||
        node->input(1)->is_null()) {
      continue;
    }
    if (previous != nullptr && previous->input(0) == node->input(0) &&
        previous->value / kRefScale == node->value / kRefScale) {
      node->flags |= Node::kFollowsStoreInWord;
    }
    previous = node;
  }
}

// A field that is written again before anything can see it, as a buffer's position between
// accesses.
void DropOverwrittenStores(Graph& graph, const Block* block) {
  constexpr size_t kMostUnseen = 8;
  std::vector<Node*> unseen;
  for (Node* node : block->nodes()) {
    const bool reads_no_field = (node->is_raw_access() && node->location == kPrimitiveMemory) ||
                                IsElementAccess(node) || node->Is(kStoreField);
    if (node->state != nullptr || node->Has(Node::kVolatile | Node::kOrdered)) {
      unseen.clear();
    } else if (node->Is(kLoadField)) {
      std::erase_if(unseen, [&](const Node* store) { return store->value == node->value; });
    } else if (node->Is(kStoreField) && node->field != nullptr &&
               node->memory_type != BasicType::kReference) {
      const auto earlier = std::ranges::find_if(unseen, [&](const Node* store) {
        return store->field == node->field && store->input(0) == node->input(0);
      });
      if (earlier != unseen.end()) {
        graph.Remove(std::exchange(*earlier, node));
      } else if (unseen.size() < kMostUnseen) {
        unseen.push_back(node);
      }
    } else if (!node->HasProperty(kPure) && !reads_no_field) {
      unseen.clear();
    }
  }
}

// A return is shorter than the jump to a shared one, and needs no agreement on registers.
bool CopyReturn(Graph& graph, Block* merge) {
  if (!merge->first->Is(kReturn) || merge->predecessors.size() < 2) return false;
  for (int i = 0; i < merge->predecessors.size(); ++i) {
    Block* from = merge->predecessors[i];
    Node* own = graph.Clone(merge->first);
    if (!own->inputs.empty() && own->input(0)->block == merge)
      own->inputs[0] = own->input(0)->input(i);
    graph.Remove(from->last);
    graph.Append(from, own);
    from->successors.Truncate(0);
  }
  return true;
}

void CopyReturns(Graph& graph) {
  bool changed = false;
  // Backwards, since a block that only led to a return now is one.
  for (auto block = graph.blocks().rbegin(); block != graph.blocks().rend(); ++block)
    changed |= CopyReturn(graph, *block);
  if (changed) graph.Analyze();
}

// An address has room for one scaled register, and a reference needs that place.
void HoistAddresses(Graph& graph, const Loop& loop) {
  std::vector<Node*> accesses;
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes()) {
      if (node->HasProperty(kCollects)) return;
      if (IsElementAccess(node) && node->input(0)->kind == Kind::kReference &&
          loop.IsInvariant(node->input(0)) && !node->input(1)->is_constant() &&
          SizeShift(node->memory_type) != 0 && block->frequency > loop.preheader()->frequency) {
        accesses.push_back(node);
      }
    }
  }
  std::vector<Node*> addresses;
  for (Node* access : accesses) {
    Node* array = access->input(0);
    auto known =
        std::ranges::find(addresses, array, [](Node* address) { return address->input(0); });
    if (known == addresses.end()) {
      known = addresses.insert(known,
                               graph.InsertBefore(loop.preheader()->last,
                                                  graph.NewNode(kAddress, Kind::kLong, {array})));
    }
    access->inputs[0] = *known;
  }
}

// A sum that only states mention, as the counters of an unrolled loop, is left to deoptimization.
void DeferSums(Graph& graph) {
  const uint32_t is_input = graph.NewMark();
  const auto mark_inputs = [&](const Node* node) {
    for (Node*& input : node->inputs) Resolve(input)->mark = is_input;
  };
  for (const Block* block : graph.blocks()) {
    std::ranges::for_each(block->phis, mark_inputs);
    for (const Node* node : block->nodes()) mark_inputs(node);
  }
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->Is(kAdd) && node->mark != is_input && !IsFloating(node->kind) &&
          node->input(1)->is_constant() && !node->input(0)->is_constant()) {
        graph.Remove(node);
      }
    }
  }
}

}  // namespace

void Lower(Graph& graph) {
  DropWrappers(graph);
  RemoveDeadCode(graph);
  CopyReturns(graph);
  FindStoresIntoNewObjects(graph);
  for (const Block* block : graph.blocks()) {
    DropOverwrittenStores(graph, block);
    DropRedundantWrites(graph, block);
  }
  for (const Loop* loop : graph.loops()) {
    if (loop->is_innermost) HoistAddresses(graph, *loop);
  }
  for (Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->Is(kNullCheck)) MakeImplicit(graph, node);
    }
  }
  if (!graph.loops().empty()) DeferSums(graph);
}

}  // namespace siphon::optimizer
