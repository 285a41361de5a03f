#include "classfile/descriptor.h"

#include <gtest/gtest.h>

#include "classfile/grammar.h"

namespace siphon {
namespace {

TEST(Descriptor, IsReadPastParenthesesInNames) {
  EXPECT_EQ(ParameterSlots("(J[DLa)b;D)V"), 6);
  EXPECT_EQ(ResultDescriptor("(La)b;)Lc)d;"), "Lc)d;");
}

TEST(Descriptor, IsShownAsInSource) {
  EXPECT_EQ(SourceMethodName("a/B", "m", "([[ZLa/C;J)V"), "void a.B.m(boolean[][], a.C, long)");
}

TEST(Grammar, Descriptors) {
  for (const char* bad : {"", "V", "[", "[V", "L;", "La", "La/;", "La//b;", "La.b;", "II", "Q"}) {
    EXPECT_FALSE(IsFieldDescriptor(bad, 61)) << bad;
  }
  for (const char* bad : {"", "(", "()", "(V)V", "()VV", "I)V", "(La)V"}) {
    EXPECT_EQ(CheckMethodDescriptor(bad, 61), -1) << bad;
  }
  EXPECT_EQ(CheckMethodDescriptor("(J[JLa/b;)[I", 61), 4);
  EXPECT_TRUE(IsFieldDescriptor(std::string(255, '[') + "I", 61));
  EXPECT_FALSE(IsFieldDescriptor(std::string(256, '[') + "I", 61));
}

TEST(Grammar, NamesAreIdentifiersOnlyInOldVersions) {
  EXPECT_TRUE(IsMethodName("1 odd-name", 49));
  EXPECT_FALSE(IsMethodName("odd-name", 48));
  EXPECT_FALSE(IsFieldName("1st", 48));
  EXPECT_TRUE(IsFieldName("<a>", 49));
  EXPECT_FALSE(IsMethodName("a>", 49));
}

TEST(Grammar, ModifiedUtf8) {
  EXPECT_TRUE(IsModifiedUtf8("plain text, \xc0\x80 and \xed\xa0\x80", 61));
  EXPECT_TRUE(IsModifiedUtf8("\xc1\x81", 47));
  for (const char* bad : {"\xc1\x81", "\xe0\x81\x81", "\x80", "\xe2\x82", "\xf0\x9f\x98\x80"}) {
    EXPECT_FALSE(IsModifiedUtf8(bad, 48));
  }
  for (size_t zero = 0; zero < 20; ++zero) {
    std::string text(20, 'a');
    text[zero] = 0;
    EXPECT_FALSE(IsModifiedUtf8(text, 61)) << zero;
  }
}

}  // namespace
}  // namespace siphon
