// The allocator on a toy machine, whose programs are run both by their values and by their storage.
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "optimizer/backend/layout.h"
#include "optimizer/backend/liveness.h"
#include "optimizer/testing/sketch.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr RegisterSet kToyRegisters = 0b111110;
constexpr MachineDescription kToy = {
    .allocatable = {kToyRegisters, 0},
    .scratch = {0, 0},
    .name_of_register = [](int reg) { return "r" + std::to_string(reg); },
    .name_of_form = [](int /*form*/) { return "Toy"; }};

// Sub works in place, Shl wants its count in register 1, Div needs a temp and clobbers register 2,
// and CallLeaf clobbers all.
LowInstruction SelectToy(Graph& graph, Node* node) {
  LowInstruction instruction{.node = node};
  std::vector<Operand> operands;
  for (Node* input : node->inputs)
    operands.push_back({input, {}, operands.empty() ? Operand::kRegister : Operand::kAny});
  if (node->kind != Kind::kVoid) instruction.result = {node, {}, Operand::kMayShare};
  if (node->Is(kSub) || node->Is(kShl)) instruction.result.demand = Operand::kAsFirst;
  if (node->Is(kShl)) operands[1] = {node->input(1), Storage::Register(1), Operand::kFixed};
  if (node->Is(kDiv)) {
    operands.push_back({nullptr, {}, Operand::kGeneralTemp});
    instruction.clobbers = SetOf(2);
  }
  if (node->Is(kCallLeaf)) {
    for (int reg = 0; Operand & operand : operands)
      operand = {operand.value, Storage::Register(++reg), Operand::kFixed};
    instruction.clobbers = kToyRegisters;
  }
  instruction.operands = graph.zone().Copy(std::span(operands));
  return instruction;
}

LowCode SelectToy(Graph& graph) {
  graph.Analyze();
  LowCode code(graph, kToy);
  for (Block* block : graph.blocks()) {
    std::vector<LowInstruction> instructions;
    for (Node* node : block->nodes()) {
      const auto count = static_cast<int>(code.parameters.size());
      if (node->Is(kParameter)) {
        code.parameters.push_back({node, 16 + 8 * count, count < 2 ? count + 1 : kNoRegister});
      } else {
        instructions.push_back(SelectToy(graph, node));
      }
    }
    code.of(block) = {block, graph.zone().Copy(std::span(instructions))};
  }
  return code;
}

LowCode Allocated(Graph& graph) {
  LowCode code = SelectToy(graph);
  SiteWriter sites({});
  AllocateRegisters(code, sites);
  return code;
}

// Each result is a number of its own, and each operand's storage must hold that of its value.
class Simulation {
 public:
  Simulation(const LowCode& code, std::mt19937& random) : code_(code), random_(random) {}

  void Run() {
    for (const LowParameter& parameter : code_.parameters) {
      At(parameter.reg != kNoRegister ? Storage::Register(parameter.reg)
                                      : Storage::Slot(parameter.slot)) = Define(parameter.value);
    }
    for (const Block* block = code_.graph.entry(); !testing::Test::HasFailure();) {
      for (const LowInstruction& instruction : code_.of(block).instructions) Execute(instruction);
      if (block->successors.empty()) return;
      const Block* next = block->successors[static_cast<int>(random_() % block->successors.size())];
      std::vector<int64_t> arriving;
      for (const Node* phi : next->phis)
        arriving.push_back(ValueOf(phi->input(next->predecessors.IndexOf(block))));
      for (int i = 0; const Node* phi : next->phis) values_[phi] = arriving[i++];
      block = next;
    }
  }

 private:
  int64_t& At(Storage storage) {
    return storage.is_register() ? registers_[storage.reg()] : slots_[storage.offset()];
  }
  int64_t Define(const Node* node) { return values_[node] = ++last_; }
  int64_t ValueOf(const Node* node) { return node->is_constant() ? -node->value : values_[node]; }
  void ExpectIn(Storage storage, const Node* value) { EXPECT_EQ(At(storage), ValueOf(value)); }

  void Execute(const LowInstruction& instruction) {
    for (const Move& move : instruction.moves) {
      ASSERT_TRUE(move.to.is_register() || move.from.is_register());
      At(move.to) = move.from.is_nowhere() ? ValueOf(move.value) : At(move.from);
    }
    // Temps and clobbered registers may be written before any input but a fixed one is read.
    for (const Operand& operand : instruction.operands) {
      if (operand.demand == Operand::kFixed) ExpectIn(operand.storage, operand.value);
      if (operand.demand == Operand::kGeneralTemp) At(operand.storage) = ++last_;
    }
    for (int reg = 0; reg < kRegisterCount; ++reg) {
      if (reg == 0 || (instruction.clobbers & SetOf(reg)) != 0) registers_[reg] = ++last_;
    }
    if (instruction.result.demand == Operand::kAsFirst)
      ExpectIn(instruction.result.storage, instruction.operands[0].value);
    for (const Operand& operand : instruction.operands) {
      ASSERT_TRUE(operand.demand != Operand::kRegister || operand.storage.is_register());
      if (operand.demand == Operand::kRegister || operand.demand == Operand::kAny)
        ExpectIn(operand.storage, operand.value);
    }
    if (instruction.result.value != nullptr)
      At(instruction.result.storage) = Define(instruction.node);
  }

  const LowCode& code_;
  std::mt19937& random_;
  std::map<const Node*, int64_t> values_;
  std::map<int, int64_t> slots_;
  int64_t registers_[kRegisterCount] = {};
  int64_t last_ = 0;
};

// Nested diamonds and loops over more variables than there are registers.
class RandomProgram {
 public:
  RandomProgram(Sketch& graph, std::mt19937& random)
      : graph_(graph), random_(random), block_(graph.entry()) {
    for (uint32_t count = 3 + random() % 7; count > 0; --count)
      variables_.push_back(graph.Parameter());
    AddStatements(3);
    for (Node* variable : variables_) graph.Add(block_, kBlackhole, Kind::kVoid, {variable});
    graph.Return(block_, Pick());
  }

 private:
  Node*& Pick() { return variables_[random_() % variables_.size()]; }
  Sketch::Fork Fork() {
    constexpr float kShares[] = {0.001, 0.3, 0.5, 0.9, 0.999};
    return graph_.Branch(block_, Condition::kLess, Pick(), Pick(), kShares[random_() % 5]);
  }

  void AddStatements(int depth) {
    constexpr Opcode kOperations[] = {kAdd, kAdd, kSub, kShl, kDiv, kCallLeaf};
    for (uint32_t count = random_() % 6; count > 0; --count) {
      const uint32_t choice = random_() % (depth > 0 ? 12 : 9);
      if (choice < std::size(kOperations)) {
        Node* result = graph_.Add(block_, kOperations[choice], Kind::kInt, {Pick(), Pick()});
        Pick() = result;
      } else if (choice == 6) {
        Pick() = graph_.Int(static_cast<int32_t>(1 + random_() % 3));
      } else if (choice <= 8) {
        Node*& first = Pick();
        std::swap(first, Pick());
      } else {
        choice == 9 ? AddLoop(depth - 1) : AddDiamond(depth - 1);
      }
    }
  }

  void AddDiamond(int depth) {
    Block* merge = graph_.NewBlock(block_->frequency);
    const Sketch::Fork fork = Fork();
    std::vector<Node*> other = variables_;
    for (Block* arm : {fork.if_true, fork.if_false}) {
      block_ = arm;
      AddStatements(depth);
      graph_.Goto(block_, merge);
      std::swap(other, variables_);
    }
    block_ = merge;
    for (size_t i = 0; i < other.size(); ++i) {
      if (other[i] != variables_[i]) variables_[i] = graph_.Phi(merge, {variables_[i], other[i]});
    }
  }

  // The variables that get no phi are invariant.
  void AddLoop(int depth) {
    Block* header = block_ = graph_.GotoNew(block_);
    header->frequency *= 10;
    for (Node*& variable : variables_) {
      if (random_() % 3 != 0) variable = graph_.Phi(header, {variable});
    }
    const std::vector<Node*> at_header = variables_;
    const Sketch::Fork fork = Fork();
    block_ = fork.if_true;
    AddStatements(depth);
    for (size_t i = 0; i < at_header.size(); ++i) {
      if (at_header[i]->block == header) at_header[i]->inputs.Add(graph_.zone(), variables_[i]);
    }
    graph_.Goto(block_, header);
    block_ = fork.if_false;
    variables_ = at_header;
  }

  Sketch& graph_;
  std::mt19937& random_;
  Block* block_;
  std::vector<Node*> variables_;
};

TEST(RegisterAllocatorTest, EveryOperandFindsItsValueOnEveryPath) {
  for (int seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    Sketch graph;
    const RandomProgram program(graph, random);
    const LowCode code = Allocated(graph);
    for (int path = 0; path < 4; ++path) Simulation(code, random).Run();
    ASSERT_FALSE(HasFailure()) << "seed " << seed << "\n" << PrintLowCode(code);
  }
}

int CountSlotMoves(const LowBlock& low) {
  int count = 0;
  for (const LowInstruction& instruction : low.instructions) {
    for (const Move& move : instruction.moves) count += move.to.is_slot() || move.from.is_slot();
  }
  return count;
}

TEST(RegisterAllocatorTest, ARareCallInALoopPaysForItsOwnSpills) {
  Sketch graph;
  Node* limit = graph.Parameter();
  const auto loop = graph.BeginLoop(graph.entry(), limit);
  const auto [rare, usual] = graph.Branch(loop.body, Condition::kLess, loop.counter, limit, 0.001);
  graph.Add(rare, kCallLeaf, Kind::kVoid);
  Block* latch = graph.GotoNew(usual);
  graph.Goto(rare, latch);
  graph.EndLoop(loop, latch);
  graph.Return(loop.exit, loop.counter);
  const LowCode code = Allocated(graph);

  EXPECT_EQ(CountSlotMoves(code.of(rare)), 4);
  for (const Block* block : {loop.header, loop.body, usual, latch})
    EXPECT_EQ(CountSlotMoves(code.of(block)), 0);
}

TEST(LayoutTest, AColdArmComesAfterTheMerge) {
  Sketch graph;
  Node* x = graph.Parameter();
  const auto [cold, hot] = graph.Branch(graph.entry(), Condition::kLess, x, graph.Int(0), 0.001);
  Block* merge = graph.GotoNew(hot);
  graph.Goto(cold, merge);
  graph.Return(merge, graph.Phi(merge, {x, graph.Int(0)}));
  graph.Analyze();
  EXPECT_THAT(LayOutBlocks(graph), testing::ElementsAre(graph.entry(), hot, merge, cold));
}

TEST(LivenessTest, WhatALoopNeedsLivesAllThroughIt) {
  Sketch graph;
  Node* limit = graph.Parameter();
  const auto loop = graph.BeginLoop(graph.entry(), limit);
  const Node* passing = graph.Add(loop.body, kNeg, Kind::kInt, {loop.counter});
  graph.EndLoop(loop, loop.body);
  graph.Return(loop.exit, loop.counter);
  const LowCode code = SelectToy(graph);
  const Liveness liveness(code, LayOutBlocks(graph));

  EXPECT_TRUE(liveness.of(loop.body).live_out.Has(Liveness::IndexOf(limit)));
  EXPECT_EQ(liveness.of(limit).last, liveness.of(loop.body).end);
  EXPECT_FALSE(liveness.of(loop.exit).live_in.Has(Liveness::IndexOf(limit)));
  EXPECT_TRUE(liveness.of(loop.exit).live_in.Has(Liveness::IndexOf(loop.counter)));
  EXPECT_FALSE(liveness.of(loop.header).live_in.Has(Liveness::IndexOf(loop.counter)));
  EXPECT_FALSE(liveness.of(loop.body).live_out.Has(Liveness::IndexOf(passing)));
}

TEST(LivenessTest, TheStateAfterACallOutlastsIt) {
  Sketch graph;
  Node* length = graph.Parameter();
  Node* in_state[] = {graph.Parameter(Kind::kReference)};
  FrameState state{.values = in_state};
  Node* array = graph.Add(graph.entry(), kNewArray, Kind::kReference, {length});
  array->state = &state;
  graph.Return(graph.entry(), array);
  LowCode code = SelectToy(graph);
  code.of(graph.entry()).instructions[0].site_kind = SiteKind::kAfterCall;
  const Liveness liveness(code, LayOutBlocks(graph));

  const int allocation = liveness.of(array).first;
  EXPECT_EQ(liveness.of(length).last, allocation);
  EXPECT_EQ(liveness.of(in_state[0]).last, allocation + 1);
}

}  // namespace
}  // namespace siphon::optimizer
