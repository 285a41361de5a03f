#include "codegen/method_pattern.h"

#include <gmock/gmock.h>

namespace siphon {
namespace {

using testing::HasSubstr;

bool MatchesIndexOf(std::string_view text) {
  MethodPattern pattern;
  EXPECT_EQ(pattern.Take(text), "");
  EXPECT_EQ(text, "");
  return pattern.Matches("java/lang/String", "indexOf", "(Ljava/lang/String;)I");
}

std::string ErrorOf(std::string_view text) { return MethodPattern().Take(text); }

TEST(MethodPattern, TakesEachSyntax) {
  for (const char* text :
       {"java/lang/String.indexOf", "java.lang.String::indexOf", "java.lang.String.indexOf",
        " java/lang/String indexOf", "java/lang/String,indexOf,(Ljava/lang/String;)I",
        "java.lang.String::indexOf(Ljava.lang.String;)I", "java/lang/String.indexOf (L"}) {
    EXPECT_TRUE(MatchesIndexOf(text)) << text;
  }
}

TEST(MethodPattern, StarsBeginOrEndNames) {
  for (const char* text : {"*.*", "*::*", "java/*.index*", "*String.*Of", "*lang*::*dex*"}) {
    EXPECT_TRUE(MatchesIndexOf(text)) << text;
  }
  for (const char* text : {"String.*", "*.index", "*lang.*", "lang*.*", "*.*(I)I", "*.*x"}) {
    EXPECT_FALSE(MatchesIndexOf(text)) << text;
  }
}

TEST(MethodPattern, LeavesWhatFollows) {
  std::string_view text = "a.B::<init>,()V,false";
  MethodPattern pattern;
  EXPECT_EQ(pattern.Take(text), "");
  EXPECT_EQ(pattern.Text(), "a/B.<init>()V");
  EXPECT_EQ(TakeCommandWord(text), "false");
}

TEST(MethodPattern, SaysWhatIsWrong) {
  for (const char* text : {"", "*", "Main", "Main::", ".run", "(I)V"}) {
    EXPECT_THAT(ErrorOf(text), HasSubstr("needs a class and a method")) << text;
  }
  EXPECT_THAT(ErrorOf("a*b.c"), HasSubstr("only begin or end"));
  EXPECT_THAT(ErrorOf("a.b(*)V"), HasSubstr("descriptor"));
}

}  // namespace
}  // namespace siphon
