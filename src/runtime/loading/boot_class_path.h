// Where the boot loader finds class files: --patch-module, the module image, -Xbootclasspath/a.
#pragma once

#include <optional>
#include <string>

#include "thread/thread.h"

namespace siphon {

struct BootClassFile {
  std::string bytes;
  std::string source;  // "jrt:/java.base", or the path of a folder or jar.
};

std::optional<BootClassFile> FindBootClassFile(Thread& self, std::string_view name);

// What jlink --add-options has put into the module image. It needs nothing of the VM.
std::string ReadImageOptions(const std::string& java_home);
// That of the module image, which is open.
std::string BootLibraryFolder();

// From any folder or jar.
std::optional<std::string> ReadClassAt(Thread& self, const std::string& path,
                                       std::string_view name);

// A folder or a jar, as by -Xbootclasspath/a. Any thread.
void AppendToBootClassPath(std::string path);

// From the JDK's module image, whichever loader the module has.
std::optional<std::string> ReadImageClass(std::string_view module, std::string_view name);
std::optional<std::string> ReadImageResource(std::string_view module, std::string_view name);

}  // namespace siphon
