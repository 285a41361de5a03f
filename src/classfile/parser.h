// The parser behind ParseClassFile, private to this layer.
//
// A function that returns bool returns false once it has recorded an error. A read past the end
// yields zero; whichever check then fails, the error reported is the truncation. What is learnt of
// a Utf8 entry is remembered, so time stays linear however many members share one long name.
#pragma once

#include <fmt/core.h>

#include "classfile/byte_reader.h"
#include "classfile/class_file.h"
#include "classfile/name_table.h"

namespace siphon {

enum class KnownAttribute : uint8_t;

class ClassFileParser {
 public:
  ClassFileParser(Bytes bytes, const ParseOptions& options, ClassFile& file);
  ClassError Run();

 private:
  enum Role : uint8_t {
    kClassName = 1 << 0,
    kFieldName = 1 << 1,
    kMethodName = 1 << 2,
    kFieldDescriptor = 1 << 3,
    kMethodDescriptor = 1 << 4,
  };
  struct TextFacts {
    uint8_t legal_roles;
    KnownAttribute attribute_kind;
    uint16_t parameter_slots;  // Saturated.
    uint32_t id_plus_one;
  };
  // The attributes met so far in one list.
  class Seen {
   public:
    bool Has(KnownAttribute kind) const { return (bits_ >> static_cast<int>(kind) & 1) != 0; }
    void Add(KnownAttribute kind) { bits_ |= uint32_t{1} << static_cast<int>(kind); }

   private:
    uint32_t bits_ = 0;
  };
  enum class Place { kClass, kField, kMethod, kCode, kRecordComponent };

  // class_file.cc
  bool ParseVersion();
  bool ParseNames();
  bool ParseInterfaces();
  bool ParseField(ClassFile::Field& field);
  bool ParseMethod(ClassFile::Method& method);
  bool CheckMethodFlags(const ClassFile::Method& method);
  int ArgumentSlots(const ClassFile::Method& method) const;
  template <typename Member>
  bool ParseMembers(std::vector<Member>& members, bool (ClassFileParser::*parse)(Member&),
                    const char* what);
  bool CheckClassFlags(uint16_t flags);

  // parser_pool.cc
  bool ParsePool();
  bool ReadConstants();
  bool CheckLinks(int index);
  bool CheckHandleLink(int index);
  bool CheckTexts(int index);
  bool CheckClassName(uint16_t name);
  bool CheckField(uint16_t name, uint16_t descriptor);
  bool CheckMethod(uint16_t name, uint16_t descriptor);
  bool CheckSpecialMethod(uint16_t name, uint16_t descriptor);
  bool FailDescriptor(const char* what, std::string_view name, uint16_t descriptor);
  bool IsLegal(uint16_t index, Role role) {
    return (facts_[index].legal_roles & role) != 0 || ExamineText(index, role);
  }
  bool ExamineText(uint16_t index, Role role);
  // Equal for two Utf8 entries with the same text.
  uint32_t TextId(uint16_t index);

  // parser_attributes.cc
  bool ReadAttribute(Place place, Seen& seen, ClassFile::Attribute& attribute,
                     KnownAttribute& kind);
  KnownAttribute KindOf(uint16_t name, Place place);
  template <typename Check>
  bool ParseAttributes(Place place, Seen& seen, ClassFile::AttributeRange& range, Check check);
  bool CheckCommonAttribute(KnownAttribute kind, Bytes body);
  bool ParseFieldAttributes(ClassFile::Field& field);
  bool CheckConstantValue(ClassFile::Field& field, Bytes body);
  bool ParseMethodAttributes(ClassFile::Method& method);
  bool CheckExceptions(Bytes body);
  bool CheckMethodParameters(Bytes body);
  bool ParseCode(ClassFile::Method& method, Bytes body);
  bool ParseHandlers(ClassFile::Method& method);
  bool CheckLineNumbers(const ClassFile::Method& method, Bytes body);
  bool CheckLocalVariables(const ClassFile::Method& method, Bytes body, bool holds_signatures);
  bool MatchLocalVariables();

  // parser_class_attributes.cc
  bool ParseClassAttributes();
  bool CheckClassAttribute(KnownAttribute kind, Bytes body);
  bool CheckInnerClasses(Bytes body);
  bool CheckEnclosingMethod(Bytes body);
  bool CheckBootstrapMethods(Bytes body);
  bool CheckClassList(Bytes body, const char* attribute, const char* entry);
  bool CheckRecord(Bytes body);

  // Whether `body` is a 16-bit count and then exactly that many entries.
  static bool IsTable(Bytes body, size_t entry_size) {
    return body.size() >= 2 && body.size() == 2 + entry_size * ReadU2(body.data());
  }
  bool Is(uint32_t index, ConstantTag tag) const {
    return index < file_.tags.size() && file_.tags[index] == tag;
  }
  bool IsUtf8(uint32_t index) const { return Is(index, ConstantTag::kUtf8); }
  bool IsClass(uint32_t index) const { return Is(index, ConstantTag::kClass); }
  uint16_t First(int index) const { return file_.constants[index] >> 16; }
  uint16_t Second(int index) const { return file_.constants[index] & 0xffff; }
  int version() const { return file_.major_version; }
  bool is_interface() const { return (file_.access_flags & kAccInterface) != 0; }

  // In `format`, {0} is the class's name and the arguments follow from {1}.
  template <typename... Args>
  [[gnu::cold, gnu::noinline]] bool FailAs(ClassError::Kind kind, const char* format,
                                           Args... args) {
    return Record(kind, format, fmt::make_format_args(name_, args...));
  }
  template <typename... Args>
  bool Fail(const char* format, Args... args) {
    return FailAs(ClassError::kClassFormat, format, args...);
  }
  bool Record(ClassError::Kind kind, const char* format, fmt::format_args arguments);

  ByteReader in_;
  const ParseOptions& options_;
  const bool checks_;
  ClassFile& file_;
  std::string_view name_;
  ClassError error_;
  std::vector<TextFacts> facts_;
  NameTable texts_;
  int module_tag_ = 0;              // Of a Module or Package entry, which only a module may have.
  int bootstrap_methods_used_ = 0;  // One more than the highest that the pool refers to.
  // Start, length, name and slot of each entry in the current method's two tables of variables.
  std::vector<uint64_t> variables_;
  std::vector<uint64_t> generic_variables_;
};

// The attributes that the VM reads: enumerator, name, first version, where it means something, and
// whether it may be repeated. The places: Class, Field, Method, cOde, Record component.
// clang-format off
#define SIPHON_ATTRIBUTES(V)                                                                   \
  V(kCode,                          "Code",                                 45, kM,      false) \
  V(kLineNumberTable,               "LineNumberTable",                      45, kO,      true)  \
  V(kLocalVariableTable,            "LocalVariableTable",                   45, kO,      true)  \
  V(kLocalVariableTypeTable,        "LocalVariableTypeTable",               49, kO,      true)  \
  V(kStackMapTable,                 "StackMapTable",                        50, kO,      false) \
  V(kConstantValue,                 "ConstantValue",                        45, kF,      true)  \
  V(kExceptions,                    "Exceptions",                           45, kM,      false) \
  V(kMethodParameters,              "MethodParameters",                     45, kM,      false) \
  V(kSignature,                     "Signature",                            49, kCFMR,   false) \
  V(kSynthetic,                     "Synthetic",                            45, kCFM,    true)  \
  V(kDeprecated,                    "Deprecated",                           45, kCFM,    true)  \
  V(kSourceFile,                    "SourceFile",                           45, kC,      false) \
  V(kSourceDebugExtension,          "SourceDebugExtension",                 45, kC,      false) \
  V(kInnerClasses,                  "InnerClasses",                         45, kC,      false) \
  V(kEnclosingMethod,               "EnclosingMethod",                      49, kC,      false) \
  V(kBootstrapMethods,              "BootstrapMethods",                     51, kC,      false) \
  V(kNestHost,                      "NestHost",                             55, kC,      false) \
  V(kNestMembers,                   "NestMembers",                          55, kC,      false) \
  V(kRecord,                        "Record",                               60, kC,      false) \
  V(kPermittedSubclasses,           "PermittedSubclasses",                  61, kC,      false) \
  V(kAnnotationDefault,             "AnnotationDefault",                    49, kM,      false) \
  V(kVisibleAnnotations,            "RuntimeVisibleAnnotations",            49, kCFMR,   false) \
  V(kInvisibleAnnotations,          "RuntimeInvisibleAnnotations",          49, kCFMR,   false) \
  V(kVisibleTypeAnnotations,        "RuntimeVisibleTypeAnnotations",        49, kCFMR,   false) \
  V(kInvisibleTypeAnnotations,      "RuntimeInvisibleTypeAnnotations",      49, kCFMR,   false) \
  V(kVisibleParameterAnnotations,   "RuntimeVisibleParameterAnnotations",   49, kM,      false) \
  V(kInvisibleParameterAnnotations, "RuntimeInvisibleParameterAnnotations", 49, kM,      false)
// clang-format on

enum class KnownAttribute : uint8_t {
  kUnexamined,
  kUnknown,  // To the VM. It is kept unchecked.
  kIgnored,  // Known, but misplaced or too new for the file. It is dropped, so nothing reads it.
#define SIPHON_ATTRIBUTE(id, name, version, places, repeats) id,
  SIPHON_ATTRIBUTES(SIPHON_ATTRIBUTE)
#undef SIPHON_ATTRIBUTE
};

// Reads a list of attributes into `all_attributes`, passing the known ones to `check`.
template <typename Check>
bool ClassFileParser::ParseAttributes(Place place, Seen& seen, ClassFile::AttributeRange& range,
                                      Check check) {
  range.first = file_.all_attributes.size();
  for (int count = in_.U2(); count > 0; --count) {
    ClassFile::Attribute attribute;
    KnownAttribute kind;
    if (!ReadAttribute(place, seen, attribute, kind)) return false;
    if (kind == KnownAttribute::kIgnored) continue;
    if (!check(kind, attribute.body)) return false;
    if (kind != KnownAttribute::kCode) file_.all_attributes.push_back(attribute);
  }
  range.count = file_.all_attributes.size() - range.first;
  return !in_.truncated();
}

}  // namespace siphon
