#include "snapshot/archives.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "snapshot/start.h"

namespace siphon {
namespace {

std::string_view AotMode() { return flags.aot_mode != nullptr ? flags.aot_mode : "auto"; }

[[noreturn]] void Refuse(const std::string& reason) {
  std::fprintf(stderr, "Error occurred during initialization of VM\n%s\n", reason.c_str());
  _exit(1);
}

// What HotSpot assembles from the configuration is in ours already.
[[noreturn]] void CreateAotCache() {
  if (flags.aot_configuration == nullptr ||
      (flags.aot_cache == nullptr && flags.aot_cache_output == nullptr)) {
    Refuse("-XX:AOTMode=create needs AOTConfiguration, and AOTCache or AOTCacheOutput");
  }
  const std::string cache = ExpandPlaceholders(
      flags.aot_cache_output != nullptr ? flags.aot_cache_output : flags.aot_cache);
  // A running VM may have the old file mapped, so that is replaced and not written to.
  const std::string draft = fmt::format("{}.{}", cache, getpid());
  std::error_code error;
  std::filesystem::copy_file(flags.aot_configuration, draft, error);
  if (!error) std::filesystem::rename(draft, cache, error);
  if (!error) _exit(0);
  unlink(draft.c_str());
  Refuse(
      fmt::format("Cannot make {} from {}: {}", cache, flags.aot_configuration, error.message()));
}

}  // namespace

void ActOnArchiveFlags() {
  const std::string_view mode = AotMode();
  if (mode == "create") CreateAotCache();
  if (mode == "record") {
    if (flags.aot_configuration == nullptr && flags.aot_cache_output == nullptr)
      Refuse("-XX:AOTMode=record needs AOTConfiguration or AOTCacheOutput");
  } else if (mode != "auto" && mode != "on" && mode != "off") {
    Refuse(fmt::format("-XX:AOTMode={} is none of off, auto, on, record and create", mode));
  } else if (mode == "on" && flags.aot_cache != nullptr && access(flags.aot_cache, R_OK) != 0) {
    Refuse(fmt::format("Cannot read the AOT cache {}: {}", flags.aot_cache, std::strerror(errno)));
  }
}

std::string ArchiveToRead() {
  if (flags.aot_cache != nullptr) return AotMode() != "off" ? flags.aot_cache : "";
  if (flags.shared_archive_file == nullptr) return "";
  // HotSpot takes a base and a top archive, of which the top has the program.
  const std::string_view files = flags.shared_archive_file;
  return std::string(files.substr(files.rfind(':') + 1));
}

std::vector<std::string> ArchivesToWrite() {
  std::vector<std::string> files;
  if (flags.archive_classes_at_exit != nullptr) files.emplace_back(flags.archive_classes_at_exit);
  if (flags.aot_cache_output != nullptr && AotMode() != "off")
    files.push_back(ExpandPlaceholders(flags.aot_cache_output));
  const bool records = AotMode() == "record" || !files.empty();
  if (flags.aot_configuration != nullptr && records)
    files.push_back(ExpandPlaceholders(flags.aot_configuration));
  if (flags.auto_create_shared_archive && flags.shared_archive_file != nullptr) {
    // A run that can use no image would only replace a good one by a poor one.
    const Start& start = GetStart();
    const std::string file = ArchiveToRead();
    if (start.may_use_images ? !start.has_fitting_archive : access(file.c_str(), F_OK) != 0)
      files.push_back(file);
  }
  return files;
}

}  // namespace siphon
