// Writes class files for tests, sound or not.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "classfile/constants.h"

namespace siphon {

using ByteString = std::vector<uint8_t>;

// Each number as two big-endian bytes.
ByteString Shorts(std::initializer_list<int> values);
void Append(ByteString& bytes, uint32_t value, int size);
void Append(ByteString& bytes, const ByteString& more);

struct RawAttribute {
  std::string name;
  ByteString body;
};

// `code` is words between spaces: labels ("loop:"), mnemonics, and their operands.
//
//   getfield a/B.name:I     invokestatic a/B.name:()V     invokespecial interface a/B.name:()V
//   invokedynamic name:()V  ldc 7    ldc 'text    ldc2_w 7    wide iinc 300 -1    ldc_w #12
//   tableswitch LOW COUNT DEFAULT LABEL...    lookupswitch COUNT DEFAULT KEY LABEL...
//   .byte 255    .catch START END HANDLER CLASS|any    .frame LOCALS STACK
//   .more LOCALS    .less COUNT    .caught TYPE     (frames that differ so from the one before)
//
// A frame's lists are "-" or types between commas: I, F, J, D, top, null, this (uninitialised),
// @LABEL (the `new` there) or a class name.
struct MethodSpec {
  std::string name = "run";
  std::string descriptor = "()V";
  int flags = kAccPublic | kAccStatic;
  int max_stack = 8;
  int max_locals = 8;
  std::string code;  // Empty for no Code attribute.
  std::vector<RawAttribute> code_attributes;
  std::vector<RawAttribute> attributes;
};

class ClassBuilder {
 public:
  int major_version = 61;
  int minor_version = 0;
  int flags = kAccPublic;
  std::string name = "Made";
  std::string super_name = "java/lang/Object";  // Empty for none.
  std::vector<std::string> interfaces;
  std::vector<RawAttribute> attributes;

  // Each gives the index of an entry, which it adds unless an equal one exists.
  int Constant(ConstantTag tag, const ByteString& body);
  int Utf8(std::string_view text);
  int Class(std::string_view class_name);
  int NameAndType(std::string_view name_colon_descriptor);
  int Member(ConstantTag tag, std::string_view class_dot_name_colon_descriptor);
  int MethodHandle(ReferenceKind kind, int member);

  void AddField(int field_flags, std::string_view field_name, std::string_view descriptor,
                const std::vector<RawAttribute>& field_attributes = {});
  void AddMethod(const MethodSpec& method);
  ByteString Build();

  void AppendAttributes(ByteString& bytes, const std::vector<RawAttribute>& list);

 private:
  std::map<ByteString, int> indices_;
  ByteString pool_;
  int pool_size_ = 1;
  ByteString fields_;
  int field_count_ = 0;
  ByteString methods_;
  int method_count_ = 0;
};

// The body of the method's Code attribute.
ByteString Assemble(const MethodSpec& method, ClassBuilder& builder);

}  // namespace siphon
