#include "runtime/redefinition/shape.h"

#include <algorithm>

#include "metaspace/attributes.h"

namespace siphon {
namespace {

using Texts = std::vector<std::string_view>;
using TextAt = FunctionRef<std::string_view(uint16_t index)>;

bool HasSameSupertypes(const Class& klass, const ClassFile& file) {
  const std::string_view super = file.super_class != 0 ? file.ClassName(file.super_class) : "";
  return super == (klass.super != nullptr ? klass.super->name->view() : "") &&
         std::ranges::equal(file.interfaces, klass.interfaces.span(),
                            [&](uint16_t index, const Class* interface) {
                              return file.ClassName(index) == interface->name->view();
                            });
}

Bytes FindInFile(const ClassFile& file, AttributeKind kind) {
  for (const ClassFile::Attribute& attribute : file.Attributes(file.attributes)) {
    if (AttributeKindOf(file.Utf8(attribute.name_index), file.major_version) == kind) {
      return attribute.body;
    }
  }
  return {};
}

// The components of a record in order, or else a set of classes.
Texts TextsIn(AttributeKind kind, Bytes body, TextAt text_at) {
  Texts texts;
  if (kind != AttributeKind::kRecord) {
    for (size_t at = kind == AttributeKind::kNestHost ? 0 : 2; at + 2 <= body.size(); at += 2) {
      texts.push_back(text_at(ReadU2(&body[at])));
    }
    std::ranges::sort(texts);
    return texts;
  }
  for (size_t at = 2; at + 6 <= body.size();) {
    texts.push_back(text_at(ReadU2(&body[at])));
    texts.push_back(text_at(ReadU2(&body[at + 2])));
    int attributes = ReadU2(&body[at + 4]);
    for (at += 6; attributes > 0 && at + 6 <= body.size(); --attributes) {
      at += 6 + size_t{ReadU4(&body[at + 2])};
    }
  }
  return texts;
}

bool HasSameAttribute(const Class& klass, const ClassFile& file, AttributeKind kind) {
  const auto in_class = [&](uint16_t index) {
    const ConstantPool& pool = klass.pool;
    return (pool.tag(index) == ConstantTag::kClass ? pool.text(index) : pool.utf8(index))->view();
  };
  const auto in_file = [&](uint16_t index) {
    return file.tags[index] == ConstantTag::kClass ? file.ClassName(index) : file.Utf8(index);
  };
  const Bytes old_body = FindAttribute(klass.attributes, kind);
  const Bytes new_body = FindInFile(file, kind);
  return old_body.empty() == new_body.empty() &&
         TextsIn(kind, old_body, in_class) == TextsIn(kind, new_body, in_file);
}

bool HasSameFields(const Class& klass, const ClassFile& file) {
  std::span<Field> declared = klass.fields.span();
  while (!declared.empty() && declared.back().Has(Field::kInjected)) {
    declared = declared.first(declared.size() - 1);
  }
  return std::ranges::equal(file.fields, declared,
                            [&](const ClassFile::Field& given, const Field& field) {
                              return given.access_flags == field.access_flags &&
                                     file.Utf8(given.name_index) == field.name->view() &&
                                     file.Utf8(given.descriptor_index) == field.descriptor->view();
                            });
}

Refusal MatchMethods(const Class& klass, ClassFile& file) {
  std::vector<ClassFile::Method> ordered(klass.methods.size());
  for (const ClassFile::Method& given : file.methods) {
    const Method* declared =
        klass.FindDeclaredMethod(file.Utf8(given.name_index), file.Utf8(given.descriptor_index));
    if (declared == nullptr) return Refusal::kMethodAdded;
    if (((given.access_flags ^ declared->access_flags) & ~kAccNative) != 0) {
      return Refusal::kMethodModifiersChanged;
    }
    ClassFile::Method& place = ordered[declared - klass.methods.begin()];
    if (place.name_index != 0) return Refusal::kMalformed;
    place = given;
  }
  if (file.methods.size() != ordered.size()) return Refusal::kMethodDeleted;
  file.methods = std::move(ordered);
  return Refusal::kNone;
}

}  // namespace

Refusal MatchShape(const Class& klass, ClassFile& file) {
  if (file.ClassName(file.this_class) != klass.name->view()) return Refusal::kNameChanged;
  if (!HasSameSupertypes(klass, file)) return Refusal::kHierarchyChanged;
  if (file.access_flags != klass.access_flags) return Refusal::kClassModifiersChanged;
  using enum AttributeKind;
  for (const AttributeKind kind : {kNestHost, kNestMembers, kRecord, kPermittedSubclasses}) {
    if (!HasSameAttribute(klass, file, kind)) return Refusal::kClassAttributeChanged;
  }
  if (!HasSameFields(klass, file)) return Refusal::kFieldsChanged;
  return MatchMethods(klass, file);
}

}  // namespace siphon
