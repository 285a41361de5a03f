// The texts that describe classes and members.
#pragma once

#include <algorithm>

#include "metaspace/attributes.h"
#include "metaspace/class.h"

namespace siphon::jvmti {

// The first letter of a descriptor of that type.
inline char LetterOf(BasicType type) {
  return "ZCFDBSIJLV"[static_cast<int>(type) - static_cast<int>(BasicType::kBoolean)];
}

// Of an attribute that is an index into the pool. Its data() is null if there is no such attribute.
inline std::string_view NamedText(const Class& holder, const AttributeList* list,
                                  AttributeKind kind) {
  const Bytes body = FindAttribute(list, kind);
  return body.empty() ? std::string_view() : holder.pool.utf8(ReadU2(body.data()))->view();
}

// By names alone, since the type of the descriptor need not be loaded.
inline bool IsAssignable(const Class* type, std::string_view descriptor) {
  if (descriptor[0] == 'L') descriptor = descriptor.substr(1, descriptor.size() - 2);
  const auto is_named = [&](const Class* super) {
    return super != nullptr && super->name->view() == descriptor;
  };
  for (const Ptr32<Class>* next = type->secondary_supers; *next != nullptr; ++next) {
    if (is_named(*next)) return true;
  }
  return std::ranges::any_of(type->display, is_named);
}

}  // namespace siphon::jvmti
