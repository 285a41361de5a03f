// The flags by name, for the command line and the tools. Besides those of flags.h it knows the
// rest of HotSpot's, which are accepted and remembered. All but a few of those are inert.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace siphon {

enum class FlagType : uint8_t { kBool, kInteger, kSize, kDouble, kText };
enum class FlagOrigin : uint8_t {
  kDefault,
  kErgonomic,  // Worked out at start-up.
  kCommandLine,
  kEnvironment,
  kConfigFile,
  kManagement,
  kAttach,
};
// Which -XX:+Unlock...VMOptions must come before it on the command line.
enum class FlagLock : uint8_t { kNone, kDiagnostic, kExperimental };

struct FlagState {
  std::string name;
  std::string value;  // "true" or "false" for a kBool.
  FlagType type = FlagType::kBool;
  FlagOrigin origin = FlagOrigin::kDefault;
  FlagLock lock = FlagLock::kNone;
  const char* why_inert = nullptr;  // Null if it has an effect.
  bool is_manageable = false;       // May be set while the program runs.

  bool is_inert() const { return why_inert != nullptr; }
  // "-XX:+UseTLAB", "-XX:NewRatio=2"
  std::string AsOption() const;
  // A line of -XX:+PrintFlagsFinal, with its newline.
  std::string AsTableRow() const;
};

std::optional<FlagState> ReadFlag(std::string_view name);
// Whether a flag of inert_flags.cc was given and turned on. It does not search that long list.
bool IsInertFlagOn(std::string_view name);
// Sorted by name. Inert flags that are still locked are left out.
std::vector<FlagState> ListFlags();
// Only those that are not inert, in no order.
std::vector<FlagState> ListFlagsWithEffect();
// The text of -XX:+PrintFlagsRanges.
std::string FlagRangeTable();
// A kBool takes "true", "false", "1" or "0". A tool's origin may set only manageable flags. Returns
// what is wrong, if so.
std::string SetFlag(std::string_view name, std::string_view value, FlagOrigin origin);
// The known name that is closest to a misspelt one, or nothing if none is close.
std::string NearestFlagName(std::string_view name);

}  // namespace siphon
