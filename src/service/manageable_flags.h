// Flags that tools change while the program runs.
#pragma once

#include <string>
#include <string_view>

#include "base/flag_table.h"

namespace siphon {

// Sets the flag unless it then contradicts another, and starts what it asks for. Returns what is
// wrong, if so.
std::string ChangeManageableFlag(std::string_view name, std::string_view value, FlagOrigin origin);

}  // namespace siphon
