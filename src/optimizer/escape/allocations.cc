#include "optimizer/escape/allocations.h"

#include "heap/object.h"
#include "optimizer/escape/throwables.h"

namespace siphon::optimizer::escape {
namespace {

// Each slot may need a register, and a place in each frame state.
constexpr int kMaxFields = 32;
constexpr int kMaxElements = 16;
// Bounds the table that each block has.
constexpr size_t kMaxAllocations = 250;

int CountFields(const Class* klass) {
  int count = 0;
  for (; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) count += field.is_static() ? 0 : 1;
  }
  return count;
}

const char* FindObstacle(const Node& node) {
  if (node.Is(Opcode::kNewArray)) {
    const Node* length = Unwrap(node.input(0));
    if (!length->Is(Opcode::kConstant)) return "its length is not constant";
    return length->value < 0 || length->value > kMaxElements ? "it is too large" : nullptr;
  }
  if (node.klass->kind != ObjectKind::kPlain || node.klass->Has(Class::kHasFinalizer)) {
    return "the collector must see it";
  }
  return CountFields(node.klass) > kMaxFields ? "it is too large" : nullptr;
}

}  // namespace

Cause Cause::OfUse(const Node& use) {
  switch (use.op) {
    case Opcode::kCall:
    case Opcode::kInvoke:
    case Opcode::kCallLeaf:
      if (use.is_call() && use.call->method != nullptr) return {"passed to ", use.call->method};
      return {"passed to the VM"};
    case Opcode::kCopyShort:
      return {"copied"};
    case Opcode::kReturn:
      return {"returned"};
    case Opcode::kThrow:
      return {"thrown"};
    case Opcode::kStoreField:
      return {"stored in the heap"};
    case Opcode::kStoreRaw:
    case Opcode::kCompareAndSet:
    case Opcode::kCompareAndExchange:
    case Opcode::kGetAndSet:
      return {"passed to Unsafe"};
    case Opcode::kStoreElement:
      return {"stored in the heap, or written at an unknown index"};
    case Opcode::kLoadElement:
      return {"read at an unknown index"};
    case Opcode::kMonitorEnter:
      return {"locked"};
    case Opcode::kBranch:
    case Opcode::kGuard:
    case Opcode::kSelect:
      return {"compared or chosen at run time"};
    case Opcode::kBlackhole:
      return {"passed to a blackhole"};
    default:
      return {"its address or header is used"};
  }
}

Allocations::Allocations(Graph& graph, Zone& zone)
    : graph_(graph),
      zone_(zone),
      index_by_id_(zone.NewArray<uint16_t>(graph.node_count() + kMaxAllocations)) {
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->Is(Opcode::kNew) || node->Is(Opcode::kNewArray) || node->Is(Opcode::kBox)) {
        Add(node);
      } else if (!all_.empty()) {
        PinIfPlainlyEscaping(*node);
      }
    }
  }
  for (Allocation& allocation : all_) {
    if (!allocation.is_pinned) Describe(allocation);
  }
}

bool Allocations::HasCandidate() const {
  return !std::ranges::all_of(all_, &Allocation::is_pinned);
}

void Allocations::Add(Node* node) {
  if (all_.size() == kMaxAllocations) return;
  all_.push_back({node, node->klass, node->state, node->block->frequency});
  index_by_id_[node->id] = all_.size();
  if (const char* obstacle = FindObstacle(*node)) all_.back().Pin({obstacle});
}

// Most objects escape in the block that makes them, and a graph with only those needs no walk.
void Allocations::PinIfPlainlyEscaping(const Node& use) {
  const auto pin = [&](Node* value) {
    Allocation* allocation = Find(Unwrap(value));
    if (allocation != nullptr && !allocation->is_pinned && allocation->node->block == use.block) {
      allocation->Pin(Cause::OfUse(use));
    }
  };
  if (IsBacktraceCall(use)) return;
  if (use.is_call() || use.Is(Opcode::kReturn) || use.Is(Opcode::kThrow)) {
    for (Node* input : use.inputs) pin(input);
  } else if (use.Is(Opcode::kStoreField) || use.Is(Opcode::kStoreElement)) {
    const Node* holder = Unwrap(use.input(0));
    if (holder->is_constant() || holder->Is(Opcode::kParameter)) pin(use.inputs.back());
  }
}

void Allocations::Describe(Allocation& allocation) {
  const Class* klass = allocation.klass;
  Node* stand_in = allocation.stand_in = graph_.NewNode(Opcode::kVirtualObject, Kind::kReference);
  stand_in->klass = allocation.klass;
  stand_in->type = {allocation.klass, true, true};
  index_by_id_[stand_in->id] = index_by_id_[allocation.node->id];
  if (klass->is_array()) {
    stand_in->value = Unwrap(allocation.node->input(0))->value;
    allocation.slots = zone_.NewArray<Slot>(stand_in->value);
    uint32_t offset = Array::kDataOffset;
    for (Slot& slot : allocation.slots) {
      slot = {offset, klass->element_type, nullptr};
      offset += 1 << klass->element_shift;
    }
    return;
  }
  allocation.slots = zone_.NewArray<Slot>(CountFields(klass));
  auto slot = allocation.slots.begin();
  for (; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (field.is_static()) continue;
      if (klass == ClassOf(CoreClass::kThrowable) &&
          field.offset == core.offsets.throwable_backtrace) {
        allocation.backtrace_slot = static_cast<int>(slot - allocation.slots.begin());
      }
      *slot++ = {field.offset, field.type, &field};
    }
  }
}

}  // namespace siphon::optimizer::escape
