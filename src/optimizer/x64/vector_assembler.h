// The instructions of one vector node, in AVX2 or AVX-512, once its registers are chosen.
#pragma once

#include <list>

#include "codegen/x64/assembler.h"
#include "optimizer/graph/vector.h"

namespace siphon::optimizer {

class VectorAssembler {
 public:
  // Numbers of registers, each of the class that its value's kind calls for.
  struct Registers {
    int inputs[4] = {};
    int result = 0;
  };

  explicit VectorAssembler(Assembler& out) : out_(out) {}

  // An access needs no register for a null base or the index 0.
  static bool NeedsRegister(const Node* node, int input) {
    return node->Is(Opcode::kVector) || input >= 2 || !node->input(input)->IsConstant(0);
  }
  // Otherwise the result may have the register of any input.
  static bool NeedsOwnResult(const Node* node) {
    return node->Is(Opcode::kVectorLoad) && node->input(1)->kind == Kind::kVector;
  }

  // Clobbers rax, xmm15, k1 and the flags. `note_access` comes just before the instruction that may
  // fault.
  void Emit(const Node* node, const Registers& registers, FunctionRef<void()> note_access);
  // After all the code.
  void EmitConstants();

 private:
  struct PoolEntry {
    std::span<const uint8_t> bytes;
    Xbyak::Label label;
  };

  static Xmm Sized(int number, int bytes);
  Xmm In(int input) const { return Sized(registers_.inputs[input], form_.shape.bytes()); }
  Xmm Out() const { return Sized(registers_.result, form_.shape.bytes()); }
  Xmm Scratch() const { return Sized(15, form_.shape.bytes()); }
  int lane_shift() const { return SizeShift(form_.shape.lane); }
  bool is_widest() const { return form_.shape.bytes() == kMostVectorBytes; }
  // The instructions that only AVX2 has take neither that width nor the registers from 16 on.
  bool NeedsAvx512() const;

  void EmitOperation();
  void Clear(int number);
  void EmitConstant();
  void EmitBroadcast();
  void EmitFirst();
  void EmitMove();
  void EmitReal();
  void EmitInteger();
  void EmitBitwise();
  void EmitShift();
  void EmitMultiplyAdd();
  void EmitCompare();
  void CompareIntoK1();
  void K1ToMask();
  void K1ToBits();
  void EmitMaskToBits();
  void EmitPermutation();
  void EmitConversion();
  void Extend(const Xmm& to, const Xbyak::Operand& from);

  RegExp AddressOfAccess();
  void MoveLanes(const auto& to, const auto& from);
  void EmitLoad(const RegExp& address, FunctionRef<void()> note_access);
  void EmitStore(const RegExp& address, FunctionRef<void()> note_access);
  void EmitGatherOrScatter(const RegExp& address, FunctionRef<void()> note_access);

  Assembler& out_;
  std::list<PoolEntry> pool_;
  const Node* node_ = nullptr;
  VectorForm form_;
  Registers registers_;
};

}  // namespace siphon::optimizer
