#include "vm/java_home.h"

#include <dlfcn.h>

#include <climits>
#include <cstdlib>

#include "base/check.h"
#include "base/text.h"
#include "releases/release.h"

namespace siphon {
namespace {

std::string FindJavaHome() {
  Dl_info library{};
  char path[PATH_MAX];
  CHECK(dladdr(reinterpret_cast<void*>(&FindJavaHome), &library) != 0);
  CHECK(realpath(library.dli_fname, path) != nullptr);
  std::string_view home = path;
  for (int level = 0; level < 3; ++level) home = home.substr(0, home.rfind('/'));
  return std::string(home);
}

std::string LinkedJdkVersion(const std::string& java_home) {
  const std::string release = ReadWholeFile(java_home + "/release").value_or("");
  for (std::string_view rest = release; !rest.empty();) {
    std::string_view line = TakeUntil(rest, '\n');
    if (SkipPrefix(line, "JAVA_VERSION=\"")) return std::string(TakeUntil(line, '"'));
  }
  return {};
}

}  // namespace

const LinkedJdk& IdentifyLinkedJdk() {
  static const LinkedJdk* const kJdk = [] {
    auto* jdk = new LinkedJdk{.java_home = FindJavaHome()};
    jdk->version = LinkedJdkVersion(jdk->java_home);
    linked_jdk = JdkVersion::Parse(jdk->version);
    return jdk;
  }();
  return *kJdk;
}

std::string CheckLinkedJdk(const LinkedJdk& jdk) {
  const auto& [java_home, version] = jdk;
  if (FindRelease(JdkVersion::Parse(version).feature) != nullptr) return {};
  return fmt::format(
      "Siphon needs OpenJDK 17, 21 or 25 for its class library, but {0} is linked to {1}.\n"
      "Install one (Debian: openjdk-17-jre-headless), or point to one with\n"
      "  {0}/bin/siphon-use-jdk <home of an OpenJDK>",
      java_home, version.empty() ? "no JDK" : fmt::format("Java {}", version));
}

}  // namespace siphon
