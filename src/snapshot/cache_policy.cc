// Which image a run starts from, and when it has a better one built.
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "snapshot/array_records.h"
#include "snapshot/cache_folder.h"
#include "snapshot/class_shelf.h"
#include "snapshot/code_store.h"
#include "snapshot/image_file.h"
#include "snapshot/image_key.h"
#include "snapshot/library_classes.h"
#include "snapshot/profiles.h"
#include "snapshot/resumption.h"
#include "snapshot/snapshot.h"

namespace siphon {
namespace {

// A run that loads fewer than this many classes beyond its image gains too little from another.
constexpr int64_t kWorthwhileClasses = 24;
// Fewer will do if this many compilations, and a good share of all, were lost for lack of them.
constexpr int64_t kWorthwhileCompilations = 4;

struct Start {
  bool may_use_images = false;
  bool is_bare = false;
  bool has_image = false;
  bool has_own_image = false;  // The application's.
  uint64_t key = 0;
  uint64_t image_checksum = 0;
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
  const char* fault = MapImageFile(path, start.key, stamp_stem, start.image_checksum);
  if (fault == nullptr) {
    LOG(kCache, kInfo, "Mapped {}", path);
  } else {
    LOG(kCache, kInfo, "{} is not used: {}", path, fault);
  }
  return fault == nullptr;
}

std::string DescribeBoot() {
  std::string recipe;
  if (start.is_bare) {
    AppendRecord(recipe, {RecordKind::kBare, {}});
    return recipe;
  }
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

// The copy outlives this process, so it must keep none of its pipes or sockets open.
void LeaveProcess(int claim) {
  std::vector<int> kept = {claim, CodeStoreDescriptor()};
  if (flags.fill_app_cache) kept.push_back(STDERR_FILENO);
  std::ranges::sort(kept);
  unsigned next = 0;
  for (const int file : kept) {
    if (file > static_cast<int>(next)) close_range(next, file - 1, 0);
    next = file + 1;
  }
  closefrom(static_cast<int>(next));
  // Or what it opens would be taken for a standard stream.
  for (int file = 0; file >= 0 && file < STDERR_FILENO;) file = open("/dev/null", O_RDWR);
  if (flags.fill_app_cache) return;
  setsid();
  LowerOwnPriority();
}

// In a copy of this process, so that the exit does not wait. False if `tally` forbids it.
bool WriteInBackground(const std::string& tally, const std::string& what,
                       FunctionRef<void()> write) {
  const int claim = ClaimWriting(tally, flags.fill_app_cache);
  if (claim < 0) return false;
  LOG(kCache, kInfo, "Building {}", what);
  const pid_t writer = fork();
  if (writer == 0) {
    fcntl(claim, F_SETFD, 0);
    LeaveProcess(claim);
    write();
    _exit(0);
  }
  close(claim);
  if (writer > 0 && flags.fill_app_cache) waitpid(writer, nullptr, 0);
  return true;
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
  if (chdir("/") == 0) {
    execle(java.c_str(), java.c_str(), "-Xmx512m", image.c_str(), limit.c_str(), "-version",
           nullptr, environment.data());
  }
  _exit(1);
}

// The builder has the recipe as its standard input.
bool StartBuilder(const std::string& stem, bool is_for_application) {
  return WriteInBackground(stem + ".builds", stem + ".image", [&] {
    const int file = memfd_create("siphon-recipe", 0);
    std::string recipe = DescribeBoot();
    if (is_for_application) {
      DescribeLibraryClasses(recipe);
      DescribeArrayClasses(recipe);
      DescribeProfiles(recipe);
    }
    const std::string_view classes = is_for_application ? FinishClassRecords() : "";
    if (WriteAt(file, classes, 0) && WriteAt(file, recipe, classes.size()) &&
        dup2(file, STDIN_FILENO) == STDIN_FILENO) {
      BecomeBuilder(stem);
    }
  });
}

// A new image costs the code of the old one, whose addresses it does not keep.
bool WantsImage(const ShelfCounts& shelf, int64_t missed, const CodeCounts& code) {
  if (flags.fill_app_cache && !start.has_own_image) return true;
  return missed >= kWorthwhileClasses + shelf.revived / 32 ||
         (missed > 0 &&
          code.unstorable >= kWorthwhileCompilations + (code.reused + code.stored) / 2);
}

void MapBestImage(const std::string& folder, const char* reason_for_bare) {
  const LibraryOptions& options = GetLibraryOptions();
  start.is_bare = reason_for_bare != nullptr;
  if (start.is_bare) {
    LOG(kCache, kInfo, "Only a bare image will do: {}", reason_for_bare);
    LimitLibraryToJavaBase();
  }
  start.key = BootKey(options, start.is_bare);
  const auto try_cached = [&](const std::string& stem) {
    return !folder.empty() && TryImage(stem + ".image", stem);
  };
  start.has_own_image = flags.use_app_cache && try_cached(ApplicationStem(folder));
  if (start.has_own_image) OpenCodeStore(ApplicationStem(folder) + ".code", start.image_checksum);
  start.has_image = start.has_own_image ||
                    TryImage(options.java_home + "/lib/server/boot.image",
                             folder.empty() ? "" : BootStem(folder) + "-installed") ||
                    try_cached(BootStem(folder));
}

bool MapImage() {
  if (const char* reason = ReasonForNoImage(GetLibraryOptions())) {
    LOG(kCache, kInfo, "No image is used: {}", reason);
    return false;
  }
  start.may_use_images = true;
  const std::string folder = FindCacheFolder(/*create=*/true);
  MapBestImage(folder, ReasonForBareImage(GetLibraryOptions()));
  if (!start.has_image && !folder.empty()) {
    // A builder has left this to say why the booted library cannot be saved.
    if (const auto reason = ReadWholeFile(BootStem(folder) + ".prints"))
      MapBestImage(folder, reason->c_str());
  }
  start.library_classes = LibraryClassCount();
  if (flags.use_app_cache && !folder.empty()) StartRecordingClasses();
  return start.has_image;
}

}  // namespace

ThrowOr<void> ResumeOrBoot(Thread& self) {
  const bool has_image = MapImage();
  if (has_image && !start.is_bare) return ResumeLibrary(self);
  OfferStoredCode();
  return BootModuleSystem(self);
}

void UpdateCache() {
  if (!start.may_use_images) return;
  const ShelfCounts shelf = GetShelfCounts();
  const int64_t missed = shelf.missed + LibraryClassCount() - start.library_classes;
  LOG(kCache, kInfo,
      "{} classes of the library and {} others were reused; {} were not in the image",
      start.library_classes, shelf.revived, missed);
  const CodeCounts code = GetCodeCounts();
  LOG(kCache, kInfo,
      "{} optimized methods were reused; {} were compiled, and {} of those for this run alone",
      code.reused, code.stored + code.unstorable, code.unstorable);
  const bool wants_image = flags.use_app_cache && WantsImage(shelf, missed, code);
  const bool wants_code = code.stored > (flags.fill_app_cache ? 0 : code.reused / 16);
  if (start.has_image && !wants_image && !wants_code) return;
  const std::string folder = FindCacheFolder(/*create=*/false);
  if (folder.empty()) return;
  const std::string stem = ApplicationStem(folder);
  if (!(wants_image && StartBuilder(stem, /*is_for_application=*/true)) && wants_code) {
    WriteInBackground(stem + ".saves", stem + ".code", [&] {
      if (WriteCodeStore()) TrimCache(folder, flags.app_cache_size);
    });
  }
  if (!start.has_image) StartBuilder(BootStem(folder), /*is_for_application=*/false);
}

}  // namespace siphon
