#include "codegen/x64/intrinsic_stubs.h"

#include "classfile/descriptor.h"
#include "codegen/frame.h"
#include "codegen/stub_generator.h"
#include "codegen/x64/assembler.h"
#include "metaspace/intrinsics.h"

namespace siphon {
namespace {

constexpr int kIntrinsicCount = static_cast<int>(Intrinsic::kFullFence) + 1;
constexpr int kTypeCount = static_cast<int>(BasicType::kVoid);
// By intrinsic, and for Unsafe's accessors by the type that they access.
uint32_t entries[kIntrinsicCount][kTypeCount];

bool IsUnsafeAccess(Intrinsic intrinsic) {
  return intrinsic >= Intrinsic::kUnsafeGet && intrinsic <= Intrinsic::kUnsafeCompareAndExchange;
}

BasicType AccessedType(const Method& method) {
  ParameterReader in(method.descriptor->view());
  in.Next();
  in.Next();
  return in.done() ? method.result_type : in.NextType();
}

class IntrinsicGenerator : public Assembler {
 public:
  IntrinsicGenerator() : Assembler(Permanent{}) {}

  void Generate() {
    stubs.intrinsics_start = address();
    MethodHandleLinkers();
    ObjectMethods();
    ClassMethods();
    Numbers();
    for (int type = static_cast<int>(BasicType::kBoolean); type < kTypeCount; ++type) {
      UnsafeAccessors(static_cast<BasicType>(type));
    }
    stubs.intrinsics_end = address();
  }

 private:
  void Begin(Intrinsic intrinsic, BasicType type = BasicType{}) {
    align(16);
    entries[static_cast<int>(intrinsic)][static_cast<int>(type)] = address();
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

  void MethodHandleLinkers() {
    Begin(Intrinsic::kInvokeBasic);
    LoadReceiver();
    LoadCoreField(rax, core.offsets.handle_form);
    LoadCoreField(rax, core.offsets.form_entry);
    LoadCoreField(rax, core.offsets.member_target);
    mov(ebx, eax);
    jmp(qword[rbx]);

    Begin(Intrinsic::kLinkToStatic);
    PopMemberName();
    jmp(qword[rbx]);

    Begin(Intrinsic::kLinkToSpecial);
    PopMemberName();
    LoadReceiver();
    jmp(qword[rbx]);

    for (const Intrinsic linker : {Intrinsic::kLinkToVirtual, Intrinsic::kLinkToInterface}) {
      Begin(linker);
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
      jmp(qword[rbx]);
    }
  }

  void ObjectMethods() {
    for (const Intrinsic hash : {Intrinsic::kHashCode, Intrinsic::kIdentityHashCode}) {
      Begin(hash);
      mov(eax, dword[Argument(0)]);
      test(eax, eax);
      ToNativeIf(Cond::kEqual);
      mov(eax, dword[InObject(rax, offsetof(Object, status))]);
      shr(eax, Object::kHashShift);
      ToNativeIf(Cond::kEqual);
      Return(1);
    }

    Begin(Intrinsic::kGetClass);
    mov(eax, dword[Argument(0)]);
    mov(eax, dword[InObject(rax, 0)]);
    mov(eax, dword[rax + offsetof(Class, mirror)]);
    mov(eax, dword[rax]);
    Return(1);

    Begin(Intrinsic::kCurrentThread);
    mov(eax, THREAD_FIELD(dword, java_thread));
    ret();

    Begin(Intrinsic::kReferenceRefersTo);
    mov(ecx, dword[Argument(1)]);
    mov(ecx, dword[InObject(rcx, offsetof(ReferenceObject, referent))]);
    cmp(ecx, dword[Argument(0)]);
    ReturnWhether(Cond::kEqual, 2);

    Begin(Intrinsic::kArrayCopy);
    int slot = 5;
    for (const Reg32& argument : {edi, esi, edx, ecx, r8d}) mov(argument, dword[Argument(--slot)]);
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

  void ClassMethods() {
    Target is_null;
    Begin(Intrinsic::kIsInstance);
    mov(eax, dword[Argument(0)]);
    test(eax, eax);
    JumpIf(Cond::kEqual, is_null, Reach::kNear);
    mov(eax, dword[InObject(rax, 0)]);
    LoadDescribed(rcx, 1);
    TestSubtypeOfEcx();
    ReturnWhether(Cond::kEqual, 2);
    Bind(is_null);
    Return(2);

    Begin(Intrinsic::kIsArray);
    LoadDescribed(rax, 0);
    cmp(byte[rax + offsetof(Class, kind)], static_cast<int>(ObjectKind::kPrimitiveArray));
    ReturnWhether(Cond::kAboveOrEqual, 1);

    Begin(Intrinsic::kIsPrimitive);
    LoadDescribed(rax, 0);
    cmp(byte[rax + offsetof(Class, kind)], static_cast<int>(ObjectKind::kPrimitive));
    ReturnWhether(Cond::kEqual, 1);

    Begin(Intrinsic::kIsInterface);
    LoadDescribed(rax, 0);
    test(word[rax + offsetof(Class, access_flags)], kAccInterface);
    ReturnWhether(Cond::kNotEqual, 1);
  }

  void Numbers() {
    for (const Intrinsic cast : {Intrinsic::kFloatToRawIntBits, Intrinsic::kIntBitsToFloat}) {
      Begin(cast);
      mov(eax, dword[Argument(0)]);
      Return(1);
    }
    for (const Intrinsic cast : {Intrinsic::kDoubleToRawLongBits, Intrinsic::kLongBitsToDouble}) {
      Begin(cast);
      mov(rax, qword[Argument(0)]);
      Return(2);
    }
    Begin(Intrinsic::kSqrt);
    movsd(xmm0, qword[Argument(0)]);
    sqrtsd(xmm0, xmm0);
    movq(rax, xmm0);
    Return(2);

    for (const Intrinsic fence : {Intrinsic::kLoadFence, Intrinsic::kStoreFence}) {
      Begin(fence);
      Return(1);
    }
    Begin(Intrinsic::kFullFence);
    StoreLoadFence();
    Return(1);
  }

  // The arguments are the Unsafe, an object or null, an offset, and `value_slots` more.
  RegExp UnsafePlace(int value_slots) {
    mov(ecx, dword[Argument(value_slots + 2)]);
    mov(rdx, qword[Argument(value_slots)]);
    return rdx + rcx * kRefScale;
  }

  void NormalizeBoolean(BasicType type) {
    if (type != BasicType::kBoolean) return;
    test(al, al);
    setne(al);
    movzx(eax, al);
  }

  void UnsafeAccessors(BasicType type) {
    const int slots = SlotCount(type);
    const BasicType slot_type = slots == 2 ? BasicType::kLong : BasicType::kInt;
    for (const Intrinsic get : {Intrinsic::kUnsafeGet, Intrinsic::kUnsafeGetVolatile}) {
      Begin(get, type);
      Load(type, rax, UnsafePlace(0));
      NormalizeBoolean(type);
      Return(4);
    }
    for (const Intrinsic put : {Intrinsic::kUnsafePut, Intrinsic::kUnsafePutVolatile}) {
      Begin(put, type);
      const RegExp place = UnsafePlace(slots);
      Load(slot_type, rax, Argument(0));
      NormalizeBoolean(type);
      Store(type, place, rax);
      if (type == BasicType::kReference) MarkCard(place, rdx);
      if (put == Intrinsic::kUnsafePutVolatile) StoreLoadFence();
      Return(4 + slots);
    }
    if (type < BasicType::kInt) return;
    for (const Intrinsic swap :
         {Intrinsic::kUnsafeCompareAndSet, Intrinsic::kUnsafeCompareAndExchange}) {
      Begin(swap, type);
      const RegExp place = UnsafePlace(2 * slots);
      Load(slot_type, rax, Argument(slots));
      Load(slot_type, rsi, Argument(0));
      lock();
      slots == 2 ? cmpxchg(qword[place], rsi) : cmpxchg(dword[place], esi);
      if (swap == Intrinsic::kUnsafeCompareAndSet) {
        sete(al);
        movzx(eax, al);
      }
      if (type == BasicType::kReference) MarkCard(place, rdx);
      Return(4 + 2 * slots);
    }
  }
};

}  // namespace

void GenerateIntrinsicStubs() { IntrinsicGenerator().Generate(); }

uintptr_t IntrinsicEntry(const Method& method) {
  const int intrinsic = static_cast<int>(method.intrinsic);
  if (intrinsic == 0 || intrinsic >= kIntrinsicCount || !method.Is(kAccNative)) return 0;
  const BasicType type = IsUnsafeAccess(method.intrinsic) ? AccessedType(method) : BasicType{};
  return entries[intrinsic][static_cast<int>(type)];
}

}  // namespace siphon
