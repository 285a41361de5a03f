#pragma once

#include <span>

#include "base/flag_table.h"

namespace siphon {

struct InertFlagGroup {
  const char* why_inert;
  FlagLock lock;
  // Each is "Name=default" with a space on both sides. The default's form gives the type.
  std::string_view entries;
};
std::span<const InertFlagGroup> InertFlagGroups();

}  // namespace siphon
