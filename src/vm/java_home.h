#pragma once

#include <string>

namespace siphon {

// The folder whose lib/server holds this libjvm.so.
std::string FindJavaHome();
// Returns what is wrong with the JDK that the home is linked to, and how to mend it, if so.
std::string CheckLinkedJdk(const std::string& java_home);

}  // namespace siphon
