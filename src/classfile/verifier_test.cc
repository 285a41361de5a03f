#include "classfile/verifier.h"

#include <gtest/gtest.h>

#include <random>

#include "classfile/testing/harness.h"

namespace siphon {
namespace {

ClassError Verify(const MethodSpec& method, FakeHierarchy& hierarchy) {
  ClassBuilder builder;
  builder.super_name = "Base";
  builder.AddMethod(method);
  const ByteString bytes = builder.Build();
  ClassFile file;
  EXPECT_EQ(ParseClassFile(bytes, {}, file).message, "");
  return VerifyClass(file, hierarchy);
}

// The first line of the error, or empty.
std::string Complaint(const MethodSpec& method) {
  FakeHierarchy hierarchy;
  const std::string message = Verify(method, hierarchy).message;
  return message.substr(0, message.find('\n'));
}

struct Case {
  const char* descriptor;
  const char* code;
  const char* complaint;
};

void ExpectComplaints(std::initializer_list<Case> cases, MethodSpec method = {}) {
  for (const Case& c : cases) {
    method.descriptor = c.descriptor;
    method.code = c.code;
    const std::string complaint = Complaint(method);
    EXPECT_TRUE(*c.complaint == 0 ? complaint.empty() : complaint.starts_with(c.complaint))
        << c.code << " gave: " << complaint;
  }
}

TEST(Verifier, NamesClassMethodAndOffset) {
  FakeHierarchy hierarchy;
  const ClassError error = Verify({.code = "iconst_0 fconst_0 iadd return"}, hierarchy);
  EXPECT_EQ(error.kind, ClassError::kVerify);
  EXPECT_EQ(error.message,
            "Bad type on operand stack\nException Details:\n  Location:\n"
            "    Made.run()V @2: iadd\n  Reason:\n"
            "    Type float (current frame, stack[1]) is not assignable to integer\n");
}

TEST(Verifier, StackAndLocals) {
  ExpectComplaints({
      {"()V", "pop return", "Operand stack underflow"},
      {"()V", "lconst_0 dup2 dup2 dup2 dup2 return", "Operand stack overflow"},
      {"()V", "lconst_0 dup return", "Bad type on operand stack"},
      {"()V", "dconst_0 iconst_0 swap return", "Bad type on operand stack"},
      {"()V", "lconst_0 iconst_0 pop2 return", "Bad type on operand stack"},
      {"()V", "lconst_0 iconst_0 iconst_0 dup_x2 return", "Bad type on operand stack"},
      {"()V", "lconst_0 iconst_0 dup_x2 pop pop2 ineg return", ""},
      {"()V", "iload_0 return", "Bad local variable type"},
      {"(J)V", "iload_1 return", "Bad local variable type"},
      {"(J)V", "iconst_0 istore_1 lload_0 return", "Bad local variable type"},
      {"(F)V", "iinc 0 1 return", "Bad local variable type"},
      {"()V", "wide aload 300 return", "Local variable table overflow"},
      {"()V", "lconst_0 lstore 7 return", "Local variable table overflow"},
  });
}

TEST(Verifier, ControlFlow) {
  ExpectComplaints({
      {"()V", "nop", "Control flow falls through code end"},
      {"()V", ".byte 203", "Bad instruction"},
      {"()V", "return .byte 17", "Bad instruction"},
      {"()V", "wide nop nop nop return", "Bad instruction"},
      {"()V", "jsr a a: return", "Bad instruction: a8"},
      {"()V", "return return", "Expecting a stack map frame"},
      {"()V", "goto a a: return", "Expecting a stackmap frame at branch target 3"},
      {"()V", "nop .byte 200 .byte 127 .byte 255 .byte 255 .byte 255", "Illegal target of jump"},
      {"(F)V", "goto a a: .frame I - return", "Inconsistent stackmap frames at branch target 3"},
      {"(IJ)V", "goto a a: .frame I,D - return", "Inconsistent stackmap frames"},
      {"()V", "nop .frame - I return", "Instruction type does not match stack map"},
      {"(I)V", "a: .frame I - iload_0 lookupswitch 2 a 5 a 5 a", "Bad lookupswitch"},
      {"(I)V", "a: .frame I - iload_0 tableswitch 5 0 a", "Bad instruction"},
      {"()I", "return", "Method expects a return value"},
      {"()V", "iconst_0 ireturn", "Method does not expect a return value"},
      {"()F", "iconst_0 ireturn", "Bad return type"},
  });
}

TEST(Verifier, HandlersSeeTheLocalsBeforeEachInstruction) {
  ExpectComplaints({
      {"(I)V",
       "a: fconst_0 fstore_0 b: return h: .frame I AnException athrow "
       ".catch a b h AnException",
       ""},
      {"(I)V",
       "a: fconst_0 fstore_0 return h: .frame I AnException athrow "
       ".catch a h h AnException",
       "Stack map does not match the one at exception handler"},
      {"()V", "nop a: return h: .frame - AnException athrow .catch a h h any",
       "Stack map does not"},
      {"()V", "a: return h: .frame - A athrow .catch a h h A", "Catch type is not a subclass"},
      {"()V", ".byte 16 a: nop h: return .catch a h h any", "Illegal exception table start_pc 1"},
  });
}

TEST(Verifier, MalformedStackMaps) {
  const std::pair<ByteString, const char*> cases[] = {
      {{0, 1}, "access beyond the end"},
      {{0, 0, 0}, "wrong attribute size"},
      {{0, 1, 128}, "reserved frame type"},
      {{0, 1, 250, 0, 0}, "bad chop"},
      {{0, 1, 64, 9}, "bad verification type"},
      {{0, 1, 64, 7, 9, 9}, "bad class index"},
      {{0, 1, 64, 8, 0, 0}, "bad offset for Uninitialized"},
      {{0, 1, 252, 0, 0, 4}, "bad type array size"},
      {{0, 1, 5}, "bad offset"},
  };
  for (const auto& [table, text] : cases) {
    const std::string complaint = Complaint(
        {.max_locals = 1, .code = "return", .code_attributes = {{"StackMapTable", table}}});
    EXPECT_NE(complaint.find(text), complaint.npos) << complaint;
  }
}

TEST(Verifier, ArraysAndConstants) {
  ExpectComplaints({
      {"([F)V", "aload_0 iconst_0 iaload return", "Bad type on operand stack in iaload"},
      {"([I)V", "aload_0 iconst_0 aaload return", "Bad type on operand stack in aaload"},
      {"(LA;)V", "aload_0 arraylength return", "Bad type on operand stack in arraylength"},
      {"([[I)[Ljava/lang/Cloneable;", "aload_0 areturn", ""},
      {"([I)[Ljava/lang/Object;", "aload_0 areturn", "Bad return type"},
      {"([B)[Z", "aload_0 areturn", "Bad return type"},
      {"([I)LCallable;", "aload_0 areturn", "Bad return type"},
      {"()V", "iconst_0 newarray 3 return", "Illegal newarray"},
      {"()V", "iconst_0 dup multianewarray [I 2 return", "Illegal dimension"},
      {"()V", "new [I return", "Illegal new instruction"},
      {"()V", "ldc2_w 'text return", "Illegal type at constant pool entry"},
      {"()V", "getstatic #999 return", "Illegal constant pool index 999"},
  });
}

TEST(Verifier, CallsAndProtectedMembers) {
  ExpectComplaints({
      {"()V", "invokestatic A.<init>:()V return", "Illegal call to internal method"},
      {"(LA;)V", "aload_0 invokespecial A.m:()V return", "Bad invokespecial instruction: current"},
      {"(LMade;)V", "aload_0 invokespecial interface Callable.m:()V return",
       "Bad invokespecial instruction: interface"},
      {"(LBase;)V", "aload_0 invokespecial Base.m:()V return", "Bad type on operand stack"},
      {"(LBase;)V", "aload_0 getfield Base.guarded:I return", "Bad access to protected data"},
      {"(LBase;)V", "aload_0 invokevirtual Base.guarded:()V return",
       "Bad access to protected data"},
      {"([I)V", "aload_0 invokevirtual java/lang/Object.clone:()LA; return", ""},
      {"()V", "new Base invokespecial Base.<init>:()V return", "Bad access to protected <init>"},
      {"()V", "new A invokespecial B.<init>:()V return", "Call to wrong <init> method"},
      {"(LA;)V", "aload_0 invokespecial A.<init>:()V return", "Bad operand type when invoking"},
      {"()LA;", "new A areturn", "Bad return type"},
  });
}

TEST(Verifier, Constructors) {
  ExpectComplaints(
      {
          {"()V", "return", "Constructor must call super() or this() before return"},
          {"()V", "aload_0 invokespecial A.<init>:()V return", "Bad <init> method call"},
          {"()V", "goto a a: .frame top - return", "Inconsistent stackmap frames"},
          {"()V", "aload_0 iconst_0 putfield Made.inherited:I return", "Bad type on operand stack"},
          {"()V",
           "aload_0 a: invokespecial Base.<init>:()V b: return "
           "h: .frame this AnException athrow .catch a b h AnException",
           "Stack map does not"},
      },
      {.name = "<init>", .flags = 0});
}

TEST(Verifier, LoadsOnlyWhatItMust) {
  const auto loaded = [](const char* descriptor) {
    FakeHierarchy hierarchy;
    EXPECT_FALSE(Verify({.descriptor = descriptor, .code = "aload_0 areturn"}, hierarchy));
    return hierarchy.loaded;
  };
  using Names = std::vector<std::string>;
  EXPECT_EQ(loaded("(LMissing;)LMissing;"), Names());
  EXPECT_EQ(loaded("([LMissing;)[Ljava/lang/Object;"), Names());
  EXPECT_EQ(loaded("(LMissing;)LCallable;"), Names{"Callable"});
  FakeHierarchy hierarchy;
  EXPECT_EQ(Verify({.descriptor = "(LA;)LMissing;", .code = "aload_0 areturn"}, hierarchy).kind,
            ClassError::kPending);
}

// Returns whether the class was verified.
bool AnalyzeIfVerified(const ByteString& bytes) {
  ClassFile file;
  FakeHierarchy hierarchy;
  if (ParseClassFile(bytes, {}, file) || VerifyClass(file, hierarchy)) return false;
  for (const ClassFile::Method& method : file.methods) {
    const FileMethodView view(file, method);
    if (!method.bytecode.empty()) CheckAnalyses(view, view.local_variables);
  }
  return true;
}

TEST(Verifier, WhatSurvivesDamageSuitsTheAnalyses) {
  std::mt19937 random(1);
  for (const ByteString& sample : SampleClasses()) {
    ASSERT_TRUE(AnalyzeIfVerified(sample));
    int survivors = 0;
    for (int i = 0; i < 2000; ++i) {
      ByteString bytes = sample;
      bytes[bytes.size() - 1 - random() % 100] += random() % 9 - 4;
      survivors += AnalyzeIfVerified(bytes);
    }
    EXPECT_LT(survivors, 1800);
  }
}

}  // namespace
}  // namespace siphon
