// Virtual objects where paths meet.
//
// The live values and the phis lead, on each edge, to a little graph of virtual objects. Where
// those graphs have the same form, the objects that correspond stay virtual as one, under the name
// that the first edge has for it, and their slots get phis. That holds for objects from different
// allocations too. Whatever has no counterpart, or two, is materialized at the end of its edge.
#include "optimizer/escape/walk.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer::escape {
namespace {

constexpr Cause kMerged{"merged with another object or with null"};
constexpr Cause kCarried{"it escapes or is replaced in a later loop"};

bool IsReferencePhi(const Node* phi) {
  return phi->replacement == nullptr && phi->kind == Kind::kReference;
}

}  // namespace

Lessons::Lesson Lessons::Find(const Block* header, const Node* object) const {
  for (const Lesson& lesson : lessons_) {
    if (lesson.header == header && lesson.object == object) return lesson;
  }
  return {header, object};
}

Lessons::Lesson& Lessons::FindOrAdd(const Block* header, const Node* object) {
  for (Lesson& lesson : lessons_) {
    if (lesson.header == header && lesson.object == object) return lesson;
  }
  return lessons_.emplace_back(Lesson{header, object});
}

// All its inputs are the one given, which will do for the edges that are never taken.
Node* Walk::NewPhi(Block* block, Node* input) {
  if (!rewrites()) return graph_.NewNode(Opcode::kPhi, input->kind);
  Node* phi = graph_.NewPhi(block, input->kind);
  for (int i = 0; i < block->predecessors.size(); ++i) phi->inputs.Add(graph_.zone(), input);
  return phi;
}

// Whether each is a virtual object like the first, and they are either a known pair or all
// unpaired.
bool Walk::CanPair(Tuple objects) {
  for (size_t i = 0; i < objects.size(); ++i) {
    if (!IsVirtual(objects[i]) || !AllocationOf(objects[i]).HasShapeOf(AllocationOf(objects[0])) ||
        ContentsOf(*edges_[i].path, objects[i])->locks !=
            ContentsOf(*edges_[0].path, objects[0])->locks) {
      return false;
    }
  }
  for (Tuple pair : pairs_) {
    size_t shared = 0;
    for (size_t i = 0; i < objects.size(); ++i) shared += pair[i] == objects[i] ? 1 : 0;
    if (shared != 0) return shared == objects.size();
  }
  return true;
}

// Whether the pair is new.
bool Walk::AddPair(Tuple objects) {
  if (std::ranges::any_of(pairs_, [&](Tuple pair) { return pair[0] == objects[0]; })) return false;
  pairs_.push_back(objects);
  Allocation& leader = AllocationOf(objects[0]).leader();
  for (const Node* object : objects) {
    Allocation& other = AllocationOf(object).leader();
    if (&other != &leader) other.merged_with = &leader;
  }
  return true;
}

template <typename NodeOnEdge>
Walk::Tuple Walk::Gather(NodeOnEdge node_on_edge) {
  Tuple values = zone_.NewArray<Node*>(edges_.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = ValueOf(*edges_[i].path, node_on_edge(i));
  return values;
}

Walk::Tuple Walk::GatherInputs(const Node* phi) {
  return Gather([&](size_t i) { return phi->input(edges_[i].index); });
}

Walk::Tuple Walk::GatherSlot(Tuple objects, size_t slot) {
  return Gather([&](size_t i) { return ContentsOf(*edges_[i].path, objects[i])->values[slot]; });
}

// False if something had to be materialized, which may have undone other pairs.
bool Walk::Pair(Tuple values) {
  if (std::ranges::none_of(values, IsVirtual)) return true;
  if (!CanPair(values)) {
    for (size_t i = 0; i < values.size(); ++i) Materialize(*edges_[i].path, values[i], kMerged);
    return false;
  }
  if (!AddPair(values)) return true;
  const std::span<Slot> slots = AllocationOf(values[0]).slots;
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot].type == BasicType::kReference && !Pair(GatherSlot(values, slot))) return false;
  }
  return true;
}

Node* Walk::Join(Block* block, Tuple values) {
  if (IsVirtual(values[0]) || std::ranges::count(values, values[0]) == std::ssize(values)) {
    return values[0];
  }
  Node* phi = NewPhi(block, values[0]);
  if (!rewrites()) return phi;
  for (size_t i = 0; i < values.size(); ++i) phi->inputs[edges_[i].index] = values[i];
  if (phi->kind == Kind::kReference) phi->type = TypeOfPhi(phi);
  return phi;
}

// Finds the objects that live values name, and the phis that may come to name one.
void Walk::FindRoots(const Block* block) {
  live_objects_.clear();
  liveness_.ForEachLiveInto(block, [&](Node* value) {
    Node* object = AliasOf(value);
    if (IsVirtual(object) && std::ranges::count(live_objects_, object) == 0) {
      live_objects_.push_back(object);
    }
  });
  phis_.clear();
  for (Node* phi : block->phis) {
    if (IsReferencePhi(phi)) phis_.push_back(phi);
  }
}

Walk::Path* Walk::Merge(Block* block) {
  edges_.clear();
  for (int i = 0; i < block->predecessors.size(); ++i) {
    if (Path* path = exits_[block->predecessors[i]->id]) edges_.push_back({i, path});
  }
  if (edges_.empty()) return nullptr;
  FindRoots(block);
  const auto gather_object = [&](Node* object) { return Gather([&](size_t) { return object; }); };
  for (bool is_settled = false; !is_settled;) {
    is_settled = true;
    pairs_.clear();
    for (Node* object : live_objects_) is_settled &= Pair(gather_object(object));
    for (const Node* phi : phis_) is_settled &= Pair(GatherInputs(phi));
  }

  Path* merged = NewPath(nullptr);
  merged->restart = edges_[0].path->restart;
  merged->restart_node = edges_[0].path->restart_node;
  for (const Edge& edge : edges_) {
    if (edge.path->restart_node != merged->restart_node) merged->restart_node = nullptr;
  }
  for (Node* object : live_objects_) {
    Node* value = Join(block, gather_object(object));
    if (!IsVirtual(value)) ContentsOf(*merged, object) = zone_.New<Contents>(value);
  }
  for (Tuple objects : pairs_) {
    Contents* contents = ContentsOf(*edges_[0].path, objects[0]);
    Contents* joined = ContentsOf(*merged, objects[0]) = NewContents(*contents);
    for (size_t slot = 0; slot < joined->values.size(); ++slot) {
      joined->values[slot] = Join(block, GatherSlot(objects, slot));
    }
  }
  for (Node* phi : phis_) {
    const Tuple values = GatherInputs(phi);
    if (IsVirtual(values[0])) {
      Replace(phi, values[0]);
    } else if (rewrites()) {
      for (size_t i = 0; i < values.size(); ++i) phi->inputs[edges_[i].index] = values[i];
    }
  }
  return merged;
}

// The virtual objects that can be reached at a loop's header.
std::vector<Node*> Walk::FindEntering(const Path& before) {
  std::vector<Node*> objects;
  const auto add = [&](Node* node) {
    Node* value = ValueOf(before, node);
    if (IsVirtual(value) && std::ranges::count(objects, value) == 0) objects.push_back(value);
  };
  for (Node* object : live_objects_) add(object);
  for (const Node* phi : phis_) add(phi->input(0));
  for (size_t i = 0; i < objects.size(); ++i) {
    for (Node* value : ContentsOf(before, objects[i])->values) add(value);
  }
  return objects;
}

void Walk::MaterializeBeforeLoop(Block* header, Path& before) {
  Node* last = before.position->previous;
  for (Node* object : FindEntering(before)) {
    if (lessons_.Find(header, object).escapes) Materialize(before, object, kCarried);
  }
  // Checks that move out of the loop need the preheader to end in its Checkpoint.
  if (last != before.position->previous && last != nullptr && last->Is(Opcode::kCheckpoint)) {
    graph_.Remove(last);
    graph_.InsertBefore(before.position, last);
    last->state = Describe(before, last->state);
  }
}

Walk::Path* Walk::EnterLoop(Block* header, Path& before) {
  FindRoots(header);
  MaterializeBeforeLoop(header, before);
  Path* assumed = NewPath(nullptr);
  for (const Node* object : live_objects_)
    ContentsOf(*assumed, object) = ContentsOf(before, object);
  for (Node* object : FindEntering(before)) {
    Contents* contents = ContentsOf(*assumed, object) = NewContents(*ContentsOf(before, object));
    const uint32_t changed = lessons_.Find(header, object).changed_slots;
    for (size_t slot = 0; slot < contents->values.size(); ++slot) {
      Node*& value = contents->values[slot] = ValueOf(before, contents->values[slot]);
      if ((changed >> slot & 1) != 0 && !IsVirtual(value)) value = NewPhi(header, value);
    }
  }
  for (Node* phi : phis_) {
    Node* value = ValueOf(before, phi->input(0));
    if (IsVirtual(value)) {
      Replace(phi, value);
    } else if (rewrites()) {
      phi->inputs[0] = value;
    }
  }
  entries_[header->id] = zone_.New<LoopEntry>(assumed, zone_.Copy(std::span(phis_)));
  return NewPath(assumed);
}

// Compares what was assumed at the header with what comes round. False as for Pair.
bool Walk::Match(Block* header, Tuple values) {
  Path& latch = *edges_[1].path;
  if (!IsVirtual(values[0])) {
    Materialize(latch, values[1], kMerged);
    return !IsVirtual(values[1]);
  }
  if (!CanPair(values)) {
    lessons_.FindOrAdd(header, values[0]).escapes = has_learned_ = true;
    return true;
  }
  if (!AddPair(values)) return true;
  const uint32_t changed = lessons_.Find(header, values[0]).changed_slots;
  for (size_t slot = 0; slot < AllocationOf(values[0]).slots.size(); ++slot) {
    const Tuple held = GatherSlot(values, slot);
    if (!IsVirtual(held[0]) && held[0] != held[1] && (changed >> slot & 1) == 0) {
      lessons_.FindOrAdd(header, values[0]).changed_slots |= 1U << slot;
      has_learned_ = true;
    }
    if (!Match(header, held)) return false;
  }
  return true;
}

void Walk::CloseLoop(Block* header, Path& latch) {
  const LoopEntry& entry = *entries_[header->id];
  edges_ = {{0, entry.assumed}, {1, &latch}};
  FindRoots(header);
  for (bool is_settled = false; !is_settled;) {
    is_settled = true;
    pairs_.clear();
    for (Node* object : live_objects_) {
      is_settled &= Match(header, Gather([&](size_t) { return object; }));
    }
    for (Node* phi : entry.phis) {
      is_settled &= Match(header, Gather([&](size_t i) { return i == 0 ? phi : phi->input(1); }));
    }
  }
  if (!rewrites()) return;
  for (Node* phi : entry.phis) {
    if (phi->replacement == nullptr) phi->inputs[1] = ValueOf(latch, phi->input(1));
  }
  for (Tuple objects : pairs_) {
    const uint32_t changed = lessons_.Find(header, objects[0]).changed_slots;
    for (size_t slot = 0; slot < AllocationOf(objects[0]).slots.size(); ++slot) {
      const Tuple held = GatherSlot(objects, slot);
      if ((changed >> slot & 1) != 0 && !IsVirtual(held[0])) held[0]->inputs[1] = held[1];
    }
  }
}

}  // namespace siphon::optimizer::escape
