#include "classfile/verification_type.h"

#include <fmt/core.h>

#include "classfile/descriptor.h"

namespace siphon {
namespace {

constexpr std::string_view kObjectName = "java/lang/Object";

// Takes the descriptor of a class or an array.
std::string_view NameInDescriptor(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

bool IsReferenceArray(std::string_view array) { return array.size() > 2; }

}  // namespace

using Type = VerificationType;

TypeSystem::TypeSystem(const ClassFile& file, ClassHierarchy& hierarchy)
    : file_(file), hierarchy_(hierarchy), entries_(file.tags.size()) {
  signatures_.reserve(file.tags.size());
  current_ = OfClassEntry(file.this_class);
  object_ = Named(kObjectName);
}

Type TypeSystem::OfClassEntry(uint16_t index) {
  if (entries_[index] == Type::kTop) entries_[index] = Named(file_.ClassName(index));
  return entries_[index];
}

Type TypeSystem::OfDescriptor(std::string_view descriptor) {
  if (descriptor.size() > 1) return Named(NameInDescriptor(descriptor));
  return descriptor[0] == 'V' ? Type::kVoid : Type::OfLetter(descriptor[0]);
}

Type TypeSystem::OfFieldDescriptor(uint16_t index) {
  if (entries_[index] == Type::kTop) entries_[index] = OfDescriptor(file_.Utf8(index));
  return entries_[index];
}

TypeSystem::Signature TypeSystem::OfMethodDescriptor(uint16_t index) {
  if (entries_[index] == Type::kTop) {
    const size_t start = signatures_.size();
    signatures_.resize(start + 2);
    uint32_t slots = 0;
    ParameterReader in(file_.Utf8(index));
    while (!in.done()) {
      signatures_.push_back(OfDescriptor(in.Next()));
      slots += signatures_.back().is_wide() ? 2 : 1;
    }
    signatures_[start] = Type(Type::kInt, signatures_.size() - start - 2);
    signatures_[start + 1] = Type(Type::kInt, slots);
    signatures_.push_back(OfDescriptor(in.result()));
    // Too far for a payload only in a file of hundreds of megabytes, which then goes uncached.
    if (start >= 1 << 28) return SignatureAt(start);
    entries_[index] = Type(Type::kInt, start);
  }
  return SignatureAt(entries_[index].payload());
}

TypeSystem::Signature TypeSystem::SignatureAt(size_t start) const {
  const Type* stored = &signatures_[start];
  const size_t count = stored[0].payload();
  return {{stored + 2, count}, stored[2 + count], static_cast<int>(stored[1].payload())};
}

TypeSystem::Derived& TypeSystem::DerivedFrom(Type type) {
  if (type.payload() >= derived_.size()) derived_.resize(2 * type.payload() + 32);
  return derived_[type.payload()];
}

Type TypeSystem::ArrayOf(Type element) {
  Type& array = DerivedFrom(element).array;
  if (array == Type::kTop) {
    const std::string name(NameOf(element));
    array = Named(array_names_.emplace_front(IsArray(element) ? "[" + name : "[L" + name + ";"));
  }
  return array;
}

Type TypeSystem::ComponentOf(Type array) {
  Type& component = DerivedFrom(array).component;
  if (component == Type::kTop) component = OfDescriptor(NameOf(array).substr(1));
  return component;
}

std::string TypeSystem::Describe(Type type) const {
  static constexpr const char* kNames[] = {
      "top", "integer", "float",      "double",   "long", "null", "uninitializedThis",
      "",    "",        "double_2nd", "long_2nd", "void"};
  if (type.kind() == Type::kObject) return fmt::format("'{}'", NameOf(type));
  if (type.kind() == Type::kUninitialized) return fmt::format("uninitialized {}", type.payload());
  return kNames[type.kind()];
}

bool TypeSystem::Answer(std::optional<bool> answer) {
  loading_failed_ = !answer.has_value();
  return answer.value_or(false);
}

bool TypeSystem::IsProperSubtype(Type from, Type to) {
  if (to.kind() != Type::kObject) return to == Type::kTop;
  if (from.kind() != Type::kObject) return from == Type::kNull;
  if (to == object_ || DerivedFrom(from).known_supertype == to) return true;
  if (loading_failed_ || !IsJavaAssignable(NameOf(from), NameOf(to))) return false;
  DerivedFrom(from).known_supertype = to;
  return true;
}

// Any class passes for an interface, so `from` is loaded only when `to` turns out to be a class.
bool TypeSystem::IsJavaAssignable(std::string_view from, std::string_view to) {
  while (to[0] == '[') {
    if (from[0] != '[') return false;
    if (!IsReferenceArray(from) || !IsReferenceArray(to)) return from == to;
    from = NameInDescriptor(from.substr(1));
    to = NameInDescriptor(to.substr(1));
  }
  if (to == kObjectName || from == to) return true;
  if (from[0] == '[') return to == "java/lang/Cloneable" || to == "java/io/Serializable";
  if (Answer(hierarchy_.IsInterface(to))) return true;
  return !loading_failed_ && Answer(hierarchy_.IsSubclass(from, to));
}

bool TypeSystem::MayUseMember(uint16_t index, Type receiver) {
  if (receiver == current_ || receiver == Type::kNull || entries_[index] == Type::kInt) return true;
  if (loading_failed_) return false;
  const Type owner = OfClassEntry(file_.constants[index] >> 16);
  const uint32_t name_and_type = file_.constants[file_.constants[index] & 0xffff];
  const std::string_view name = file_.Utf8(name_and_type >> 16);
  if (owner == current_ || IsArray(owner) ||
      !Answer(
          hierarchy_.IsForeignProtected(NameOf(owner), name, file_.Utf8(name_and_type & 0xffff)))) {
    entries_[index] = Type::kInt;
    return !loading_failed_;
  }
  // An array's clone() is public.
  if (owner == object_ && IsArray(receiver) && name == "clone") return true;
  // That Object passes for any interface must not open its protected members to one.
  return receiver != object_ && IsAssignable(receiver, current_);
}

}  // namespace siphon
