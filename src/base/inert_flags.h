// The flags and log tags of the JDK's own VM that are not Siphon's. They depend on the JDK's
// version, so the layer `releases` has the lists.
#pragma once

#include <vector>

#include "base/flag_table.h"

namespace siphon {

struct InertFlagGroup {
  const char* why_inert;
  FlagLock lock;
  // Each is "Name=default" with a space on both sides. The default's form gives the type.
  std::string_view entries;
};

struct StockOptions {
  std::vector<InertFlagGroup> (*flag_groups)();
  bool (*is_log_tag)(std::string_view tag);
};

inline constexpr StockOptions kNoStockOptions = {
    .flag_groups = [] { return std::vector<InertFlagGroup>(); },
    .is_log_tag = [](std::string_view) { return false; },
};
inline constinit const StockOptions* stock_options = &kNoStockOptions;

}  // namespace siphon
