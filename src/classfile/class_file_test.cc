#include "classfile/class_file.h"

#include <gtest/gtest.h>

#include "classfile/testing/harness.h"

namespace siphon {
namespace {

using enum ConstantTag;

ClassError Parse(const ByteString& bytes, ParseOptions options = {.expected_name = "Made"}) {
  ClassFile file;
  return ParseClassFile(bytes, options, file);
}

// The last arguments are expressions that spoil the builder `b`.
#define EXPECT_MALFORMED(text, ...)                             \
  {                                                             \
    ClassBuilder b;                                             \
    __VA_ARGS__;                                                \
    ExpectRefused(b, ClassError::kClassFormat, text, __LINE__); \
  }

void ExpectRefused(ClassBuilder& builder, ClassError::Kind kind, const char* start, int line = 0) {
  const ClassError error = Parse(builder.Build());
  EXPECT_EQ(error.kind, kind) << "line " << line;
  EXPECT_TRUE(error.message.starts_with(start)) << error.message << ", line " << line;
}

void AddCodeAttribute(ClassBuilder& builder, const RawAttribute& attribute) {
  builder.AddMethod({.code = "nop return", .code_attributes = {attribute}});
}

TEST(ClassFile, KeepsWhatItRead) {
  ClassBuilder b;
  const int value = b.Constant(kLong, Shorts({1, 2, 3, 4}));
  b.AddField(kAccStatic, "f", "J", {{"ConstantValue", Shorts({value})}});
  b.AddMethod({.max_stack = 3,
               .code = "a: nop b: return .catch a b b any",
               .code_attributes = {{"LineNumberTable", Shorts({1, 0, 7})}},
               .attributes = {{"Custom", {9}}, {"SourceFile", {1}}}});
  const ByteString bytes = b.Build();
  ClassFile file;
  ASSERT_FALSE(ParseClassFile(bytes, {}, file));
  EXPECT_EQ(file.ClassName(file.this_class), "Made");
  EXPECT_EQ(file.constants[value], 0x00030004u);
  EXPECT_EQ(file.constants[value + 1], 0x00010002u);
  EXPECT_EQ(file.fields.at(0).constant_value_index, value);
  const ClassFile::Method& method = file.methods.at(0);
  EXPECT_EQ(method.max_stack, 3);
  EXPECT_EQ(method.bytecode.size(), 2u);
  EXPECT_EQ(method.handlers.at(0).handler_pc, 1);
  ASSERT_EQ(method.attributes.count, 1u) << "a misplaced attribute is dropped";
  EXPECT_EQ(file.Utf8(file.Attributes(method.attributes)[0].name_index), "Custom");
  EXPECT_EQ(file.Attributes(method.code_attributes)[0].body.size(), 6u);
}

TEST(ClassFile, EveryPrefixIsTruncatedAndEverySuffixExtra) {
  for (ByteString bytes : SampleClasses()) {
    ASSERT_EQ(Parse(bytes).message, "");
    for (auto end = bytes.begin(); end != bytes.end(); ++end) {
      ASSERT_EQ(Parse({bytes.begin(), end}).message, "Truncated class file");
    }
    bytes.push_back(0);
    EXPECT_EQ(Parse(bytes).message, "Extra bytes at the end of class file Made");
  }
}

TEST(ClassFile, Versions) {
  const auto kind = [](int major, int minor, bool preview = false) {
    ClassBuilder b;
    b.major_version = major;
    b.minor_version = minor;
    return Parse(b.Build(), {.enable_preview = preview}).kind;
  };
  EXPECT_EQ(kind(45, 3), ClassError::kNone);
  EXPECT_EQ(kind(55, 7), ClassError::kNone);
  EXPECT_EQ(kind(61, 0xffff, true), ClassError::kNone);
  for (const auto refused :
       {kind(44, 0), kind(62, 0), kind(56, 1), kind(61, 0xffff), kind(60, 0xffff, true)}) {
    EXPECT_EQ(refused, ClassError::kUnsupportedClassVersion);
  }
  EXPECT_EQ(Parse(ByteString(24, 1)).message,
            "Incompatible magic value 16843009 in class file Made");
}

TEST(ClassFile, Pool) {
  EXPECT_MALFORMED("Unknown constant tag 2", b.Constant(ConstantTag{2}, {}));
  EXPECT_MALFORMED("Unknown constant tag 19", b.Constant(kModule, Shorts({b.Utf8("m")})));
  EXPECT_MALFORMED("Illegal UTF8 string", b.Utf8("\xff"));
  EXPECT_MALFORMED("Invalid constant pool index 999", b.Constant(kString, Shorts({999})));
  EXPECT_MALFORMED("Invalid constant pool index 2", b.Constant(kClass, Shorts({b.Class("A")})));
  EXPECT_MALFORMED("Class file version does not support constant tag 16", b.major_version = 50,
                   b.Constant(kMethodType, Shorts({b.Utf8("()V")})));
  EXPECT_MALFORMED("Illegal class name \"a.b\"", b.Class("a.b"));
  EXPECT_MALFORMED("Array type descriptor has more", b.Class(std::string(256, '[') + "I"));
  EXPECT_MALFORMED("Illegal zero length", b.NameAndType(":I"));
  EXPECT_MALFORMED("Field \"f\" in class Made has illegal", b.Member(kFieldref, "A.f:()V"));
  EXPECT_MALFORMED("Method \"<init>\"", b.Member(kMethodref, "A.<init>:()I"));
  EXPECT_MALFORMED("Bad method name", b.Member(kMethodref, "A.<clinit>:()V"));
  EXPECT_MALFORMED("Bad method handle kind", b.MethodHandle(ReferenceKind{10}, b.Utf8("")));
  EXPECT_MALFORMED("Bad constructor name", b.MethodHandle(ReferenceKind::kNewInvokeSpecial,
                                                          b.Member(kMethodref, "A.m:()V")));
  EXPECT_MALFORMED("Missing BootstrapMethods",
                   b.Constant(kDynamic, Shorts({0, b.NameAndType("a:I")})));
}

TEST(ClassFile, Header) {
  EXPECT_MALFORMED("Illegal class modifiers in class Made: 0x410", b.flags = 0x410);
  EXPECT_MALFORMED("Bad class name", b.name = "[I");
  EXPECT_MALFORMED("Invalid superclass index 0", b.super_name = "");
  EXPECT_MALFORMED("Interfaces must have", b.flags = 0x600, b.super_name = "A");
  EXPECT_MALFORMED("Duplicate interface name \"A\"", b.interfaces = {"A", "B", "A"});
  ClassBuilder module;
  module.flags = kAccModule;
  ExpectRefused(module, ClassError::kNoClassDefFound, "Made is not a class");
}

TEST(ClassFile, Members) {
  EXPECT_MALFORMED("Illegal field modifiers", b.AddField(kAccFinal | kAccVolatile, "f", "I"));
  EXPECT_MALFORMED("Illegal field name", b.AddField(0, "a;", "I"));
  EXPECT_MALFORMED("Duplicate field name", b.AddField(0, "f", "I"), b.AddField(1, "f", "I"));
  EXPECT_MALFORMED("Inconsistent constant value",
                   b.AddField(kAccStatic, "f", "I", {{"ConstantValue", Shorts({b.Utf8("")})}}));
  EXPECT_MALFORMED("Method <init> in class Made has illegal", b.AddMethod({.name = "<init>"}));
  EXPECT_MALFORMED("Method <clinit> is not static", b.AddMethod({.name = "<clinit>", .flags = 0}));
  EXPECT_MALFORMED("Too many arguments",
                   b.AddMethod({.descriptor = "(" + std::string(128, 'J') + ")V"}));
  EXPECT_MALFORMED("Absent Code", b.AddMethod({}));
  EXPECT_MALFORMED("Code attribute in native", b.AddMethod({.flags = kAccNative, .code = "nop"}));
  EXPECT_MALFORMED("Exception name has bad type",
                   b.AddMethod({.attributes = {{"Exceptions", Shorts({1, 0})}}}));
  EXPECT_MALFORMED("Invalid MethodParameters",
                   b.AddMethod({.attributes = {{"MethodParameters", {1}}}}));
}

TEST(ClassFile, Code) {
  EXPECT_MALFORMED("Invalid method Code length 0", b.AddMethod({.code = "empty:"}));
  EXPECT_MALFORMED("Arguments can't fit",
                   b.AddMethod({.descriptor = "(J)V", .max_locals = 1, .code = "return"}));
  EXPECT_MALFORMED("Illegal exception table range",
                   b.AddMethod({.code = "a: return .catch a a a any"}));
  EXPECT_MALFORMED("Illegal exception table handler",
                   b.AddMethod({.code = "a: return b: .catch a b b any"}));
  EXPECT_MALFORMED("Invalid pc in LineNumberTable",
                   AddCodeAttribute(b, {"LineNumberTable", Shorts({1, 2, 1})}));
  EXPECT_MALFORMED("LocalVariableTable has wrong length",
                   AddCodeAttribute(b, {"LocalVariableTable", Shorts({1})}));
  EXPECT_MALFORMED(
      "Invalid index 7 in LocalVariableTable",
      AddCodeAttribute(b, {"LocalVariableTable", Shorts({1, 0, 2, b.Utf8("v"), b.Utf8("J"), 7})}));
}

TEST(ClassFile, ClassAttributes) {
  for (const char* name : {"SourceFile", "Signature", "InnerClasses", "EnclosingMethod", "NestHost",
                           "NestMembers", "PermittedSubclasses", "BootstrapMethods", "Record"}) {
    for (const ByteString& body : {ByteString(), Shorts({999}), Shorts({1, 999}),
                                   Shorts({1, 999, 0}), Shorts({1, 999, 0, 0, 0})}) {
      SCOPED_TRACE(name);
      EXPECT_MALFORMED("", b.attributes = {{name, body}});
    }
  }
  EXPECT_MALFORMED("Multiple NestMembers", b.attributes.assign(2, {"NestMembers", Shorts({0})}));
  EXPECT_MALFORMED("Conflicting", b.attributes = {{"NestMembers", Shorts({0})},
                                                  {"NestHost", Shorts({b.Class("A")})}});
}

TEST(ClassFile, TrustSkipsNamesAndFlags) {
  ClassBuilder b;
  b.AddField(kAccFinal | kAccVolatile, "a;", "I");
  EXPECT_FALSE(Parse(b.Build(), {.trusted = true}));
}

// Looking at the shared descriptor once for each field would take 4 billion steps.
TEST(ClassFile, SharedTextIsExaminedOnce) {
  constexpr int kFields = 60'000;
  ClassBuilder b;
  const int descriptor = b.Utf8("L" + std::string(65'000, 'a') + ";");
  ByteString fields = Shorts({kFields});
  for (int i = 0; i < kFields; ++i) {
    Append(fields, Shorts({0, b.Utf8(std::to_string(i)), descriptor, 0}));
  }
  ByteString bytes = b.Build();
  bytes.resize(bytes.size() - 6);  // The counts of fields, methods and attributes.
  Append(bytes, fields);
  Append(bytes, Shorts({0, 0}));
  const std::clock_t start = std::clock();
  EXPECT_EQ(Parse(bytes).message, "");
  EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC);
}

}  // namespace
}  // namespace siphon
