// Makes the interpreter's copy of a method's bytecode.
#include <algorithm>

#include "codegen/method_state.h"
#include "interpreter/interpreter.h"
#include "interpreter/quick_ops.h"
#include "metaspace/intrinsics.h"

namespace siphon {
namespace {

void Write(uint8_t* at, Quick op) { *at = static_cast<uint8_t>(op); }

void TranslateLocalAccess(const Instruction& instruction, uint8_t* at, int argument_slots) {
  const Op op = instruction.op();
  const bool is_load = op <= Op::kAload;
  const int slots = op == Op::kIinc ? 1 : InfoOf(op).pops + InfoOf(op).pushes;
  const int distance = LocalDistance(instruction.local(), slots, argument_slots);
  if (instruction.length() == 1) {
    const Quick first = is_load ? Quick::kLoadShort : Quick::kStoreShort;
    return Write(at, first + ((slots - 1) * kShortDistances + distance));
  }
  if (distance > UINT8_MAX) return;
  at[1] = distance;
  if (op == Op::kIinc) return Write(at, Quick::kIncrement);
  Write(at, (is_load ? Quick::kLoad : Quick::kStore) + (slots - 1));
}

void TranslateConstant(const Instruction& instruction, uint8_t* at, const ConstantPool& pool) {
  const int wide = instruction.op() == Op::kLdcW ? 1 : 0;
  switch (pool.tag(instruction.pool_index())) {
    case ConstantTag::kInteger:
    case ConstantTag::kFloat:
      return Write(at, Quick::kLoadBits + wide);
    case ConstantTag::kLong:
    case ConstantTag::kDouble:
      return Write(at, Quick::kLoadPairBits);
    case ConstantTag::kClass:
      return Write(at, Quick::kLoadMirror + wide);
    case ConstantTag::kDynamic:
      return;
    default:
      return Write(at, Quick::kLoadRoot + wide);
  }
}

void TranslateReturn(const Method& method, bool uses_locks, uint8_t* at) {
  const BasicType type = method.result_type;
  if (method.intrinsic == Intrinsic::kObjectInit) {
    Write(at, Quick::kReturnFromObjectInit);
  } else if (uses_locks || type == BasicType::kByte || type == BasicType::kChar ||
             type == BasicType::kShort) {
    Write(at, Quick::kReturnChecked);
  } else if (type == BasicType::kBoolean) {
    Write(at, Quick::kReturnBoolean);
  }
}

bool UsesLocks(const Method& method) {
  if (method.Is(kAccSynchronized)) return true;
  const uint8_t* bytes = method.code->bytes();
  const uint8_t* end = bytes + method.code->length;
  // An operand that looks like the opcode costs only a needless check.
  return std::find(bytes, end, static_cast<uint8_t>(Op::kMonitorenter)) != end;
}

}  // namespace

void TranslateBytecode(MethodState& state) {
  const Method& method = *state.method;
  const Code& code = *method.code;
  const bool uses_locks = UsesLocks(method);
  std::copy_n(code.bytes(), code.length, state.quick_code());
  for (int bci = 0; bci < code.length;) {
    const Instruction instruction(code.bytes(), bci);
    uint8_t* at = state.quick_code() + bci;
    const int length = instruction.length();
    bci += length;
    const Op op = instruction.op();
    if (instruction.is_wide()) {
      std::swap(at[2], at[3]);
      if (op == Op::kIinc) std::swap(at[4], at[5]);
    } else if (IsBetween(op, Op::kIload, Op::kAload) || IsBetween(op, Op::kIstore, Op::kAstore) ||
               op == Op::kIinc) {
      TranslateLocalAccess(instruction, at, method.argument_slots);
    } else if (IsReturn(op)) {
      TranslateReturn(method, uses_locks, at);
    } else if (op == Op::kGotoW) {
      std::reverse(at + 1, at + 5);
    } else if (!IsSwitch(op)) {
      if (length >= 3) std::swap(at[1], at[2]);
      if (IsBetween(op, Op::kLdc, Op::kLdc2W))
        TranslateConstant(instruction, at, method.version()->pool);
    }
  }
}

}  // namespace siphon
