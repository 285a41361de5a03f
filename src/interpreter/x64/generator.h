// The generator of the interpreter's templates.
//
// r12 holds the MethodState, r13 the bytecode pointer and r14 the address of local 0. The top slot
// of the operand stack is either in memory like the rest, or cached in rax, and there is a dispatch
// table for each case. The spare slot of a cached long or double stays in memory.
#pragma once

#include "codegen/method_state.h"
#include "codegen/x64/assembler.h"
#include "interpreter/quick_ops.h"

namespace siphon {

#define STATE_FIELD(member) dword[r12 + offsetof(::siphon::MethodState, member)]

class InterpreterGenerator : public Assembler {
 public:
  InterpreterGenerator() : Assembler(Permanent{}) {}
  void Generate();

 private:
  enum class Top { kInMemory, kCached };

  // generator.cc
  // Starts a template that wants the top slot as given.
  void Begin(int opcode, Top wanted);
  void Begin(Op op, Top wanted) { Begin(static_cast<int>(op), wanted); }
  void Begin(Quick op, Top wanted) { Begin(static_cast<int>(op), wanted); }
  // Gives `op` the template that was begun last.
  void Share(Op op);
  void Dispatch(Top top, int length);
  // The operand stack must be in memory, but for operands that are no longer needed.
  void CallVm(RuntimeCall call);
  void CallVm(const void* function);
  void RestoreRegisters();
  Address Operand16() const { return word[r13 + 1]; }
  // What the entry named by a 16-bit operand resolved to.
  void LoadResolved(Reg64 result);
  void SharedPaths();
  void MethodEntry(bool is_synchronized);

  // tracing.cc
  // For the opcode in rax, with the operand stack in memory. An observer is not told.
  void JumpToTemplate();
  void TracingStubs();

  // values.cc
  void Constants();
  void PoolConstants();
  void Locals();
  void FarLocals();
  void FarLocalAccess(Op op, int length);
  void StackShuffles();
  void IntegerArithmetic();
  void FloatArithmetic();
  void Conversions();
  void Comparisons();

  // control.cc
  // By the distance in rdx, with the operand stack in memory.
  void TakeBranch();
  void Branches();
  void Switches();
  void PopFrame();
  void Returns();
  void Calls();
  void LoadReceiverClass();
  void CallAndContinue(int length, int result_slots);
  void CallAndContinue(int length);

  // objects.cc
  // With the array in rdx and the index in ecx.
  RegExp CheckedElement(BasicType type);
  void ArrayAccesses();
  void QuickFields();
  void AnyFields();
  // Calls `emit` for each kind of field, and jumps to the one for the Field in ebx.
  void ByFieldType(FunctionRef<void(BasicType)> emit);
  void PutField(BasicType type, const RegExp& place);
  void Allocations();
  void AllocateArray();
  void TypeChecks();
  void Monitors();

  uintptr_t* tables_[2] = {};
  int last_opcode_ = 0;
  Target back_edge_;
  Target out_of_bounds_;
  Target division_by_zero_;
};

}  // namespace siphon
