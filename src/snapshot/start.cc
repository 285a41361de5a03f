// Which image a run starts from.
#include "snapshot/start.h"

#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "codegen/tool_needs.h"
#include "jvmti/agents.h"
#include "runtime/loading/loading.h"
#include "runtime/redefinition/load_hooks.h"
#include "snapshot/archives.h"
#include "snapshot/boot/resumption.h"
#include "snapshot/classes/class_recorder.h"
#include "snapshot/classes/library_classes.h"
#include "snapshot/code/code_store.h"
#include "snapshot/files/image_file.h"
#include "snapshot/files/image_key.h"
#include "snapshot/launcher_agent.h"
#include "snapshot/saving.h"
#include "snapshot/snapshot.h"

namespace siphon {
namespace {

Start& TheStart() {
  static auto* start = new Start();
  return *start;
}

std::vector<ImageNote>& TheNotes() {
  static auto* notes = new std::vector<ImageNote>();
  return *notes;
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
  if (tool_needs.reads_locals) name += " under a debugger";  // Its optimized code is not the same.
  if (GetStart().records) name += " with a recording";
  return fmt::format("app-{}-{:016x}", label,
                     XXH3_64bits_withSeed(name.data(), name.size(), boot_key));
}

bool RunsJarWithAgent() {
  const std::string_view jar = PropertyOf("java.class.path");
  return !jar.empty() && PropertyOf("sun.java.command").starts_with(jar) &&
         HasLauncherAgent(std::string(jar));
}

constinit bool needs_bare_image = false;  // As another image has told.

std::string StemOf(std::string_view name) {
  const std::string& folder = GetStart().folder.path;
  return folder.empty() ? "" : StemIn(folder, name);
}

std::string BootName(uint64_t key) { return fmt::format("boot-{:016x}", key); }

// Gives its checksum.
std::optional<uint64_t> TryImage(const std::string& path, uint64_t key,
                                 const std::string& stamp_stem) {
  uint64_t checksum = 0;
  if (const char* fault = MapImageFile(path, key, stamp_stem, checksum)) {
    LOG(kCache, kInfo, "{} is not used: {}", path, fault);
    TheNotes().push_back({"not used", path, fault});
    needs_bare_image |= fault == &kHasReadProperty[0];
    return {};
  }
  LOG(kCache, kInfo, "Mapped {}", path);
  TheNotes().push_back({"mapped", path, ""});
  return checksum;
}

std::optional<uint64_t> TryCached(const std::string& stem, uint64_t key) {
  return stem.empty() ? std::nullopt : TryImage(stem + ".image", key, stem);
}

bool TryInstalled(ImageKind kind, uint64_t key) {
  const char* name = kind == ImageKind::kWhole ? "boot" : "layerless";
  return kind != ImageKind::kBare && !GetStart().is_for_agents &&
         TryImage(fmt::format("{}/lib/server/{}.image", GetLibraryOptions().java_home, name), key,
                  StemOf(BootName(key) + "-installed"));
}

void MapBestImage(Start& start, ImageChoice choice) {
  start.kind = choice.kind;
  if (start.kind != ImageKind::kWhole) {
    LOG(kCache, kInfo, "Only a {} image will do: {}",
        start.kind == ImageKind::kBare ? "bare" : "layerless", choice.reason);
    TheNotes().push_back({"only a lesser image will do", "", choice.reason});
    LimitLibraryToJavaBase();
  }
  const uint64_t key = BootKey(GetLibraryOptions(), start.kind, start.is_for_agents);
  start.boot_stem = StemOf(BootName(key));
  if (flags.use_app_cache) start.application_stem = StemOf(ApplicationName(key));

  const std::string& stem = start.application_stem;
  if (!stem.empty()) start.own_identity = IdentityOf(stem + ".image");
  std::optional<uint64_t> checksum = TryCached(stem, key);
  if (const std::string archive = ArchiveToRead(); !archive.empty()) {
    const std::string stamp_stem = StemOf(fmt::format("{}-archive-{:016x}", BootName(key),
                                                      XXH3_64bits(archive.data(), archive.size())));
    start.has_fitting_archive =
        flags.auto_create_shared_archive && FitsImageFile(archive, key, stamp_stem);
    if (!checksum) checksum = TryImage(archive, key, stamp_stem);
  }
  start.has_own_image = checksum.has_value();
  if (checksum && !stem.empty()) OpenCodeStore(stem + ".code", *checksum);
  start.has_image = checksum || TryInstalled(start.kind, key) || TryCached(start.boot_stem, key);
}

// False if the library has yet to boot.
bool MapImage(Start& start) {
  const LibraryOptions& options = GetLibraryOptions();
  if (const char* reason = ReasonForNoImage(options)) {
    LOG(kCache, kInfo, "No image is used: {}", reason);
    TheNotes().push_back({"no image is used", "", reason});
    return false;
  }
  start.may_use_images = true;
  start.is_for_agents = jvmti::AgentsMayTransform() || RunsJarWithAgent();
  start.folder = OpenCacheFolder();
  MapBestImage(start, BestImageFor(options));
  while (!start.has_image && start.kind != ImageKind::kBare) {
    if (needs_bare_image) {
      MapBestImage(start, {ImageKind::kBare, kHasReadProperty});
      break;
    }
    // A builder has left this to say why the booted library cannot be saved.
    const std::optional<std::string> reason =
        start.boot_stem.empty() ? std::nullopt : ReadWholeFile(start.boot_stem + ".prints");
    if (!reason) break;
    const bool was_whole = start.kind == ImageKind::kWhole;
    MapBestImage(start, {was_whole ? ImageKind::kLayerless : ImageKind::kBare, reason->c_str()});
  }
  // Until there is a whole image for these module options. It has nothing that a whole one lacks.
  const bool has_stand_in =
      !start.has_image && start.kind == ImageKind::kWhole &&
      TryInstalled(ImageKind::kLayerless,
                   BootKey(options, ImageKind::kLayerless, start.is_for_agents));
  start.library_classes = LibraryClassCount();
  if (!start.application_stem.empty() || start.has_own_image || !ArchivesToWrite().empty())
    StartRecordingClasses();
  return has_stand_in || (start.has_image && start.kind != ImageKind::kBare);
}

}  // namespace

const Start& GetStart() { return TheStart(); }

const std::vector<ImageNote>& ImageNotes() { return TheNotes(); }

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

ThrowOr<void> ResumeOrBoot(Thread& self, bool records) {
  TheStart().records = records;
  ActOnArchiveFlags();
  if (flags.dump_shared_spaces) DumpArchiveAndExit();
  if (MapImage(TheStart())) {
    TRY(ResumeLibrary(self));
  } else {
    OfferStoredCode();
    TRY(BootModuleSystem(self));
  }
  if (GetStart().is_for_agents) CloseLibrary();
  load_hooks.miss_preloaded_classes = !GetStart().is_for_agents;
  BeginSaving();
  return {};
}

}  // namespace siphon
