#pragma once

#include <string>

namespace siphon {

struct LinkedJdk {
  std::string java_home;  // The folder whose lib/server holds this libjvm.so.
  std::string version;    // As java.version has it. Empty if the home is linked to no JDK.
};

// The first call reads them, and sets `linked_jdk`.
const LinkedJdk& IdentifyLinkedJdk();
// Returns what is wrong with the JDK that the home is linked to, and how to mend it, if so.
std::string CheckLinkedJdk(const LinkedJdk& jdk);

}  // namespace siphon
