// The flags by name, for the command line and the tools. Besides those of flags.h it knows the
// inert ones, which are accepted and remembered but change nothing.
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
  bool is_inert = false;
  bool is_manageable = false;  // May be set while the program runs.

  // "-XX:+UseTLAB", "-XX:NewRatio=2"
  std::string AsOption() const;
  // A line of -XX:+PrintFlagsFinal, with its newline.
  std::string AsTableRow() const;
};

std::optional<FlagState> ReadFlag(std::string_view name);
// Whether an inert flag was given and turned on. It does not search the long list of names.
bool IsInertFlagOn(std::string_view name);
// Sorted by name: the flags of flags.h, and the inert ones that were given or describe the VM.
std::vector<FlagState> ListFlags();
// A kBool takes "true", "false", "1" or "0". A tool's origin may set only manageable flags. Returns
// what is wrong, if so.
std::string SetFlag(std::string_view name, std::string_view value, FlagOrigin origin);
// The known name that is closest to a misspelt one, or nothing if none is close.
std::string NearestFlagName(std::string_view name);

}  // namespace siphon
