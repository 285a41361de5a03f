// The classes of the Vector API, which the compilers treat specially.
#pragma once

#include "metaspace/class.h"

namespace siphon {

inline bool IsOfVectorApi(const Class& klass) {
  const std::string_view name = klass.name->view();
  return (name.starts_with("jdk/incubator/vector/") ||
          name.starts_with("jdk/internal/vm/vector/")) &&
         klass.loader() == BootLoaderData();
}

}  // namespace siphon
