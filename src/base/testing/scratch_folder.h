#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/text.h"

namespace siphon {

// A folder that lasts as long as this object.
class ScratchFolder {
 public:
  ScratchFolder() { mkdtemp(path_.data()); }
  ~ScratchFolder() { std::filesystem::remove_all(path_); }
  ScratchFolder(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string Read(const std::string& name) const {
    return ReadWholeFile(path_ + '/' + name).value_or("(absent)");
  }
  void Write(const std::string& name, std::string_view text) const {
    const std::filesystem::path file = path_ + '/' + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "siphon-test-XXXXXX";
};

}  // namespace siphon
