// Reads the entries of a jar through the JDK's libzip, which is loaded at first need.
#pragma once

#include <optional>
#include <string>

namespace siphon {

// It stays open until the process ends. One thread at a time may use it.
class JarFile {
 public:
  // Nothing if the file is no jar.
  static std::optional<JarFile> Open(const std::string& java_home, const std::string& path);
  std::optional<std::string> Read(std::string name) const;
  // Leaves the jar closed again, so it may be one that is rewritten later.
  static std::optional<std::string> ReadOnce(const std::string& java_home, const std::string& path,
                                             std::string name);

 private:
  JarFile(void* library, void* jar) : library_(library), jar_(jar) {}

  void* library_;
  void* jar_;
};

}  // namespace siphon
