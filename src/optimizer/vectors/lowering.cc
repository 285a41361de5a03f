// Folds what it can into the accesses of vectors.
#include "optimizer/graph/vector.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int64_t kLargestDisplacement = 1 << 20;

bool IsAccess(const Node* node) { return node->Is(kVectorLoad) || node->Is(kVectorStore); }

bool IsSmall(const Node* value) {
  return value->is_constant() && value->value >= -kLargestDisplacement &&
         value->value <= kLargestDisplacement;
}

// An int is used as an unsigned number, so what is left of one must not be negative.
void FoldIndex(Graph& graph, Node* access) {
  VectorForm form = FormOf(access);
  Node* index = Unwrap(access->input(1));
  const auto displace = [&](const Node* constant) {
    access->value += constant->value * (1 << form.index_shift);
  };
  if (IsSmall(index)) {
    displace(index);
    index = graph.Long(0);
  } else if (index->Is(kAdd) && IsSmall(index->input(1)) &&
             (index->kind == Kind::kLong || index->input(1)->value < 0 ||
              RangeOf(index->input(0)).low >= 0)) {
    displace(index->input(1));
    index = index->input(0);
  }
  if (index->kind == Kind::kLong && index->Is(kShl) && index->input(1)->is_constant() &&
      form.index_shift + index->input(1)->value <= 3) {
    form.index_shift += index->input(1)->value;
    index = index->input(0);
  }
  access->inputs[1] = index;
  SetForm(access, form);
}

// An instruction that extends reads a whole register's worth of lanes, and no fewer.
void FoldExtension(Graph& graph, Node* extension, const std::vector<int>& uses) {
  const VectorForm wide = FormOf(extension);
  const Shape narrow = wide.shape.With(wide.source);
  Node* load = extension->input(0);
  if (!load->Is(kVectorLoad) || uses[load->id] != 1 || wide.shape.is_real() || narrow.is_real() ||
      narrow.lane_bytes() > wide.shape.lane_bytes() || wide.shape.bytes() < 16 ||
      FormOf(load).shape != narrow || FormOf(load).op != VectorOp::kConstant ||
      load->input(1)->kind == Kind::kVector ||
      (load->input_count() == 3 && load->input(2)->kind == Kind::kVector)) {
    return;
  }
  SetForm(load, {wide.op, wide.shape, wide.source, FormOf(load).index_shift});
  graph.Replace(extension, load);
}

void FoldBroadcast(Graph& graph, Node* broadcast, const std::vector<int>& uses) {
  const Shape shape = FormOf(broadcast).shape;
  Node* load = broadcast->input(0);
  const int shift = SizeShift(shape.lane);
  if (!load->Is(kLoadElement) || uses[load->id] != 1 || SizeShift(load->memory_type) != shift ||
      load->flags != 0) {
    return;
  }
  load->op = kVectorLoad;
  load->kind = Kind::kVector;
  SetForm(load, {VectorOp::kBroadcast, shape, BasicType::kVoid, static_cast<uint8_t>(shift)});
  graph.Replace(broadcast, load);
}

// An address has room for one scaled register, and a reference needs that place.
void HoistAddresses(Graph& graph, const Loop& loop) {
  std::vector<Node*> accesses;
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes()) {
      if (node->HasProperty(kCollects)) return;
      if (IsAccess(node) && FormOf(node).index_shift != 0) accesses.push_back(node);
    }
  }
  std::vector<Node*> addresses;
  for (Node* access : accesses) {
    Node* base = Unwrap(access->input(0));
    if (base->kind != Kind::kReference || base->is_null() || !loop.IsInvariant(base)) continue;
    auto known =
        std::ranges::find(addresses, base, [](Node* address) { return address->input(0); });
    if (known == addresses.end()) {
      Node* address = graph.NewNode(kAddress, Kind::kLong, {base});
      known = addresses.insert(known, graph.InsertBefore(loop.preheader()->last, address));
    }
    access->inputs[0] = *known;
  }
}

}  // namespace

void LowerVectors(Graph& graph) {
  // Their states would count as uses.
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->Is(kCheckpoint)) graph.Remove(node);
    }
  }
  RemoveDeadCode(graph);
  const std::vector<int> uses = CountUses(graph);
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->Is(kVectorPayload)) {
        node->op = kVectorLoad;
        node->inputs.Add(graph.zone(), graph.Long(0));
      } else if (IsVectorOp(node, VectorOp::kBroadcast)) {
        FoldBroadcast(graph, node, uses);
      } else if (IsVectorOp(node, VectorOp::kConvert) || IsVectorOp(node, VectorOp::kZeroExtend)) {
        FoldExtension(graph, node, uses);
      }
    }
  }
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (IsAccess(node)) FoldIndex(graph, node);
    }
  }
  for (const Loop* loop : graph.loops()) {
    if (loop->is_innermost) HoistAddresses(graph, *loop);
  }
}

}  // namespace siphon::optimizer
