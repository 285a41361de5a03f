// Xbyak's encoder, with cheaper labels and the sequences that every tier emits.
#pragma once

#define XBYAK_NO_EXCEPTION
#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include "classfile/bytecodes.h"
#include "codegen/code_cache.h"
#include "codegen/stubs.h"

namespace siphon {

using Xbyak::Address;
using Xbyak::Reg32;
using Xbyak::Reg64;
using Xbyak::RegExp;
using Xbyak::Xmm;

static_assert(sizeof(NarrowRef) == sizeof(uint32_t), "references are moved as dwords");

// In the order of their encoding.
enum class Cond : uint8_t {
  kOverflow,
  kNoOverflow,
  kBelow,
  kAboveOrEqual,
  kEqual,
  kNotEqual,
  kBelowOrEqual,
  kAbove,
  kSign,
  kNoSign,
  kParity,
  kNoParity,
  kLess,
  kGreaterOrEqual,
  kLessOrEqual,
  kGreater,
};
constexpr Cond Negate(Cond condition) { return static_cast<Cond>(static_cast<int>(condition) ^ 1); }

// When a conditional branch is taken, after its operands or its operand and zero were compared.
constexpr Cond ConditionOf(Op branch) {
  constexpr Cond kInOrder[] = {Cond::kEqual,          Cond::kNotEqual, Cond::kLess,
                               Cond::kGreaterOrEqual, Cond::kGreater,  Cond::kLessOrEqual};
  return kInOrder[branch >= Op::kIfnull ? branch - Op::kIfnull : (branch - Op::kIfeq) % 6];
}

// A place to jump to. The jumps that wait for it are chained through their own displacements.
struct Target {
  int32_t position = -1;
  int32_t last_use = -1;
  int32_t last_near_use = -1;
  bool is_bound() const { return position >= 0; }
  bool is_used() const { return last_use >= 0 || last_near_use >= 0; }
};
enum class Reach { kFar, kNear };  // kNear: at most 127 bytes ahead.

#define THREAD_FIELD(size, member) size[r15 + offsetof(::siphon::Thread, member)]

class Assembler : public Xbyak::CodeGenerator {
 public:
  // Writes to a buffer of its own, for Finish().
  explicit Assembler(size_t capacity);
  // Writes straight into the code cache, for stubs that last as long as the VM.
  struct Permanent {};
  explicit Assembler(Permanent);
  ~Assembler() override;

  int offset() const { return static_cast<int>(getSize()); }
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(getCurr()); }  // If permanent.
  // Fills machine_code and far_jumps. False if the buffer overflowed.
  [[nodiscard]] bool Finish(CodeDraft& draft);

  void Bind(Target& target);
  void Jump(Target& target, Reach reach = Reach::kFar);
  void JumpIf(Cond condition, Target& target, Reach reach = Reach::kFar);
  // Four bytes: the distance from their own end to the target. For jump tables and `lea`.
  void Displacement(Target& target);
  void LoadAddress(Reg64 result, Target& target);
  // To an address in the code cache.
  void CallFar(uintptr_t destination);
  void JumpFar(uintptr_t destination);
  void JumpFarIf(Cond condition, uintptr_t destination);
  void CallRuntime(RuntimeCall call) { CallFar(stubs[call]); }
  // A C function that neither collects nor throws. Only in permanent code; clobbers rax.
  void CallLeaf(const void* function);

  // Registers that hold references are zero-extended. Faults if the reference is null.
  static RegExp InObject(Reg64 reference, size_t offset) { return reference * kRefScale + offset; }
  static RegExp Absolute(const void* metadata) { return RegExp(Address32(metadata)); }

  // Loads extend to 32 bits. A boolean is stored as it is given, and a reference without the
  // barrier.
  void Load(BasicType type, Reg64 result, const RegExp& source);
  void Store(BasicType type, const RegExp& destination, Reg64 value);
  // For bastore, which serves both kinds of array and keeps one bit of a boolean.
  void MaskIfBooleanArray(Reg64 value, Reg64 array, Reg64 scratch);
  void StoreLoadFence();

  // Each falls through on success. They leave the header of an array to the caller.
  void TryAllocate(Reg64 result, uint32_t bytes, Reg64 scratch, Target& slow);
  // `words` is the size in units of kRefScale, and is clobbered.
  void TryAllocate(Reg64 result, Reg64 words, Target& slow);
  // Complete, with the header. `length` is zero-extended, may be negative as an int, and is kept.
  void TryAllocateArray(Reg64 result, const Class* array_class, Reg64 length, Reg64 scratch,
                        Target& slow);

  // These clobber rax and both scratch registers, and keep `object`, which is none of them. The
  // first access of TryLock is to the object's header, so it faults on null.
  void TryLock(Reg64 object, Reg64 scratch1, Reg64 scratch2, Target& slow);
  void TryUnlock(Reg64 object, Reg64 scratch1, Reg64 scratch2, Target& slow);
  // Releases the newest lock if this frame took it and no other. Keeps rax; clobbers rcx, rdx, rsi
  // and rdi.
  void TryUnlockMethod(Target& slow);

  // Sets ZF if the Class in eax is a subtype of `super`. May clobber ecx.
  void TestSubtype(const Class* super);
  // The same for the Class in ecx. Clobbers edx.
  void TestSubtypeOfEcx();

  // Through the entry of the Method in ebx. They clobber rax.
  void CallThroughEntry();
  void JumpThroughEntry();
  // With the arguments pushed. The last two take the receiver's Class in eax.
  void CallMethod(const Method* method);
  void CallVirtual(const Method* resolved);
  void CallInterface(const Method* resolved);
  // As those above, in permanent code that a traced thread may run.
  void CallEntry();
  void JumpToEntry();
  // From the resolved Method in ebx and the Class in eax: leaves the selected Method in ebx, or
  // goes to `miss` with both unchanged. Clobbers ecx and edx.
  void ProbeItable(Target& miss);

  // f2i, f2l, d2i and d2l. `source` is kept.
  void TruncateToInteger(Reg64 result, bool to_long, Xmm source, bool from_double);
  // One of i2l to i2s. The operand and the result are each in whichever of the two registers suits
  // their type. True if the result is in `real`.
  bool Convert(Op op, Reg64 integer, Xmm real);
  // Turns the flags of a cmp or ucomis into the result of lcmp, fcmpl, fcmpg, dcmpl or dcmpg.
  void SignOfComparison(Op op, Reg64 result, Reg64 scratch);
  // xmm0 = xmm0 % xmm1. Clobbers the registers that C does.
  void FloatRemainder(bool is_double);
  // rax = rax / divisor or rax % divisor. The divisor is not zero, rax or rdx. Clobbers rdx.
  void Divide(Reg64 divisor, bool is_long, bool wants_remainder);

  // Sets ZF if this frame took the lock `age` entries below `top`. Clobbers edx.
  void TestLockOfFrame(Reg64 top, int age);

 private:
  explicit Assembler(std::span<uint8_t> room);
  void EntrySite(bool is_call);
  bool IsNear(const Target& target, Reach reach) const;
  void TryPopLock(Reg64 object, Reg64 top, Reg64 scratch, Target& slow);
  void FarDisplacement(uintptr_t destination);
  void NearDisplacement(Target& target);

  bool is_permanent_ = false;
  std::vector<uint32_t> far_jumps_;
};

// At a safepoint. Makes each CallEntry() and JumpToEntry() go to `stub`, or with 0 to the entry.
void DivertEntrySites(uintptr_t stub);

}  // namespace siphon
