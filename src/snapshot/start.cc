// Which image a run starts from.
#include "snapshot/start.h"

#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "runtime/loading/loading.h"
#include "snapshot/boot/resumption.h"
#include "snapshot/classes/class_recorder.h"
#include "snapshot/classes/library_classes.h"
#include "snapshot/code/code_store.h"
#include "snapshot/files/image_file.h"
#include "snapshot/files/image_key.h"
#include "snapshot/saving.h"
#include "snapshot/snapshot.h"

namespace siphon {
namespace {

Start& TheStart() {
  static auto* start = new Start();
  return *start;
}

std::string_view PropertyOf(std::string_view key) {
  std::string_view value;
  for (const SystemProperty& property : GetLibraryOptions().properties) {
    if (property.key == key) value = property.value;
  }
  return value;
}

// A program is known by its main class or by the name of its jar, wherever its classes lie. Two
// programs of one name share an image, which then has the classes of both.
std::string ApplicationName(uint64_t boot_key) {
  constexpr size_t kLongestLabel = 60;
  const std::string_view command = PropertyOf("sun.java.command");
  const std::string_view jar = PropertyOf("java.class.path");
  const bool runs_jar = jar.ends_with(".jar") && command.starts_with(jar);
  const std::string_view main = runs_jar ? jar : command.substr(0, command.find(' '));
  std::string name(main.substr(main.rfind('/') + 1));
  // Temporary jars and new versions differ in little else than digits.
  if (runs_jar) std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  std::string label = name.substr(0, kLongestLabel);
  std::erase_if(label, [](uint8_t c) { return c >= 0x80 || (std::isalnum(c) == 0 && c != '.'); });
  return fmt::format("app-{}-{:016x}", label,
                     XXH3_64bits_withSeed(name.data(), name.size(), boot_key));
}

void MapBestImage(Start& start, const char* reason_for_bare) {
  const LibraryOptions& options = GetLibraryOptions();
  start.is_bare = reason_for_bare != nullptr;
  if (start.is_bare) {
    LOG(kCache, kInfo, "Only a bare image will do: {}", reason_for_bare);
    LimitLibraryToJavaBase();
  }
  const uint64_t key = BootKey(options, start.is_bare);
  const std::string& folder = start.folder.path;
  const auto stem_of = [&](std::string_view name) {
    return folder.empty() ? "" : StemIn(folder, name);
  };
  const std::string boot_name = fmt::format("boot-{:016x}", key);
  start.boot_stem = stem_of(boot_name);
  if (flags.use_app_cache) start.application_stem = stem_of(ApplicationName(key));

  uint64_t checksum = 0;
  const auto try_image = [&](const std::string& path, const std::string& stamp_stem) {
    const char* fault = MapImageFile(path, key, stamp_stem, checksum);
    if (fault == nullptr) {
      LOG(kCache, kInfo, "Mapped {}", path);
    } else {
      LOG(kCache, kInfo, "{} is not used: {}", path, fault);
    }
    return fault == nullptr;
  };
  const auto try_cached = [&](const std::string& stem) {
    return !stem.empty() && try_image(stem + ".image", stem);
  };
  const auto try_archive = [&] {
    if (flags.shared_archive_file == nullptr) return false;
    // HotSpot takes a base and a top archive, of which the top has the program.
    const std::string_view files = flags.shared_archive_file;
    const std::string top(files.substr(files.rfind(':') + 1));
    return try_image(top, stem_of(fmt::format("{}-archive-{:016x}", boot_name,
                                              XXH3_64bits(top.data(), top.size()))));
  };
  const std::string& stem = start.application_stem;
  if (!stem.empty()) start.own_identity = IdentityOf(stem + ".image");
  start.has_own_image = try_cached(stem) || try_archive();
  if (start.has_own_image && !stem.empty()) OpenCodeStore(stem + ".code", checksum);
  start.has_image =
      start.has_own_image ||
      try_image(options.java_home + "/lib/server/boot.image", stem_of(boot_name + "-installed")) ||
      try_cached(start.boot_stem);
}

bool MapImage(Start& start) {
  if (const char* reason = ReasonForNoImage(GetLibraryOptions())) {
    LOG(kCache, kInfo, "No image is used: {}", reason);
    return false;
  }
  start.may_use_images = true;
  start.folder = OpenCacheFolder();
  MapBestImage(start, ReasonForBareImage(GetLibraryOptions()));
  if (!start.has_image && !start.boot_stem.empty()) {
    // A builder has left this to say why the booted library cannot be saved.
    if (const auto reason = ReadWholeFile(start.boot_stem + ".prints"))
      MapBestImage(start, reason->c_str());
  }
  start.library_classes = LibraryClassCount();
  if (!start.application_stem.empty() || start.has_own_image ||
      flags.archive_classes_at_exit != nullptr) {
    StartRecordingClasses();
  }
  return start.has_image;
}

}  // namespace

const Start& GetStart() { return TheStart(); }

bool WasProgramFound() {
  const std::string_view command = PropertyOf("sun.java.command");
  const std::string_view jar = PropertyOf("java.class.path");
  std::string main(command.substr(0, command.find(' ')));
  std::error_code error;
  if (PropertyOf("sun.java.launcher") != "SUN_STANDARD" || main == PropertyOf("jdk.module.main") ||
      (command.starts_with(jar) && std::filesystem::is_regular_file(jar, error))) {
    return true;
  }
  main.erase(0, main.rfind('/') + 1);
  std::ranges::replace(main, '.', '/');
  bool is_loaded = false;
  ForEachClass([&](const Class& klass) { is_loaded |= klass.name->view().ends_with(main); });
  return is_loaded;
}

ThrowOr<void> ResumeOrBoot(Thread& self) {
  if (flags.dump_shared_spaces) DumpArchiveAndExit();
  Start& start = TheStart();
  if (MapImage(start) && !start.is_bare) {
    TRY(ResumeLibrary(self));
  } else {
    OfferStoredCode();
    TRY(BootModuleSystem(self));
  }
  BeginSaving();
  return {};
}

}  // namespace siphon
