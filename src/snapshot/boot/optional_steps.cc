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

// For each stage a digit, the attempts that it has spoilt; then a letter for each step.
constexpr char kPlanVariable[] = "SIPHON_BUILD_PLAN";
constexpr size_t kStages = static_cast<size_t>(Stage::kCallSites) + 1;
constexpr char kFirstStage = 'a';  // The letter of a step is that of its stage, or:
constexpr char kLeftOut = '-';
constexpr char kMostSpoilt = '3';

struct Plan {
  std::string spoilt = std::string(kStages, '0');
  std::string steps;
  size_t next_step = 0;
  size_t first_unsafe = std::string::npos;
  Stage unsafe_stage{};
  bool is_boot_unsafe = UnsafeReadCount() != 0;
};

Plan& ThePlan() {
  static Plan* const plan = [] {
    const char* given = getenv(kPlanVariable);
    const std::string_view text = given != nullptr ? given : "";
    auto* read = new Plan;
    if (text.size() < kStages) return read;
    read->spoilt = text.substr(0, kStages);
    read->steps = text.substr(kStages);
    return read;
  }();
  return *plan;
}

char LetterOf(Stage stage) { return static_cast<char>(kFirstStage + static_cast<int>(stage)); }

}  // namespace

void RunOptionalStep(Stage stage, FunctionRef<void()> step) {
  Plan& plan = ThePlan();
  const size_t number = plan.next_step++;
  if (number == plan.steps.size()) plan.steps += LetterOf(stage);
  if (plan.steps[number] == kLeftOut) return;
  const int earlier = UnsafeReadCount();
  step();
  if (UnsafeReadCount() == earlier) return;
  plan.steps[number] = kLeftOut;
  if (number > plan.first_unsafe) return;
  plan.first_unsafe = number;
  plan.unsafe_stage = stage;
}

void RestartWithoutUnsafeSteps() {
  Plan& plan = ThePlan();
  char& spoilt = plan.spoilt[static_cast<size_t>(plan.unsafe_stage)];
  if (plan.is_boot_unsafe || plan.first_unsafe == std::string::npos || spoilt >= kMostSpoilt)
    return;
  if (++spoilt == kMostSpoilt) {
    std::replace(plan.steps.begin() + plan.first_unsafe, plan.steps.end(),
                 LetterOf(plan.unsafe_stage), kLeftOut);
  }
  LOG(kCache, kInfo, "Starting again, without {} of {} steps",
      std::ranges::count(plan.steps, kLeftOut), plan.steps.size());
  std::string command = ReadWholeFile("/proc/self/cmdline").value_or("");
  std::vector<char*> arguments;
  for (size_t start = 0; start < command.size(); start = command.find('\0', start) + 1) {
    arguments.push_back(&command[start]);
  }
  arguments.push_back(nullptr);
  const std::string text = plan.spoilt + plan.steps;
  if (!command.empty() && lseek(STDIN_FILENO, 0, SEEK_SET) == 0 &&
      setenv(kPlanVariable, text.c_str(), /*overwrite=*/1) == 0) {
    execv("/proc/self/exe", arguments.data());
  }
}

}  // namespace siphon
