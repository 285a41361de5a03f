// The command line of the linked JDK's own VM, where it depends on the version.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/inert_flags.h"
#include "releases/jdk_version.h"

namespace siphon {

// Whether the set has the linked JDK's feature release. Under a JDK that Siphon does not run, it is
// the oldest one's, so that no error about an option hides the one about the JDK.
bool HasLinkedRelease(JdkVersions versions);

// Gives the flag table and the log the linked JDK's names.
void UseOptionsOfLinkedJdk();
std::vector<InertFlagGroup> InertFlagsOfLinkedJdk();

// For a flag that is skipped with a warning: the version that dropped it.
std::optional<int> VersionThatDropped(std::string_view flag);
// Whether the linked JDK refuses an option, or a flag of flags.h, that Siphon takes under another.
// An option is named up to its `=`.
bool IsOfOtherRelease(std::string_view name);

}  // namespace siphon
