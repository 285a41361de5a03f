#include "base/warning.h"

#include <cstdio>

#include "base/flag_table.h"

namespace siphon {

void Warn(std::string_view message) {
  if (ReadFlag("PrintWarnings")->origin == FlagOrigin::kDefault || IsInertFlagOn("PrintWarnings")) {
    std::fprintf(stderr, "Siphon warning: %.*s\n", static_cast<int>(message.size()),
                 message.data());
  }
}

}  // namespace siphon
