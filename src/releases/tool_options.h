// Options that a tool's launcher passes under some versions only.
#pragma once

#include "releases/jdk_version.h"

namespace siphon {

inline constexpr struct {
  const char* tool;
  JdkVersions versions;
  const char* option;
} kToolOptions[] = {
    // It installs a security manager, which 17 allows unasked and 25 does not have.
    {"rmiregistry", Jdk(21), "-J-Djava.security.manager=allow"},
};

}  // namespace siphon
