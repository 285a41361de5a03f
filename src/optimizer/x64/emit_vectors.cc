// The vector nodes, whose instructions are VectorAssembler's, and CopyShort.
#include "codegen/processor_features.h"
#include "codegen/x64/barrier_emitter.h"
#include "optimizer/machine.h"
#include "optimizer/vectors/machine.h"
#include "optimizer/x64/emitter.h"

namespace siphon::optimizer {
namespace {

void MoveMasked(Assembler& out, int shift, const auto& to, const auto& from) {
  if (shift < 2) return shift == 0 ? out.vmovdqu8(to, from) : out.vmovdqu16(to, from);
  shift == 2 ? out.vmovdqu32(to, from) : out.vmovdqu64(to, from);
}

}  // namespace

void Selector::SelectVector(Node* node) {
  Begin(Form::kVector, node);
  if (node->Has(Node::kMayFault)) current().access = node;
  // The result is likeliest to get the register of the first operand.
  if (IsVectorOp(node, VectorOp::kMultiplyAdd)) Use(node->input(2));
  for (int i = 0; i < node->input_count(); ++i) {
    if (VectorAssembler::NeedsRegister(node, i)) Use(node->input(i));
  }
  VectorAssembler::NeedsOwnResult(node) ? DefineDistinct() : Define();
}

void Emitter::EmitVector() {
  VectorAssembler::Registers registers;
  const auto number = [](int reg) { return reg < kFirstXmm ? reg : reg - kFirstXmm; };
  int next = IsVectorOp(node_, VectorOp::kMultiplyAdd) ? 1 : 0;
  for (int i = 0; i < node_->input_count(); ++i) {
    if (VectorAssembler::NeedsRegister(node_, i))
      registers.inputs[i] = number(operand(next++).storage.reg());
  }
  if (node_->kind != Kind::kVoid) registers.result = number(result_number());
  vectors_.Emit(node_, registers, [&] { NoteAccess(); });
}

int MachineShortCopyBytes() { return MachineHasMasks() ? PreferredVectorBytes() : kShortCopyBytes; }

void Selector::SelectShortCopy(Node* node) {
  Begin(Form::kCopyShort, node);
  for (const int array : {0, 2}) {
    Node* index = node->input(array + 1);
    Use(node->input(array));
    IsDisplacement(index, SizeShift(node->memory_type)) ? UseImmediate(index) : Use(index);
  }
  Use(node->input(4));
  if (node->memory_type == BasicType::kReference) Temp();
  if (!MachineHasMasks()) Clobber(SetOf(kRsi) | SetOf(kRdi));
}

// One masked load and store. The registers from 16 on need no vzeroupper.
void Emitter::EmitCopyShort() {
  const int shift = SizeShift(node_->memory_type);
  const Reg64 length = Register(4);
  const auto address = [&](int array) {
    return AddressOf(operand(array), operand(array + 1), shift, Array::kDataOffset);
  };
  const bool has_references = node_->memory_type == BasicType::kReference;
  if (has_references) BarrierEmitter(*this).BeforeShortCopy([&] { return address(2); }, length);
  RegExp target = rdi;
  if (MachineHasMasks()) {
    const Xmm elements = MachineShortCopyBytes() == 64 ? Xmm(zmm16) : Xmm(ymm16);
    mov(rax, -1);
    bzhi(rax, rax, length);
    kmovq(k1, rax);
    MoveMasked(*this, shift, elements | k1 | T_z, ptr[address(0)]);
    target = address(2);
    MoveMasked(*this, shift, ptr[target] | k1, elements);
  } else {
    lea(rsi, ptr[address(0)]);
    lea(rdi, ptr[address(2)]);
    lea(eax, ptr[length * (1 << shift)]);
    CallFar(own_stubs_.copy_short);
  }
  if (has_references) BarrierEmitter(*this).AfterShortCopy(target, length, rax, Register(5));
}

}  // namespace siphon::optimizer
