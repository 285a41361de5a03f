#include "codegen/x64/intrinsic_stubs.h"

#include "codegen/frame.h"
#include "codegen/stub_generator.h"
#include "codegen/x64/assembler.h"
#include "codegen/x64/barrier_emitter.h"
#include "codegen/x64/short_moves.h"
#include "metaspace/intrinsics.h"
#include "runtime/objects/array_copy.h"
#include "thread/continuation.h"

namespace siphon {
namespace {

uint32_t entries[static_cast<int>(Intrinsic::kCount)];

class IntrinsicGenerator : public Assembler {
 public:
  IntrinsicGenerator() : Assembler(Permanent{}) {}

  void Generate() {
    stubs.intrinsics_start = address();
    using enum BasicType;
#define SIPHON_EMIT_OWN
#define SIPHON_EMIT_ROUTINE
#define SIPHON_EMIT_STUB(call) Begin(row), call;
#define SIPHON_EMIT(id, name, descriptor, versions, entry, optimizer) \
  {                                                                   \
    [[maybe_unused]] constexpr Intrinsic row = Intrinsic::id;         \
    SIPHON_EMIT_##entry                                               \
  }
    SIPHON_INTRINSICS(SIPHON_ANY_CLASS, SIPHON_EMIT)
    stubs.intrinsics_end = address();
  }

 private:
  void Begin(Intrinsic id) {
    align(16);
    entries[static_cast<int>(id)] = address();
  }
  // Counted from the last one pushed.
  RegExp Argument(int slot) const { return rsp + (slot + 1) * kSlotSize; }
  void Return(int slots) { ret(slots * kSlotSize); }
  void ToNativeIf(Cond condition) { JumpFarIf(condition, stubs.native_entry); }

  // The offsets are not known yet, so they are read where the VM keeps them.
  void LoadCoreField(Reg64 reference, const uint32_t& offset) {
    mov(rdx, reinterpret_cast<uintptr_t>(&offset));
    mov(edx, dword[rdx]);
    mov(reference.cvt32(), dword[rdx + reference * kRefScale]);
  }

  // Of the Method in ebx.
  void LoadReceiver() {
    movzx(eax, word[rbx + offsetof(Method, argument_slots)]);
    mov(eax, dword[rsp + rax * 8]);
    test(eax, eax);
    JumpFarIf(Cond::kEqual, stubs[RuntimeCall::kThrowNullPointer]);
  }

  void PopMemberName() {
    pop(rcx);
    mov(ebx, dword[rsp]);
    mov(qword[rsp], rcx);
    LoadCoreField(rbx, core.offsets.member_target);
  }

  void InvokeBasic() {
    LoadReceiver();
    LoadCoreField(rax, core.offsets.handle_form);
    LoadCoreField(rax, core.offsets.form_entry);
    LoadCoreField(rax, core.offsets.member_target);
    mov(ebx, eax);
    JumpToEntry();
  }

  void LinkToStatic() {
    PopMemberName();
    JumpToEntry();
  }

  void LinkToSpecial() {
    PopMemberName();
    LoadReceiver();
    JumpToEntry();
  }

  void LinkToSelected() {
    Target direct;
    PopMemberName();
    LoadReceiver();
    mov(eax, dword[InObject(rax, 0)]);
    cmp(byte[rbx + offsetof(Method, dispatch)], static_cast<int>(Dispatch::kVtable));
    JumpFarIf(Cond::kAbove, stubs.itable_miss);
    JumpIf(Cond::kBelow, direct, Reach::kNear);
    mov(ebx, dword[rbx + offsetof(Method, dispatch_key)]);
    mov(ebx, dword[rax + rbx * 4 + sizeof(Class)]);
    Bind(direct);
    JumpToEntry();
  }

  void IdentityHash() {
    mov(eax, dword[Argument(0)]);
    test(eax, eax);
    ToNativeIf(Cond::kEqual);
    mov(eax, dword[InObject(rax, offsetof(Object, status))]);
    shr(eax, Object::kHashShift);
    ToNativeIf(Cond::kEqual);
    Return(1);
  }

  void GetClass() {
    mov(eax, dword[Argument(0)]);
    mov(eax, dword[InObject(rax, 0)]);
    mov(eax, dword[rax + offsetof(Class, mirror)]);
    mov(eax, dword[rax]);
    Return(1);
  }

  void LoadThreadRoot(size_t offset) {
    mov(eax, dword[r15 + offset]);
    ret();
  }
  void StoreThreadRoot(size_t offset, int slots) {
    mov(eax, dword[Argument(0)]);
    mov(dword[r15 + offset], eax);
    Return(slots);
  }
  void CurrentThread() { LoadThreadRoot(offsetof(Thread, current_thread)); }
  void CarrierThread() { LoadThreadRoot(offsetof(Thread, java_thread)); }
  void ScopedValueCache() { LoadThreadRoot(offsetof(Thread, scoped_value_cache)); }
  void SetCurrentThread() { StoreThreadRoot(offsetof(Thread, current_thread), 2); }
  void SetScopedValueCache() { StoreThreadRoot(offsetof(Thread, scoped_value_cache), 1); }

  // The native method throws if the count cannot change so.
  void ChangePinCount(int change) {
    Target done;
    mov(rax, THREAD_FIELD(qword, continuation));
    test(rax, rax);
    JumpIf(Cond::kEqual, done, Reach::kNear);
    mov(ecx, dword[rax + offsetof(ContinuationEntry, pin_count)]);
    add(ecx, change);
    ToNativeIf(Cond::kSign);
    mov(dword[rax + offsetof(ContinuationEntry, pin_count)], ecx);
    Bind(done);
    ret();
  }

  void RefersTo() {
    mov(ecx, dword[Argument(1)]);
    const RegExp referent = InObject(rcx, offsetof(ReferenceObject, referent));
    BarrierEmitter(*this).BeforeWeakLoad(rcx, referent);
    mov(ecx, dword[referent]);
    cmp(ecx, dword[Argument(0)]);
    ReturnWhether(Cond::kEqual, 2);
  }

  void ArrayCopy() {
    int slot = 5;
    for (const Reg32& argument : {edi, esi, edx, ecx, r8d}) mov(argument, dword[Argument(--slot)]);
    cmp(r8d, kMostCopiedWithoutPoll / sizeof(int64_t));
    ToNativeIf(Cond::kAbove);
    CallFar(stubs.try_array_copy);
    test(eax, eax);
    ToNativeIf(Cond::kEqual);
    Return(5);
  }

  void ReturnWhether(Cond condition, int slots) {
    db(0x0f);  // setcc al
    db(0x90 + static_cast<int>(condition));
    db(0xc0);
    movzx(eax, al);
    Return(slots);
  }

  void LoadDescribed(Reg64 result, int slot) {
    mov(result.cvt32(), dword[Argument(slot)]);
    mov(result.cvt32(), dword[InObject(result, offsetof(Mirror, described))]);
  }

  void IsInstance() {
    Target is_null;
    mov(eax, dword[Argument(0)]);
    test(eax, eax);
    JumpIf(Cond::kEqual, is_null, Reach::kNear);
    mov(eax, dword[InObject(rax, 0)]);
    LoadDescribed(rcx, 1);
    TestSubtypeOfEcx();
    ReturnWhether(Cond::kEqual, 2);
    Bind(is_null);
    Return(2);
  }

  void IsArray() {
    LoadDescribed(rax, 0);
    cmp(byte[rax + offsetof(Class, kind)], static_cast<int>(ObjectKind::kPrimitiveArray));
    ReturnWhether(Cond::kAboveOrEqual, 1);
  }

  void IsPrimitive() {
    LoadDescribed(rax, 0);
    cmp(byte[rax + offsetof(Class, kind)], static_cast<int>(ObjectKind::kPrimitive));
    ReturnWhether(Cond::kEqual, 1);
  }

  void IsInterface() {
    LoadDescribed(rax, 0);
    test(word[rax + offsetof(Class, access_flags)], kAccInterface);
    ReturnWhether(Cond::kNotEqual, 1);
  }

  void HasClassFlag(Class::Flag flag) {
    LoadDescribed(rax, 0);
    test(word[rax + offsetof(Class, flags)], flag);
    ReturnWhether(Cond::kNotEqual, 1);
  }

  void GetSuperclass() {
    Target done;
    LoadDescribed(rcx, 0);
    cmp(byte[rcx + offsetof(Class, kind)], static_cast<int>(ObjectKind::kPrimitiveArray));
    ToNativeIf(Cond::kAboveOrEqual);
    xor_(eax, eax);
    test(word[rcx + offsetof(Class, access_flags)], kAccInterface);
    JumpIf(Cond::kNotEqual, done, Reach::kNear);
    or_(eax, dword[rcx + offsetof(Class, super)]);
    JumpIf(Cond::kEqual, done, Reach::kNear);
    mov(eax, dword[rax + offsetof(Class, mirror)]);
    mov(eax, dword[rax]);
    Bind(done);
    Return(1);
  }

  void LoadUnsafeAddress(Reg64 result, int offset_slot) {
    mov(result.cvt32(), dword[Argument(offset_slot + 2)]);
    shl(result, kRefShift);
    add(result, qword[Argument(offset_slot)]);
  }

  void WriteFewBytes(ShortMove move, int slots) {
    cmp(rdx, kMostShortMoveBytes);
    ToNativeIf(Cond::kAbove);
    EmitShortMove(*this, move, [&] { Return(slots); });
  }

  void CopyMemory() {
    LoadUnsafeAddress(rsi, 5);
    LoadUnsafeAddress(rdi, 2);
    mov(rdx, qword[Argument(0)]);
    WriteFewBytes(ShortMove::kCopy, 9);
  }

  void SetMemory() {
    LoadUnsafeAddress(rdi, 3);
    mov(rdx, qword[Argument(1)]);
    movzx(ecx, byte[Argument(0)]);
    mov(rax, 0x0101'0101'0101'0101);
    imul(rax, rcx);
    movq(xmm0, rax);
    punpcklqdq(xmm0, xmm0);
    WriteFewBytes(ShortMove::kFill, 7);
  }

  void SameBits(int slots) {
    slots == 2 ? mov(rax, qword[Argument(0)]) : mov(eax, dword[Argument(0)]);
    Return(slots);
  }

  void Sqrt() {
    movsd(xmm0, qword[Argument(0)]);
    sqrtsd(xmm0, xmm0);
    movq(rax, xmm0);
    Return(2);
  }

  void FullFence() {
    StoreLoadFence();
    Return(1);
  }

  // The arguments are the Unsafe, an object or null, an offset, and `value_slots` more.
  RegExp UnsafePlace(int value_slots) {
    mov(ecx, dword[Argument(value_slots + 2)]);
    mov(rdx, qword[Argument(value_slots)]);
    return rdx + rcx * kRefScale;
  }

  void UnsafeStore(BasicType type, const RegExp& place, BarrierEmitter::Emit store) {
    type == BasicType::kReference ? BarrierEmitter(*this).Store(place, {}, rdx, store) : store();
  }

  void NormalizeBoolean(BasicType type) {
    if (type != BasicType::kBoolean) return;
    test(al, al);
    setne(al);
    movzx(eax, al);
  }

  static BasicType SlotType(BasicType type) {
    return SlotCount(type) == 2 ? BasicType::kLong : BasicType::kInt;
  }

  void UnsafeGet(BasicType type) {
    const RegExp place = UnsafePlace(0);
    if (type == BasicType::kReference) BarrierEmitter(*this).BeforeWeakLoad(rcx, place);
    Load(type, rax, place);
    NormalizeBoolean(type);
    Return(4);
  }

  void UnsafePut(BasicType type, bool is_volatile = false) {
    const int slots = SlotCount(type);
    const RegExp place = UnsafePlace(slots);
    Load(SlotType(type), rax, Argument(0));
    NormalizeBoolean(type);
    UnsafeStore(type, place, [&] { Store(type, place, rax); });
    if (is_volatile) StoreLoadFence();
    Return(4 + slots);
  }
  void UnsafePutVolatile(BasicType type) { UnsafePut(type, /*is_volatile=*/true); }

  void UnsafeCompareAndExchange(BasicType type, bool gives_success = false) {
    const int slots = SlotCount(type);
    const RegExp place = UnsafePlace(2 * slots);
    if (type == BasicType::kReference && !gives_success)
      BarrierEmitter(*this).BeforeWeakLoad(rcx, place);
    Load(SlotType(type), rax, Argument(slots));
    Load(SlotType(type), rsi, Argument(0));
    UnsafeStore(type, place, [&] {
      lock();
      slots == 2 ? cmpxchg(qword[place], rsi) : cmpxchg(dword[place], esi);
      if (gives_success) {
        sete(al);
        movzx(eax, al);
      }
    });
    Return(4 + 2 * slots);
  }
  void UnsafeCompareAndSet(BasicType type) {
    UnsafeCompareAndExchange(type, /*gives_success=*/true);
  }
};

}  // namespace

void GenerateIntrinsicStubs() { IntrinsicGenerator().Generate(); }

uintptr_t IntrinsicStub(Intrinsic id) { return entries[static_cast<int>(id)]; }

}  // namespace siphon
