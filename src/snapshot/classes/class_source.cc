#include "snapshot/classes/class_source.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/text.h"
#include "releases/release.h"
#include "runtime/loading/boot_class_path.h"
#include "snapshot/files/cache_folder.h"

namespace siphon {
namespace {

constexpr std::string_view kModulePrefix = "jrt:/";
constexpr int kFirstJarVersion = 9;

std::string DecodeEscapes(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const char* digits = text.data() + i + 1;
    uint8_t byte = 0;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

bool IsRegularFile(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error);
}

// libzip opens only files.
std::optional<JarFile> OpenInnerJar(const std::string& java_home, std::string_view bytes) {
  // It knows a jar by its path, so the descriptor is never closed and used again.
  const int file = memfd_create("inner jar", MFD_CLOEXEC);
  if (file < 0 || !WriteAt(file, bytes, 0)) return {};
  return JarFile::Open(java_home, fmt::format("/proc/self/fd/{}", file));
}

}  // namespace

std::vector<std::string> StepsOfSource(std::string_view url) {
  // Spring Boot writes jar:file:A!/B!/ or jar:nested:A/!B!/, and Tomcat jar:war:file:A*/B!/.
  SkipPrefix(url, "jar:");
  const bool is_war = SkipPrefix(url, "war:");
  if (!SkipPrefix(url, "file:") && !SkipPrefix(url, "nested:")) return {};
  if (!SkipPrefix(url, "//localhost") && url.starts_with("///")) url.remove_prefix(2);
  if (!url.starts_with('/') || url.starts_with("//")) return {};
  std::vector<std::string> steps;
  while (!url.empty()) {
    const size_t end = std::min({url.find("!/"), url.find("/!"), url.size(),
                                 is_war ? url.find("*/") : std::string_view::npos});
    if (url.substr(0, end) != "/" || steps.empty())
      steps.push_back(DecodeEscapes(url.substr(0, end)));
    url.remove_prefix(std::min(end + 2, url.size()));
  }
  return steps;
}

bool IsSourceOnDisk(std::string_view url) {
  const std::vector<std::string> steps = StepsOfSource(url);
  return url.starts_with(kModulePrefix) || (!steps.empty() && access(steps[0].c_str(), R_OK) == 0);
}

std::optional<ClassSource> ClassSource::Open(const std::string& java_home, std::string_view url) {
  if (!IsSourceOnDisk(url)) return {};
  ClassSource source;
  if (SkipPrefix(url, kModulePrefix)) {
    source.module_ = url;
    return source;
  }
  for (const std::string& step : StepsOfSource(url)) {
    const std::string path = source.folder_ + step;
    const std::optional<std::string> inner =
        source.jar_ && !path.ends_with('/') ? source.jar_->Read(path) : std::nullopt;
    // libzip takes a name without its slash for the folder's own entry, which is empty.
    const bool is_inner_jar = inner && !inner->empty();
    if (is_inner_jar || (!source.jar_ && IsRegularFile(path))) {
      source.jar_ = is_inner_jar ? OpenInnerJar(java_home, *inner) : JarFile::Open(java_home, path);
      if (!source.jar_) return {};
      source.folder_.clear();
    } else {
      source.folder_ = path.empty() || path.ends_with('/') ? path : path + '/';
    }
  }
  return source;
}

std::optional<std::string> ClassSource::Read(const std::string& entry) const {
  const std::string path = folder_ + entry;
  if (jar_) return jar_->Read(path);
  return IsRegularFile(path) ? ReadWholeFile(path) : std::nullopt;
}

std::optional<std::string> ClassSource::Find(std::string_view name, Test test) const {
  std::optional<std::string> bytes =
      module_.empty() ? Read(fmt::format("{}.class", name)) : ReadImageClass(module_, name);
  return bytes && test(*bytes) ? std::move(bytes) : std::nullopt;
}

std::optional<std::string> ClassSource::FindVersioned(std::string_view name, Test test) const {
  for (int version = LinkedRelease().feature; jar_ && version >= kFirstJarVersion; --version) {
    if (auto bytes = Find(fmt::format("META-INF/versions/{}/{}", version, name), test))
      return bytes;
  }
  return {};
}

}  // namespace siphon
