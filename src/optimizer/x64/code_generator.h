// Machine code for the lowered graph, in one walk over its blocks.
#pragma once

#include "optimizer/x64/register_allocator.h"
#include "optimizer/x64/stubs.h"

namespace siphon::optimizer {

class CodeGenerator : RegisterAllocator {
 public:
  CodeGenerator(Graph& graph, const std::vector<Block*>& layout,
                std::span<const Assumption> assumptions);
  bool Run(CodeDraft& draft);

 private:
  // Code at the end of the method, which calls a stub.
  struct SlowPath {
    Target entry;
    Target resume;
    const Node* node;
    int site;
    int operand;  // A register, or -1.
    int result;
  };
  // The test at the top of a loop, which its latch repeats in place of a jump.
  struct LoopTest {
    int start = -1, end = -1;
    Cond leaves;
    Block* exit;
    Block* body;
  };

  // code_generator.cc
  void EmitBlock(Block* block, Block* next);
  void EmitNode(Node* node);
  void EmitGoto(Block* block, int start, bool is_fallen_into);
  void EmitBranch(Node* branch, int start);
  bool IsRelocatable(const Block* block, int start) const;
  void EmitSwitch(Node* node);
  void EmitCall(Node* call);
  void EmitLeafCall(Node* call);
  void EmitSlowPath(SlowPath& path);
  void JumpTo(Block* target);
  void JumpToIf(Cond condition, Block* target);
  void BindAt(Target& target, int position);
  void UndoJump(Target& target, int length);
  Target& LabelOf(const Block* block) { return labels_[block->order]; }
  SlowPath& Defer(const Node* node, int site, int operand = -1, int result = -1);
  void ExitIf(Cond condition, const Node* check);
  void NoteCall(const Node* node);
  // Just before the instruction that makes the access.
  void NoteAccess(const Node* node);

  // emit_conditions.cc: these set the flags, and give the condition for "true".
  Cond EmitTest(const Node* node);
  Cond CompareIntegers(Condition condition, Node* left, Node* right);
  Cond CompareReals(Condition condition, Node* left, Node* right);
  void TestType(const Node* node);
  void TestClassInEax(const Class* wanted, const Class* likely, bool is_cast);
  void EmitSelect(Node* node);
  void EmitThreeWayCompare(Node* node);

  // emit_arithmetic.cc
  static bool IsImmediate(const Node* value) {
    return value->Is(Opcode::kConstant) && value->value == static_cast<int32_t>(value->value);
  }
  static Xbyak::Reg32e Sized(Kind kind, int reg) {
    return Xbyak::Reg32e(reg, IsWide(kind) ? 64 : 32);
  }
  static Xbyak::Reg32e Sized(Kind kind, Reg64 reg) { return Sized(kind, reg.getIdx()); }
  void EmitIntegerBinary(Node* node);
  void EmitShift(Node* node);
  void EmitDivision(Node* node);
  void EmitIntegerUnary(Node* node);
  void EmitRealBinary(Node* node);
  void EmitMultiplyAdd(Node* node);
  void EmitRealExtreme(Node* node);
  void EmitRealUnary(Node* node);
  void EmitConversion(Node* node);

  // emit_native_calls.cc
  void EmitNativeCall(const Node* call);
  RegExp PassNativeArguments(const Node* call);
  void TakeNativeResults(const NativeCall& native);

  // emit_vectors.cc
  void EmitVectorLoop(Node* node);
  void EmitShortCopy(Node* node);

  // emit_memory.cc. An address may use rax.
  RegExp AddressOf(const Node* access);
  RegExp ElementAddress(Node* base, Node* index, int shift, int32_t displacement);
  RegExp RawAddress(Node* base, Node* offset);
  void EmitLoad(Node* node);
  void EmitStoreInstruction(const Node* node, const RegExp& address, int source);
  void EmitStore(Node* node);
  void EmitAtomic(Node* node);
  void EmitAllocation(Node* node);
  void EmitMonitor(Node* node);

  const std::vector<Block*>& layout_;
  const OptimizerStubs& own_stubs_;
  SiteWriter site_writer_;
  OriginWriter origins_;
  std::vector<Target> labels_;
  std::vector<LoopTest> loop_tests_;  // By the header's order.
  std::vector<SlowPath*> slow_paths_;
  std::vector<CodePosition> positions_;
  std::vector<std::pair<int, const Block*>> landings_;
  Block* next_block_ = nullptr;
  bool falls_through_ = true;
  // The jump that ends the code so far, while it can still be taken back.
  struct {
    int end = -1;
    Block* target;
    std::optional<Cond> condition;
  } last_jump_;
};

}  // namespace siphon::optimizer
