// The options that start with -XX:.
#pragma once

#include <string>

#include "base/flag_table.h"

namespace siphon {

// Whether each use of the flag adds to its value, where a later use would replace that of others.
bool JoinsRepeatedValues(std::string_view name);

class FlagOptionParser {
 public:
  // `text` is what follows "-XX:". Returns what is wrong, if so.
  std::string Parse(std::string_view text, FlagOrigin origin, bool skip_unknown);

 private:
  std::string Translate(std::string_view name, std::string_view value, FlagOrigin origin);

  std::vector<std::string> collectors_;  // Those that are turned on.
};

}  // namespace siphon
