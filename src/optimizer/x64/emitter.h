// Machine code for low code whose operands have their registers and slots.
#pragma once

#include <deque>
#include <list>

#include "codegen/x64/assembler.h"
#include "optimizer/x64/selector.h"
#include "optimizer/x64/stubs.h"
#include "optimizer/x64/vector_assembler.h"

namespace siphon::optimizer {

class Emitter : Assembler {
 public:
  Emitter(const LowCode& code, SiteWriter& sites);
  bool Run(CodeDraft& draft);

 private:
  // The rare part of an instruction, at the end of the method.
  struct SlowPath {
    Target entry;
    Target resume;
    const LowInstruction* instruction;
    bool has_wide_vectors;
    bool is_for_cast = false;
  };
  struct PoolEntry {
    int64_t bits;
    Xbyak::Label label;
  };
  // A register or memory, as wide as its value.
  class AnyOperand {
   public:
    explicit AnyOperand(const Xbyak::Reg& reg) : register_(reg) {}
    explicit AnyOperand(const Address& address) : address_(address) {}
    operator const Xbyak::Operand&() const {
      return address_ ? static_cast<const Xbyak::Operand&>(*address_) : register_;
    }

   private:
    Xbyak::Reg register_;
    std::optional<Address> address_;
  };

#define SIPHON_FORM(name) void Emit##name();
  SIPHON_FORMS(SIPHON_FORM)
#undef SIPHON_FORM

  // The present instruction's operands.
  const Operand& operand(int i) const { return instruction_->operands[i]; }
  bool IsImmediateAt(int i) const { return operand(i).demand == Operand::kImmediate; }
  bool IsInResult(int i) const { return operand(i).storage == instruction_->result.storage; }
  Reg64 Register(int i) const { return Reg64(operand(i).storage.reg()); }
  Xmm XmmRegister(int i) const { return Xmm(operand(i).storage.reg() - kFirstXmm); }
  int result_number() const { return instruction_->result.storage.reg(); }
  Reg64 Result() const { return Reg64(result_number()); }
  Xmm ResultXmm() const { return Xmm(result_number() - kFirstXmm); }
  static Xbyak::Reg32e Sized(Kind kind, Reg64 reg) {
    return Xbyak::Reg32e(reg.getIdx(), IsWide(kind) ? 64 : 32);
  }

  // emit_moves.cc. Any and the addresses may emit code that uses rax, so the instruction that takes
  // them must come next. That of Any is noted as the access.
  AnyOperand Any(int i);
  RegExp MemoryAddress();
  // `index` may be an immediate.
  RegExp AddressOf(const Operand& base, const Operand& index, int shift, int32_t displacement);
  void EmitMove(const Move& move);
  // These three leave the flags as they are.
  void CopyTo(int target, const Operand& source);
  void MoveRegister(Kind kind, int target, int source);
  void LoadConstant(int target, const Node* constant);
  void MoveWithSlot(const Node* value, int reg, int slot, bool is_load);
  // Four bytes that hold a constant's reference have just been emitted.
  void NoteReference(const Node* constant);
  Address PoolAddress(Kind kind, int64_t bits);
  void EmitPool();

  // emitter.cc
  void EmitPrologue();
  void EmitBlock(const LowBlock& low);
  void EmitInstruction(const LowInstruction& instruction);
  void EmitSlowPath(SlowPath& path);
  void EmitStubCall(SlowPath& path);
  Target& LabelOf(const Block* block) { return labels_[code_.of(block).stand_in->block->order]; }
  bool IsNext(const Block* block) const { return code_.of(block).stand_in == next_block_; }
  void JumpTo(const Block* target);
  SlowPath& Defer();
  void NoteSite(int site) { positions_.push_back({static_cast<uint32_t>(offset()), site}); }
  // Just before the instruction that makes the access.
  void NoteAccess();
  void EndCall();
  void FindInItable(const Method* resolved);
  void FindWideVectors();
  // Other code runs slowly on some processors while the upper halves are in use.
  void LeaveWideVectors();

  // emit_conditions.cc. A test sets the flags, and gives the condition for "true".
  Cond EmitTest();
  void CompareIntegers();
  void CompareReals(Kind kind, const Xmm& first, const Xbyak::Operand& second);
  void TestType();
  void TestClass(const Class* wanted, const Class* likely, bool is_cast);
  Reg64 TestedClass() const;
  void SearchSupers(Target& found);
  bool TestsRealEquality() const;
  void JumpOnTest(Cond condition, Target& target);

  // emit_arithmetic.cc
  void EmitRareExtreme(Target& done);
  void EmitRareTruncation();

  // emit_memory.cc
  void EmitStoreInstruction(const RegExp& address);

  // emit_native_calls.cc
  RegExp PassNativeArguments();
  void TakeNativeResults(const NativeCall& native);

  const LowCode& code_;
  SiteWriter& sites_;
  const OptimizerStubs& own_stubs_;
  const bool has_avx_;
  std::vector<Target> labels_;  // By the block's order.
  std::deque<SlowPath> slow_paths_;
  std::list<PoolEntry> pool_;
  VectorAssembler vectors_{*this};
  std::vector<CodePosition> positions_;
  std::vector<uint32_t> references_;
  OriginWriter origins_;
  std::vector<const LowInstruction*> invokes_;
  std::vector<bool> starts_with_wide_vectors_;  // By the block's order.
  bool has_wide_vectors_ = false;
  int register_entry_ = 0;
  const LowBlock* next_block_ = nullptr;
  const LowInstruction* instruction_ = nullptr;
  Node* node_ = nullptr;  // That of the instruction.
};

}  // namespace siphon::optimizer
