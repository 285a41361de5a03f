// The locals of all the frames that one method declares, private to the type checker.
//
// A frame's locals are a list from the last to the first, and frames share the tails. So they form
// a tree that is as large as the StackMapTable, and not that times max_locals. A node's depth is
// its slot, and as a table only appends, chops or starts afresh, nodes are numbered in preorder.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "classfile/verification_type.h"

namespace siphon {

// A time is a length of the checker's log of changes. This one is longer ago than any.
inline constexpr int kNeverMatched = -(1 << 24);

class DeclaredLocals {
 public:
  struct Node {
    VerificationType type;
    uint32_t previous;
    int slot;
    int matched_at = kNeverMatched;  // When the locals last fitted this one and all before it.
  };

  void Clear() {
    nodes_.clear();
    by_slot_.clear();
  }
  uint32_t Add(Node node) {
    nodes_.push_back(node);
    return nodes_.size() - 1;
  }
  Node& operator[](uint32_t node) { return nodes_[node]; }
  size_t size() const { return nodes_.size(); }

  // These need all nodes to be added. The first call makes an index, which few methods need.
  std::span<const uint32_t> AtSlot(int slot) {
    if (by_slot_.empty()) Index();
    return slot < std::ssize(by_slot_) ? by_slot_[slot] : std::span<const uint32_t>();
  }
  // What the list that ends at `last` has in a slot that it reaches.
  VerificationType TypeAt(uint32_t last, int slot) {
    const std::span<const uint32_t> nodes = AtSlot(slot);
    return nodes_[std::upper_bound(nodes.begin(), nodes.end(), last)[-1]].type;
  }
  // The lists that pass through `node` end from there up to this one, which is excluded.
  uint32_t EndOfDescendants(uint32_t node) {
    if (by_slot_.empty()) Index();
    return ends_[node];
  }

 private:
  void Index() {
    ends_.assign(nodes_.size(), 0);
    for (uint32_t node = nodes_.size(); node-- > 0;) {
      ends_[node] = std::max(ends_[node], node + 1);
      const uint32_t parent = nodes_[node].previous;
      if (nodes_[node].slot != 0) ends_[parent] = std::max(ends_[parent], ends_[node]);
    }
    for (uint32_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].slot == std::ssize(by_slot_)) by_slot_.emplace_back();
      by_slot_[nodes_[node].slot].push_back(node);
    }
  }

  std::vector<Node> nodes_;
  std::vector<std::vector<uint32_t>> by_slot_;
  std::vector<uint32_t> ends_;
};

}  // namespace siphon
