#pragma once

#include <string>

namespace siphon {

// Names all generated code for perf, in /tmp/perf-<pid>.map. Returns what went wrong, if so.
std::string WritePerfMap();

}  // namespace siphon
