#include "vm/flag_options.h"

#include <fmt/core.h>

#include "base/flags.h"
#include "base/text.h"
#include "base/warning.h"
#include "releases/stock_options.h"
#include "service/recorder/recorder.h"
#include "vm/ineffective_options.h"

namespace siphon {
namespace {

std::string Unrecognized(std::string_view setting, std::string_view name) {
  std::string message = fmt::format("Unrecognized VM option '{}'", setting);
  if (name == "PermSize" || name == "MaxPermSize") {
    return message +
           "\nThere is no permanent generation. Class metadata is sized by -XX:MetaspaceSize and"
           " -XX:MaxMetaspaceSize.";
  }
  if (name == "PrintGCDateStamps" || name == "PrintGCTimeStamps" ||
      name == "PrintTenuringDistribution" || name == "UseGCLogFileRotation") {
    return message + "\nThe collector's log is set by -Xlog; see -Xlog:help.";
  }
  const std::optional<FlagState> nearest = ReadFlag(NearestFlagName(name));
  if (!nearest || nearest->name == name) return message;
  const bool is_bool = nearest->type == FlagType::kBool;
  return fmt::format("{}\nDid you mean '{}{}{}'?", message, is_bool ? "(+/-)" : "", nearest->name,
                     is_bool ? "" : "=<value>");
}

std::string CheckUse(const FlagState& flag, bool has_sign, bool has_value) {
  if (flag.lock != FlagLock::kNone) {
    const bool is_diagnostic = flag.lock == FlagLock::kDiagnostic;
    const char* unlock =
        is_diagnostic ? "UnlockDiagnosticVMOptions" : "UnlockExperimentalVMOptions";
    if (!IsInertFlagOn(unlock)) {
      return fmt::format("VM option '{}' is {}, so -XX:+{} must come before it.", flag.name,
                         is_diagnostic ? "diagnostic" : "experimental", unlock);
    }
  }
  const bool is_bool = flag.type == FlagType::kBool;
  if (is_bool && !has_sign) return fmt::format("Missing +/- setting for VM option '{}'", flag.name);
  if (!is_bool && has_sign)
    return fmt::format("Unexpected +/- setting in VM option '{}'", flag.name);
  if (is_bool == has_value) return fmt::format("Improperly specified VM option '{}'", flag.name);
  return {};
}

std::string_view CurrentName(std::string_view name) {
  if (name == "CreateMinidumpOnCrash") return "CreateCoredumpOnCrash";
  return name == "DefaultMaxRAMFraction" ? "MaxRAMFraction" : name;
}

bool ChoosesCollector(std::string_view name) {
  return name == "UseSerialGC" || name == "UseParallelGC" || name == "UseG1GC" ||
         name == "UseZGC" || name == "UseShenandoahGC" || name == "UseEpsilonGC";
}

}  // namespace

// These options may stand alone, or have a colon in place of the equals sign.
std::optional<std::string_view> RecorderArguments(std::string_view text, std::string_view name) {
  if (!SkipPrefix(text, name)) return {};
  if (text.empty() || SkipPrefix(text, "=") || SkipPrefix(text, ":")) return text;
  return {};
}

bool JoinsRepeatedValues(std::string_view name) {
  return name == "OnError" || name == "OnOutOfMemoryError" || name == "CompileCommand" ||
         name == "CompileOnly";
}

std::string FlagOptionParser::Parse(std::string_view text, FlagOrigin origin, bool skip_unknown) {
  const auto skip = [option = text](const char* why) {
    NoteIneffectiveOption(fmt::format("-XX:{}", option), why);
    return "";
  };
  const bool turns_on = SkipPrefix(text, "+");
  const bool has_sign = turns_on || SkipPrefix(text, "-");
  std::string_view value = text;
  std::string_view name = TakeUntil(value, '=');
  if (name == "Flags") return {};  // Read while the options were gathered.
  if (const auto rest = RecorderArguments(text, "StartFlightRecording"); rest && !has_sign) {
    recorder::AddStartOption(*rest);
    return {};
  }
  if (const auto rest = RecorderArguments(text, "FlightRecorderOptions"); rest && !has_sign) {
    return recorder::AddRecorderOptions(*rest);
  }
  if (const std::optional<int> version = VersionThatDropped(name)) {
    Warn(fmt::format("Ignoring option {}; support was removed in {}.0", name, *version));
    return skip("this version of Java has dropped it");
  }
  const bool has_value = name != text;
  const bool is_unknown = IsOfOtherRelease(name);
  if (!is_unknown) name = CurrentName(name);

  const std::optional<FlagState> flag = is_unknown ? std::nullopt : ReadFlag(name);
  if (!flag) return skip_unknown ? skip("it is unknown, and skipped") : Unrecognized(text, name);
  if (std::string error = CheckUse(*flag, has_sign, has_value); !error.empty()) {
    return skip_unknown ? skip("it is locked or malformed, and skipped") : error;
  }
  if (has_sign) value = turns_on ? "true" : "false";

  std::string joined;
  if (JoinsRepeatedValues(name) && !flag->value.empty()) {
    joined = fmt::format("{}{}{}", flag->value, name.starts_with("Compile") ? '\n' : ';', value);
    value = joined;
  }
  const std::string error = SetFlag(name, value, origin);
  return error.empty() ? Translate(name, value, origin) : error;
}

// Some flags are older or other spellings of those in flags.h, and some exclude each other.
std::string FlagOptionParser::Translate(std::string_view name, std::string_view value,
                                        FlagOrigin origin) {
  const bool is_on = value == "true";
  if (ChoosesCollector(name)) {
    std::erase(collectors_, name);
    if (is_on) collectors_.emplace_back(name);
    if (collectors_.size() < 2) return {};
    return fmt::format("Multiple garbage collectors selected: {} and {}", collectors_[0], name);
  }
  if (name.ends_with("RAMFraction")) {
    const uint64_t fraction = ParseSize(value).value_or(0);
    if (fraction == 0) return fmt::format("{} must be at least 1", name);
    return SetFlag(fmt::format("{}Percentage", name.substr(0, name.find("Fraction"))),
                   std::to_string(100.0 / static_cast<double>(fraction)), origin);
  }
  if (is_on && (name == "VerifyBeforeGC" || name == "VerifyAfterGC" || name == "VerifyDuringGC")) {
    return SetFlag("VerifyHeap", value, origin);
  }
  if (is_on && name == "AggressiveHeap") {
    return SetFlag("MaxRAMPercentage", "50", origin) +
           SetFlag("InitialRAMPercentage", "50", origin);
  }
  // The heap never shrinks below its initial size.
  if (name == "MinHeapSize" && !WasGiven(&flags.initial_heap_size)) {
    return SetFlag("InitialHeapSize", value, origin);
  }
  if (is_on && name == "DisplayVMOutputToStdout") flags.display_vm_output_to_stderr = false;
  if (is_on && name == "DisplayVMOutputToStderr") flags.display_vm_output_to_stdout = false;
  if (name == "ContendedPaddingWidth" && flags.contended_padding_width % 8 != 0) {
    return fmt::format("ContendedPaddingWidth ({}) must be a multiple of 8", value);
  }
  if (is_on && name == "AlwaysTenure") return SetFlag("MaxTenuringThreshold", "0", origin);
  if (is_on && name == "NeverTenure") return SetFlag("MaxTenuringThreshold", "16", origin);
  return {};
}

}  // namespace siphon
