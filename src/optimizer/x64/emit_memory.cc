// Loads, stores, atomic operations, allocation and locks.
#include "codegen/x64/barrier_emitter.h"
#include "optimizer/x64/emitter.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

bool MayBeWeak(const Node* load) {
  if (load->Has(Node::kWeak)) return true;
  const bool is_raw = load->Is(kLoadRaw) || load->Is(kGetAndSet) || load->Is(kCompareAndExchange);
  if (!is_raw || load->field != nullptr || load->kind != Kind::kReference) return false;
  const Node* base = load->input(0);
  const Node* offset = load->input(1);
  const bool is_array = base->type.klass != nullptr && base->type.klass->is_array();
  return !base->is_null() && !is_array &&
         (!offset->is_constant() || offset->value == offsetof(ReferenceObject, referent));
}

}  // namespace

void Emitter::EmitLoad() {
  RegExp address = MemoryAddress();
  if (node_->Is(kLoadMirror)) {
    mov(eax, dword[address]);
    address = rax;
  }
  if (MayBeWeak(node_))
    BarrierEmitter(*this).BeforeWeakLoad(Register(instruction_->memory.base), address);
  NoteAccess();
  if (!IsFloating(node_->kind)) return Load(MemoryTypeOf(node_), Result(), address);
  const Xmm real = ResultXmm();
  if (node_->kind == Kind::kFloat)
    return has_avx_ ? vmovss(real, ptr[address]) : movss(real, ptr[address]);
  has_avx_ ? vmovsd(real, ptr[address]) : movsd(real, ptr[address]);
}

void Emitter::EmitStoreInstruction(const RegExp& address) {
  const Node* value = operand(1).value;
  const BasicType type = MemoryTypeOf(node_);
  NoteAccess();
  if (IsImmediateAt(1)) {
    const int shift = SizeShift(type);
    if (shift == 0) mov(byte[address], static_cast<uint8_t>(value->value));
    if (shift == 1) mov(word[address], static_cast<uint16_t>(value->value));
    if (shift >= 2) mov((shift == 2 ? dword : qword)[address], value->value);
    if (value->Is(kObjectConstant)) NoteReference(value);
  } else if (type == BasicType::kFloat) {
    has_avx_ ? vmovss(ptr[address], XmmRegister(1)) : movss(ptr[address], XmmRegister(1));
  } else if (type == BasicType::kDouble) {
    has_avx_ ? vmovsd(ptr[address], XmmRegister(1)) : movsd(ptr[address], XmmRegister(1));
  } else {
    Store(type, address, Register(1));
  }
}

void Emitter::EmitStore() {
  const RegExp address = MemoryAddress();
  const auto store = [&] { EmitStoreInstruction(address); };
  const StoreFacts facts{.value_is_null = operand(1).value->is_null(),
                         .object_is_new = node_->Has(Node::kIntoNewObject),
                         .follows_store_in_word = node_->Has(Node::kFollowsStoreInWord)};
  if (node_->memory_type != BasicType::kReference || node_->Is(kStoreThreadRoot)) {
    store();
  } else if (node_->Is(kStoreField)) {
    const Memory& memory = instruction_->memory;
    BarrierEmitter(*this).StoreField(Register(memory.base), memory.displacement, facts, rax, store);
  } else {
    BarrierEmitter(*this).Store(address, facts, rax, store);
  }
  if (node_->Has(Node::kVolatile)) StoreLoadFence();
}

void Emitter::EmitUpdate() {
  const Node* value = node_->input(node_->input_count() - 1);
  const AnyOperand any = Any(0);
  const Xbyak::Operand& place = any;
  const auto apply = [&](const auto& source) {
    if (value->Is(kAdd)) add(place, source);
    if (value->Is(kSub)) sub(place, source);
    if (value->Is(kAnd)) and_(place, source);
    if (value->Is(kOr)) or_(place, source);
    if (value->Is(kXor)) xor_(place, source);
  };
  IsImmediateAt(1) ? apply(static_cast<uint32_t>(operand(1).value->value))
                   : apply(Sized(value->kind, Register(1)));
}

// A raw address leaves rax alone.
void Emitter::EmitAtomic() {
  const Kind kind = KindOf(node_->memory_type);
  const RegExp address = MemoryAddress();
  if (MayBeWeak(node_))
    BarrierEmitter(*this).BeforeWeakLoad(Register(instruction_->memory.base), address);
  CopyTo(kRax, operand(1));
  const auto update = [&] {
    NoteAccess();
    if (!node_->Is(kGetAndSet)) lock();
    if (node_->Is(kGetAndAdd)) {
      xadd(ptr[address], Sized(kind, rax));
    } else if (node_->Is(kGetAndSet)) {
      xchg(ptr[address], Sized(kind, rax));
    } else {
      cmpxchg(ptr[address], Sized(kind, Register(2)));
    }
    if (!node_->Is(kCompareAndSet)) return MoveRegister(kind, result_number(), kRax);
    sete(al);
    movzx(Result().cvt32(), al);
  };
  kind == Kind::kReference ? BarrierEmitter(*this).Store(address, {}, rax, update) : update();
}

void Emitter::EmitFence() {
  node_->value == static_cast<int>(FenceKind::kFull) ? StoreLoadFence() : pause();
}

void Emitter::EmitAllocate() {
  const Class* klass = node_->klass;
  const bool is_array = node_->Is(kNewArray);
  const Reg64 result = Result();
  SlowPath& path = Defer();
  if (is_array && !IsImmediateAt(0)) {
    TryAllocateArray(result, klass, Register(0), rax, path.entry);
  } else {
    const int64_t length = is_array ? operand(0).value->value : 0;
    TryAllocate(result,
                is_array ? Array::SizeFor(klass->element_shift, length) : klass->instance_size, rax,
                path.entry);
    mov(dword[InObject(result, 0)], Address32(klass));
    if (is_array) mov(dword[InObject(result, Array::kLengthOffset)], length);
  }
  Bind(path.resume);
}

void Emitter::EmitMonitor() {
  SlowPath& path = Defer();
  node_->Is(kMonitorEnter) ? TryLock(Register(0), Register(1), Register(2), path.entry)
                           : TryUnlock(Register(0), Register(1), Register(2), path.entry);
  Bind(path.resume);
}

}  // namespace siphon::optimizer
