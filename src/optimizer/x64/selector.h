// Instruction selection. It walks backwards, so that an instruction can take over the work of the
// nodes that only it uses, which then get none of their own.
#pragma once

#include "optimizer/x64/forms.h"
#include "optimizer/x64/registers.h"

namespace siphon::optimizer {

inline bool IsImmediate(const Node* value) {
  return value->Is(Opcode::kConstant) && value->value == static_cast<int32_t>(value->value);
}
// Those of the nodes that read what the VM alone knows of have no type of their own.
inline BasicType MemoryTypeOf(const Node* access) {
  return access->memory_type == BasicType::kVoid ? BasicType::kInt : access->memory_type;
}
constexpr bool IsTypeTest(Condition condition) {
  return condition == Condition::kSubtype || condition == Condition::kNotSubtype ||
         condition >= Condition::kInstanceOf;
}
// Whether a constant offset or index fits in an address.
bool IsDisplacement(const Node* offset, int shift = 0);

class Selector {
 public:
  explicit Selector(LowCode& code);
  void Run();

 private:
  struct Sum {
    Node* base = nullptr;
    Node* index = nullptr;
    int shift = 0;
    int64_t displacement = 0;
  };

  // selector.cc. Begin starts an instruction, and the next ones describe it. Operands are numbered
  // in the order of these calls.
  LowInstruction& Begin(Form form, Node* node);
  void Use(Node* value) { AddOperand(value, Operand::kRegister); }
  void UseImmediate(Node* constant) { AddOperand(constant, Operand::kImmediate); }
  void UseFixed(Node* value, int reg);
  // What x86 takes as a register or memory. A floating-point constant is in the pool.
  void UseAny(Node* value);
  // The same, or the load of the value if this instruction can make it.
  void UseAnyOrLoad(Node* value);
  // For a value that the instruction only copies, and so may be any constant.
  void UseAnywhere(Node* value);
  void UseRegisterOrImmediate(Node* value);
  // The place that a load or a store accesses.
  void UseMemory(Node* access);
  void UseMemory(Node* value, const Sum& sum);
  void Temp() { AddOperand(nullptr, Operand::kGeneralTemp); }
  void TempXmm() { AddOperand(nullptr, Operand::kVectorTemp); }
  void Clobber(RegisterSet registers) { current().clobbers |= registers; }
  void Define(Operand::Demand demand = Operand::kMayShare);
  void DefineDistinct() { Define(Operand::kDistinct); }
  void DefineAsFirst() { Define(Operand::kAsFirst); }
  // It may collect, in a stub that it comes back from.
  void AddSlowPath();

  void AddOperand(Node* value, Operand::Demand demand);
  void EndInstruction();
  LowInstruction& current() { return instructions_.back(); }
  void SelectBlock(Block* block);
  void Select(Node* node);
  // Whether the present instruction is all that needs it, and so may do its work.
  bool CanCover(const Node* node) const;
  bool CanFold(const Node* load) const;
  // The present instruction uses the node's inputs in its place.
  void Bypass(Node* node);
  void Fold(Node* load);

  // select_values.cc
  void SelectIntegerBinary(Node* node);
  bool SelectSum(Node* add);
  bool SelectMask(Node* node);
  bool TakeScaledIndex(Node* term, Sum& sum);
  void SelectShift(Node* node);
  void SelectDivision(Node* node);
  void SelectUnary(Node* node);
  void SelectRealBinary(Node* node);
  void SelectConversion(Node* node);
  // Adds two operands, and sets the instruction's condition. Of integers, one may be in memory and
  // the second an immediate. Of floating point, the first is the register that ucomis takes.
  void AddTest(Condition condition, Node* left, Node* right);
  void AddIntegerTest(Condition condition, Node* left, Node* right);

  // select_effects.cc
  Sum AddressOf(Node* access);
  Sum RawAddressOf(Node* access);
  Node* WithoutWidening(Node* term);
  void SelectStore(Node* node);
  bool SelectUpdate(Node* store);
  void SelectAtomic(Node* node);
  void SelectAllocation(Node* node);
  void SelectMonitor(Node* node);
  void SelectCall(Node* call);
  void SelectJavaCall(Node* call);
  void SelectLeafCall(Node* call);

  // emit_native_calls.cc
  void SelectNativeCall(Node* call);

  // emit_vectors.cc
  void SelectShortCopy(Node* node);
  void SelectVector(Node* node);

  LowCode& code_;
  Graph& graph_;
  const bool has_avx_;
  std::vector<int> uses_;  // By id. What has lost them all is kCovered.
  std::vector<LowInstruction> instructions_;
  std::vector<Operand> operands_;
  Sum address_;  // Of the present instruction. Its registers become the last operands.
  bool is_open_ = false;
};

}  // namespace siphon::optimizer
