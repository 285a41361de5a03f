// Loads, stores, atomic operations, allocation and locks.
#include "codegen/x64/barrier_emitter.h"
#include "optimizer/x64/code_generator.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int64_t kLargestDisplacement = 1 << 30;

bool IsDisplacement(const Node* offset, int shift = 0) {
  return offset->Is(kConstant) && offset->value >= 0 &&
         offset->value < kLargestDisplacement >> shift;
}

bool MayBeWeak(const Node* load) {
  return load->Has(Node::kWeak) ||
         (load->Is(kLoadRaw) && load->kind == Kind::kReference && !load->input(0)->is_null());
}

}  // namespace

RegExp CodeGenerator::RawAddress(Node* base, Node* offset) {
  if (base->is_null()) return Use(offset);
  const Reg64 object = Use(base);
  return IsDisplacement(offset) ? InObject(object, offset->value)
                                : Use(offset) + object * kRefScale;
}

RegExp CodeGenerator::AddressOf(const Node* access) {
  if (access->Is(kLoadThreadRoot) || access->Is(kStoreThreadRoot)) return r15 + access->value;
  Node* base = access->input(0);
  const auto displacement = static_cast<int32_t>(access->value);
  switch (access->op) {
    case kArrayLength:
      return InObject(Use(base), Array::kLengthOffset);
    case kLoadClass:
      return InObject(Use(base), 0);
    case kLoadMetadata:
      return Use(base) + displacement;
    case kLoadMirror:
      mov(eax, dword[Use(base) + offsetof(Class, mirror)]);
      return rax;
    case kLoadField:
    case kStoreField:
      return InObject(Use(base), displacement);
    case kLoadElement:
    case kStoreElement:
      return ElementAddress(base, access->input(1), SizeShift(access->memory_type), displacement);
    default:
      return RawAddress(base, access->input(1));
  }
}

RegExp CodeGenerator::ElementAddress(Node* base, Node* index, int shift, int32_t displacement) {
  const Reg64 array = Use(base);
  const RegExp start = base->kind == Kind::kReference ? array * kRefScale : RegExp(array);
  if (IsDisplacement(index, shift)) return start + (displacement + (index->value << shift));
  const Reg64 position = Use(index);
  if (base->kind != Kind::kReference) return array + position * (1 << shift) + displacement;
  if (shift == 0) return position + start + displacement;
  lea(rax, ptr[position + array * (kRefScale >> shift)]);
  return (shift == 1 ? rax + rax : rax * (1 << shift)) + displacement;
}

void CodeGenerator::EmitLoad(Node* node) {
  const RegExp address = AddressOf(node);
  if (MayBeWeak(node)) BarrierEmitter(*this).BeforeWeakLoad(Use(node->input(0)), address);
  const int result = DefineRegister(node, true);
  NoteAccess(node);
  if (!IsFloating(node->kind)) {
    const BasicType type = node->memory_type;
    return Load(type == BasicType::kVoid ? BasicType::kInt : type, Reg64(result), address);
  }
  const Xmm real(result - kFirstXmm);
  if (node->kind == Kind::kFloat)
    return has_avx_ ? vmovss(real, ptr[address]) : movss(real, ptr[address]);
  has_avx_ ? vmovsd(real, ptr[address]) : movsd(real, ptr[address]);
}

// `source` is the value's register, or -1 if it is an immediate.
void CodeGenerator::EmitStoreInstruction(const Node* node, const RegExp& address, int source) {
  const Node* value = node->input(node->input_count() - 1);
  const BasicType type = node->memory_type;
  NoteAccess(node);
  if (source < 0) {
    const int shift = SizeShift(type);
    if (shift == 0) mov(byte[address], static_cast<uint8_t>(value->value));
    if (shift == 1) mov(word[address], static_cast<uint16_t>(value->value));
    if (shift >= 2) mov((shift == 2 ? dword : qword)[address], value->value);
    if (value->Is(kObjectConstant)) NoteReference(value);
  } else if (type == BasicType::kFloat) {
    has_avx_ ? vmovss(ptr[address], Xmm(source)) : movss(ptr[address], Xmm(source));
  } else if (type == BasicType::kDouble) {
    has_avx_ ? vmovsd(ptr[address], Xmm(source)) : movsd(ptr[address], Xmm(source));
  } else {
    Assembler::Store(type, address, Reg64(source));
  }
}

void CodeGenerator::EmitStore(Node* node) {
  Node* value = node->input(node->input_count() - 1);
  int source = -1;
  if (!IsImmediate(value) && !value->Is(kObjectConstant)) {
    source = IsFloating(value->kind) ? UseXmm(value).getIdx() : Use(value).getIdx();
  }
  const RegExp address = AddressOf(node);
  const auto store = [&] { EmitStoreInstruction(node, address, source); };
  const StoreFacts facts{.value_is_null = value->is_null(),
                         .object_is_new = node->Has(Node::kIntoNewObject),
                         .follows_store_in_word = node->Has(Node::kFollowsStoreInWord)};
  if (node->memory_type != BasicType::kReference) {
    store();
  } else if (node->Is(kStoreField)) {
    BarrierEmitter(*this).StoreField(Use(node->input(0)), static_cast<int32_t>(node->value), facts,
                                     rax, store);
  } else {
    BarrierEmitter(*this).Store(address, facts, rax, store);
  }
  if (node->Has(Node::kVolatile)) StoreLoadFence();
}

void CodeGenerator::EmitAtomic(Node* node) {
  const Kind kind = KindOf(node->memory_type);
  const RegExp address = RawAddress(node->input(0), node->input(1));
  const bool compares = node->Is(kCompareAndSet) || node->Is(kCompareAndExchange);
  const Reg64 value = compares ? Use(node->input(3)) : rax;
  const Reg64 result = DefineDistinct(node);
  CopyTo(rax.getIdx(), node->input(2));
  const auto update = [&] {
    NoteAccess(node);
    if (!node->Is(kGetAndSet)) lock();
    if (compares) cmpxchg(ptr[address], Sized(kind, value));
    if (node->Is(kGetAndAdd)) xadd(ptr[address], Sized(kind, rax));
    if (node->Is(kGetAndSet)) xchg(ptr[address], Sized(kind, rax));
    if (node->Is(kCompareAndSet)) {
      sete(al);
      movzx(result.cvt32(), al);
    } else {
      MoveRegister(kind, result.getIdx(), rax.getIdx());
    }
  };
  kind == Kind::kReference ? BarrierEmitter(*this).Store(address, {}, rax, update) : update();
}

void CodeGenerator::EmitAllocation(Node* node) {
  const Class* klass = node->klass;
  Node* length = node->Is(kNewArray) ? node->input(0) : nullptr;
  const bool has_fixed_size = length == nullptr || IsDisplacement(length, 8);
  const int operand = has_fixed_size ? -1 : Use(length).getIdx();
  const Reg64 result = DefineDistinct(node);
  SlowPath& path = Defer(node, WriteSite(SiteKind::kAfterCall, node), operand, result.getIdx());
  if (has_fixed_size) {
    TryAllocate(result,
                length != nullptr ? Array::SizeFor(klass->element_shift, length->value)
                                  : klass->instance_size,
                rax, path.entry);
    mov(dword[InObject(result, 0)], Address32(klass));
    if (length != nullptr) mov(dword[InObject(result, Array::kLengthOffset)], length->value);
  } else {
    TryAllocateArray(result, klass, Reg64(operand), rax, path.entry);
  }
  Bind(path.resume);
}

void CodeGenerator::EmitMonitor(Node* node) {
  const Reg64 object = Use(node->input(0));
  const Reg64 first = Temp();
  const Reg64 second = Temp();
  const bool enters = node->Is(kMonitorEnter);
  SlowPath& path =
      Defer(node, enters ? WriteSite(SiteKind::kAfterCall, node) : -1, object.getIdx());
  enters ? TryLock(object, first, second, path.entry)
         : TryUnlock(object, first, second, path.entry);
  Bind(path.resume);
}

}  // namespace siphon::optimizer
