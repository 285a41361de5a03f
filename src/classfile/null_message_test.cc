#include "classfile/null_message.h"

#include <gtest/gtest.h>

#include "classfile/bytecodes.h"
#include "classfile/testing/harness.h"

namespace siphon {
namespace {

// For the instruction after the first `nop`.
std::string Message(const MethodSpec& spec, const ClassBuilder& builder = {}) {
  const BuiltMethod method(spec, builder);
  Instruction at(method.view().bytecode.data(), 0);
  while (at.op() != Op::kNop) at = {method.view().bytecode.data(), at.next_bci()};
  return DescribeNullAccess(method.view(), method.view().local_variables, at.next_bci());
}

// What the message calls the value that `code` leaves on the stack.
std::string Subject(const std::string& code) {
  const std::string message =
      Message({.descriptor = "(J[II)V", .flags = 0, .code = code + " nop athrow"});
  const size_t open = message.find('"');
  return open == message.npos ? "" : message.substr(open + 1, message.rfind('"') - open - 1);
}

TEST(NullMessage, SaysWhatFailed) {
  EXPECT_EQ(Message({.code = "aconst_null iconst_0 lconst_0 nop lastore return"}),
            "Cannot store to long array because \"null\" is null");
  EXPECT_EQ(Message({.code = "invokestatic java/lang/String.a:()La/B; dconst_0 aconst_null nop "
                             "invokevirtual a/B.b:(D[Ljava/lang/Object;)V return"}),
            "Cannot invoke \"a.B.b(double, Object[])\" because the return value of \"String.a()\" "
            "is null");
  EXPECT_EQ(Message({.code = "new A nop invokespecial A.<init>:()V return"}), "");
  EXPECT_EQ(Message({.code = "nop invokestatic A.m:()V return"}), "");
}

TEST(NullMessage, NamesLocals) {
  EXPECT_EQ(Subject("aload_0 getfield A.f:LA; checkcast B"), "this.f");
  EXPECT_EQ(Subject("aload_3"), "<parameter2>");
  EXPECT_EQ(Subject("iload 4 ifeq a aconst_null astore_3 a: aload_3"), "<local3>");
  ClassBuilder b;
  const ByteString table = Shorts({1, 0, 3, b.Utf8("values"), b.Utf8("[I"), 0});
  EXPECT_EQ(Message({.descriptor = "([I)V",
                     .code = "aload_0 nop arraylength return",
                     .code_attributes = {{"LocalVariableTable", table}}},
                    b),
            "Cannot read the array length because \"values\" is null");
}

TEST(NullMessage, RebuildsExpressions) {
  EXPECT_EQ(Subject("getstatic a/B.c:[LA; aload_3 bipush -7 iaload aaload"),
            "a.B.c[<parameter2>[-7]]");
  EXPECT_EQ(Subject("iconst_1 anewarray A iconst_0 ineg aaload"), "<array>[...]");
  EXPECT_EQ(Subject("aload_0 iload 4 ifeq a pop aload_3 a:"), "");
  std::string chain = "aload_0";
  for (const char name : std::string("abcdef"))
    chain += std::string(" getfield A.") + name + ":LA;";
  EXPECT_EQ(Subject(chain), "b.c.d.e.f");
}

}  // namespace
}  // namespace siphon
