#pragma once

#include <span>

#include "base/flag_table.h"

namespace siphon {

struct InertFlagGroup {
  FlagType type;
  FlagLock lock;
  std::string_view names;
};
std::span<const InertFlagGroup> InertFlagGroups();

}  // namespace siphon
