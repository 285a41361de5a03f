#include "service/manageable_flags.h"

#include <fmt/core.h>

#include "base/flags.h"
#include "base/text.h"
#include "service/periodic_collection.h"

namespace siphon {
namespace {

std::string FindContradiction(std::string_view name, uint64_t number) {
  const uint64_t least = name == "MinHeapFreeRatio" ? number : flags.min_heap_free_ratio;
  const uint64_t most = name == "MaxHeapFreeRatio" ? number : flags.max_heap_free_ratio;
  if (least > most) {
    return fmt::format("MinHeapFreeRatio ({}) must be less than or equal to MaxHeapFreeRatio ({})",
                       least, most);
  }
  if (name == "SoftMaxHeapSize" && number > flags.max_heap_size) {
    return "SoftMaxHeapSize must be less than or equal to the maximum heap size";
  }
  return {};
}

}  // namespace

std::string ChangeManageableFlag(std::string_view name, std::string_view value, FlagOrigin origin) {
  const std::optional<uint64_t> number = ParseSize(value);
  std::string problem = number ? FindContradiction(name, *number) : "";
  if (problem.empty()) problem = SetFlag(name, value, origin);
  if (problem.empty() && name == "G1PeriodicGCInterval" && !SchedulePeriodicCollections()) {
    return "There is no thread to be had for G1PeriodicGCInterval";
  }
  return problem;
}

}  // namespace siphon
