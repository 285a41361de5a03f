#include "service/probe/listing.h"

#include <fmt/core.h>

#include <bit>

#include "classfile/descriptor.h"
#include "service/probe/values.h"

namespace siphon::probe {
namespace {

std::string SwitchText(const Instruction& instruction) {
  std::string text = "{ ";
  for (int i = 0; i < instruction.case_count(); ++i) {
    text += fmt::format("{}: {}, ", instruction.case_key(i), instruction.case_target(i));
  }
  return text + fmt::format("default: {} }}", instruction.default_target());
}

std::string Operands(const Instruction& instruction) {
  const Op op = instruction.op();
  if (instruction.length() == 1) return "";
  if (op == Op::kMultianewarray) return fmt::format("#{}, {}", instruction.u2(), instruction.u1(3));
  if (const int index = ConstantOf(instruction)) return fmt::format("#{}", index);
  if (IsSwitch(op)) return SwitchText(instruction);
  if (op == Op::kIinc) return fmt::format("{}, {}", instruction.local(), instruction.increment());
  if (op == Op::kNewarray) return SourceTypeName({&"ZCFDBSIJ"[instruction.u1() - 4], 1});
  if (op == Op::kBipush) return std::to_string(instruction.s1());
  if (op == Op::kSipush) return std::to_string(instruction.s2());
  const bool is_jump = IsConditionalBranch(op) || IsGoto(op) || op == Op::kJsr || op == Op::kJsrW;
  return std::to_string(is_jump ? instruction.target() : instruction.local());
}

void WriteResolution(Json& out, const ConstantPool& pool, int index) {
  const ConstantTag tag = pool.tag(index);
  if (tag == ConstantTag::kClass) {
    const Class* klass = pool.resolved_class(index);
    out.Text("target", fmt::format("{} @{:#x}", NameOf(klass), Address32(klass)));
  } else if (tag == ConstantTag::kFieldref) {
    const Field* field = pool.resolved_field(index);
    out.Text("target",
             fmt::format("{}.{} +{}", NameOf(field->holder), field->name->view(), field->offset));
  } else if (tag == ConstantTag::kMethodref || tag == ConstantTag::kInterfaceMethodref) {
    const LinkedCall* call = pool.resolved_polymorphic_call(index);
    const Method* method = call != nullptr ? call->target.get() : pool.resolved_method(index);
    const bool is_virtual = method->dispatch == Dispatch::kVtable;
    out.Text("target", fmt::format("{}.{} {}", NameOf(method->holder), method->name->view(),
                                   is_virtual ? fmt::format("vtable[{}]", method->dispatch_key)
                                              : fmt::format("@{:#x}", Address32(method))));
  } else if (Ref<> object = Decode(*pool.resolved_constant(index))) {
    out.Object("constant", [&] { WriteReference(out, object); });
  }
}

}  // namespace

std::string SymbolicText(const ConstantPool& pool, int index) {
  const auto first = [&] { return SymbolicText(pool, pool.first_index(index)); };
  const auto second = [&] { return SymbolicText(pool, pool.second_index(index)); };
  switch (pool.tag(index)) {
    case ConstantTag::kUtf8:
      return std::string(pool.utf8(index)->view());
    case ConstantTag::kInteger:
      return std::to_string(static_cast<int32_t>(pool.bits32(index)));
    case ConstantTag::kFloat:
      return fmt::format("{}f", std::bit_cast<float>(pool.bits32(index)));
    case ConstantTag::kLong:
      return fmt::format("{}L", static_cast<int64_t>(pool.bits64(index)));
    case ConstantTag::kDouble:
      return fmt::format("{}d", std::bit_cast<double>(pool.bits64(index)));
    case ConstantTag::kFieldref:
    case ConstantTag::kMethodref:
    case ConstantTag::kInterfaceMethodref:
      return first() + '.' + second();
    case ConstantTag::kNameAndType:
      return first() + ':' + second();
    case ConstantTag::kDynamic:
    case ConstantTag::kInvokeDynamic:
      return fmt::format("#{}:{}", pool.first_index(index), second());
    default:
      return second();
  }
}

int ConstantOf(const Instruction& instruction) {
  const Op op = instruction.op();
  const bool has_one = IsBetween(op, Op::kLdc, Op::kLdc2W) ||
                       IsBetween(op, Op::kGetstatic, Op::kNew) || op == Op::kAnewarray ||
                       op == Op::kCheckcast || op == Op::kInstanceof || op == Op::kMultianewarray;
  return has_one ? instruction.pool_index() : 0;
}

std::string InstructionText(const Instruction& instruction) {
  const char* name =
      InfoOf(instruction.is_wide() ? instruction.op() : instruction.raw_op()).mnemonic;
  const std::string operands = Operands(instruction);
  return fmt::format("{}{}{}{}", name, instruction.is_wide() ? "_w" : "",
                     operands.empty() ? "" : " ", operands);
}

void WriteConstant(Json& out, const ConstantPool& pool, int index) {
  static constexpr char kTags[][20] = {"",
                                       "Utf8",
                                       "",
                                       "Integer",
                                       "Float",
                                       "Long",
                                       "Double",
                                       "Class",
                                       "String",
                                       "Fieldref",
                                       "Methodref",
                                       "InterfaceMethodref",
                                       "NameAndType",
                                       "",
                                       "",
                                       "MethodHandle",
                                       "MethodType",
                                       "Dynamic",
                                       "InvokeDynamic",
                                       "Module",
                                       "Package"};
  const ConstantTag tag = pool.tag(index);
  out.Number("index", index);
  out.Text("tag", kTags[static_cast<int>(tag)]);
  out.Text("symbol", SymbolicText(pool, index));
  // An InvokeDynamic entry is linked for each instruction, and not in the pool.
  if (tag < ConstantTag::kClass || tag == ConstantTag::kNameAndType ||
      tag > ConstantTag::kDynamic) {
    return;
  }
  const bool is_resolved = LoadAcquire(pool.resolved[index]) != 0;
  out.Bool("resolved", is_resolved);
  if (is_resolved) WriteResolution(out, pool, index);
}

}  // namespace siphon::probe
