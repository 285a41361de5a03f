// Which image a run starts from, and when it has a better one built.
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "base/flags.h"
#include "base/log.h"
#include "snapshot/cache_folder.h"
#include "snapshot/class_shelf.h"
#include "snapshot/image_file.h"
#include "snapshot/image_key.h"
#include "snapshot/library_classes.h"
#include "snapshot/snapshot.h"

namespace siphon {
namespace {

// A run that loads fewer than this many classes beyond its image gains too little from another.
constexpr int64_t kWorthwhileClasses = 24;

struct Start {
  bool may_use_images = false;
  bool has_image = false;
  uint64_t key = 0;
  int64_t library_classes = 0;  // That the image brought.
};
constinit Start start;

std::string BootStem(const std::string& folder) {
  return fmt::format("{}/boot-{:016x}", folder, start.key);
}
std::string ApplicationStem(const std::string& folder) {
  return folder + '/' + ApplicationName(GetLibraryOptions(), start.key);
}

bool TryImage(const std::string& path, const std::string& stamp_stem) {
  const char* fault = MapImageFile(path, start.key, stamp_stem);
  if (fault == nullptr) {
    LOG(kCache, kInfo, "Mapped {}", path);
  } else {
    LOG(kCache, kInfo, "{} is not used: {}", path, fault);
  }
  return fault == nullptr;
}

std::string BakedProperties() {
  std::string recipe;
  for (const SystemProperty& property : GetLibraryOptions().properties) {
    if (IsBakedProperty(property.key))
      AppendRecord(recipe, {RecordKind::kProperty, {property.key, property.value}});
  }
  return recipe;
}

// A policy ranks a process only within its session where the kernel groups by session (sched(7)).
void LowerPriority(pid_t process) {
  const sched_param no_priority{};
  sched_setscheduler(process, SCHED_IDLE, &no_priority);
  if (FILE* group = std::fopen(fmt::format("/proc/{}/autogroup", process).c_str(), "we")) {
    std::fputs("19", group);
    std::fclose(group);
  }
}

// The builder outlives this process. It gets none of its files, so no pipe stays open, and only
// what it needs of the environment.
void StartBuilder(const std::string& stem, int claim, int recipe_file,
                  const std::string& recipe_end) {
  constexpr int kClaimInBuilder = 3;
  if (write(recipe_file, recipe_end.data(), recipe_end.size()) != std::ssize(recipe_end)) return;
  std::vector<std::string> words = {
      GetLibraryOptions().java_home + "/bin/java", "-Xmx512m", "-XX:BuildImage=" + stem + ".image",
      fmt::format("-XX:AppCacheSize={}", flags.app_cache_size), "-version"};
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* prefix : {"HOME=", "XDG_CACHE_HOME=", "LANG=", "LC_"}) {
      if (std::string_view(*entry).starts_with(prefix)) environment.push_back(*entry);
    }
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, recipe_file, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, claim, kClaimInBuilder);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  if (!flags.fill_app_cache) posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, kClaimInBuilder + 1);
  posix_spawn_file_actions_addchdir_np(&files, "/");
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t builder = 0;
  const int error = posix_spawn(&builder, arguments[0], &files, &attributes, arguments.data(),
                                environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  LOG(kCache, kInfo, "Building {}.image{}", stem,
      error == 0 ? "" : fmt::format(" failed: {}", std::strerror(error)));
  if (error != 0) return;
  if (flags.fill_app_cache) {
    waitpid(builder, nullptr, 0);
  } else {
    LowerPriority(builder);
  }
}

}  // namespace

bool MapImage() {
  const LibraryOptions& options = GetLibraryOptions();
  if (const char* reason = ReasonToBootAfresh(options)) {
    LOG(kCache, kInfo, "No image is used: {}", reason);
    return false;
  }
  start.may_use_images = true;
  start.key = BootKey(options);
  const std::string folder = FindCacheFolder(/*create=*/true);
  const auto try_cached = [&](const std::string& stem) {
    return !folder.empty() && TryImage(stem + ".image", stem);
  };
  start.has_image = (flags.use_app_cache && try_cached(ApplicationStem(folder))) ||
                    TryImage(options.java_home + "/lib/server/boot.image",
                             folder.empty() ? "" : BootStem(folder) + "-installed") ||
                    try_cached(BootStem(folder));
  start.library_classes = LibraryClassCount();
  if (flags.use_app_cache && !folder.empty()) StartRecordingClasses();
  return start.has_image;
}

void UpdateCache() {
  if (!start.may_use_images) return;
  const ShelfCounts shelf = GetShelfCounts();
  const int64_t missed = shelf.missed + LibraryClassCount() - start.library_classes;
  LOG(kCache, kInfo,
      "{} classes of the library and {} others were reused; {} were not in the image",
      start.library_classes, shelf.revived, missed);
  const bool wants_image =
      flags.use_app_cache &&
      (flags.fill_app_cache || missed >= kWorthwhileClasses + shelf.revived / 32);
  if (start.has_image && !wants_image) return;
  const std::string folder = FindCacheFolder(/*create=*/false);
  if (folder.empty()) return;
  if (const int claim =
          wants_image ? ClaimBuild(ApplicationStem(folder), flags.fill_app_cache) : -1;
      claim >= 0) {
    std::string recipe = BakedProperties();
    DescribeLibraryClasses(recipe);
    StartBuilder(ApplicationStem(folder), claim, TakeClassRecords(), recipe);
    close(claim);
  }
  if (const int claim = start.has_image ? -1 : ClaimBuild(BootStem(folder), flags.fill_app_cache);
      claim >= 0) {
    StartBuilder(BootStem(folder), claim, memfd_create("siphon-recipe", MFD_CLOEXEC),
                 BakedProperties());
    close(claim);
  }
}

}  // namespace siphon
