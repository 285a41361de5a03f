// Which image a run starts from, and when it has a better one built.
#include <fcntl.h>
#include <sched.h>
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
void LowerOwnPriority() {
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_IDLE, &no_priority);
  if (FILE* group = std::fopen("/proc/self/autogroup", "we")) {
    std::fputs("19", group);
    std::fclose(group);
  }
}

// The builder outlives this process, so it must keep none of its pipes or sockets open. It has the
// recipe as its standard input, and the claim.
void LeaveProcess(int claim, int recipe) {
  constexpr int kClaimInBuilder = 3;
  constexpr int kFirstSpare = 10;
  claim = fcntl(claim, F_DUPFD, kFirstSpare);
  dup2(fcntl(recipe, F_DUPFD, kFirstSpare), STDIN_FILENO);
  dup2(claim, kClaimInBuilder);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  if (!flags.fill_app_cache) dup2(STDOUT_FILENO, STDERR_FILENO);
  closefrom(kClaimInBuilder + 1);
  if (!flags.fill_app_cache) setsid();
}

[[noreturn]] void BecomeBuilder(const std::string& stem) {
  const std::string java = GetLibraryOptions().java_home + "/bin/java";
  const std::string image = "-XX:BuildImage=" + stem + ".image";
  const std::string limit = fmt::format("-XX:AppCacheSize={}", flags.app_cache_size);
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* prefix : {"HOME=", "XDG_CACHE_HOME=", "LANG=", "LC_"}) {
      if (std::string_view(*entry).starts_with(prefix)) environment.push_back(*entry);
    }
  }
  environment.push_back(nullptr);
  if (!flags.fill_app_cache) LowerOwnPriority();
  if (chdir("/") == 0) {
    execle(java.c_str(), java.c_str(), "-Xmx512m", image.c_str(), limit.c_str(), "-version",
           nullptr, environment.data());
  }
  _exit(1);
}

// A copy of this process writes the recipe, so that the exit does not wait for that either.
void StartBuilder(const std::string& stem, bool is_for_application) {
  const int claim = ClaimBuild(stem, flags.fill_app_cache);
  if (claim < 0) return;
  LOG(kCache, kInfo, "Building {}.image", stem);
  const pid_t builder = fork();
  if (builder != 0) {
    close(claim);
    if (builder > 0 && flags.fill_app_cache) waitpid(builder, nullptr, 0);
    return;
  }
  LeaveProcess(claim, is_for_application ? ClassRecordFile() : memfd_create("siphon-recipe", 0));
  std::string recipe = BakedProperties();
  if (is_for_application) {
    FinishClassRecords(STDIN_FILENO);
    DescribeLibraryClasses(recipe);
  }
  if (write(STDIN_FILENO, recipe.data(), recipe.size()) != std::ssize(recipe)) _exit(1);
  if (ftruncate(STDIN_FILENO, lseek(STDIN_FILENO, 0, SEEK_CUR)) != 0) _exit(1);
  BecomeBuilder(stem);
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
  if (wants_image) StartBuilder(ApplicationStem(folder), /*is_for_application=*/true);
  if (!start.has_image) StartBuilder(BootStem(folder), /*is_for_application=*/false);
}

}  // namespace siphon
