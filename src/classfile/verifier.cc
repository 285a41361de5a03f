// The walk over a method (JVMS 4.10.1.6): where instructions start, handlers, jumps, and errors.
#include "classfile/verifier.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "classfile/type_checker.h"

namespace siphon {
namespace {

constexpr const char* kBytecodeError = "Error exists in the bytecode";
constexpr int kMostSlotsPushed = 6;  // By dup2_x2.

bool MayBeWide(Op op) {
  return IsBetween(op, Op::kIload, Op::kAload) || IsBetween(op, Op::kIstore, Op::kAstore) ||
         op == Op::kIinc || op == Op::kRet;
}

}  // namespace

ClassError VerifyClass(const ClassFile& file, ClassHierarchy& hierarchy) {
  return TypeChecker(file, hierarchy).Run();
}

size_t CountVerificationSteps(const ClassFile& file, ClassHierarchy& hierarchy) {
  TypeChecker checker(file, hierarchy);
  return checker.Run() ? 0 : checker.steps();
}

ClassError TypeChecker::Run() {
  for (const ClassFile::Method& method : file_.methods) {
    if (!method.bytecode.empty()) CheckMethod(method);
    if (failed()) break;
  }
  if (types_.loading_failed()) return {ClassError::kPending, {}};
  return std::move(error_);
}

void TypeChecker::CheckMethod(const ClassFile::Method& method) {
  method_ = &method;
  FindInstructions();
  bci_ = 0;
  if (!failed()) ReadHandlers();
  Bytes stack_map;
  for (const ClassFile::Attribute& attribute : file_.Attributes(method.code_attributes)) {
    const std::string_view name = file_.Utf8(attribute.name_index);
    if (name == "StackMapTable") stack_map = attribute.body;
    if (name == "LocalVariableTable") CheckVariableRanges(attribute.body);
  }
  if (!failed()) ReadFrames(stack_map);
  if (!failed()) CheckCode();
}

void TypeChecker::FindInstructions() {
  const Bytes code = method_->bytecode;
  marks_.assign(code.size(), kInsideInstruction);
  for (size_t bci = 0; bci < code.size();) {
    const Op op = static_cast<Op>(code[bci]);
    size_t length = code[bci] < kOpCount ? InfoOf(op).length : 0;
    if (length == 0) length = CheckedLength(bci);
    if (length == 0 || length > code.size() - bci) {
      bci_ = bci;
      return Fail(code[bci] < kOpCount ? "Bad instruction"
                                       : fmt::format("Bad instruction: {:02x}", code[bci]));
    }
    marks_[bci] = op == Op::kNew ? kStartsNew : kStartsInstruction;
    bci += length;
  }
}

// For an instruction of variable length. Zero if it is malformed.
int TypeChecker::CheckedLength(int bci) {
  ByteReader in(method_->bytecode.subspan(bci));
  const Op op = static_cast<Op>(in.U1());
  if (op == Op::kWide) {
    const Op modified = static_cast<Op>(in.U1());
    return !MayBeWide(modified) ? 0 : modified == Op::kIinc ? 6 : 4;
  }
  if (!IsSwitch(op)) return 0;
  in.Skip(3 - bci % 4 + 4);
  int64_t words = static_cast<int32_t>(in.U4());
  if (op == Op::kTableswitch) {
    words = static_cast<int32_t>(in.U4()) - words + 1;
    if (words == 0) return 0;
  } else {
    words *= 2;
  }
  if (words < 0 || !in.Skip(4 * words) || in.truncated()) return 0;
  return in.position() - &method_->bytecode[bci];
}

void TypeChecker::CheckVariableRanges(Bytes table) {
  for (size_t at = 2; at < table.size(); at += 10) {
    const size_t start = ReadU2(&table[at]);
    const size_t length = ReadU2(&table[at + 2]);
    if (!StartsInstruction(start)) {
      return FailFormat(fmt::format("Illegal local variable table start_pc {}", start));
    }
    if (start + length != marks_.size() && !StartsInstruction(start + length)) {
      return FailFormat(fmt::format("Illegal local variable table length {}", length));
    }
  }
}

void TypeChecker::CheckCode() {
  const int length = method_->bytecode.size();
  size_t next_frame = 0;
  bool is_reached = true;
  for (bci_ = 0; bci_ < length;) {
    if (next_frame < frames_.size() && frames_[next_frame].bci == bci_) {
      Frame& frame = frames_[next_frame++];
      if (is_reached) {
        MatchLocals(frame, "Instruction type does not match stack map");
        MatchStack(frame, "Instruction type does not match stack map");
      }
      Adopt(frame);
    } else if (!is_reached) {
      return Fail("Expecting a stack map frame", "Expected stackmap frame at this location.");
    }
    if (!handlers_.empty()) CheckHandlers();
    if (failed()) return;
    const Instruction instruction(method_->bytecode.data(), bci_);
    CheckInstruction(instruction);
    if (failed()) return;
    logged_depth_ = std::min(logged_depth_, depth_ - kMostSlotsPushed);
    is_reached = FallsThrough(instruction.raw_op());
    bci_ = instruction.next_bci();
  }
  if (is_reached) Fail("Control flow falls through code end");
}

void TypeChecker::CheckJump(int offset) {
  if (failed()) return;
  if (offset < -0xffff || offset > 0xffff) {
    return Fail(fmt::format("Illegal target of jump or branch (bci {} + offset {})", bci_, offset),
                "Invalid stackmap specification.");
  }
  if (Frame* frame = FrameAt(bci_ + offset)) {
    MatchLocals(*frame, "Inconsistent stackmap frames at branch target {}");
    MatchStack(*frame, "Inconsistent stackmap frames at branch target {}");
  }
}

void TypeChecker::Fail(std::string_view complaint, std::string_view reason) {
  if (failed()) return;
  const Bytes code = method_->bytecode;
  const bool is_known = bci_ < std::ssize(code) && code[bci_] < kOpCount;
  error_ = {
      ClassError::kVerify,
      fmt::format("{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n  Reason:\n    {}\n",
                  complaint, file_.ClassName(file_.this_class), file_.Utf8(method_->name_index),
                  file_.Utf8(method_->descriptor_index), bci_,
                  is_known ? kOpInfo[code[bci_]].mnemonic : "<illegal>",
                  reason.empty() ? kBytecodeError : reason)};
}

void TypeChecker::FailFormat(std::string_view complaint) {
  if (failed()) return;
  error_ = {ClassError::kClassFormat,
            fmt::format(
                "{} in method '{}'", complaint,
                SourceMethodName(file_.ClassName(file_.this_class), file_.Utf8(method_->name_index),
                                 file_.Utf8(method_->descriptor_index)))};
}

void TypeChecker::FailType(std::string_view complaint, Type found, const char* place, int slot,
                           std::string_view wanted) {
  Fail(complaint, fmt::format("Type {} (current frame, {}[{}]) is not assignable to {}",
                              types_.Describe(found), place, slot, wanted));
}

}  // namespace siphon
