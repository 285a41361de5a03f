#include "snapshot/boot/optional_steps.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/log.h"
#include "base/text.h"
#include "snapshot/boot/boot_recorder.h"

namespace siphon {
namespace {

// A + for each attempt that failed, then an s for each step that is left out and a dot for another.
constexpr char kPlanVariable[] = "SIPHON_BUILD_PLAN";
// A step that initialises a class hides the later ones that would. After so many attempts, all
// steps from the first unsafe one on are left out.
constexpr size_t kMostAttempts = 3;

struct Plan {
  size_t failed_attempts = 0;
  std::string skipped;
  size_t next_step = 0;
  size_t first_unsafe = std::string::npos;
  bool is_boot_unsafe = UnsafeReadCount() != 0;
};

Plan& ThePlan() {
  static Plan* const plan = [] {
    const char* given = getenv(kPlanVariable);
    std::string_view text = given != nullptr ? given : "";
    auto* read = new Plan;
    while (SkipPrefix(text, "+")) ++read->failed_attempts;
    read->skipped = text;
    return read;
  }();
  return *plan;
}

}  // namespace

void RunOptionalStep(FunctionRef<void()> step) {
  Plan& plan = ThePlan();
  const size_t number = plan.next_step++;
  if (number == plan.skipped.size()) plan.skipped += '.';
  if (plan.skipped[number] == 's') return;
  const int earlier = UnsafeReadCount();
  step();
  if (UnsafeReadCount() == earlier) return;
  plan.skipped[number] = 's';
  plan.first_unsafe = std::min(plan.first_unsafe, number);
}

void RestartWithoutUnsafeSteps() {
  Plan& plan = ThePlan();
  if (plan.is_boot_unsafe || plan.first_unsafe == std::string::npos ||
      plan.failed_attempts == kMostAttempts) {
    return;
  }
  if (++plan.failed_attempts == kMostAttempts)
    std::fill(plan.skipped.begin() + plan.first_unsafe, plan.skipped.end(), 's');
  LOG(kCache, kInfo, "Starting again, without {} of {} steps",
      std::ranges::count(plan.skipped, 's'), plan.skipped.size());
  std::string command = ReadWholeFile("/proc/self/cmdline").value_or("");
  std::vector<char*> arguments;
  for (size_t start = 0; start < command.size(); start = command.find('\0', start) + 1) {
    arguments.push_back(&command[start]);
  }
  arguments.push_back(nullptr);
  const std::string text = std::string(plan.failed_attempts, '+') + plan.skipped;
  if (!command.empty() && lseek(STDIN_FILENO, 0, SEEK_SET) == 0 &&
      setenv(kPlanVariable, text.c_str(), /*overwrite=*/1) == 0) {
    execv("/proc/self/exe", arguments.data());
  }
}

}  // namespace siphon
