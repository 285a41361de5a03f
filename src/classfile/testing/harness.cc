#include "classfile/testing/harness.h"

#include "base/check.h"
#include "classfile/frame_types.h"
#include "classfile/null_message.h"
#include "classfile/stack_effect.h"
#include "classfile/subroutines.h"

namespace siphon {
namespace {

// Each local that is read has the type that is asked for, and the stack stays within bounds.
void CheckFrameTypes(const CodeView& code) {
  static constexpr SlotType kLoaded[] = {SlotType::kInt, SlotType::kLong, SlotType::kFloat,
                                         SlotType::kDouble, SlotType::kReference};
  const FrameTypes types(code);
  for (size_t bci = 0; bci < code.bytecode.size();) {
    const Instruction instruction(code.bytecode.data(), bci);
    const Op op = instruction.op();
    if (types.IsReachable(bci)) {
      const std::vector<SlotType> frame = types.At(bci);
      const int depth = frame.size() - code.max_locals;
      const int pops = IsShuffle(op) ? InfoOf(op).pops : EffectOf(code, instruction).pops;
      CHECK(pops <= depth && depth <= code.max_stack);
      for (int i = 0; i < pops; ++i) CHECK(frame.rbegin()[i] != SlotType::kUnusable);
      if (IsBetween(op, Op::kIload, Op::kAload)) {
        CHECK(frame[instruction.local()] == kLoaded[op - Op::kIload]);
      }
    }
    bci = instruction.next_bci();
  }
}

void CheckNullMessages(const CodeView& code, Bytes local_variables) {
  // Each message takes a sweep over the code, so a long method gets only its first few.
  int budget = 1 + 20'000 / code.bytecode.size();
  for (size_t bci = 0; bci < code.bytecode.size() && budget > 0;) {
    const std::string message = DescribeNullAccess(code, local_variables, bci);
    CHECK(message.empty() || message.starts_with("Cannot "));
    if (!message.empty()) --budget;
    bci = Instruction(code.bytecode.data(), bci).next_bci();
  }
}

}  // namespace

FileMethodView::FileMethodView(const ClassFile& file, const ClassFile::Method& method)
    : CodeView{this,
               file.Utf8(method.descriptor_index),
               (method.access_flags & kAccStatic) != 0,
               method.max_stack,
               method.max_locals,
               method.bytecode,
               method.handlers},
      file_(file) {
  for (const ClassFile::Attribute& attribute : file.Attributes(method.code_attributes)) {
    if (file.Utf8(attribute.name_index) == "LocalVariableTable") local_variables = attribute.body;
    if (file.Utf8(attribute.name_index) == "StackMapTable") stack_map = attribute.body;
  }
}

MemberText FileMethodView::MemberAt(uint16_t index) const {
  const uint32_t entry = file_.constants[index];
  const uint32_t name_and_type = file_.constants[entry & 0xffff];
  return {TagAt(index) >= ConstantTag::kDynamic ? "" : ClassNameAt(entry >> 16),
          Utf8At(name_and_type >> 16), Utf8At(name_and_type & 0xffff)};
}

BuiltMethod::BuiltMethod(const MethodSpec& method, ClassBuilder builder) {
  builder.AddMethod(method);
  bytes_ = builder.Build();
  if (const ClassError error = ParseClassFile(bytes_, {}, file_)) Fatal("{}", error.message);
  view_.emplace(file_, file_.methods[0]);
}

bool FakeHierarchy::Load(std::string_view name) {
  CHECK(!name.empty() && name[0] != '[');
  CHECK(loaded.empty() || loaded.back() != "Missing");
  loaded.emplace_back(name);
  return name != "Missing";
}

std::optional<bool> FakeHierarchy::IsInterface(std::string_view name) {
  if (!Load(name)) return {};
  return name.ends_with("able") && name != "java/lang/Throwable";
}

std::optional<bool> FakeHierarchy::IsSubclass(std::string_view name, std::string_view ancestor) {
  if (!Load(name)) return {};
  return name == ancestor || (name == "Made" && ancestor == "Base") ||
         (name.ends_with("Exception") && ancestor == "java/lang/Throwable");
}

std::optional<bool> FakeHierarchy::IsForeignProtected(std::string_view owner, std::string_view name,
                                                      std::string_view /*descriptor*/) {
  if (owner == "java/lang/Object") return name == "clone";
  return owner == "Base" && (name == "guarded" || name == "<init>");
}

void CheckAnalyses(const CodeView& code, Bytes local_variables) {
  if (!HasSubroutines(code.bytecode)) {
    CheckFrameTypes(code);
    CheckNullMessages(code, local_variables);
  }
  for (const auto remove : {InlineSubroutines, ShareSubroutines}) {
    const std::optional<InlinedCode> inlined = remove(code);
    if (!inlined) continue;
    CHECK(!HasSubroutines(inlined->bytecode));
    CHECK(inlined->original_bci.size() == inlined->bytecode.size());
    CodeView result = code;
    result.bytecode = inlined->bytecode;
    result.handlers = inlined->handlers;
    result.max_stack = inlined->max_stack;
    result.max_locals = inlined->max_locals;
    CheckFrameTypes(result);
  }
}

}  // namespace siphon
