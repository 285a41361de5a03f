#include "classfile/frame_types.h"

#include <gtest/gtest.h>

#include "classfile/bytecodes.h"
#include "classfile/testing/harness.h"

namespace siphon {
namespace {

// The frame before the first `nop`, one letter a slot: four locals, then the stack.
std::string FrameAtNop(const char* descriptor, const std::string& code, int flags = kAccStatic) {
  const BuiltMethod method(
      {.descriptor = descriptor, .flags = flags, .max_locals = 4, .code = code});
  Instruction at(method.view().bytecode.data(), 0);
  while (at.op() != Op::kNop) at = {method.view().bytecode.data(), at.next_bci()};
  std::string letters;
  for (const SlotType type : FrameTypes(method.view()).At(at.bci())) {
    letters += ".IFJDR2"[static_cast<int>(type)];
  }
  return letters;
}

TEST(FrameTypes, StartFromTheArguments) {
  EXPECT_EQ(FrameAtNop("(ZD)V", "nop return", kAccPublic), "RID2");
  EXPECT_EQ(FrameAtNop("([JF)V", "nop return"), "RF..");
}

TEST(FrameTypes, FollowTheStack) {
  EXPECT_EQ(FrameAtNop("()V", "aconst_null lconst_0 dup2_x1 nop return"), "....J2RJ2");
  EXPECT_EQ(FrameAtNop("()V", "fconst_0 new A swap iconst_0 dup_x2 nop return"), "....IRFI");
  EXPECT_EQ(FrameAtNop("()V", "dconst_0 invokestatic A.m:(D)[I getfield A.f:J nop return"),
            "....J2");
}

TEST(FrameTypes, AHalfOverwrittenLongIsUnusable) {
  EXPECT_EQ(FrameAtNop("(JJ)V", "aconst_null astore_1 iconst_0 istore_2 nop return"), ".RI.");
  EXPECT_EQ(FrameAtNop("(JJ)V", "dconst_0 dstore_1 nop return"), ".D2.");
}

TEST(FrameTypes, MergeWherePathsMeet) {
  EXPECT_EQ(FrameAtNop("(IJ[I)V", "iload_0 ifeq a dconst_0 dstore_1 a: nop return"), "I..R");
  EXPECT_EQ(FrameAtNop("([I[I)V", "a: nop iconst_0 istore_1 goto a"), "R...");
}

TEST(FrameTypes, AHandlerMergesTheLocalsBeforeEachInstruction) {
  const std::string code = "a: iconst_0 istore_0 aconst_null astore_0 iconst_0 istore_1 b: return ";
  EXPECT_EQ(FrameAtNop("([I[I)V", code + "h: nop athrow .catch a b h any"), ".R..R");
  EXPECT_EQ(FrameAtNop("([I[I)V", code + "h: nop athrow .catch b h h any"), "RI..R");
}

TEST(FrameTypes, DeadCodeIsNeverRead) { EXPECT_EQ(FrameAtNop("()V", "return pop2 nop iadd"), ""); }

TEST(FrameTypes, CarryThroughLongBlocks) {
  std::string code = "aconst_null ";
  for (int i = 0; i < 1000; ++i) code += "iconst_0 istore_1 ";
  EXPECT_EQ(FrameAtNop("(F)V", code + "nop return"), "FI..R");
}

}  // namespace
}  // namespace siphon
