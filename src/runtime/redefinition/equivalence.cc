#include "runtime/redefinition/equivalence.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "metaspace/attributes.h"

namespace siphon {
namespace {

// Dynamic constants may form a cycle.
constexpr int kDeepestConstant = 12;

// The bytes of an index into the pool that follow the opcode.
int PoolIndexSize(Op op) {
  if (op == Op::kLdc) return 1;
  const bool has_index = op == Op::kLdcW || op == Op::kLdc2W ||
                         IsBetween(op, Op::kGetstatic, Op::kNew) || op == Op::kAnewarray ||
                         op == Op::kCheckcast || op == Op::kInstanceof || op == Op::kMultianewarray;
  return has_index ? 2 : 0;
}

const uint8_t* BootstrapAt(const Class& klass, int number) {
  const uint8_t* entry =
      FindAttribute(klass.attributes, AttributeKind::kBootstrapMethods).data() + 2;
  while (number-- > 0) entry += 4 + 2 * ReadU2(entry + 2);
  return entry;
}

std::vector<uint8_t> Tables(const Code& code, AttributeKind kind) {
  std::vector<uint8_t> entries;
  ForEachAttribute(code.attributes, kind, [&](Bytes table) {
    if (table.size() > 2) entries.insert(entries.end(), table.begin() + 2, table.end());
  });
  return entries;
}

struct Comparison {
  const Class& first;
  const Class& second;

  bool SameConstant(uint16_t i, uint16_t j, int depth = 0) const {
    const ConstantPool& a = first.pool;
    const ConstantPool& b = second.pool;
    if (i >= a.size || j >= b.size || a.tag(i) != b.tag(j) || ++depth > kDeepestConstant) {
      return false;
    }
    const auto same_second = [&] {
      return SameConstant(a.second_index(i), b.second_index(j), depth);
    };
    switch (a.tag(i)) {
      case ConstantTag::kUnused:
        return true;
      case ConstantTag::kUtf8:
      case ConstantTag::kInteger:
      case ConstantTag::kFloat:
        return a.bits32(i) == b.bits32(j);
      case ConstantTag::kLong:
      case ConstantTag::kDouble:
        return a.bits64(i) == b.bits64(j);
      case ConstantTag::kClass:
      case ConstantTag::kString:
      case ConstantTag::kMethodType:
        return same_second();
      case ConstantTag::kMethodHandle:
        return a.first_index(i) == b.first_index(j) && same_second();
      case ConstantTag::kDynamic:
      case ConstantTag::kInvokeDynamic:
        return same_second() && SameBootstrap(BootstrapAt(first, a.first_index(i)),
                                              BootstrapAt(second, b.first_index(j)), depth);
      default:
        return SameConstant(a.first_index(i), b.first_index(j), depth) && same_second();
    }
  }

  bool SameBootstrap(const uint8_t* a, const uint8_t* b, int depth) const {
    const int count = ReadU2(a + 2);
    if (count != ReadU2(b + 2) || !SameConstant(ReadU2(a), ReadU2(b), depth)) return false;
    for (int at = 4; at < 4 + 2 * count; at += 2) {
      if (!SameConstant(ReadU2(a + at), ReadU2(b + at), depth)) return false;
    }
    return true;
  }

  bool SameInstructions(const Code& a, const Code& b) const {
    if (a.length != b.length) return false;
    for (int bci = 0; bci < a.length;) {
      const Instruction old_one(a.bytes(), bci);
      const Instruction new_one(b.bytes(), bci);
      const int index_size = PoolIndexSize(old_one.raw_op());
      const int rest = bci + 1 + index_size;
      bci = old_one.next_bci();
      if (old_one.raw_op() != new_one.raw_op() ||
          !std::equal(a.bytes() + rest, a.bytes() + bci, b.bytes() + rest) ||
          (index_size != 0 && !SameConstant(old_one.pool_index(), new_one.pool_index()))) {
        return false;
      }
    }
    return true;
  }

  bool SameHandlers(const Code& a, const Code& b) const {
    return std::ranges::equal(
        a.handlers(), b.handlers(), [&](const ExceptionHandler& x, const ExceptionHandler& y) {
          return x.start_pc == y.start_pc && x.end_pc == y.end_pc && x.handler_pc == y.handler_pc &&
                 SameConstant(x.catch_type, y.catch_type);
        });
  }

  bool SameVariables(const Code& a, const Code& b, AttributeKind kind) const {
    constexpr size_t kEntrySize = 10, kName = 4, kType = 6;
    const std::vector<uint8_t> x = Tables(a, kind);
    const std::vector<uint8_t> y = Tables(b, kind);
    if (x.size() != y.size()) return false;
    for (size_t at = 0; at + 2 <= x.size(); at += 2) {
      const bool is_index = at % kEntrySize == kName || at % kEntrySize == kType;
      const uint16_t i = ReadU2(&x[at]);
      const uint16_t j = ReadU2(&y[at]);
      if (is_index ? !SameConstant(i, j) : i != j) return false;
    }
    return true;
  }
};

}  // namespace

bool HaveSameInstructions(const Method& first, const Method& second) {
  if (first.code == nullptr || second.code == nullptr) return first.code == second.code;
  const Comparison comparison{*first.version(), *second.version()};
  return comparison.SameInstructions(*first.code, *second.code) &&
         comparison.SameHandlers(*first.code, *second.code);
}

bool HaveSameCode(const Method& first, const Method& second) {
  if (!HaveSameInstructions(first, second)) return false;
  if (first.code == nullptr) return true;
  const Code& a = *first.code;
  const Code& b = *second.code;
  const Comparison comparison{*first.version(), *second.version()};
  using enum AttributeKind;
  return Tables(a, kLineNumberTable) == Tables(b, kLineNumberTable) &&
         comparison.SameVariables(a, b, kLocalVariableTable) &&
         comparison.SameVariables(a, b, kLocalVariableTypeTable);
}

}  // namespace siphon
