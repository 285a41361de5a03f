// Methods with thousands of locals, handlers and jumps: the work follows their size, and the
// shortcuts that make it so change no verdict.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "classfile/frame_types.h"
#include "classfile/subroutines.h"
#include "classfile/testing/harness.h"

namespace siphon {
namespace {

// `text` for each number below `count`, which is its {0}; {1} is the next one.
std::string Repeat(int count, std::string_view text) {
  std::string all;
  for (int i = 0; i < count; ++i) all += fmt::format(fmt::runtime(text), i, i + 1);
  return all;
}

// 0 if the method is refused.
size_t Steps(const std::string& code, int slots, const std::string& descriptor = "()V") {
  ClassBuilder builder;
  builder.AddMethod(
      {.descriptor = descriptor, .max_stack = slots, .max_locals = slots, .code = code});
  const ByteString bytes = builder.Build();
  ClassFile file;
  EXPECT_EQ(ParseClassFile(bytes, {}, file).message, "");
  FakeHierarchy hierarchy;
  return CountVerificationSteps(file, hierarchy);
}

void ExpectLinear(std::string (*write)(int count)) {
  const size_t small = Steps(write(400), 1000);
  const size_t large = Steps(write(1600), 4000);
  EXPECT_GT(small, 0U);
  EXPECT_GT(large, 0U);
  EXPECT_LT(large, 5 * small);
}

std::string SetLocals(int count) { return Repeat(count, "aconst_null wide astore {0} "); }
std::string DeclareLocals(int count) { return " .frame " + Repeat(count, "Callable,") + " - "; }
constexpr char kTwoStores[] = "ldc 'a astore_0 aconst_null astore_0 ";

TEST(LargeMethods, StoresUnderHandlersWithDifferentFrames) {
  ExpectLinear([](int n) {
    return SetLocals(n) + "a: " + Repeat(n, "ldc 'a wide astore {0} ") + Repeat(n, kTwoStores) +
           "b: return " +
           Repeat(n, ".more Callable return h{0}: .caught java/lang/Throwable athrow ") +
           Repeat(n, ".catch a b h{0} any ");
  });
}

TEST(LargeMethods, HandlersThatStartOneByOne) {
  ExpectLinear([](int n) {
    return SetLocals(n) + Repeat(n, std::string("a{0}: ") + kTwoStores) + "b: return" +
           DeclareLocals(n) + "return " + Repeat(n, "h{0}: .caught java/lang/Throwable athrow ") +
           Repeat(n, ".catch a{0} b h{0} any ");
  });
}

TEST(LargeMethods, StoresBetweenJumpsAndFrames) {
  ExpectLinear([](int n) {
    return SetLocals(n) + DeclareLocals(n) +
           Repeat(n, "ldc 'a wide astore {0} iconst_0 ifeq z l{0}: .more - iconst_0 ifeq l{0} ") +
           "z: .more - return";
  });
}

TEST(LargeMethods, JumpsAndConstructorsOverADeepStack) {
  ExpectLinear([](int n) {
    return SetLocals(n) + Repeat(n, "iconst_0 ") +
           Repeat(n, "new A dup astore_0 invokespecial A.<init>:()V iconst_0 ifeq z ") +
           "z: .frame A " + Repeat(n, "I,") + " return";
  });
}

TEST(LargeMethods, ADeepStackIsStillChecked) {
  const std::string ints = Repeat(50, "iconst_0 "),
                    target = "z: .frame - " + Repeat(51, "I,") + " return";
  EXPECT_GT(Steps(ints + "iconst_0 dup ifeq z pop iconst_1 " + target, 60), 0U);
  EXPECT_EQ(Steps(ints + "iconst_0 dup ifeq z pop fconst_1 " + target, 60), 0U);
  const std::string buried = "new A dup astore_0 " + ints;
  const std::string used = Repeat(50, "pop ") + "checkcast A return";
  EXPECT_GT(Steps(buried + "aload_0 invokespecial A.<init>:()V " + used, 60), 0U);
  EXPECT_EQ(Steps(buried + "new A invokespecial A.<init>:()V " + used, 60), 0U);
}

// A random method over four locals, after `padding` others and beside as many idle handlers.
std::string RandomMethod(unsigned seed, int padding) {
  std::minstd_rand random(seed * 7919 + 1);
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return std::string(choices.begin()[random() % choices.size()]);
  };
  int declared = 0;
  const auto next_frame = [&] {
    if (declared == 4 || (declared > 0 && random() % 3 == 0))
      return --declared, std::string(".less 1 ");
    ++declared;
    return ".more " + pick({"top", "Callable", "java/lang/String", "java/lang/String"}) + " ";
  };
  std::string code;
  for (int i = 0; i < 4; ++i) code += fmt::format("aconst_null astore {} ", padding + i);
  for (int i = 0; i < 10; ++i) {
    const std::string value = pick({"aconst_null astore", "ldc 'a astore", "ldc 'a astore",
                                    "aconst_null checkcast A astore", "iconst_0 istore"});
    code += fmt::format("s{}: ", i) + (random() % 12 == 0 ? next_frame() : "");
    code += fmt::format("{} {} ", value, padding + random() % 4);
    if (random() % 6 == 0) code += fmt::format("iconst_0 ifeq t{} ", random() % 6);
  }
  code += "s10: return ";
  for (int i = 0; i < 6; ++i) {
    code +=
        fmt::format("t{0}: {1} return h{0}: .caught java/lang/Throwable athrow ", i, next_frame());
  }
  for (int i = 0; i < 3; ++i) {
    const unsigned start = random() % 10, end = start + 1 + random() % (10 - start);
    code += fmt::format(".catch s{} s{} h{} any ", start, end, random() % 6);
  }
  return code + "idle: .frame - java/lang/Throwable athrow " +
         Repeat(padding, ".catch s0 s10 idle any ");
}

TEST(LargeMethods, GetTheVerdictsOfSmallOnes) {
  int accepted = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    const bool is_sound = Steps(RandomMethod(seed, 0), 4) != 0;
    ASSERT_EQ(Steps(RandomMethod(seed, 40), 44, "(" + std::string(40, 'I') + ")V") != 0, is_sound)
        << RandomMethod(seed, 0);
    accepted += is_sound;
  }
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 1400);
}

TEST(LargeMethods, DeclaredFrameTypesFollowTheTable) {
  const BuiltMethod method({.descriptor = "(J)V",
                            .max_locals = 5,
                            .code = "aconst_null astore_2 .more A fconst_0 fstore_3 .more F nop "
                                    ".less 3 aconst_null .caught A astore_1 nop return"});
  const auto letters = [&](int bci) {
    std::string text;
    for (const SlotType type :
         FrameTypes::DeclaredAt(method.view(), method.view().stack_map, bci)) {
      text += ".IFJDR2"[static_cast<int>(type)];
    }
    return text;
  };
  EXPECT_EQ(letters(1), "J2...R");
  EXPECT_EQ(letters(4), "J2RF.");
  EXPECT_EQ(letters(5), ".....");
  EXPECT_EQ(letters(6), ".....R");
  EXPECT_EQ(letters(7), ".R...");
}

// The inliner gives up after a fixed number of steps, which their product is far beyond.
TEST(LargeMethods, ManySubroutinesAndHandlersAreInlined) {
  const BuiltMethod method({.max_locals = 3000,
                            .code = Repeat(3000, "a{0}: jsr s{0} ") + "a3000: return h: athrow " +
                                    Repeat(3000, "s{0}: wide astore {0} wide ret {0} ") +
                                    Repeat(3000, ".catch a{0} a{1} h A .catch a{0} a{1} h any ")});
  EXPECT_TRUE(InlineSubroutines(method.view()));
}

}  // namespace
}  // namespace siphon
