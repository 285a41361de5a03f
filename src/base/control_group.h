// The limits that Linux control groups, version 1 or 2, put on a process.
#pragma once

#include <cstdint>
#include <string_view>

namespace siphon {

inline constexpr uint64_t kNoLimit = UINT64_MAX;

// `membership` is the text of /proc/self/cgroup, and `root` is where the groups are mounted.
uint64_t GroupMemoryLimit(std::string_view membership, std::string_view root);
// The quota in processors, rounded up.
uint64_t GroupProcessorLimit(std::string_view membership, std::string_view root);
// The group's weight in processors of 1024 shares, rounded up. The usual weight sets no limit.
uint64_t GroupProcessorShares(std::string_view membership, std::string_view root);

}  // namespace siphon
