// What would be freed with each object, and with each class's instances. That is read off the
// dominator tree, which the semi-NCA algorithm builds. Nodes are numbered in depth-first order;
// node 0 stands for the roots.
#include <utility>

#include "service/probe/class_table.h"
#include "service/probe/object_graph.h"
#include "service/probe/pause.h"
#include "service/probe/values.h"
#include "service/process.h"

namespace siphon::probe {
namespace {

constexpr size_t kLargestShown = 10;

struct Tally {
  uint64_t count = 0, bytes = 0, retained = 0;
  uint64_t passed = 0;   // Of `retained`, in the search for the typical instance.
  uint32_t typical = 0;  // The instance that retains the middle byte.
  uint32_t open = 0;     // How many instances dominate the node that is being visited.
};

class Dominators {
 public:
  // False if the request has failed.
  bool Build(const Request& request, Pause& stopped) {
    if (node_at_.is_null() || nodes_.is_null()) return request.Fail(kNoMemory), false;
    if (!NumberNodes(stopped) || !FindSemidominators(stopped)) return false;
    for (uint32_t i = 1; i < count_; ++i) {
      Node& node = nodes_[i];
      while (node.dominator > node.semi) node.dominator = nodes_[node.dominator].dominator;
    }
    LinkTree();
    return stopped.ReportProgress(9, 10);
  }

  // An instance that another of its class dominates adds nothing to what the class retains.
  void TallyClasses(ClassTable<Tally>& table) const {
    Walk(table, [&](Tally& tally, uint32_t node) {
      ++tally.count;
      tally.bytes += object(node)->Size();
      if (tally.open == 0) tally.retained += retained(node);
    });
    Walk(table, [&](Tally& tally, uint32_t node) {
      if (tally.open != 0 || tally.passed > tally.retained / 2) return;
      tally.passed += retained(node);
      tally.typical = node;
    });
  }

  // Where what `node` retains spreads out: usually the array inside a collection.
  uint32_t CoreOf(uint32_t node) const {
    const uint64_t most = retained(node) / 10 * 9;
    for (uint32_t child = nodes_[node].first_child; child != 0;) {
      const bool has_most = retained(child) > most;
      if (has_most) node = child;
      child = has_most ? nodes_[child].first_child : nodes_[child].next_sibling;
    }
    return node;
  }

  // Of the objects that only the roots dominate.
  std::vector<uint32_t> Largest() const {
    std::vector<uint32_t> all;
    for (uint32_t i = nodes_[0].first_child; i != 0; i = nodes_[i].next_sibling) all.push_back(i);
    const auto end = all.begin() + std::min(all.size(), kLargestShown);
    std::partial_sort(all.begin(), end, all.end(),
                      [&](uint32_t a, uint32_t b) { return retained(a) > retained(b); });
    all.erase(end, all.end());
    return all;
  }

  Ref<> object(uint32_t node) const { return Decode(nodes_[node].object); }
  uint64_t retained(uint32_t node) const { return uint64_t{nodes_[node].words} * kWordSize; }

 private:
  // The second name of each union takes over once the dominators are known.
  struct Node {
    NarrowRef object;
    uint32_t dominator;  // At first, the parent in the search.
    union {
      uint32_t semi;
      uint32_t words;
    };
    union {
      uint32_t ancestor;
      uint32_t first_child;
    };
    union {
      uint32_t lowest_semi;  // On the way up to `ancestor`.
      uint32_t next_sibling;
    };
    uint32_t last_edge;
  };
  // One that is not in the search's tree.
  struct Edge {
    uint32_t from;
    uint32_t previous;
  };

  template <typename Visitor>
  void Walk(ClassTable<Tally>& table, Visitor visit) const {
    for (uint32_t i = nodes_[0].first_child; i != 0;) {
      Tally& tally = table[object(i)->klass];
      visit(tally, i);
      ++tally.open;
      if (nodes_[i].first_child != 0) {
        i = nodes_[i].first_child;
        continue;
      }
      for (; i != 0; i = nodes_[i].dominator) {
        --table[object(i)->klass].open;
        if (nodes_[i].next_sibling != 0) break;
      }
      i = nodes_[i].next_sibling;
    }
  }

  bool NumberNodes(Pause& stopped) {
    std::vector<std::pair<NarrowRef, uint32_t>> pending;
    for (const Root& root : GatherRoots()) pending.emplace_back(root.object, 0);
    size_t words = 0;
    const auto goes_on = [&] {
      return stopped.IsInTime() && stopped.ReportProgress(words, 2 * numbers_.count());
    };
    for (size_t steps = 0; !pending.empty(); ++steps) {
      if (steps % kProgressStep == 0 && !goes_on()) return false;
      const auto [target, from] = pending.back();
      pending.pop_back();
      uint32_t& number = node_at_[numbers_(target)];
      if (number != 0) {
        edges_.push_back({from, nodes_[number].last_edge});
        nodes_[number].last_edge = edges_.size() - 1;
        continue;
      }
      number = count_++;
      nodes_[number] = {target, from, {from}, {from}, {from}, 0};
      words += Decode(target)->Size() / kWordSize;
      ForEachEdge(Decode(target), goes_on,
                  [&](NarrowRef next) { pending.emplace_back(next, number); });
    }
    return goes_on();
  }

  // Among `node` and those of its ancestors that come after `current`.
  uint32_t LowestSemi(uint32_t node, uint32_t current) {
    for (uint32_t i = node; nodes_[i].ancestor > current; i = nodes_[i].ancestor) way_.push_back(i);
    for (; !way_.empty(); way_.pop_back()) {
      Node& below = nodes_[way_.back()];
      const Node& above = nodes_[below.ancestor];
      below.lowest_semi = std::min(below.lowest_semi, above.lowest_semi);
      below.ancestor = above.ancestor;
    }
    return nodes_[node].lowest_semi;
  }

  bool FindSemidominators(Pause& stopped) {
    for (uint32_t i = count_ - 1; i > 0; --i) {
      if (i % kProgressStep == 0 &&
          !stopped.ReportProgress(size_t{3} * count_ - i, size_t{4} * count_)) {
        return false;
      }
      Node& node = nodes_[i];
      for (uint32_t edge = node.last_edge; edge != 0; edge = edges_[edge].previous) {
        const uint32_t from = edges_[edge].from;
        node.semi = std::min(node.semi, from <= i ? from : LowestSemi(from, i));
      }
      node.lowest_semi = node.semi;
    }
    return true;
  }

  void LinkTree() {
    for (uint32_t i = 1; i < count_; ++i) {
      nodes_[i].words = object(i)->Size() / kWordSize;
      nodes_[i].first_child = 0;
    }
    for (uint32_t i = count_ - 1; i > 0; --i) {
      Node& dominator = nodes_[nodes_[i].dominator];
      dominator.words += nodes_[i].words;
      nodes_[i].next_sibling = std::exchange(dominator.first_child, i);
    }
  }

  const WordNumbers numbers_{};
  SparseArray<uint32_t> node_at_{numbers_.count()};
  SparseArray<Node> nodes_{numbers_.count() + 1};
  uint32_t count_ = 1;
  std::vector<Edge> edges_{Edge{}};
  std::vector<uint32_t> way_;
};

}  // namespace

void DescribeRetained(const Request& request) {
  constexpr int kPercentForNumbering = 40;
  Pause stopped(request, kPercentForNumbering);
  Dominators tree;
  if (!tree.Build(request, stopped)) return;
  ClassTable<Tally> table;
  tree.TallyClasses(table);
  Json& out = request.out;
  out.Number("uptimeMillis", UptimeNanos() / kNanosPerMilli);
  out.Number("reachableBytes", tree.retained(0));
  out.Array("classes", [&] {
    for (const auto& row : table.Sorted(&Tally::retained)) {
      out.Object(nullptr, [&] {
        out.Number("classId", Address32(row.first));
        out.Text("class", NameOf(row.first));
        out.Number("count", row.second.count);
        out.Number("bytes", row.second.bytes);
        out.Number("retained", row.second.retained);
        // Only for classes that matter, since each id costs a handle.
        if (row.second.retained < tree.retained(0) / 100) return;
        out.Number("typical", IdOf(tree.object(tree.CoreOf(row.second.typical))));
      });
    }
  });
  out.Array("largest", [&] {
    for (const uint32_t node : tree.Largest()) {
      out.Object(nullptr, [&] {
        WriteReference(out, tree.object(node));
        out.Number("retained", tree.retained(node));
      });
    }
  });
}

}  // namespace siphon::probe
