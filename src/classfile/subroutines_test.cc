#include "classfile/subroutines.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "classfile/bytecodes.h"
#include "classfile/testing/harness.h"

namespace siphon {
namespace {

bool IsCall(const CodeView& code, int after_push) {
  const Op op = Instruction(code.bytecode.data(), after_push).op();
  return IsGoto(op) || op == Op::kIstore;
}

// Runs the few instructions that these tests use, and returns the operands of `sipush` in the order
// met. Branches go by chance, and `arraylength` may throw.
std::vector<int> Trace(const CodeView& code, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<int> trace;
  std::vector<int> locals(code.max_locals);
  int top = 0;  // Only a return address matters, and it is stored at once.
  for (int bci = 0; trace.size() < 200;) {
    const Instruction instruction(code.bytecode.data(), bci);
    const Op op = instruction.op();
    bci = instruction.next_bci();
    // A call of a shared subroutine pushes a number, and goes on to store it.
    if (op == Op::kSipush) top = instruction.s2();
    if (op == Op::kSipush && !IsCall(code, bci)) trace.push_back(top);
    if (op == Op::kIload) top = locals[instruction.local()];
    if (op == Op::kTableswitch) bci = instruction.case_target(top);
    if (op == Op::kAstore || op == Op::kIstore) locals[instruction.local()] = top;
    if (op == Op::kRet) bci = locals[instruction.local()];
    if (op == Op::kJsr) top = bci;
    if (op == Op::kJsr || IsGoto(op)) bci = instruction.target();
    if (IsConditionalBranch(op) && (random() % 2 == 0) == (op == Op::kIfeq)) {
      bci = instruction.target();
    }
    if (op == Op::kLookupswitch)
      bci = random() % 2 ? instruction.default_target() : instruction.case_target(0);
    if (op == Op::kAthrow || (op == Op::kArraylength && random() % 2 == 0)) {
      bci = -1;
      for (const ExceptionHandler& h : code.handlers) {
        if (bci < 0 && h.start_pc <= instruction.bci() && instruction.bci() < h.end_pc) {
          bci = h.handler_pc;
        }
      }
    }
    if (op == Op::kReturn || bci < 0) break;
  }
  return trace;
}

// Returns the size of the result.
size_t ExpectSameBehavior(const std::string& text,
                          decltype(InlineSubroutines)& remove = InlineSubroutines) {
  const BuiltMethod method({.max_locals = 300, .code = text});
  const CodeView& code = method.view();
  const std::optional<InlinedCode> inlined = remove(code);
  if (!inlined) {
    ADD_FAILURE() << text;
    return 0;
  }
  CodeView result = code;
  result.bytecode = inlined->bytecode;
  result.handlers = inlined->handlers;
  result.max_locals = inlined->max_locals;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    EXPECT_EQ(Trace(code, seed), Trace(result, seed)) << text.substr(0, 2000);
  }
  CheckAnalyses(code, {});
  return inlined->bytecode.size();
}

TEST(Subroutines, AreFoundOnlyInOpcodes) {
  EXPECT_FALSE(HasSubroutines(BuiltMethod({.code = "bipush 168 return"}).view().bytecode));
  EXPECT_TRUE(HasSubroutines(BuiltMethod({.code = "jsr_w a a: return"}).view().bytecode));
}

TEST(Subroutines, KeepEachCallersTypes) {
  ExpectSameBehavior(
      "iconst_0 istore_0 jsr s iload_0 sipush 1 pop2 aconst_null astore_0 jsr s aload_0 pop return "
      "s: wide astore 299 sipush 2 pop wide ret 299");
}

TEST(Subroutines, MayReturnThroughSeveralLevels) {
  ExpectSameBehavior(
      "jsr outer sipush 1 pop return outer: astore_0 jsr inner sipush 2 pop ret 0 "
      "inner: astore_1 sipush 3 ifeq far ret 1 far: ret 0");
}

TEST(Subroutines, FollowAnAddressAcrossTheStack) {
  ExpectSameBehavior("jsr s sipush 1 pop return s: iconst_0 swap dup_x1 astore_0 pop2 ret 0");
}

TEST(Subroutines, CodeAfterAJumpOutIsNotCopied) {
  std::string rest;
  for (int i = 0; i < 1000; ++i) rest += "nop ";
  EXPECT_LT(ExpectSameBehavior("a: jsr s jsr s out: " + rest +
                               "goto a s: astore_0 sipush 1 ifeq out ret 0"),
            1100u);
}

TEST(Subroutines, MapBackToTheOriginal) {
  const BuiltMethod method({.code = "jsr s return s: astore_0 dconst_1 pop2 ret 0"});
  const InlinedCode inlined = InlineSubroutines(method.view()).value();
  const auto& bytes = inlined.bytecode;
  const auto at = std::find(bytes.begin(), bytes.end(), Op::kDconst1 - Op::kNop);
  EXPECT_EQ(inlined.original_bci.at(at - bytes.begin()), 5);
}

TEST(Subroutines, WidenJumpsAndThenGiveUp) {
  std::string subroutine = "out: return s: astore_0 sipush 1 ifeq out ";
  for (int i = 0; i < 20'000; ++i) subroutine += "nop ";
  EXPECT_GT(ExpectSameBehavior("jsr s jsr s jsr s " + subroutine + "ret 0"), 60'000u);
  const BuiltMethod method({.code = "jsr s jsr s jsr s jsr s " + subroutine + "ret 0"});
  EXPECT_FALSE(InlineSubroutines(method.view()));
}

// Writes nested statements as old compilers did, with `finally` as a subroutine.
class ProgramWriter {
 public:
  explicit ProgramWriter(unsigned seed) : random_(seed) {}
  std::string Write() {
    const std::string body = Statement(4) + Statement(4);
    return "top: " + Mark() + body + "return " + handlers_;
  }

 private:
  std::string Mark() { return "sipush " + std::to_string(++count_) + " pop "; }
  std::string Statement(int depth) {
    if (depth == 0) return Mark() + (random_() % 3 == 0 ? "aconst_null arraylength pop " : "");
    const std::string first = Statement(depth - 1);
    const std::string second = Statement(depth - 1);
    const std::string id = std::to_string(++count_);
    const std::string a = "a" + id, b = "b" + id, c = "c" + id, d = "d" + id;
    const std::string local = std::to_string(depth);
    switch (random_() % 5) {
      case 0:
        return a + ": " + first + "iconst_0 ifeq " + a + " " + second;
      case 1:
        return first + "iconst_0 lookupswitch 1 " + a + " 7 top " + a + ": " + second;
      case 2:
        handlers_ += ".catch " + a + " " + b + " " + b + " any ";
        return a + ": " + first + "goto " + c + " " + b + ": pop " + second + c + ": ";
      default:
        handlers_ += ".catch " + a + " " + b + " " + b + " any ";
        return a + ": " + first + "jsr " + c + " goto " + d + " " + b + ": astore_0 jsr " + c +
               " aconst_null athrow " + c + ": astore " + local + " " + second + "ret " + local +
               " " + d + ": ";
    }
  }

  std::mt19937 random_;
  int count_ = 0;
  std::string handlers_;
};

TEST(Subroutines, RandomProgramsBehaveTheSame) {
  for (unsigned seed = 0; seed < 60; ++seed) ExpectSameBehavior(ProgramWriter(seed).Write());
}

TEST(SharedSubroutines, BehaveTheSameInRandomPrograms) {
  for (unsigned seed = 0; seed < 60; ++seed)
    ExpectSameBehavior(ProgramWriter(seed).Write(), ShareSubroutines);
}

TEST(SharedSubroutines, KeepEachCallersKinds) {
  ExpectSameBehavior(
      "jsr s lconst_0 lstore_0 jsr s lload_0 pop2 aconst_null astore_1 jsr s aload_1 pop "
      "dconst_0 dstore_1 jsr s dload_1 pop2 return s: wide astore 299 sipush 2 pop wide ret 299",
      ShareSubroutines);
}

TEST(SharedSubroutines, MayReturnThroughSeveralLevelsOrNever) {
  ExpectSameBehavior(
      "jsr outer sipush 1 pop jsr outer jsr last aload_2 athrow "
      "outer: astore_0 jsr inner sipush 2 pop ret 0 "
      "inner: astore_1 sipush 3 ifeq far ret 1 far: ret 0 last: astore_0 return",
      ShareSubroutines);
}

TEST(SharedSubroutines, FitWhereCopiesMultiply) {
  std::string text = "jsr s0 return ";
  for (int i = 0; i < 40; ++i) {
    text += fmt::format("s{0}: astore {0} sipush {0} pop jsr s{1} jsr s{1} ret {0} ", i, i + 1);
  }
  EXPECT_LT(ExpectSameBehavior(text + "s40: astore 40 ret 40", ShareSubroutines), 2500u);
}

}  // namespace
}  // namespace siphon
