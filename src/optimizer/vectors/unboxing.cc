// Takes the Vector API's objects out of the code. The API gives them no identity, so this needs no
// escape analysis: a phi of boxes becomes a phi of vectors, a frame state describes a box, and
// whatever else needs the object gets one of its own, made just before.
//
// Where that cannot be, or would be done more often, a box or a phi is kept as it is for all its
// uses.
#include <unordered_map>

#include "heap/object.h"
#include "metaspace/core_classes.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"
#include "optimizer/speculation/site_table.h"
#include "optimizer/vectors/box_analysis.h"
#include "optimizer/vectors/maker.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

// Frequencies are estimates.
constexpr float kMostMovedShare = 1.2F;

class Unboxing {
 public:
  explicit Unboxing(Graph& graph) : graph_(graph) {}

  void Run() {
    FindValues();
    MakeVectorPhis();
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        if (node->Is(kVectorUnbox))
          graph_.Replace(node, VectorOf(node->input(0), VectorClassOf(node), node));
      }
    }
    FindUses();
    for (const Use& use : uses_) {
      if (!use.value->is_kept) use.user->inputs[use.input] = BoxFor(use);
    }
    for (Value& value : values_) value.is_kept ? Keep(value) : Drop(value);
    DescribeInStates();
  }

 private:
  // A VectorBox, or a phi that is known to be of its class.
  struct Value {
    Node* node;
    const VectorClass* klass;
    Node* vector;
    bool is_kept = false;
    ZoneVector<Node*> copies;
  };
  struct Use {
    Value* value;
    Node* user;
    int input;
    Node* position;
    FrameState* state;
  };
  struct Placer {
    Graph& graph;
    Node* position;
    Node* operator()(Node* node) const { return InsertSimplified(graph, position, node); }
  };

  Value* Find(const Node* node) {
    const auto found = places_.find(node);
    return found != places_.end() ? &values_[found->second] : nullptr;
  }

  void FindValues() {
    const std::vector<const VectorClass*> classes = FindReachedByBoxes(graph_);
    const auto add = [&](Node* node, Node* vector) {
      places_[node] = values_.size();
      values_.push_back({node, classes[node->id], vector});
    };
    for (Block* block : graph_.blocks()) {
      for (Node* phi : graph_.zone().Copy(block->phis.span())) {
        if (phi->replacement == nullptr && classes[phi->id] != nullptr &&
            phi->type == classes[phi->id]->type()) {
          add(phi, graph_.NewPhi(block, Kind::kVector));
        }
      }
      for (Node* node : block->nodes()) {
        if (node->Is(kVectorBox)) add(node, node->input(0));
      }
    }
  }

  void MakeVectorPhis() {
    for (const Value& value : values_) {
      if (!value.node->Is(kPhi)) continue;
      for (int i = 0; i < value.node->input_count(); ++i) {
        Node* end = value.node->block->predecessors[i]->last;
        value.vector->inputs.Add(graph_.zone(), VectorOf(value.node->input(i), *value.klass, end));
      }
    }
  }

  Node* VectorOf(Node* object, const VectorClass& klass, Node* position) {
    Value* value = Find(Unwrap(object));
    if (value != nullptr && value->klass->klass == klass.klass) return Resolve(value->vector);
    const Placer place{graph_, position};
    VectorMaker make(graph_, place);
    Node* array = place(AccessPayload(kLoadField, Kind::kReference, klass, {object}));
    if (klass.role != VectorClass::kMask) return make.Payload(klass.shape, array);
    return make.TruthsToMask(klass.shape, make.Payload(klass.shape.With(BasicType::kByte), array));
  }

  Node* AccessPayload(Opcode op, Kind kind, const VectorClass& klass,
                      std::initializer_list<Node*> inputs) {
    Node* access = graph_.NewNode(op, kind, inputs);
    access->field = klass.payload;
    access->value = klass.payload->offset;
    access->memory_type = BasicType::kReference;
    access->location = kImmutable;
    return access;
  }

  void FindUses() {
    for (const Block* block : graph_.blocks()) {
      for (Node* phi : block->phis) {
        if (phi->replacement == nullptr && Find(phi) == nullptr) NoteUsesBy(phi);
      }
      for (Node* node : block->nodes()) NoteUsesBy(node);
    }
  }

  void NoteUsesBy(Node* user) {
    for (int i = 0; i < user->input_count(); ++i) {
      Value* value = Find(user->input(i));
      if (value == nullptr || value->is_kept) continue;
      Node* position = user->Is(kPhi) ? user->block->predecessors[i]->last : user;
      const bool needs_identity = user->Is(kMonitorEnter) || user->Is(kMonitorExit);
      const bool is_rare =
          position->block->frequency <= value->node->block->frequency * kMostMovedShare;
      FrameState* state = is_rare && !needs_identity ? RestartStateBefore(position) : nullptr;
      if (state != nullptr) {
        uses_.push_back({value, user, i, position, state});
        continue;
      }
      value->is_kept = true;
      if (value->node->Is(kPhi)) NoteUsesBy(value->node);
    }
  }

  Node* BoxFor(const Use& use) {
    for (Node* copy : use.value->copies) {
      if (copy->block != use.position->block) {
        if (copy->block->Dominates(use.position->block)) return copy;
        continue;
      }
      for (const Node* later = copy; later != nullptr; later = later->next) {
        if (later == use.position) return copy;
      }
    }
    Node* box = Allocate(*use.value, use.position, use.state, TrapReason::kMovedAllocation);
    use.value->copies.Add(graph_.zone(), box);
    return box;
  }

  Node* Allocate(Value& value, Node* position, FrameState* state, TrapReason reason) {
    const VectorClass& klass = *value.klass;
    const Placer place{graph_, position};
    VectorMaker make(graph_, place);
    const auto allocate = [&](Opcode op, Class* of, std::initializer_list<Node*> inputs) {
      Node* node = graph_.NewNode(op, Kind::kReference, inputs);
      node->klass = of;
      node->type = {of, true, true};
      node->state = state;
      node->reason = reason;
      return place(node);
    };
    Node* array =
        allocate(kNewArray, BasicArrayClass(klass.element()), {graph_.Int(klass.shape.lanes)});
    const VectorAddress elements{array, graph_.Long(0), 0, Array::kDataOffset};
    Node* vector = Resolve(value.vector);
    Node* store = klass.role == VectorClass::kMask
                      ? make.Store(klass.shape.With(BasicType::kByte), elements,
                                   make.MaskToTruths(klass.shape, vector))
                      : make.Store(klass.shape, elements, vector);
    store->location = kImmutable;
    Node* object = allocate(kNew, klass.klass, {});
    place(AccessPayload(kStoreField, Kind::kVoid, klass, {object, array}));
    return object;
  }

  void Keep(Value& value) {
    if (value.node->Is(kPhi)) return;
    graph_.Replace(value.node, Allocate(value, value.node, value.node->state, value.node->reason));
  }

  // Only states mention it by now.
  void Drop(Value& value) {
    Zone& zone = graph_.zone();
    const auto stand_in = [&](Class* klass, int length, ObjectState::Entry entry) {
      Node* object = graph_.NewNode(kVirtualObject, Kind::kReference);
      object->klass = klass;
      object->type = {klass, true, true};
      object->value = length;
      return ObjectState{object, nullptr, zone.Copy(std::span(&entry, 1))};
    };
    const VectorClass& klass = *value.klass;
    const ObjectState array = stand_in(BasicArrayClass(klass.element()), klass.shape.lanes,
                                       {kOffsetOfVector, klass.shape.lane, value.vector});
    const ObjectState box =
        stand_in(klass.klass, 0, {klass.payload->offset, BasicType::kReference, array.object});
    descriptions_[box.object] = {array, box};
    graph_.Replace(value.node, box.object);
  }

  void DescribeInStates() {
    std::unordered_map<const FrameState*, FrameState*> described;
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        if (node->state == nullptr) continue;
        FrameState*& known = described[node->state];
        if (known == nullptr) known = Describe(node->state);
        node->state = known;
      }
    }
  }

  FrameState* Describe(FrameState* state) {
    ObjectState* objects = state->objects;
    const uint32_t listed = graph_.NewMark();
    ForEachNewValue(state, listed, [&](Node* value) {
      if (!value->Is(kVirtualObject) || value->mark == listed) return;
      value->mark = listed;
      const auto found = descriptions_.find(value);
      if (found == descriptions_.end()) return;
      for (const ObjectState& object : found->second) {
        ObjectState* own = graph_.zone().New<ObjectState>(object);
        own->next = objects;
        objects = own;
      }
    });
    if (objects == state->objects) return state;
    state = graph_.Clone(state);
    state->objects = objects;
    return state;
  }

  Graph& graph_;
  std::vector<Value> values_;
  std::unordered_map<const Node*, size_t> places_;  // In `values_`.
  std::vector<Use> uses_;
  std::unordered_map<const Node*, std::array<ObjectState, 2>> descriptions_;
};

}  // namespace

void UnboxVectors(Graph& graph) { Unboxing(graph).Run(); }

}  // namespace siphon::optimizer
