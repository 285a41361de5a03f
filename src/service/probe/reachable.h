// The objects that a full collection would keep, each with a path from a root. At a safepoint.
//
// The search takes one kind of root after the other, breadth first, and the most lasting kind
// first. So what a static field holds is not laid to a frame that happens to use it too.
#pragma once

#include "service/probe/object_graph.h"
#include "service/probe/pause.h"

namespace siphon::probe {

// Nodes are numbered in the order in which they were reached.
class Reachable {
 public:
  // Ends early if `visit` gives false. False if the request has failed.
  bool Search(const Request& request, Pause& stopped, FunctionRef<bool(Ref<>)> visit);

  uint32_t count() const { return count_; }
  Ref<> object(uint32_t node) const { return Decode(nodes_[node].object); }
  bool is_root(uint32_t node) const { return (nodes_[node].parent & kRootBit) != 0; }
  uint32_t parent(uint32_t node) const { return nodes_[node].parent; }
  const Root& root(uint32_t node) const { return roots_[nodes_[node].parent & ~kRootBit]; }

 private:
  static constexpr uint32_t kRootBit = 1U << 31;
  struct Node {
    NarrowRef object;
    uint32_t parent;  // With kRootBit, the index of a Root.
  };

  // False if it was claimed before.
  bool Claim(NarrowRef object);
  void Reach(NarrowRef object, uint32_t parent);

  const std::vector<Root> roots_ = GatherRoots();
  const WordNumbers numbers_{};
  SparseArray<uint64_t> seen_{numbers_.count() / 64 + 1};
  SparseArray<Node> nodes_{numbers_.count()};
  uint32_t count_ = 0;
};

}  // namespace siphon::probe
