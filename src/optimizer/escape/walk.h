// One walk over the graph in order, which keeps what each object holds instead of the object.
//
// An object starts out virtual: its stand-in takes the place of every value that names it, and its
// loads, stores and locks act on its Contents. At the first use that needs a real object it is
// materialized, on that path alone.
//
// At a loop's header the walk assumes that the loop leaves each object virtual and unchanged. The
// latch shows where that was wrong, which goes into Lessons for the next walk. Walks only look
// until one learns nothing. That one is then repeated, and rewrites the graph; so a decision may
// depend on nothing that rewriting changes.
#pragma once

#include "optimizer/escape/liveness.h"

namespace siphon::optimizer::escape {

// What each loop does to the objects that enter it. It only grows, so the walks come to an end.
class Lessons {
 public:
  struct Lesson {
    const Block* header;
    const Node* object;
    bool escapes = false;
    uint32_t changed_slots = 0;
  };
  Lesson Find(const Block* header, const Node* object) const;
  Lesson& FindOrAdd(const Block* header, const Node* object);

 private:
  std::vector<Lesson> lessons_;
};

class Walk {
 public:
  enum class Mode : uint8_t { kLook, kRewrite };

  Walk(Graph& graph, Allocations& allocations, const Liveness& liveness, Lessons& lessons,
       Mode mode);
  // Whether every assumption held.
  bool Run();

 private:
  struct Contents {
    Node* real = nullptr;  // Once it is materialized. Nothing else counts then.
    std::span<Node*> values;
    int locks = 0;
    const Block* owner = nullptr;  // Only that block may change this without making a copy.
  };
  // What is known at one point.
  struct Path {
    std::span<Contents*> objects;  // By allocation.
    // An allocation here can use the state of this earlier node, if there is one: nothing since
    // has had an effect on the heap.
    const Node* restart_node = nullptr;
    FrameState* restart = nullptr;
    Node* position = nullptr;  // New nodes go in before it.
    Block* only_successor = nullptr;
  };
  // One value for each edge into a merge.
  using Tuple = std::span<Node*>;
  struct Edge {
    int index;
    Path* path;
  };
  struct LoopEntry {
    Path* assumed;
    std::span<Node*> phis;  // The references among those that the header had.
  };
  struct LateStore {
    Node* real;
    const Slot* slot;
    Node* value;
  };

  static bool IsVirtual(const Node* value) { return value->Is(Opcode::kVirtualObject); }
  bool rewrites() const { return mode_ == Mode::kRewrite; }
  Allocation& AllocationOf(const Node* object) { return *allocations_.Find(object); }
  Contents*& ContentsOf(const Path& path, const Node* object) {
    return path.objects[allocations_.IndexOf(object)];
  }

  // walk.cc
  Path* NewPath(const Path* original);
  Contents* NewContents(const Contents& original);
  Contents& Change(Path& path, Node* object);
  Node* AliasOf(Node* node) const;
  // The stand-in if it names a virtual object, else the real value.
  Node* ValueOf(const Path& path, Node* node);
  Node* ConstantOf(Node* node) const;
  void Replace(Node* node, Node* by);
  void Remove(Node* node);
  Node* Insert(const Path& path, Node* node);
  Path* Enter(Block* block);
  void Visit(Path& path, Node* node);
  bool Absorb(Path& path, Node* node);
  bool AbsorbUse(Path& path, Node* node, Node* object);
  void Allocate(Path& path, Allocation& allocation);
  int FindSlot(const Node* access, const Node* object);
  bool Store(Path& path, Node* store, Node* object);
  bool Load(Path& path, Node* load, Node* object);
  bool MayHaveSeed(const Path& path, const Node* object);
  bool KeepSeed(Path& path, Node* call, Node* object);
  bool AwaitsSeed(const Path& path, const Node* load, const Node* object);
  bool FoldTest(Path& path, Node* test);
  bool FoldIdentityTest(Path& path, Node* test);
  void CompareWithCachedBox(const Path& path, Node* test, Node* box, Node* real);
  void FoldBranch(Path& path, const Node* branch);
  static void Decide(Path& path, const Node* test, bool holds);
  void CutUntakenEdges();

  // materialization.cc
  // Gives the real value.
  Node* Materialize(Path& path, Node* value, Cause cause);
  void AllocateReachable(Path& path, Node* object, Cause cause);
  void StoreSlot(const Path& path, Node* real, const Slot& slot, Node* value);
  bool MentionsObject(FrameState* state);
  FrameState* Describe(const Path& path, FrameState* state);
  void DescribeObject(const Path& path, FrameState& state, Node* object);

  // merges.cc
  Node* NewPhi(Block* block, Node* input);
  bool CanPair(Tuple objects);
  bool AddPair(Tuple objects);
  template <typename NodeOnEdge>
  Tuple Gather(NodeOnEdge node_on_edge);
  Tuple GatherInputs(const Node* phi);
  Tuple GatherSlot(Tuple objects, size_t slot);
  bool Pair(Tuple values);
  Node* Join(Block* block, Tuple values);
  void FindRoots(const Block* block);
  Path* Merge(Block* block);
  std::vector<Node*> FindEntering(const Path& before);
  void MaterializeBeforeLoop(Block* header, Path& before);
  Path* EnterLoop(Block* header, Path& before);
  bool Match(Block* header, Tuple values);
  void CloseLoop(Block* header, Path& latch);

  Graph& graph_;
  Allocations& allocations_;
  const Liveness& liveness_;
  Lessons& lessons_;
  const Mode mode_;
  Zone zone_;
  bool has_learned_ = false;
  std::span<Node*> aliases_;       // By id: what has taken the place of a node.
  std::span<Path*> exits_;         // By block id. Null if the walk does not get there.
  std::span<LoopEntry*> entries_;  // By block id.
  // Of the merge at hand.
  std::vector<Edge> edges_;
  std::vector<Node*> live_objects_;
  std::vector<Node*> phis_;
  std::vector<Tuple> pairs_;  // The objects that stay virtual.
  std::vector<LateStore> late_stores_;
  std::vector<Node*> backtrace_calls_;  // They follow those stores.
  // The marks of frame states that are known to mention virtual objects, or not to.
  const uint32_t mentions_some_;
  const uint32_t mentions_none_;
};

}  // namespace siphon::optimizer::escape
