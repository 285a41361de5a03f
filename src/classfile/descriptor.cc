#include "classfile/descriptor.h"

namespace siphon {
namespace {

std::string_view PrimitiveName(char letter) {
  static constexpr const char* kNames[] = {"boolean", "char", "float", "double", "byte",
                                           "short",   "int",  "long",  "",       "void"};
  return kNames[static_cast<int>(BasicTypeOf(letter)) - static_cast<int>(BasicType::kBoolean)];
}

}  // namespace

int ParameterSlots(std::string_view method_descriptor) {
  int slots = 0;
  for (ParameterReader in(method_descriptor); !in.done();) slots += SlotCount(in.NextType());
  return slots;
}

std::string_view ResultDescriptor(std::string_view method_descriptor) {
  // A class name may contain ')', so the parameters have to be walked.
  ParameterReader in(method_descriptor);
  while (!in.done()) in.Next();
  return in.result();
}

std::string DottedName(std::string_view internal_name) {
  std::string name(internal_name);
  for (char& c : name) {
    if (c == '/') c = '.';
  }
  return name;
}

std::string SourceTypeName(std::string_view field_descriptor) {
  const size_t dimensions = field_descriptor.find_first_not_of('[');
  const std::string_view element = field_descriptor.substr(dimensions);
  std::string name = element[0] == 'L' ? DottedName(element.substr(1, element.size() - 2))
                                       : std::string(PrimitiveName(element[0]));
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string SourceMethodName(std::string_view class_name, std::string_view name,
                             std::string_view method_descriptor) {
  std::string text = SourceTypeName(ResultDescriptor(method_descriptor));
  text.append(" ").append(DottedName(class_name)).append(class_name.empty() ? "" : ".");
  text.append(name).append("(");
  for (ParameterReader in(method_descriptor); !in.done();) {
    text += SourceTypeName(in.Next());
    if (!in.done()) text += ", ";
  }
  return text + ")";
}

}  // namespace siphon
