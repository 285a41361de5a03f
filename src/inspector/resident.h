#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace siphon::inspector {

struct AreaRange {
  std::string area;
  uint64_t start, end;
};

// Shares out the resident bytes in the text of /proc/PID/smaps among the areas, "files" and
// "other". Nothing is lost or counted twice.
std::map<std::string, uint64_t> ResidentByArea(const std::string& smaps,
                                               std::vector<AreaRange> ranges);

}  // namespace siphon::inspector
