#include "vm/ineffective_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "vm/flag_options.h"

namespace siphon {
namespace {

struct Finding {
  std::string option;
  std::string why;
};

std::vector<Finding>& Noted() {
  static auto* noted = new std::vector<Finding>();
  return *noted;
}

// Empty if the option is no flag, or stands for several.
std::string_view FlagOf(std::string_view option) {
  if (option.starts_with("-Xmx")) return "MaxHeapSize";
  if (option.starts_with("-Xms")) return "InitialHeapSize";
  if (option.starts_with("-Xmn")) return "MaxNewSize";
  if (option.starts_with("-Xss")) return "ThreadStackSize";
  if (!SkipPrefix(option, "-XX:")) return {};
  if (!SkipPrefix(option, "+")) SkipPrefix(option, "-");
  return TakeUntil(option, '=');
}

// Some flags act only along with another, or in its absence.
const char* UnmetCondition(std::string_view flag) {
  const struct {
    std::string_view prefix;
    bool is_unmet;
    const char* why;
  } conditions[] = {
      {"MaxRAMPercentage", WasGiven(&flags.max_heap_size), "the heap's limit is given"},
      {"MinRAMPercentage", WasGiven(&flags.max_heap_size), "the heap's limit is given"},
      {"MaxRAMFraction", WasGiven(&flags.max_heap_size), "the heap's limit is given"},
      {"MinRAMFraction", WasGiven(&flags.max_heap_size), "the heap's limit is given"},
      {"ErgoHeapSizeLimit", WasGiven(&flags.max_heap_size), "the heap's limit is given"},
      {"InitialRAM", WasGiven(&flags.initial_heap_size), "the initial heap is given"},
      {"Compile", !flags.use_compiler, "the compilers are off"},
      {"TieredStopAtLevel", !flags.use_compiler, "the compilers are off"},
      {"ContendedPaddingWidth", !flags.enable_contended, "it needs -XX:+EnableContended"},
      {"RestrictContended", !flags.enable_contended, "it needs -XX:+EnableContended"},
      {"PreferContainerQuota", !flags.use_container_cpu_shares,
       "it needs -XX:+UseContainerCpuShares"},
      {"LogFile", !flags.log_vm_output && !flags.log_compilation, "it needs -XX:+LogVMOutput"},
      {"AbortVMOnExceptionMessage", flags.abort_on_exception == nullptr,
       "it needs -XX:AbortVMOnException"},
      {"SafepointTimeoutDelay", !flags.safepoint_timeout, "it needs -XX:+SafepointTimeout"},
      {"AbortVMOnSafepointTimeout", !flags.safepoint_timeout, "it needs -XX:+SafepointTimeout"},
      {"PauseAtStartupFile", !flags.pause_at_startup, "it needs -XX:+PauseAtStartup"},
      {"JavaPriority", flags.thread_priority_policy == 0, "it needs -XX:ThreadPriorityPolicy=1"},
      {"UseThreadPriorities", flags.thread_priority_policy == 0,
       "it needs -XX:ThreadPriorityPolicy=1"},
      {"PerfD", !flags.use_perf_data, "the counters are off"},
      {"StartAttachListener", flags.disable_attach_mechanism, "attaching is disabled"},
      {"hashCode", flags.hash_code != 2 && flags.hash_code != 3, "only 2 and 3 differ from random"},
  };
  for (const auto& condition : conditions) {
    if (condition.is_unmet && flag.starts_with(condition.prefix)) return condition.why;
  }
  return nullptr;
}

std::string WhyIneffective(std::string_view option, std::span<const Option> later) {
  const std::optional<FlagState> flag = ReadFlag(FlagOf(option));
  if (!flag) return {};
  if (flag->is_inert()) return flag->why_inert;
  if (const char* why = UnmetCondition(flag->name)) return why;
  if (JoinsRepeatedValues(flag->name) || flag->name.starts_with("Unlock")) return {};
  const auto last = std::find_if(later.rbegin(), later.rend(), [&](const Option& other) {
    return FlagOf(other.text) == flag->name;
  });
  // -Xmn sets the initial size too, and that stays unless another -Xmn follows.
  if (last == later.rend() || last->text == option ||
      (option.starts_with("-Xmn") && !last->text.starts_with("-Xmn"))) {
    return {};
  }
  return fmt::format("the later {} wins", last->text);
}

void FindUnusedSelections(std::string_view option, std::vector<Finding>& findings) {
  if (!SkipPrefix(option, "-Xlog:") || option == "disable") return;
  if (option.substr(0, option.find(':')) == "async") {
    return findings.push_back({fmt::format("-Xlog:{}", option), "each line is written at once"});
  }
  for (std::string_view selections = TakeUntil(option, ':'); !selections.empty();) {
    const std::string_view selection = TakeUntil(selections, ',');
    if (SelectsAnyTagSet(selection)) continue;
    findings.push_back(
        {fmt::format("-Xlog:{}", selection), "Siphon logs nothing under these tags"});
  }
}

}  // namespace

void NoteIneffectiveOption(std::string_view option, std::string_view why) {
  Noted().push_back({std::string(option), std::string(why)});
}

std::string DescribeIneffectiveOptions(const std::vector<Option>& options) {
  std::vector<Finding> findings;
  for (size_t i = 0; i < options.size(); ++i) {
    const std::string& option = options[i].text;
    FindUnusedSelections(option, findings);
    if (std::ranges::count(Noted(), option, &Finding::option) != 0) continue;
    std::string why = WhyIneffective(option, std::span(options).subspan(i + 1));
    if (!why.empty()) findings.push_back({option, std::move(why)});
  }
  findings.insert(findings.end(), Noted().begin(), Noted().end());
  if (findings.empty()) return "Every option has an effect.\n";
  std::string text = "Options without effect:\n";
  for (const auto& [option, why] : findings) text += fmt::format("  {:<40} {}\n", option, why);
  return text;
}

}  // namespace siphon
