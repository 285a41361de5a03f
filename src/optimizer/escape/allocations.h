// The allocations of a graph, as escape analysis sees them.
#pragma once

#include "optimizer/graph/graph.h"

namespace siphon::optimizer::escape {

// A field or an element.
struct Slot {
  uint32_t offset;
  BasicType type;
  const Field* field;  // Null in an array.
};

// Why an object has to exist.
struct Cause {
  const char* text = nullptr;
  const Method* callee = nullptr;

  static Cause OfUse(const Node& use);
};

struct Allocation {
  Node* node;  // The New, NewArray or Box.
  Class* klass;
  const FrameState* site;
  float frequency;
  Node* stand_in = nullptr;  // Its VirtualObject, if it was ever a candidate.
  std::span<Slot> slots;
  int backtrace_slot = -1;  // Of a throwable.
  bool is_pinned = false;   // It is allocated where it is.
  Cause cause;

  // What the last walk found. Allocations that meet in a phi are counted together, in their leader.
  Allocation* merged_with = nullptr;
  float births = 0;
  float escapes = 0;
  bool loses_locks = false;

  bool is_box() const { return node->Is(Opcode::kBox); }
  bool HasShapeOf(const Allocation& other) const {
    return klass == other.klass && slots.size() == other.slots.size() && is_box() == other.is_box();
  }
  Allocation& leader() { return merged_with != nullptr ? merged_with->leader() : *this; }
  void Pin(Cause why) {
    is_pinned = true;
    cause = why;
  }
};

class Allocations {
 public:
  // Those that are too large, or plainly escape, are pinned from the start.
  Allocations(Graph& graph, Zone& zone);

  std::span<Allocation> all() { return all_; }
  bool HasCandidate() const;
  // By the allocating node or its stand-in. Null for any other.
  Allocation* Find(const Node* node) {
    const int index = IndexOf(node);
    return index < 0 ? nullptr : &all_[index];
  }
  int IndexOf(const Node* node) const {
    return node->id < static_cast<int>(index_by_id_.size()) ? index_by_id_[node->id] - 1 : -1;
  }

 private:
  void Add(Node* node);
  void PinIfPlainlyEscaping(const Node& use);
  void Describe(Allocation& allocation);

  Graph& graph_;
  Zone& zone_;
  std::vector<Allocation> all_;
  std::span<uint16_t> index_by_id_;  // Plus one.
};

}  // namespace siphon::optimizer::escape
