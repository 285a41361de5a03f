// Gathers the options from the places where they may be written, in the order in which they apply.
#pragma once

#include <string>
#include <vector>

#include "base/flag_table.h"

namespace siphon {

struct Option {
  std::string text;
  FlagOrigin origin = FlagOrigin::kCommandLine;
};

// Splits at white space outside single or double quotes. False if a quote is left open.
[[nodiscard]] bool SplitOptions(std::string_view text, FlagOrigin origin,
                                std::vector<Option>& options);

// Surrounds `options` with JAVA_TOOL_OPTIONS and _JAVA_OPTIONS, replaces each -XX:VMOptionsFile by
// the file's contents, and puts the run-time image's and then those of -XX:Flags before them.
// Returns what is wrong, if so.
std::string GatherOptions(std::string_view of_image, std::vector<Option>& options);

}  // namespace siphon
