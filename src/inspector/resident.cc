#include "inspector/resident.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

namespace siphon::inspector {

std::map<std::string, uint64_t> ResidentByArea(const std::string& smaps,
                                               std::vector<AreaRange> ranges) {
  std::sort(ranges.begin(), ranges.end(), [](auto& a, auto& b) { return a.start < b.start; });
  std::map<std::string, uint64_t> resident = {{"files", 0}, {"other", 0}};
  for (const AreaRange& range : ranges) resident[range.area] = 0;
  AreaRange mapping;
  for (size_t at = 0, end; (end = smaps.find('\n', at)) != std::string::npos; at = end + 1) {
    const std::string line = smaps.substr(at, end - at);
    if (!isupper(line[0])) {
      sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64, &mapping.start, &mapping.end);
      mapping.area = line.find('/') != std::string::npos ? "files" : "other";
    }
    if (!line.starts_with("Rss:")) continue;
    const uint64_t bytes = strtoull(line.c_str() + 4, nullptr, 10) * 1024;
    // The kernel merges neighbouring mappings, so one may span several areas.
    uint64_t rest = bytes;
    auto range = std::partition_point(ranges.begin(), ranges.end(),
                                      [&](auto& next) { return next.end <= mapping.start; });
    for (; range != ranges.end() && range->start < mapping.end; ++range) {
      const uint64_t shared =
          std::min(range->end, mapping.end) - std::max(range->start, mapping.start);
      const auto share =
          static_cast<uint64_t>(__uint128_t{bytes} * shared / (mapping.end - mapping.start));
      resident[range->area] += share;
      rest -= share;
    }
    resident[mapping.area] += rest;
  }
  return resident;
}

}  // namespace siphon::inspector
