// Finds the source files of a program and of the JDK.
#pragma once

#include <string>
#include <vector>

namespace siphon::inspector {

// The folders and archives in which the sources of that process usually lie.
std::vector<std::string> UsualSourcePlaces(int pid, const std::string& class_path,
                                           const std::string& command);

// The text of a file such as "java/util/List.java" from the first place that has it, or nothing.
// In a zip or jar file it may lie in a module's folder.
std::string FindSource(const std::vector<std::string>& places, const std::string& path);

}  // namespace siphon::inspector
