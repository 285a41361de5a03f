// The answer to -XX:+PrintIneffectiveFlags.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vm/option_sources.h"

namespace siphon {

// For what only its parser can tell: an option that is skipped, or a part of one.
void NoteIneffectiveOption(std::string_view option, std::string_view why);

// Once all of `options` are parsed: a line for each that has no effect, with the reason.
std::string DescribeIneffectiveOptions(const std::vector<Option>& options);

}  // namespace siphon
