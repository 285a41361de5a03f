// The control-flow graph of one compilation.
//
// It is reducible and has no critical edges: each successor of a block with several has only that
// predecessor. A loop header has two predecessors, its preheader and then its latch.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "codegen/optimizer_journal.h"
#include "optimizer/graph/node.h"

namespace siphon::optimizer {

class Graph;
struct Loop;

// Iterates over a block's nodes. The current one may be removed; what is added after it is skipped.
class NodeRange {
 public:
  explicit NodeRange(Node* first) : node_(first), next_(first ? first->next : nullptr) {}
  NodeRange begin() const { return *this; }
  std::nullptr_t end() const { return nullptr; }
  bool operator!=(std::nullptr_t) const { return node_ != nullptr; }
  Node* operator*() const { return node_; }
  void operator++() { *this = NodeRange(next_); }

 private:
  Node* node_;
  Node* next_;
};

struct Block {
  int id = 0;
  float frequency = 0;     // Executions for each entry of the code.
  ZoneVector<Node*> phis;  // Those that were replaced stay here until RemoveDeadCode.
  Node* first = nullptr;
  Node* last = nullptr;  // The one that ends the block.
  ZoneVector<Block*> predecessors;
  ZoneVector<Block*> successors;

  // From Graph::Analyze.
  int order = -1;  // The index in Graph::blocks().
  int dominator_depth = 0;
  Block* dominator = nullptr;
  Loop* loop = nullptr;  // The innermost.

  NodeRange nodes() const { return NodeRange(first); }
  inline bool is_loop_header() const;
  bool Dominates(const Block* other) const {
    while (other->dominator_depth > dominator_depth) other = other->dominator;
    return other == this;
  }
};

struct Loop {
  Block* header;
  Loop* parent = nullptr;
  int depth = 1;
  bool is_innermost = true;
  bool walks_array = false;   // Its counter indexes one, so that length bounds its turns.
  ZoneVector<Block*> blocks;  // In order, with those of inner loops.

  Block* preheader() const { return header->predecessors[0]; }
  Block* latch() const { return header->predecessors[1]; }
  bool Contains(const Block* block) const {
    const Loop* inner = block->loop;
    while (inner != nullptr && inner->depth > depth) inner = inner->parent;
    return inner == this;
  }
  bool IsInvariant(const Node* node) const {
    return node->block == nullptr || !Contains(node->block);
  }
  // The state of the preheader's Checkpoint, for checks that are moved there. Null if there is none
  // or if such a check has failed before.
  FrameState* PredicateState() const;
  // The same for a guess that may well fail: null too once one of those has.
  FrameState* GuessState() const;
  LocationSet Kills() const;
  // Whether it reads or writes as memory segments and buffers do.
  bool HasRawAccess() const;
  // Gives the loop a new preheader with the same Checkpoint, and returns the old one. That is left
  // without an end, for the caller to join the two.
  Block* SplitPreheader(Graph& graph) const;
  // Scales the frequencies of its blocks, once another loop does most of its work.
  void SetTurns(float turns) const;
};

inline bool Block::is_loop_header() const { return loop != nullptr && loop->header == this; }

class Graph {
 public:
  // `entry_bci` is CompiledCode::kNormalEntry, or the loop at which the code is entered.
  Graph(Method* method, int entry_bci);

  Method* method() const { return method_; }
  int entry_bci() const { return entry_bci_; }
  bool is_loop_entry() const { return entry_bci_ >= 0; }
  Zone& zone() { return zone_; }
  Block* entry() const { return entry_; }
  // Above every id.
  int node_count() const { return node_count_; }
  int block_count() const { return block_count_; }
  // A number that no `mark` of a node or a state holds yet.
  uint32_t NewMark() { return ++last_mark_; }

  // Drops what cannot be reached, and finds the order, the dominators and the loops. A pass that
  // changes edges calls it when it is done.
  void Analyze();
  // In reverse post-order.
  const std::vector<Block*>& blocks() const { return blocks_; }
  // Inner loops come before those around them.
  const std::vector<Loop*>& loops() const { return loops_; }

  Block* NewBlock(float frequency);
  void AddEdge(Block* from, Block* to);
  // With the inputs of the phis that belong to it.
  void RemovePredecessor(Block* block, int index);
  // Makes a Goto to that successor of the Branch or Switch that ends `block`.
  void KeepOnlySuccessor(Block* block, int index);
  // Moves `node`, all after it and the successors to a new block. The old one is left open.
  Block* SplitBefore(Node* node);

  // In no block yet.
  Node* NewNode(Opcode op, Kind kind, std::span<Node* const> inputs);
  Node* NewNode(Opcode op, Kind kind, std::initializer_list<Node*> inputs = {}) {
    return NewNode(op, kind, std::span(inputs.begin(), inputs.size()));
  }
  // With the same inputs, operands and state, in no block.
  Node* Clone(const Node* node);
  // With values of its own, and the same caller and objects.
  FrameState* Clone(const FrameState* state);
  // Also with objects of its own, and with each value replaced.
  FrameState* Clone(const FrameState* state, FunctionRef<Node*(Node*)> replace);
  Node* NewPhi(Block* block, Kind kind);
  Node* Append(Block* block, Node* node);
  Node* InsertBefore(Node* position, Node* node);
  void Remove(Node* node);
  // Every use of `node` becomes one of `by`, and it leaves its block.
  void Replace(Node* node, Node* by);

  // Equal constants are one node.
  Node* Constant(Kind kind, int64_t bits);
  Node* Int(int32_t value) { return Constant(Kind::kInt, value); }
  Node* Long(int64_t value) { return Constant(Kind::kLong, value); }
  Node* Null() { return Constant(Kind::kReference, 0); }
  Node* ClassConstant(const Class* klass) { return Int(static_cast<int32_t>(Address32(klass))); }

  Location LocationOf(const Field* field);

  // Gives its number, or 0 if there are too many.
  uint16_t AddActivation(Method* method, Origin caller);
  std::span<const InlinedActivation> activations() const { return activations_; }
  // What new nodes get, while the builder runs. Later ones take that of the node they go before.
  Origin origin_of_new_nodes;

  bool has_allocations = false;
  bool has_boxes = false;
  bool has_virtual_objects = false;
  bool has_vectors = false;
  bool has_vector_boxes = false;
  ZoneVector<const uint8_t*> vector_constants;  // Each once, so that equal ones can be shared.
  std::vector<AllocationNote> allocation_notes;
  std::vector<std::shared_ptr<const NativeCall>> native_calls;  // Those that CallInfos point to.

 private:
  void OrderBlocks();
  void FindDominators();
  void FindLoops();

  Zone zone_;
  Method* method_;
  int entry_bci_;
  int node_count_ = 0;
  int block_count_ = 0;
  uint32_t last_mark_ = 0;
  Block* entry_;
  std::vector<Block*> blocks_;
  std::vector<Loop*> loops_;
  std::vector<const Field*> fields_;
  std::vector<InlinedActivation> activations_;
  Node* constants_[128] = {};  // Hashed, and chained through `next`.
};

const char* NameOf(Opcode op);
std::string PrintGraph(const Graph& graph);
// What is wrong with the graph, or nothing.
std::string VerifyGraph(Graph& graph);

}  // namespace siphon::optimizer
