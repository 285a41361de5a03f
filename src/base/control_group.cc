#include "base/control_group.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/function_ref.h"
#include "base/text.h"

namespace siphon {
namespace {

struct Group {
  std::string mount;
  std::string_view path;
  bool is_version_2 = false;
};

// Each line is "id:controllers:path". A version 1 controller wins over the version 2 hierarchy,
// whose line names no controllers.
std::optional<Group> FindGroup(std::string_view membership, std::string_view root,
                               std::string_view controller) {
  std::optional<Group> unified;
  while (!membership.empty()) {
    std::string_view line = TakeUntil(membership, '\n');
    TakeUntil(line, ':');
    std::string_view controllers = TakeUntil(line, ':');
    if (controllers.empty()) unified = Group{std::string(root), line, true};
    while (!controllers.empty()) {
      if (TakeUntil(controllers, ',') == controller) {
        return Group{fmt::format("{}/{}", root, controller), line};
      }
    }
  }
  return unified;
}

// An ancestor's limit binds too. A container may see its own group at the mount's root and the
// rest of the path not at all, which the same walk covers.
uint64_t LowestLimit(const Group& group, FunctionRef<uint64_t(const std::string&)> limit_of) {
  uint64_t lowest = kNoLimit;
  for (std::string_view path = group.path; path.size() > 1 && path.front() == '/';
       path = path.substr(0, path.rfind('/'))) {
    lowest = std::min(lowest, limit_of(group.mount + std::string(path)));
  }
  return std::min(lowest, limit_of(group.mount));
}

// A missing file, "max" and "-1" all give kNoLimit.
uint64_t ReadNumber(const std::string& path, int word = 0) {
  const std::string text = ReadWholeFile(path).value_or("");
  std::string_view rest = text;
  std::string_view line = TakeUntil(rest, '\n');
  for (int i = 0; i < word; ++i) TakeUntil(line, ' ');
  return ParseSize(TakeUntil(line, ' ')).value_or(kNoLimit);
}

}  // namespace

uint64_t GroupMemoryLimit(std::string_view membership, std::string_view root) {
  const std::optional<Group> group = FindGroup(membership, root, "memory");
  if (!group) return kNoLimit;
  return LowestLimit(*group, [&](const std::string& folder) {
    return ReadNumber(folder + (group->is_version_2 ? "/memory.max" : "/memory.limit_in_bytes"));
  });
}

uint64_t GroupProcessorLimit(std::string_view membership, std::string_view root) {
  const std::optional<Group> group = FindGroup(membership, root, "cpu");
  if (!group) return kNoLimit;
  return LowestLimit(*group, [&](const std::string& folder) {
    const uint64_t quota =
        ReadNumber(folder + (group->is_version_2 ? "/cpu.max" : "/cpu.cfs_quota_us"));
    if (quota == kNoLimit || quota == 0) return kNoLimit;
    const uint64_t period = group->is_version_2 ? ReadNumber(folder + "/cpu.max", 1)
                                                : ReadNumber(folder + "/cpu.cfs_period_us");
    return period == kNoLimit || period == 0 ? kNoLimit : (quota + period - 1) / period;
  });
}

uint64_t GroupProcessorShares(std::string_view membership, std::string_view root) {
  constexpr uint64_t kSharesOfProcessor = 1024;
  constexpr uint64_t kUsualWeight = 100;
  const std::optional<Group> group = FindGroup(membership, root, "cpu");
  if (!group) return kNoLimit;
  const char* file = group->is_version_2 ? "/cpu.weight" : "/cpu.shares";
  uint64_t shares = ReadNumber(group->mount + std::string(group->path) + file);
  if (shares == kNoLimit) shares = ReadNumber(group->mount + file);
  if (shares == kNoLimit || shares == 0 ||
      shares == (group->is_version_2 ? kUsualWeight : kSharesOfProcessor)) {
    return kNoLimit;
  }
  // Container runtimes map the shares 2 to 262144 onto the weights 1 to 10000, rounding down.
  if (group->is_version_2) shares = 2 + (shares - 1) * 262'142 / 9'999;
  return (shares + kSharesOfProcessor - 1) / kSharesOfProcessor;
}

}  // namespace siphon
