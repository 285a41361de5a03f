// A place on disk from which a loader took classes, named as its code source is: a folder, a jar, a
// folder or jar inside a jar, or a module of the JDK.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "runtime/loading/jar_file.h"

namespace siphon {

// The absolute path of the file or folder that `url` leads to, and then the steps inside it. Empty
// if it names nothing on this machine's disk.
std::vector<std::string> StepsOfSource(std::string_view url);
// Whether there is something at the first of those steps.
bool IsSourceOnDisk(std::string_view url);

class ClassSource {
 public:
  using Test = FunctionRef<bool(std::string_view bytes)>;

  // Nothing if it is not there.
  static std::optional<ClassSource> Open(const std::string& java_home, std::string_view url);

  // The file of that class, if it passes the test. `name` is in internal form.
  std::optional<std::string> Find(std::string_view name, Test test) const;
  // The same among the versions of a multi-release jar.
  std::optional<std::string> FindVersioned(std::string_view name, Test test) const;

 private:
  std::optional<std::string> Read(const std::string& entry) const;

  std::string module_;
  std::optional<JarFile> jar_;
  std::string folder_;  // In the jar, if there is one. Empty, or with a slash at its end.
};

}  // namespace siphon
