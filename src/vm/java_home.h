#pragma once

#include <string>
#include <string_view>

namespace siphon {

// The folder whose lib/server holds this libjvm.so.
std::string FindJavaHome();
// As java.version has it. Empty if the home is linked to no JDK.
std::string LinkedJdkVersion(const std::string& java_home);
// Returns what is wrong with the JDK that the home is linked to, and how to mend it, if so.
std::string CheckLinkedJdk(const std::string& java_home, std::string_view version);

}  // namespace siphon
