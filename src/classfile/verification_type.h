// The verifier's types and their subtyping (JVMS 4.10.1.2), for one class.
#pragma once

#include <forward_list>

#include "classfile/name_table.h"
#include "classfile/verifier.h"

namespace siphon {

class VerificationType {
 public:
  // Up to kUninitialized these are the tags of a StackMapTable.
  enum Kind : uint8_t {
    kTop,
    kInt,
    kFloat,
    kDouble,
    kLong,
    kNull,
    kUninitializedThis,
    kObject,         // A class or an array. The payload is the id of its name.
    kUninitialized,  // The payload is the bci of the `new`.
    kDoubleTail,     // The second slot.
    kLongTail,
    kVoid,
  };

  constexpr VerificationType(Kind kind = kTop, uint32_t payload = 0) : bits_(payload << 4 | kind) {}
  // Of a primitive's letter in a descriptor.
  static constexpr VerificationType OfLetter(char letter) {
    return letter == 'J' ? kLong : letter == 'D' ? kDouble : letter == 'F' ? kFloat : kInt;
  }

  Kind kind() const { return static_cast<Kind>(bits_ & 15); }
  uint32_t payload() const { return bits_ >> 4; }
  uint32_t bits() const { return bits_; }
  bool operator==(const VerificationType&) const = default;

  bool is_wide() const { return bits_ == kLong || bits_ == kDouble; }
  bool is_tail() const { return bits_ == kLongTail || bits_ == kDoubleTail; }
  bool is_reference() const { return kind() >= kNull && kind() <= kUninitialized; }
  bool is_uninitialized() const { return bits_ == kUninitializedThis || kind() == kUninitialized; }
  VerificationType tail() const { return bits_ == kLong ? kLongTail : kDoubleTail; }

 private:
  uint32_t bits_;
};

class TypeSystem {
 public:
  using Type = VerificationType;
  struct Signature {
    std::span<const Type> parameters;  // A long or a double is one element.
    Type result;
    int slots;
  };

  TypeSystem(const ClassFile& file, ClassHierarchy& hierarchy);

  Type Named(std::string_view name) { return {Type::kObject, names_.IdOf(name)}; }
  Type OfClassEntry(uint16_t index);
  // These two take the index of a Utf8 entry. A Signature lasts until the next one is asked for.
  Type OfFieldDescriptor(uint16_t index);
  Signature OfMethodDescriptor(uint16_t index);
  Type ArrayOf(Type element);
  // Of an array of references.
  Type ComponentOf(Type array);

  Type current() const { return current_; }
  Type object() const { return object_; }
  // Empty unless `type` is a class or an array.
  std::string_view NameOf(Type type) const {
    return type.kind() == Type::kObject ? names_[type.payload()] : std::string_view();
  }
  bool IsArray(Type type) const { return NameOf(type).starts_with('['); }
  std::string Describe(Type type) const;

  bool IsAssignable(Type from, Type to) { return from == to || IsProperSubtype(from, to); }
  // JVMS 4.10.1.8, for the member reference at `index`.
  bool MayUseMember(uint16_t index, Type receiver);
  // Once it is set no further class is loaded, and the answers mean nothing.
  bool loading_failed() const { return loading_failed_; }

 private:
  struct Derived {
    Type array;
    Type component;
    Type known_supertype;  // The last one that was proved.
  };

  Type OfDescriptor(std::string_view descriptor);
  Signature SignatureAt(size_t start) const;
  Derived& DerivedFrom(Type type);
  bool IsProperSubtype(Type from, Type to);
  bool IsJavaAssignable(std::string_view from, std::string_view to);
  bool Answer(std::optional<bool> answer);

  const ClassFile& file_;
  ClassHierarchy& hierarchy_;
  NameTable names_;
  std::forward_list<std::string> array_names_;
  std::vector<Derived> derived_;  // By the id of a name.
  // By pool index, and kTop until needed. For a method descriptor the payload is a position in
  // `signatures_`; for a member reference, kInt means that anyone may use it.
  std::vector<Type> entries_;
  // For each: the count of parameters and of slots as payloads, the parameters, the result.
  std::vector<Type> signatures_;
  Type current_;
  Type object_;
  bool loading_failed_ = false;
};

}  // namespace siphon
