// Turns bytecode into the graph, folding, pruning and inlining as it goes. There is one Builder for
// each activation. It runs while the thread is running, and may read the heap between its polls.
//
// The public part is what intrinsics build with. Their checks deoptimize to just before the call,
// so these must come before any effect.
#pragma once

#include "codegen/stubs.h"
#include "optimizer/builder/block_map.h"
#include "optimizer/compilation.h"
#include "optimizer/passes/simplify.h"
#include "runtime/linking/resolution.h"

namespace siphon {
enum class FailedCheck : uint8_t;
}

namespace siphon::optimizer {

void BuildGraph(Compilation& compilation);

using NodeSpan = std::span<Node* const>;

class Builder {
 public:
  // The slots of a frame, as FrameState::values has them, but with room for the whole stack.
  struct Frame {
    std::span<Node*> slots;
    int top;  // Above the operand stack.
    int lock_count;
  };
  // A block that has no end yet, and the frame there.
  struct Path {
    Block* block;
    Frame frame;
  };
  using Paths = ZoneVector<Path>;

  Graph& graph() const { return graph_; }
  Compilation& compilation() const { return compilation_; }
  Premises& premises() const { return compilation_.premises(); }
  const Method& method() const { return method_; }
  const Builder* caller() const { return caller_; }  // Null unless this activation is inlined.
  float frequency() const { return block_->frequency; }
  bool HasFailed(TrapReason reason) const { return HasTrapped(method_, bci_, reason); }

  // Appends and simplifies.
  Node* Add(Node* node);
  Node* Add(Opcode op, Kind kind, std::initializer_list<Node*> inputs, int64_t value = 0);
  Node* Binary(Opcode op, Node* left, Node* right) { return Add(op, left->kind, {left, right}); }
  Node* Convert(Kind kind, Node* value) { return Add(Opcode::kConvert, kind, {value}); }
  // As a field or a result of that type holds it.
  Node* Narrow(Node* value, BasicType type);
  Node* Select(Test test, Node* if_true, Node* if_false);
  Node* LoadClass(Node* object) { return Add(Opcode::kLoadClass, Kind::kInt, {object}); }
  Node* ArrayLength(Node* array) { return Add(Opcode::kArrayLength, Kind::kInt, {array}); }
  Node* LoadMetadata(Node* address, BasicType type, size_t offset);
  // The object is not null, and the index is checked. `flags` are Node::Flags.
  Node* LoadField(Node* object, const Field* field, int flags = 0);
  void StoreField(Node* object, const Field* field, Node* value, int flags = 0);
  Node* LoadReferent(Node* reference, const Field* field);
  Node* LoadElement(Node* array, Node* index, BasicType type);
  void StoreElement(Node* array, Node* index, BasicType type, Node* value);
  // Any access but those; `value`, `field` and `type` are left to the caller.
  Node* NewAccess(Opcode op, BasicType type, Location location,
                  std::initializer_list<Node*> inputs);
  Node* NewInstance(Class* klass);
  Node* NewArray(Class* klass, Node* length);
  void EnsureInitialized(Class* klass);
  // Before a node that lets references escape.
  void CheckpointIfAllocating();

  // After a check has failed once here, it still deoptimizes, but the code stays.
  Node* NullCheck(Node* object);
  Node* BoundsCheck(Node* index, Node* length);
  // Gives the Guard, or null if it cannot fail.
  Node* Guard(Test test, TrapReason reason, Class* likely = nullptr);
  // From here on `value` is known to have the type, by `guard` or else by the way here.
  Node* Refine(Node* value, Type type, Node* guard);
  // For a store that the verifier has not seen. Later loads of the field may become this value.
  Node* AsValueOf(const Field* field, Node* value);
  Node* CheckCast(Node* object, Class* klass);
  FrameState* StateBefore();

  // Goes on where the test holds, and gives the path where it does not. Either may be dead.
  Path Branch(Test test, double probability, Class* likely = nullptr);
  // For a boolean that has been counted: the branch on it goes by that, and not by its own profile.
  Node* WithOutcomes(Node* value, uint32_t falses, uint32_t trues);
  void Resume(Path path);
  // Adds the present path to `paths`, unless it is dead, and ends it.
  void Leave(Paths& paths);
  // Goes on from all of them, which have finished the instruction.
  void Join(const Paths& paths) { Merge(paths, next_bci_); }
  void Push(Node* value);
  // A call that is not inlined. Pushes its result.
  void Call(CallInfo::Form form, Method* method, NodeSpan arguments);
  Type TypeOfResult(const Method& method);
  bool CallThroughHandle(Method* method, std::span<Node*> arguments);
  // Any call; it gives the result instead. `target` is the node's `value`.
  Node* AddCall(CallInfo info, int64_t target, Kind kind, NodeSpan arguments, FrameState* state);
  FrameState* StateInCall();
  // Gives a new throwable its trace from here, and its message. `mirror` may be null.
  void SeedTrace(Node* throwable, FailedCheck check, NodeSpan operands, Node* mirror);

 private:
  friend void BuildGraph(Compilation& compilation);
  struct Target {  // What is known of a BytecodeBlock.
    Paths entries;
    Paths back_edges;
    Path header{};  // With the phis of a loop, once it is begun.
  };
  static constexpr int kPrunedCase = -1;
  struct Case {
    int32_t low, high;
    int target;
    double weight;
  };
  struct FinalStore {
    Node* object;
    const Field* field;
    Node* value;
    Block* block;
    int epoch;
  };
  struct Concatenation {
    Node* object;
    Node* strings;
    Node* numbers;
    std::vector<Node*> parts;
    int characters = 0;  // A bit for each part.
  };
  struct Shared {
    std::vector<FinalStore> final_stores;
    int epoch = 0;  // Changes wherever reflection could have written a final field.
    float entries;  // Of the code so far: with a block's frequency, how often it has run.
    bool prunes;
    int vector_api_nodes = 0;  // Nearly all fold away, so no budget counts them.
    Block* scratch = nullptr;
  };

  Builder(Compilation& compilation, Shared& shared, Method& method, const BlockMap& map,
          Builder* caller);

  // builder.cc
  Origin origin() const { return {activation_, static_cast<uint16_t>(bci_)}; }
  void EnterMethod();
  void EnterLoop(int bci);
  void LockMethod();
  void BuildBlocks();
  void BeginLoop(const BytecodeBlock& header);
  void CheckVectorsOfLoop(const BytecodeBlock& source, const Path& header);
  void CloseLoop(const BytecodeBlock& header);
  int CountedNodes() const { return graph_.node_count() - shared_.vector_api_nodes; }
  void Merge(const Paths& paths, int bci);
  Node* MergeSlot(const Paths& paths, int slot);
  Node* KeepCasts(const Paths& paths, int slot, Node* common);
  Block* NewBlock(Block* dominator, float frequency);
  void End(Node* terminator);
  void GoTo(int bci);
  void Deoptimize(TrapReason reason);
  Node* AddCheck(Node* check, TrapReason reason);
  Frame CopyFrame(const Frame& frame);
  FrameState* NewState(const Frame& frame, int top, int bci, FrameState::Resume resume);
  void AddCheckpoint(Block* block, FrameState* state);
  void ReplaceInFrame(Node* value, Node* by);
  Node* Pop(Kind kind = Kind::kInt);
  Node*& LockAt(int i) { return frame_.slots[frame_.slots.size() - 1 - i]; }
  Type DeclaredType(std::string_view descriptor, const Class* user);
  Type TypeOfInstances(Class* klass);

  // builder_instructions.cc
  void BuildInstruction(Instruction instruction);
  void BuildArithmetic(Op op);
  void BuildComparison(Op op);
  void BuildInstanceOf(Instruction instruction);
  bool IsBranchNext(Op last) const;
  Instruction TakeNextInstruction();
  void BuildBranch(Instruction branch, Test test, Class* likely = nullptr);
  void RefineByTest(Test test, Node* guard);
  void BuildSwitch(Instruction instruction);
  void DispatchCases(Node* key, std::span<const Case> cases);
  void BuildTable(Node* key, std::span<const Case> cases);
  void EnterCase(const Case& taken);
  void LeaveToInterpreter();
  void BuildReturn();
  void Lock(Node* object, int resume_bci);
  void Unlock();

  // builder_memory.cc
  void BuildConstant(uint16_t index);
  void BuildFieldAccess(Instruction instruction);
  void BuildArrayLoad(Op op);
  void BuildArrayStore(Op op);
  void CheckArrayStore(Node* array, Node* value);
  Node* NewArrayOrThrow(Class* klass, Node* length);
  Node* NewNestedArrays(Class* klass, NodeSpan lengths);
  void BuildAllocation(Instruction instruction);
  Node* ReadConstant(Node* holder, size_t offset, BasicType type, bool takes_zero,
                     const Field* field);
  Node* PrimitiveConstant(uint64_t bits, BasicType type);
  Node* FoldField(Node* object, const Field* field);
  Class* LikelySubtype(const Class* klass);

  // builder_calls.cc
  void BuildInvoke(Instruction instruction);
  void CallResolved(Method* method, Dispatch dispatch, std::span<Node*> arguments,
                    bool has_profile);
  Method* Devirtualize(Method* resolved, Node* receiver);
  bool CallByProfile(Method* resolved, std::span<Node*> arguments);
  void CallDirect(Method* method, std::span<Node*> arguments);

  // builder_inlining.cc
  // How often a site has run, as a share of the calls that make a method hot.
  static constexpr float kWarmShare = 0.005;
  static constexpr float kHotShare = 0.15;
  float Heat() const;
  const char* WhyNotInline(const Method& callee, NodeSpan arguments, Inlining inlining) const;
  // Counts the call if only a quick compilation's budget keeps it from being inlined.
  void CountIfSpared(const Method& callee, NodeSpan arguments);
  bool Inline(Method& callee, NodeSpan arguments);

  // builder_concatenation.cc
  void BeginConcatenation(Node* object);
  bool ContinueConcatenation(Method& callee, NodeSpan arguments);
  Node* JoinParts(const Concatenation& chain);
  void CopyText(Node* source, Node* length, Node* target, Node* start);

  // builder_exceptions.cc
  static constexpr float kThrowProbability = 0.01;
  bool HasCompiledHandler() const;
  bool CatchesHere() const;
  bool MayJumpToHandler() const;
  bool GainsByConstructing(NodeSpan arguments) const;
  void BuildThrow();
  void Throw(Node* exception);
  Node* NewThrowable(Class* klass);
  void ThrowFor(FailedCheck check, std::span<Node*> operands);
  // An instruction's own check throws from compiled code once it has failed.
  bool HasThrown(TrapReason reason) const;
  void ThrowUnless(Test test, FailedCheck check, std::initializer_list<Node*> operands);
  Node* NullCheckOrThrow(Node* object);
  Node* BoundsCheckOrThrow(Node* index, Node* array);

  Compilation& compilation_;
  Graph& graph_;
  Shared& shared_;
  Method& method_;
  const Code& code_;
  const Profile* const profile_;
  const BlockMap& map_;
  Builder* const caller_;
  FrameState* const caller_state_;
  const uint16_t activation_;
  std::span<Target> targets_;
  Paths returns_;                              // With the caller's frame.
  std::vector<Concatenation> concatenations_;  // Those in progress, the innermost last.

  const BytecodeBlock* source_ = nullptr;
  Block* block_ = nullptr;
  bool is_dead_ = false;  // Then `block_` is a scratch block that nothing leads to.
  Frame frame_;
  struct {
    Node* value = nullptr;
    uint32_t falses, trues;
  } counted_;
  int bci_ = 0;
  int next_bci_ = 0;
  int top_before_ = 0;  // Popping leaves the slots as they were, until something is pushed.
  FrameState* state_before_ = nullptr;
};

}  // namespace siphon::optimizer
