#include "codegen/x64/assembler.h"

#include "codegen/code_space.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

// Xbyak's own buffers are page-aligned and made executable, which a draft does not need.
class PlainAllocator final : public Xbyak::Allocator {
 public:
  uint8_t* alloc(size_t size) override { return new uint8_t[size]; }
  void free(uint8_t* buffer) override { delete[] buffer; }
  bool useProtect() const override { return false; }
};

Xbyak::Allocator* Plain() {
  static auto* allocator = new PlainAllocator();
  return allocator;
}

constexpr int kNewestLock = -static_cast<int>(sizeof(LockEntry));

}  // namespace

Assembler::Assembler(size_t capacity) : CodeGenerator(capacity, nullptr, Plain()) {
  Xbyak::ClearError();
}

Assembler::Assembler(Permanent /*tag*/) : Assembler(BeginPermanentCode()) {}

Assembler::Assembler(std::span<uint8_t> room)
    : CodeGenerator(room.size(), room.data()), is_permanent_(true) {
  Xbyak::ClearError();
}

Assembler::~Assembler() {
  if (!is_permanent_) return;
  if (Xbyak::GetError() != 0) Fatal("bad stub: {}", Xbyak::ConvertErrorToString(Xbyak::GetError()));
  EndPermanentCode(getSize());
}

bool Assembler::Finish(CodeDraft& draft) {
  if (Xbyak::GetError() == Xbyak::ERR_CODE_IS_TOO_BIG) return false;
  if (Xbyak::GetError() != 0) Fatal("bad code: {}", Xbyak::ConvertErrorToString(Xbyak::GetError()));
  draft.machine_code.assign(getCode(), getCurr());
  draft.far_jumps = std::move(far_jumps_);
  return true;
}

void Assembler::Bind(Target& target) {
  target.position = offset();
  if (Xbyak::GetError() != 0) return;  // The chains may be broken.
  for (int use = target.last_use; use >= 0;) {
    auto& field = *reinterpret_cast<int32_t*>(top_ + use);
    const int earlier = field;
    field = offset() - (use + 4);
    use = earlier;
  }
  for (int use = target.last_near_use; use >= 0;) {
    const int gap = top_[use];
    CHECK(offset() - (use + 1) <= INT8_MAX);
    top_[use] = offset() - (use + 1);
    use = gap == 0 ? -1 : use - gap;
  }
}

void Assembler::Displacement(Target& target) {
  const int field = offset();
  if (target.is_bound()) return dd(target.position - (field + 4));
  dd(target.last_use);
  target.last_use = field;
}

void Assembler::NearDisplacement(Target& target) {
  const int field = offset();
  if (target.is_bound()) return db(target.position - (field + 1));
  db(target.last_near_use < 0 ? 0 : field - target.last_near_use);
  target.last_near_use = field;
}

bool Assembler::IsNear(const Target& target, Reach reach) const {
  return target.is_bound() ? target.position - (offset() + 2) >= INT8_MIN : reach == Reach::kNear;
}

void Assembler::Jump(Target& target, Reach reach) {
  const bool near = IsNear(target, reach);
  db(near ? 0xeb : 0xe9);
  near ? NearDisplacement(target) : Displacement(target);
}

void Assembler::JumpIf(Cond condition, Target& target, Reach reach) {
  if (IsNear(target, reach)) {
    db(0x70 + static_cast<int>(condition));
    return NearDisplacement(target);
  }
  db(0x0f);
  db(0x80 + static_cast<int>(condition));
  Displacement(target);
}

void Assembler::LoadAddress(Reg64 result, Target& target) {
  db(0x48 | (result.getIdx() >> 3) << 2);  // lea result, [rip + displacement]
  db(0x8d);
  db(0x05 | (result.getIdx() & 7) << 3);
  Displacement(target);
}

void Assembler::FarDisplacement(uintptr_t destination) {
  CHECK(destination != 0);
  if (is_permanent_) return dd(destination - (address() + 4));
  far_jumps_.push_back(offset());
  dd(destination);
}

void Assembler::CallFar(uintptr_t destination) {
  db(0xe8);
  FarDisplacement(destination);
}

void Assembler::JumpFar(uintptr_t destination) {
  db(0xe9);
  FarDisplacement(destination);
}

void Assembler::JumpFarIf(Cond condition, uintptr_t destination) {
  db(0x0f);
  db(0x80 + static_cast<int>(condition));
  FarDisplacement(destination);
}

void Assembler::CallLeaf(const void* function) {
  push(rbp);
  mov(rbp, rsp);
  and_(rsp, -16);
  mov(rax, reinterpret_cast<uintptr_t>(function));
  call(rax);
  leave();
}

void Assembler::Load(BasicType type, Reg64 result, const RegExp& source) {
  switch (type) {
    case BasicType::kBoolean:
    case BasicType::kByte:
      return movsx(result.cvt32(), byte[source]);
    case BasicType::kChar:
      return movzx(result.cvt32(), word[source]);
    case BasicType::kShort:
      return movsx(result.cvt32(), word[source]);
    case BasicType::kLong:
    case BasicType::kDouble:
      return mov(result, qword[source]);
    default:
      return mov(result.cvt32(), dword[source]);
  }
}

void Assembler::Store(BasicType type, const RegExp& destination, Reg64 value) {
  switch (SizeShift(type)) {
    case 0:
      return mov(byte[destination], value.cvt8());
    case 1:
      return mov(word[destination], value.cvt16());
    case 2:
      return mov(dword[destination], value.cvt32());
    default:
      return mov(qword[destination], value);
  }
}

void Assembler::MaskIfBooleanArray(Reg64 value, Reg64 array, Reg64 scratch) {
  Target is_bytes;
  mov(scratch.cvt32(), dword[InObject(array, 0)]);
  cmp(byte[scratch + offsetof(Class, element_type)], static_cast<int>(BasicType::kBoolean));
  JumpIf(Cond::kNotEqual, is_bytes, Reach::kNear);
  and_(value.cvt32(), 1);
  Bind(is_bytes);
}

void Assembler::StoreLoadFence() {
  lock();  // Cheaper than mfence.
  add(dword[rsp - 64], 0);
}

void Assembler::TryAllocate(Reg64 result, uint32_t bytes, Reg64 scratch, Target& slow) {
  mov(result, THREAD_FIELD(qword, tlab.top));
  lea(scratch, ptr[result + bytes / kRefScale]);
  cmp(scratch, THREAD_FIELD(qword, tlab.end));
  JumpIf(Cond::kAbove, slow);
  mov(THREAD_FIELD(qword, tlab.top), scratch);
}

void Assembler::TryAllocate(Reg64 result, Reg64 words, Target& slow) {
  mov(result, THREAD_FIELD(qword, tlab.top));
  add(words, result);
  cmp(words, THREAD_FIELD(qword, tlab.end));
  JumpIf(Cond::kAbove, slow);
  mov(THREAD_FIELD(qword, tlab.top), words);
}

void Assembler::TryAllocateArray(Reg64 result, const Class* array_class, Reg64 length,
                                 Reg64 scratch, Target& slow) {
  // A negative length reads as 2 GiB or more, which no buffer has zeroed and ready.
  const int per_word_shift = kRefShift - array_class->element_shift;
  lea(scratch, ptr[length + (((Array::kDataOffset / kRefScale + 1) << per_word_shift) - 1)]);
  if (per_word_shift != 0) shr(scratch, per_word_shift);
  TryAllocate(result, scratch, slow);
  mov(dword[InObject(result, 0)], Address32(array_class));
  mov(dword[InObject(result, Array::kLengthOffset)], length.cvt32());
}

void Assembler::TryLock(Reg64 object, Reg64 scratch1, Reg64 scratch2, Target& slow) {
  const Address status = dword[InObject(object, offsetof(Object, status))];
  Target is_free;
  Target record;
  mov(eax, status);
  mov(scratch1, THREAD_FIELD(qword, lock_top));
  cmp(scratch1, THREAD_FIELD(qword, lock_limit));
  JumpIf(Cond::kAboveOrEqual, slow);
  test(al, Object::kLockedBit);
  JumpIf(Cond::kEqual, is_free, Reach::kNear);
  cmp(object.cvt32(), dword[scratch1 + kNewestLock]);
  JumpIf(Cond::kNotEqual, slow);
  lea(eax, ptr[rbp + LockEntry::kRecursiveBit]);
  Jump(record, Reach::kNear);
  Bind(is_free);
  lea(scratch2.cvt32(), ptr[rax + Object::kLockedBit]);
  lock();
  cmpxchg(status, scratch2.cvt32());
  JumpIf(Cond::kNotEqual, slow);
  mov(eax, ebp);
  Bind(record);
  mov(dword[scratch1 + offsetof(LockEntry, object)], object.cvt32());
  mov(dword[scratch1 + offsetof(LockEntry, frame)], eax);
  add(scratch1, sizeof(LockEntry));
  mov(THREAD_FIELD(qword, lock_top), scratch1);
}

// `top` holds Thread::lock_top, and the newest entry is of `object`.
void Assembler::TryPopLock(Reg64 object, Reg64 top, Reg64 scratch, Target& slow) {
  const Address status = dword[InObject(object, offsetof(Object, status))];
  Target pop_entry;
  sub(top, sizeof(LockEntry));
  test(byte[top + offsetof(LockEntry, frame)], LockEntry::kRecursiveBit);
  JumpIf(Cond::kNotEqual, pop_entry, Reach::kNear);
  mov(eax, status);
  and_(eax, ~Object::kContendedBit);  // So that the exchange fails if a thread must be woken.
  lea(scratch.cvt32(), ptr[rax - Object::kLockedBit]);
  lock();
  cmpxchg(status, scratch.cvt32());
  JumpIf(Cond::kNotEqual, slow);
  Bind(pop_entry);
  mov(THREAD_FIELD(qword, lock_top), top);
}

void Assembler::TryUnlock(Reg64 object, Reg64 scratch1, Reg64 scratch2, Target& slow) {
  mov(scratch1, THREAD_FIELD(qword, lock_top));
  cmp(object.cvt32(), dword[scratch1 + kNewestLock]);
  JumpIf(Cond::kNotEqual, slow);
  TryPopLock(object, scratch1, scratch2, slow);
}

void Assembler::TestLockOfFrame(Reg64 top, int age) {
  mov(edx, dword[top + kNewestLock * (age + 1) + offsetof(LockEntry, frame)]);
  and_(edx, ~LockEntry::kRecursiveBit);
  cmp(edx, ebp);
}

void Assembler::TryUnlockMethod(Target& slow) {
  Target contended;
  Target done;
  mov(rcx, THREAD_FIELD(qword, lock_top));
  TestLockOfFrame(rcx, 0);
  JumpIf(Cond::kNotEqual, slow);
  TestLockOfFrame(rcx, 1);
  JumpIf(Cond::kEqual, slow);
  mov(esi, dword[rcx + kNewestLock]);
  mov(rdi, rax);
  TryPopLock(rsi, rcx, rdx, contended);
  Jump(done, Reach::kNear);
  Bind(contended);
  mov(rax, rdi);
  Jump(slow);
  Bind(done);
  mov(rax, rdi);
}

void Assembler::TestSubtype(const Class* super) {
  if (super->Is(kAccFinal) && !super->is_array()) return cmp(eax, Address32(super));
  if (super->depth < Class::kDisplaySize) {
    return cmp(dword[rax + offsetof(Class, display) + super->depth * sizeof(uint32_t)],
               Address32(super));
  }
  mov(ecx, Address32(super));
  CallFar(stubs.is_secondary_subtype);
}

void Assembler::TestSubtypeOfEcx() {
  Target done;
  movzx(edx, byte[rcx + offsetof(Class, depth)]);
  Target secondary;
  cmp(edx, Class::kDisplaySize);
  JumpIf(Cond::kAboveOrEqual, secondary, Reach::kNear);
  cmp(ecx, dword[rax + rdx * 4 + offsetof(Class, display)]);
  Jump(done, Reach::kNear);
  Bind(secondary);
  CallFar(stubs.is_secondary_subtype);
  Bind(done);
}

void Assembler::CallThroughEntry() {
  mov(eax, dword[rbx + offsetof(Method, entry)]);
  call(rax);
}

void Assembler::JumpThroughEntry() {
  mov(eax, dword[rbx + offsetof(Method, entry)]);
  jmp(rax);
}

void Assembler::CallMethod(const Method* method) {
  mov(ebx, Address32(method));
  CallThroughEntry();
}

void Assembler::CallVirtual(const Method* resolved) {
  mov(ebx, dword[rax + sizeof(Class) + resolved->dispatch_key * sizeof(uint32_t)]);
  CallThroughEntry();
}

void Assembler::CallInterface(const Method* resolved) {
  // Both ways end in one call instruction, so the site has one return address and one prediction.
  mov(edx, dword[rax + offsetof(Class, itable)]);
  mov(ecx, resolved->dispatch_key);
  and_(ecx, dword[rdx + offsetof(Itable, mask)]);
  mov(ebx, Address32(resolved));
  Target hit;
  cmp(ebx, dword[rdx + rcx + sizeof(Itable) + offsetof(Itable::Entry, resolved)]);
  cmove(ebx, dword[rdx + rcx + sizeof(Itable) + offsetof(Itable::Entry, selected)]);
  JumpIf(Cond::kEqual, hit, Reach::kNear);
  CallFar(stubs.search_itable);
  Bind(hit);
  CallThroughEntry();
}

void Assembler::ProbeItable(Target& miss) {
  mov(edx, dword[rax + offsetof(Class, itable)]);
  mov(ecx, dword[rbx + offsetof(Method, dispatch_key)]);
  and_(ecx, dword[rdx + offsetof(Itable, mask)]);
  cmp(ebx, dword[rdx + rcx + sizeof(Itable) + offsetof(Itable::Entry, resolved)]);
  JumpIf(Cond::kNotEqual, miss);
  mov(ebx, dword[rdx + rcx + sizeof(Itable) + offsetof(Itable::Entry, selected)]);
}

void Assembler::TruncateToInteger(Reg64 result, bool to_long, Xmm source, bool from_double) {
  const Xbyak::Reg32e sized(result.getIdx(), to_long ? 64 : 32);
  Target done;
  Target not_a_number;
  from_double ? cvttsd2si(sized, source) : cvttss2si(sized, source);
  cmp(sized, 1);  // Overflows only for the minimum, which the processor gives for any failure.
  JumpIf(Cond::kNoOverflow, done, Reach::kNear);
  from_double ? ucomisd(source, source) : ucomiss(source, source);
  JumpIf(Cond::kParity, not_a_number, Reach::kNear);
  from_double ? movq(result, source) : movd(result.cvt32(), source);
  if (!from_double) movsxd(result, result.cvt32());
  sar(result, 63);
  not_(result);  // Positive: all ones. Negative: zero.
  btc(sized, to_long ? 63 : 31);
  Jump(done, Reach::kNear);
  Bind(not_a_number);
  xor_(result.cvt32(), result.cvt32());
  Bind(done);
}

bool Assembler::Convert(Op op, Reg64 integer, Xmm real) {
  const Reg32 narrow = integer.cvt32();
  // The conversions from integers write only part of `real`, and would wait for its last writer.
  if (IsBetween(op, Op::kI2f, Op::kL2d) && op != Op::kL2i) xorps(real, real);
  switch (op) {
    case Op::kI2f:
      cvtsi2ss(real, narrow);
      return true;
    case Op::kI2d:
      cvtsi2sd(real, narrow);
      return true;
    case Op::kL2f:
      cvtsi2ss(real, integer);
      return true;
    case Op::kL2d:
      cvtsi2sd(real, integer);
      return true;
    case Op::kF2d:
      cvtss2sd(real, real);
      return true;
    case Op::kD2f:
      cvtsd2ss(real, real);
      return true;
    case Op::kI2l:
      movsxd(integer, narrow);
      return false;
    case Op::kL2i:
      mov(narrow, narrow);
      return false;
    case Op::kI2b:
      movsx(narrow, integer.cvt8());
      return false;
    case Op::kI2c:
      movzx(narrow, integer.cvt16());
      return false;
    case Op::kI2s:
      movsx(narrow, integer.cvt16());
      return false;
    default:
      TruncateToInteger(integer, InfoOf(op).pushes == 2, real, InfoOf(op).pops == 2);
      return false;
  }
}

void Assembler::SignOfComparison(Op op, Reg64 result, Reg64 scratch) {
  // An unordered comparison reads as "below", which is right for the forms that end in l.
  Target done;
  if (op == Op::kFcmpg || op == Op::kDcmpg) {
    mov(result.cvt32(), 1);
    JumpIf(Cond::kParity, done, Reach::kNear);
  }
  op == Op::kLcmp ? setg(result.cvt8()) : seta(result.cvt8());
  op == Op::kLcmp ? setl(scratch.cvt8()) : setb(scratch.cvt8());
  sub(result.cvt8(), scratch.cvt8());
  movsx(result.cvt32(), result.cvt8());
  Bind(done);
}

void Assembler::FloatRemainder(bool is_double) {
  if (is_double) return CallFar(stubs.remainder);
  cvtss2sd(xmm0, xmm0);
  cvtss2sd(xmm1, xmm1);
  CallFar(stubs.remainder);
  cvtsd2ss(xmm0, xmm0);
}

void Assembler::Divide(Reg64 divisor, bool is_long, bool wants_remainder) {
  const Xbyak::Reg32e sized(divisor.getIdx(), is_long ? 64 : 32);
  const Xbyak::Reg32e dividend(rax.getIdx(), is_long ? 64 : 32);
  Target by_minus_one;
  Target divided;
  Target done;
  if (is_long) {  // A 64-bit division takes three times as long, and is seldom needed.
    Target wide;
    mov(rdx, rax);
    or_(rdx, divisor);
    shr(rdx, 32);
    JumpIf(Cond::kNotEqual, wide, Reach::kNear);
    div(divisor.cvt32());
    Jump(divided, Reach::kNear);
    Bind(wide);
  }
  cmp(sized, -1);  // idiv would trap on the minimum.
  JumpIf(Cond::kEqual, by_minus_one, Reach::kNear);
  is_long ? cqo() : cdq();
  idiv(sized);
  Bind(divided);
  if (wants_remainder) mov(dividend, Xbyak::Reg32e(rdx.getIdx(), dividend.getBit()));
  Jump(done, Reach::kNear);
  Bind(by_minus_one);
  wants_remainder ? xor_(eax, eax) : neg(dividend);
  Bind(done);
}

}  // namespace siphon
