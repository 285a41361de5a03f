#pragma once

#include <deque>

#include "baseline/outline.h"
#include "baseline/x64/operand_stack.h"
#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/unwind.h"

namespace siphon {

struct CallTarget;

// Before anything that may collect and then go on, the whole operand stack is spilled. Before a
// throw it need not be, since the stack is dropped.
class BaselineCompiler : public Assembler {
 public:
  BaselineCompiler(Method& method, bool profiles, CodeDraft& draft);
  bool Compile();

 private:
  struct Block {
    Target start;
    int depth = -1;  // Until a way into it is compiled.
  };

  // Out of line, after all blocks. It gets to its runtime call with the operands in place.
  struct SlowPath {
    enum Kind : uint8_t {
      kCall,  // `first`, unless it is 0, goes in esi.
      kEntryPoll,
      kEntryHot,
      kLoop,
      kOutOfBounds,  // The index is in ecx, and `first` is the array's register.
      kMisfit,  // The Class in eax is no subtype of `first`, or if that is 0 of the one in ecx.
      kMethodLocks,
    };
    Kind kind;
    RuntimeCall call;
    int bci;
    uint32_t first;
    Target entry;
    Target resume;  // Unbound if it throws.
  };

  // Where a site keeps what its operand resolved to after it was compiled.
  struct Cell {
    size_t bytes;
    Target place;
  };

  // compiler.cc
  void Prologue();
  void CompileFrom(int bci);
  void BeginBlock(int bci);
  void Visit(const Instruction& instruction);
  // Spills, and gives the block at `bci` to jump to.
  Target& Edge(int bci);
  void NotePosition(int bci);
  SlowPath& Defer(SlowPath::Kind kind, RuntimeCall call = {}, uint32_t first = 0);
  void EmitSlowPath(SlowPath& path);
  // The profile's words for this instruction, or null.
  const Profile::Site* Site() const;
  Address ProfileWord(int index) const { return dword[Absolute(&profile_->words[index])]; }
  // Of the Class in eax. Clobbers ecx.
  void ProfileType();
  // For an operand that is unresolved now: spills, and leaves what `call` gives in rax.
  void ResolveLate(uintptr_t stub, size_t cell_bytes);
  void EmitCells();
  void PushResult(int slots);

  // values.cc
  void LoadConstant(const Instruction& instruction);
  StackValue Local(int local, int slots) const;
  void StoreLocal(int local, int slots);
  void StoreValue(BasicType type, const RegExp& place, const StackValue& value);
  void Shuffle(Op op);
  // Calls `emit` with the value as an immediate, a local or a register.
  template <typename Emit>
  void WithOperand(const StackValue& value, Emit emit) {
    if (value.is_immediate()) return emit(static_cast<uint32_t>(value.number));
    if (value.kind == StackValue::kLocal) return emit(stack_.LocalOf(value));
    emit(Sized(stack_.InRegister(value), value.is_pair));
  }
  void IntegerOperation(Op op);
  void Shift(Op op);
  void Division(Op op);
  void FloatOperation(Op op);
  void Negation(Op op);
  void Conversion(Op op);
  void Comparison(Op op);

  // control.cc
  void Branch(const Instruction& instruction);
  void TableSwitch(const Instruction& instruction);
  void SearchCases(const Instruction& instruction, int first, int end, Target& otherwise);
  void Switch(const Instruction& instruction);
  void Return();
  void RegisterFinalizer();
  void Invoke(const Instruction& instruction);
  void InvokeLate(const Instruction& instruction);
  bool InlineTrivial(Method& callee);
  bool IsThis(const StackValue* value) const;
  // Spills, and leaves the Class of the receiver under `slots` in eax. Faults on null.
  void LoadReceiverClass(int slots);

  // objects.cc
  RegExp CheckedElement(BasicType type, Reg64 array, const StackValue& index);
  void LoadElement(BasicType type);
  void StoreElement(BasicType type);
  void GetField(BasicType type, const RegExp& place);
  void GetField(const Field& field, Reg64 object);
  void PutField(BasicType type, const RegExp& place, const StackValue& value);
  void AccessField(const Instruction& instruction);
  void AccessFieldLate(const Instruction& instruction);
  void New(const Instruction& instruction);
  void NewArray(const Instruction& instruction);
  void NewMultiArray(const Instruction& instruction);
  void TypeCheck(const Instruction& instruction);
  void Monitor(Op op);

  Method& method_;
  MethodState& state_;
  const ConstantPool& pool_;
  CodeDraft& draft_;
  const Outline outline_;
  Profile* profile_ = nullptr;
  OperandStack stack_;
  int bci_ = kEntryBci;
  std::vector<uint16_t> block_of_;  // By bci.
  std::vector<Block> blocks_;
  std::vector<int> pending_;  // A heap, with the lowest bci on top.
  std::deque<SlowPath> slow_paths_;
  std::vector<Cell> cells_;
  std::vector<BaselineEntry> entries_;
};

}  // namespace siphon
