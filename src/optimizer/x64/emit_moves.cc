// Operands, addresses, constants, and the moves between registers and slots.
#include "optimizer/x64/emitter.h"

namespace siphon::optimizer {

RegExp Emitter::AddressOf(const Operand& base, const Operand& index, int shift,
                          int32_t displacement) {
  const Reg64 start(base.storage.reg());
  const bool is_object = base.value->kind == Kind::kReference;
  if (index.demand == Operand::kImmediate) {
    return (is_object ? start * kRefScale : RegExp(start)) +
           (displacement + (index.value->value << shift));
  }
  const Reg64 position(index.storage.reg());
  if (!is_object) return start + position * (1 << shift) + displacement;
  if (shift == 0) return position + start * kRefScale + displacement;
  // An address has room for one scaled register.
  lea(rax, ptr[position + start * (kRefScale >> shift)]);
  return (shift == 1 ? rax + rax : rax * (1 << shift)) + displacement;
}

RegExp Emitter::MemoryAddress() {
  const Memory& memory = instruction_->memory;
  if (memory.base < 0) return r15 + memory.displacement;
  if (memory.index >= 0)
    return AddressOf(operand(memory.base), operand(memory.index), memory.shift,
                     memory.displacement);
  const Reg64 base = Register(memory.base);
  return operand(memory.base).value->kind == Kind::kReference ? InObject(base, memory.displacement)
                                                              : base + memory.displacement;
}

Emitter::AnyOperand Emitter::Any(int i) {
  const Operand& any = operand(i);
  const Kind kind = any.value->kind;
  if (any.storage.is_register()) {
    return any.storage.reg() >= kFirstXmm ? AnyOperand(XmmRegister(i))
                                          : AnyOperand(Sized(kind, Register(i)));
  }
  if (any.storage.is_slot()) {
    const RegExp slot = rbp + any.storage.offset();
    return AnyOperand(kind == Kind::kVector ? ptr[slot] : (IsWide(kind) ? qword : dword)[slot]);
  }
  if (any.demand == Operand::kImmediate) return AnyOperand(PoolAddress(kind, any.value->value));
  const RegExp address = MemoryAddress();
  NoteAccess();
  return AnyOperand(Address(8 << SizeShift(MemoryTypeOf(any.value)), false, address));
}

void Emitter::NoteReference(const Node* constant) {
  setSize(getSize() - sizeof(uint32_t));
  references_.push_back(offset());
  dd(constant->id);
}

Address Emitter::PoolAddress(Kind kind, int64_t bits) {
  auto entry = std::ranges::find(pool_, bits, &PoolEntry::bits);
  if (entry == pool_.end()) {
    entry = pool_.emplace(pool_.end());
    entry->bits = bits;
  }
  return (IsWide(kind) ? qword : dword)[rip + entry->label];
}

void Emitter::EmitPool() {
  while (!pool_.empty() && offset() % 8 != 0 && Xbyak::GetError() == 0) int3();
  for (PoolEntry& entry : pool_) {
    L(entry.label);
    dq(entry.bits);
  }
}

void Emitter::LoadConstant(int target, const Node* constant) {
  if (target >= kFirstXmm) {
    const Xmm result(target - kFirstXmm);
    if (constant->value == 0)
      return has_avx_ ? vxorps(result, result, result) : xorps(result, result);
    const Address source = PoolAddress(Kind::kDouble, constant->value);
    return has_avx_ ? vmovsd(result, source) : movsd(result, source);
  }
  if (IsWide(constant->kind)) return mov(Reg64(target), constant->value);
  mov(Reg32(target), static_cast<uint32_t>(constant->value));
  if (constant->Is(Opcode::kObjectConstant)) NoteReference(constant);
}

void Emitter::MoveRegister(Kind kind, int target, int source) {
  if (target == source) return;
  if (target >= kFirstXmm && source >= kFirstXmm) {
    const Xmm to(target - kFirstXmm);
    const Xmm from(source - kFirstXmm);
    has_avx_ ? vmovaps(to, from) : movaps(to, from);
  } else if (target >= kFirstXmm) {
    has_avx_ ? vmovq(Xmm(target - kFirstXmm), Reg64(source))
             : movq(Xmm(target - kFirstXmm), Reg64(source));
  } else if (source < kFirstXmm) {
    mov(Sized(kind, Reg64(target)), Sized(kind, Reg64(source)));
  } else if (IsWide(kind)) {
    has_avx_ ? vmovq(Reg64(target), Xmm(source - kFirstXmm))
             : movq(Reg64(target), Xmm(source - kFirstXmm));
  } else {
    has_avx_ ? vmovd(Reg32(target), Xmm(source - kFirstXmm))
             : movd(Reg32(target), Xmm(source - kFirstXmm));
  }
}

static Xmm VectorRegister(const Node* value, int reg) {
  const int bytes = SlotBytesOf(value);
  const int index = reg - kFirstXmm;
  return bytes == 64 ? Xmm(Xbyak::Zmm(index)) : bytes == 32 ? Xmm(Xbyak::Ymm(index)) : Xmm(index);
}

// An integer's slot holds it zero-extended, which is how deoptimization reads it.
void Emitter::MoveWithSlot(const Node* value, int reg, int slot, bool is_load) {
  const Address place = ptr[rbp + slot];
  if (reg < kFirstXmm)
    return is_load ? mov(Sized(value->kind, Reg64(reg)), place) : mov(place, Reg64(reg));
  const Xmm xmm = VectorRegister(value, reg);
  if (SlotBytesOf(value) > static_cast<int>(sizeof(double)))
    return is_load ? vmovups(xmm, place) : vmovups(place, xmm);
  if (is_load) return has_avx_ ? vmovsd(xmm, place) : movsd(xmm, place);
  has_avx_ ? vmovsd(place, xmm) : movsd(place, xmm);
}

void Emitter::CopyTo(int target, const Operand& source) {
  const Node* value = source.value;
  if (source.storage.is_nowhere()) return LoadConstant(target, value);
  if (source.storage.is_slot()) return MoveWithSlot(value, target, source.storage.offset(), true);
  if (value->kind != Kind::kVector) return MoveRegister(value->kind, target, source.storage.reg());
  if (target != source.storage.reg())
    vmovaps(VectorRegister(value, target), VectorRegister(value, source.storage.reg()));
}

void Emitter::EmitMove(const Move& move) {
  if (move.to.is_slot()) return MoveWithSlot(move.value, move.from.reg(), move.to.offset(), false);
  const int target = move.to.reg();
  if (move.value->IsConstant(0) && target < kFirstXmm) return xor_(Reg32(target), Reg32(target));
  CopyTo(target, {move.value, move.from});
}

}  // namespace siphon::optimizer
