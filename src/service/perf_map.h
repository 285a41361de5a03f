#pragma once

#include <string>

namespace siphon {

// Names all generated code for perf, by default in /tmp/perf-<pid>.map. Returns what went wrong, if
// so.
std::string WritePerfMap(const std::string& path = "");

}  // namespace siphon
