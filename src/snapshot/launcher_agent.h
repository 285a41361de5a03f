#pragma once

#include <string>

namespace siphon {

// Whether the manifest of the jar that the launcher runs has a Launcher-Agent-Class.
bool HasLauncherAgent(const std::string& jar);

}  // namespace siphon
