#include "runtime/loading/class_list.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/flags.h"
#include "base/text.h"
#include "metaspace/loader_data.h"

namespace siphon {
namespace {

constinit FILE* list = nullptr;

}  // namespace

std::string OpenClassList() {
  if (flags.dump_loaded_class_list == nullptr) return {};
  const std::string path = ExpandPlaceholders(flags.dump_loaded_class_list);
  list = std::fopen(path.c_str(), "we");
  if (list != nullptr) return {};
  return fmt::format("Cannot write the class list {}: {}", path, std::strerror(errno));
}

void AddToClassList(const Class& klass) {
  if (list == nullptr || !klass.owner->is_builtin || klass.Has(Class::kHidden)) return;
  // At once, so that a program that is killed leaves its list too.
  if (std::fprintf(list, "%s\n", klass.name->c_str()) > 0) std::fflush(list);
}

}  // namespace siphon
