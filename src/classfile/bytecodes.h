// The one table of bytecodes (JVMS 6.5), and a reader of verified instructions.
#pragma once

#include <cstdint>

#include "classfile/constants.h"

// In order of opcode: enumerator, mnemonic, length (0: varies), slots popped and pushed (-1:
// varies).
// clang-format off
#define SIPHON_BYTECODES(V) \
  V(kNop, "nop", 1, 0, 0)                           V(kAconstNull, "aconst_null", 1, 0, 1) \
  V(kIconstM1, "iconst_m1", 1, 0, 1)                V(kIconst0, "iconst_0", 1, 0, 1) \
  V(kIconst1, "iconst_1", 1, 0, 1)                  V(kIconst2, "iconst_2", 1, 0, 1) \
  V(kIconst3, "iconst_3", 1, 0, 1)                  V(kIconst4, "iconst_4", 1, 0, 1) \
  V(kIconst5, "iconst_5", 1, 0, 1)                  V(kLconst0, "lconst_0", 1, 0, 2) \
  V(kLconst1, "lconst_1", 1, 0, 2)                  V(kFconst0, "fconst_0", 1, 0, 1) \
  V(kFconst1, "fconst_1", 1, 0, 1)                  V(kFconst2, "fconst_2", 1, 0, 1) \
  V(kDconst0, "dconst_0", 1, 0, 2)                  V(kDconst1, "dconst_1", 1, 0, 2) \
  V(kBipush, "bipush", 2, 0, 1)                     V(kSipush, "sipush", 3, 0, 1) \
  V(kLdc, "ldc", 2, 0, 1)                           V(kLdcW, "ldc_w", 3, 0, 1) \
  V(kLdc2W, "ldc2_w", 3, 0, 2)                      V(kIload, "iload", 2, 0, 1) \
  V(kLload, "lload", 2, 0, 2)                       V(kFload, "fload", 2, 0, 1) \
  V(kDload, "dload", 2, 0, 2)                       V(kAload, "aload", 2, 0, 1) \
  V(kIload0, "iload_0", 1, 0, 1)                    V(kIload1, "iload_1", 1, 0, 1) \
  V(kIload2, "iload_2", 1, 0, 1)                    V(kIload3, "iload_3", 1, 0, 1) \
  V(kLload0, "lload_0", 1, 0, 2)                    V(kLload1, "lload_1", 1, 0, 2) \
  V(kLload2, "lload_2", 1, 0, 2)                    V(kLload3, "lload_3", 1, 0, 2) \
  V(kFload0, "fload_0", 1, 0, 1)                    V(kFload1, "fload_1", 1, 0, 1) \
  V(kFload2, "fload_2", 1, 0, 1)                    V(kFload3, "fload_3", 1, 0, 1) \
  V(kDload0, "dload_0", 1, 0, 2)                    V(kDload1, "dload_1", 1, 0, 2) \
  V(kDload2, "dload_2", 1, 0, 2)                    V(kDload3, "dload_3", 1, 0, 2) \
  V(kAload0, "aload_0", 1, 0, 1)                    V(kAload1, "aload_1", 1, 0, 1) \
  V(kAload2, "aload_2", 1, 0, 1)                    V(kAload3, "aload_3", 1, 0, 1) \
  V(kIaload, "iaload", 1, 2, 1)                     V(kLaload, "laload", 1, 2, 2) \
  V(kFaload, "faload", 1, 2, 1)                     V(kDaload, "daload", 1, 2, 2) \
  V(kAaload, "aaload", 1, 2, 1)                     V(kBaload, "baload", 1, 2, 1) \
  V(kCaload, "caload", 1, 2, 1)                     V(kSaload, "saload", 1, 2, 1) \
  V(kIstore, "istore", 2, 1, 0)                     V(kLstore, "lstore", 2, 2, 0) \
  V(kFstore, "fstore", 2, 1, 0)                     V(kDstore, "dstore", 2, 2, 0) \
  V(kAstore, "astore", 2, 1, 0)                     V(kIstore0, "istore_0", 1, 1, 0) \
  V(kIstore1, "istore_1", 1, 1, 0)                  V(kIstore2, "istore_2", 1, 1, 0) \
  V(kIstore3, "istore_3", 1, 1, 0)                  V(kLstore0, "lstore_0", 1, 2, 0) \
  V(kLstore1, "lstore_1", 1, 2, 0)                  V(kLstore2, "lstore_2", 1, 2, 0) \
  V(kLstore3, "lstore_3", 1, 2, 0)                  V(kFstore0, "fstore_0", 1, 1, 0) \
  V(kFstore1, "fstore_1", 1, 1, 0)                  V(kFstore2, "fstore_2", 1, 1, 0) \
  V(kFstore3, "fstore_3", 1, 1, 0)                  V(kDstore0, "dstore_0", 1, 2, 0) \
  V(kDstore1, "dstore_1", 1, 2, 0)                  V(kDstore2, "dstore_2", 1, 2, 0) \
  V(kDstore3, "dstore_3", 1, 2, 0)                  V(kAstore0, "astore_0", 1, 1, 0) \
  V(kAstore1, "astore_1", 1, 1, 0)                  V(kAstore2, "astore_2", 1, 1, 0) \
  V(kAstore3, "astore_3", 1, 1, 0)                  V(kIastore, "iastore", 1, 3, 0) \
  V(kLastore, "lastore", 1, 4, 0)                   V(kFastore, "fastore", 1, 3, 0) \
  V(kDastore, "dastore", 1, 4, 0)                   V(kAastore, "aastore", 1, 3, 0) \
  V(kBastore, "bastore", 1, 3, 0)                   V(kCastore, "castore", 1, 3, 0) \
  V(kSastore, "sastore", 1, 3, 0)                   V(kPop, "pop", 1, 1, 0) \
  V(kPop2, "pop2", 1, 2, 0)                         V(kDup, "dup", 1, 1, 2) \
  V(kDupX1, "dup_x1", 1, 2, 3)                      V(kDupX2, "dup_x2", 1, 3, 4) \
  V(kDup2, "dup2", 1, 2, 4)                         V(kDup2X1, "dup2_x1", 1, 3, 5) \
  V(kDup2X2, "dup2_x2", 1, 4, 6)                    V(kSwap, "swap", 1, 2, 2) \
  V(kIadd, "iadd", 1, 2, 1)                         V(kLadd, "ladd", 1, 4, 2) \
  V(kFadd, "fadd", 1, 2, 1)                         V(kDadd, "dadd", 1, 4, 2) \
  V(kIsub, "isub", 1, 2, 1)                         V(kLsub, "lsub", 1, 4, 2) \
  V(kFsub, "fsub", 1, 2, 1)                         V(kDsub, "dsub", 1, 4, 2) \
  V(kImul, "imul", 1, 2, 1)                         V(kLmul, "lmul", 1, 4, 2) \
  V(kFmul, "fmul", 1, 2, 1)                         V(kDmul, "dmul", 1, 4, 2) \
  V(kIdiv, "idiv", 1, 2, 1)                         V(kLdiv, "ldiv", 1, 4, 2) \
  V(kFdiv, "fdiv", 1, 2, 1)                         V(kDdiv, "ddiv", 1, 4, 2) \
  V(kIrem, "irem", 1, 2, 1)                         V(kLrem, "lrem", 1, 4, 2) \
  V(kFrem, "frem", 1, 2, 1)                         V(kDrem, "drem", 1, 4, 2) \
  V(kIneg, "ineg", 1, 1, 1)                         V(kLneg, "lneg", 1, 2, 2) \
  V(kFneg, "fneg", 1, 1, 1)                         V(kDneg, "dneg", 1, 2, 2) \
  V(kIshl, "ishl", 1, 2, 1)                         V(kLshl, "lshl", 1, 3, 2) \
  V(kIshr, "ishr", 1, 2, 1)                         V(kLshr, "lshr", 1, 3, 2) \
  V(kIushr, "iushr", 1, 2, 1)                       V(kLushr, "lushr", 1, 3, 2) \
  V(kIand, "iand", 1, 2, 1)                         V(kLand, "land", 1, 4, 2) \
  V(kIor, "ior", 1, 2, 1)                           V(kLor, "lor", 1, 4, 2) \
  V(kIxor, "ixor", 1, 2, 1)                         V(kLxor, "lxor", 1, 4, 2) \
  V(kIinc, "iinc", 3, 0, 0)                         V(kI2l, "i2l", 1, 1, 2) \
  V(kI2f, "i2f", 1, 1, 1)                           V(kI2d, "i2d", 1, 1, 2) \
  V(kL2i, "l2i", 1, 2, 1)                           V(kL2f, "l2f", 1, 2, 1) \
  V(kL2d, "l2d", 1, 2, 2)                           V(kF2i, "f2i", 1, 1, 1) \
  V(kF2l, "f2l", 1, 1, 2)                           V(kF2d, "f2d", 1, 1, 2) \
  V(kD2i, "d2i", 1, 2, 1)                           V(kD2l, "d2l", 1, 2, 2) \
  V(kD2f, "d2f", 1, 2, 1)                           V(kI2b, "i2b", 1, 1, 1) \
  V(kI2c, "i2c", 1, 1, 1)                           V(kI2s, "i2s", 1, 1, 1) \
  V(kLcmp, "lcmp", 1, 4, 1)                         V(kFcmpl, "fcmpl", 1, 2, 1) \
  V(kFcmpg, "fcmpg", 1, 2, 1)                       V(kDcmpl, "dcmpl", 1, 4, 1) \
  V(kDcmpg, "dcmpg", 1, 4, 1)                       V(kIfeq, "ifeq", 3, 1, 0) \
  V(kIfne, "ifne", 3, 1, 0)                         V(kIflt, "iflt", 3, 1, 0) \
  V(kIfge, "ifge", 3, 1, 0)                         V(kIfgt, "ifgt", 3, 1, 0) \
  V(kIfle, "ifle", 3, 1, 0)                         V(kIfIcmpeq, "if_icmpeq", 3, 2, 0) \
  V(kIfIcmpne, "if_icmpne", 3, 2, 0)                V(kIfIcmplt, "if_icmplt", 3, 2, 0) \
  V(kIfIcmpge, "if_icmpge", 3, 2, 0)                V(kIfIcmpgt, "if_icmpgt", 3, 2, 0) \
  V(kIfIcmple, "if_icmple", 3, 2, 0)                V(kIfAcmpeq, "if_acmpeq", 3, 2, 0) \
  V(kIfAcmpne, "if_acmpne", 3, 2, 0)                V(kGoto, "goto", 3, 0, 0) \
  V(kJsr, "jsr", 3, 0, 1)                           V(kRet, "ret", 2, 0, 0) \
  V(kTableswitch, "tableswitch", 0, 1, 0)           V(kLookupswitch, "lookupswitch", 0, 1, 0) \
  V(kIreturn, "ireturn", 1, 1, 0)                   V(kLreturn, "lreturn", 1, 2, 0) \
  V(kFreturn, "freturn", 1, 1, 0)                   V(kDreturn, "dreturn", 1, 2, 0) \
  V(kAreturn, "areturn", 1, 1, 0)                   V(kReturn, "return", 1, 0, 0) \
  V(kGetstatic, "getstatic", 3, -1, -1)             V(kPutstatic, "putstatic", 3, -1, -1) \
  V(kGetfield, "getfield", 3, -1, -1)               V(kPutfield, "putfield", 3, -1, -1) \
  V(kInvokevirtual, "invokevirtual", 3, -1, -1)     V(kInvokespecial, "invokespecial", 3, -1, -1) \
  V(kInvokestatic, "invokestatic", 3, -1, -1)       V(kInvokeinterface, "invokeinterface", 5, -1, -1) \
  V(kInvokedynamic, "invokedynamic", 5, -1, -1)     V(kNew, "new", 3, 0, 1) \
  V(kNewarray, "newarray", 2, 1, 1)                 V(kAnewarray, "anewarray", 3, 1, 1) \
  V(kArraylength, "arraylength", 1, 1, 1)           V(kAthrow, "athrow", 1, 1, 0) \
  V(kCheckcast, "checkcast", 3, 1, 1)               V(kInstanceof, "instanceof", 3, 1, 1) \
  V(kMonitorenter, "monitorenter", 1, 1, 0)         V(kMonitorexit, "monitorexit", 1, 1, 0) \
  V(kWide, "wide", 0, -1, -1)                       V(kMultianewarray, "multianewarray", 4, -1, 1) \
  V(kIfnull, "ifnull", 3, 1, 0)                     V(kIfnonnull, "ifnonnull", 3, 1, 0) \
  V(kGotoW, "goto_w", 5, 0, 0)                      V(kJsrW, "jsr_w", 5, 0, 1)
// clang-format on

namespace siphon {

enum class Op : uint8_t {
#define SIPHON_OP(id, mnemonic, length, pops, pushes) id,
  SIPHON_BYTECODES(SIPHON_OP)
#undef SIPHON_OP
};
inline constexpr int kOpCount = static_cast<int>(Op::kJsrW) + 1;

struct OpInfo {
  const char* mnemonic;
  int8_t length;
  int8_t pops;
  int8_t pushes;
};
extern const OpInfo kOpInfo[kOpCount];

inline const OpInfo& InfoOf(Op op) { return kOpInfo[static_cast<int>(op)]; }
constexpr bool IsBetween(Op op, Op first, Op last) { return first <= op && op <= last; }
constexpr int operator-(Op op, Op base) { return static_cast<int>(op) - static_cast<int>(base); }
constexpr Op operator+(Op base, int step) { return static_cast<Op>(static_cast<int>(base) + step); }

constexpr bool IsConditionalBranch(Op op) {
  return IsBetween(op, Op::kIfeq, Op::kIfAcmpne) || op == Op::kIfnull || op == Op::kIfnonnull;
}
constexpr bool IsGoto(Op op) { return op == Op::kGoto || op == Op::kGotoW; }
constexpr bool IsSwitch(Op op) { return op == Op::kTableswitch || op == Op::kLookupswitch; }
constexpr bool IsReturn(Op op) { return IsBetween(op, Op::kIreturn, Op::kReturn); }
constexpr bool IsInvoke(Op op) { return IsBetween(op, Op::kInvokevirtual, Op::kInvokedynamic); }
constexpr bool FallsThrough(Op op) {
  return !IsGoto(op) && !IsBetween(op, Op::kRet, Op::kReturn) && op != Op::kAthrow;
}

class Instruction {
 public:
  Instruction(const uint8_t* bytecode, int bci) : at_(bytecode + bci), bci_(bci) {}

  int bci() const { return bci_; }
  Op raw_op() const { return static_cast<Op>(at_[0]); }
  bool is_wide() const { return raw_op() == Op::kWide; }
  // Looks through `wide`, and gives iload for iload_0, astore for astore_3, and so on.
  Op op() const {
    const Op raw = raw_op();
    if (IsBetween(raw, Op::kIload0, Op::kAload3)) return Op::kIload + (raw - Op::kIload0) / 4;
    if (IsBetween(raw, Op::kIstore0, Op::kAstore3)) return Op::kIstore + (raw - Op::kIstore0) / 4;
    return is_wide() ? static_cast<Op>(at_[1]) : raw;
  }
  int length() const {
    const int fixed = InfoOf(raw_op()).length;
    return fixed != 0 ? fixed : VariableLength();
  }
  int next_bci() const { return bci_ + length(); }

  int u1(int offset = 1) const { return at_[offset]; }
  int u2(int offset = 1) const { return ReadU2(at_ + offset); }
  int s1(int offset = 1) const { return static_cast<int8_t>(at_[offset]); }
  int s2(int offset = 1) const { return static_cast<int16_t>(u2(offset)); }
  int s4(int offset = 1) const { return static_cast<int32_t>(ReadU4(at_ + offset)); }

  // Of a load, a store, iinc or ret.
  int local() const {
    const Op raw = raw_op();
    if (IsBetween(raw, Op::kIload0, Op::kAload3)) return (raw - Op::kIload0) % 4;
    if (IsBetween(raw, Op::kIstore0, Op::kAstore3)) return (raw - Op::kIstore0) % 4;
    return is_wide() ? u2(2) : u1();
  }
  int increment() const { return is_wide() ? s2(4) : s1(2); }
  uint16_t pool_index() const { return raw_op() == Op::kLdc ? u1() : u2(); }
  int target() const { return bci_ + (raw_op() >= Op::kGotoW ? s4() : s2()); }

  // Of either switch. The keys ascend.
  int default_target() const { return bci_ + SwitchWord(0); }
  int case_count() const { return is_table() ? SwitchWord(2) - SwitchWord(1) + 1 : SwitchWord(1); }
  int32_t case_key(int i) const { return is_table() ? SwitchWord(1) + i : SwitchWord(2 + 2 * i); }
  int case_target(int i) const { return bci_ + SwitchWord(is_table() ? 3 + i : 3 + 2 * i); }

 private:
  bool is_table() const { return raw_op() == Op::kTableswitch; }
  int32_t SwitchWord(int i) const { return s4(4 - bci_ % 4 + 4 * i); }
  int VariableLength() const {
    if (is_wide()) return op() == Op::kIinc ? 6 : 4;
    return 4 - bci_ % 4 + 4 * (is_table() ? 3 + case_count() : 2 + 2 * case_count());
  }

  const uint8_t* at_;
  int bci_;
};

}  // namespace siphon
