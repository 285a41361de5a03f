#include "snapshot/saving.h"

#include <linux/magic.h>
#include <pthread.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "base/flags.h"
#include "base/log.h"
#include "jdk/boot.h"
#include "runtime/loading/loading.h"
#include "snapshot/archives.h"
#include "snapshot/classes/array_records.h"
#include "snapshot/classes/class_recorder.h"
#include "snapshot/classes/class_shelf.h"
#include "snapshot/classes/library_classes.h"
#include "snapshot/code/code_store.h"
#include "snapshot/code/profiles.h"
#include "snapshot/files/writer.h"
#include "snapshot/snapshot.h"
#include "snapshot/start.h"
#include "thread/threads.h"

namespace siphon {
namespace {

// A run that loads fewer than this many classes beyond its image gains too little from another.
constexpr int64_t kWorthwhileClasses = 24;
// Fewer will do if this many compilations, and a good share of all, were lost for lack of them.
constexpr int64_t kWorthwhileCompilations = 4;

// A running program is looked at every few seconds in its first minute, and then ever more rarely.
constexpr int kFirstLookSeconds = 5;
constexpr int kLookSeconds = 10;
constexpr int kStartSeconds = 55;
constexpr int64_t kSecond = 1'000'000'000;
// It has settled if it loads hardly a class in a moment. One that never does is saved all the same.
constexpr int64_t kMoment = kSecond / 4;
constexpr int64_t kFewClasses = 4;
constexpr int kMostMoments = 10;

enum class Occasion { kStarting, kRunning, kExit };

struct Learnt {
  int64_t missed;    // Classes that the image lacked.
  int64_t storable;  // Those of them that the next may have.
  CodeCounts code;

  int64_t compiled() const { return code.stored + code.unstorable; }
};

struct Saved {
  bool has_image = false;
  bool has_code = false;
  bool has_boot_image = false;
  Learnt learnt{};
};
constinit Saved saved;

constinit pid_t writers[2] = {};  // Of the application's files, and of the boot image.
constinit bool is_short = true;   // The run has not yet been looked at.
constinit bool has_begun = false;
constinit bool has_thread = false;
constinit int64_t defined_classes = 0;

Learnt CountLearnt() {
  const MissedClasses own = CountMissedClasses();
  const int64_t library = LibraryClassCount() - GetStart().library_classes;
  return {library + own.all, library + own.storable, GetCodeCounts()};
}

// A new image costs the code of the old one, whose addresses it does not keep.
bool WantsImage(const Learnt& now, Occasion occasion) {
  const Start& start = GetStart();
  if (start.application_stem.empty()) return false;
  const int64_t gain = now.storable - saved.learnt.storable;
  if (gain >= kWorthwhileClasses + (RevivedClassCount() + saved.learnt.storable) / 32) return true;
  if (saved.has_image) {
    // Only another image can carry this run's profiles.
    const int64_t before = saved.learnt.compiled();
    return occasion != Occasion::kRunning &&
           now.compiled() >= before + before / 8 + kWorthwhileCompilations;
  }
  if (!start.has_own_image && flags.fill_app_cache) return true;
  return gain > 0 && (!start.has_own_image || now.storable == now.missed) &&
         now.code.unstorable >= kWorthwhileCompilations + (now.code.reused + now.code.stored) / 2;
}

bool WantsCode(const Learnt& now) {
  const int64_t before = saved.learnt.code.stored;
  return !saved.has_image &&
         now.code.stored - before > (flags.fill_app_cache ? 0 : (now.code.reused + before) / 16);
}

// The end of a namespace's first process ends all others. But a folder that this run has made in a
// container's own layer is likely to end with it too.
bool ExitWouldKillWriter() {
  const CacheFolder& folder = GetStart().folder;
  struct statfs system {};
  return getpid() == 1 && !(folder.is_new && statfs(folder.path.c_str(), &system) == 0 &&
                            system.f_type == OVERLAYFS_SUPER_MAGIC);
}

void DescribeBoot(RecipeFile& recipe) {
  const auto kind = static_cast<uint64_t>(GetStart().kind);
  const uint64_t is_for_agents = GetStart().is_for_agents ? 1 : 0;
  AppendRecord(recipe.text, {RecordKind::kImageKind, {AsField(kind), AsField(is_for_agents)}});
  for (const SystemProperty& property : GetLibraryOptions().properties) {
    if (IsBakedProperty(property.key, GetStart().kind))
      AppendRecord(recipe.text, {RecordKind::kProperty, {property.key, property.value}});
  }
}

void DescribeApplication(RecipeFile& recipe) {
  for (const auto describe :
       {DescribeLibraryClasses, DescribeClasses, DescribeArrayClasses, DescribeProfiles}) {
    describe(recipe.text);
    recipe.FlushIfLong();
  }
  DescribeBoot(recipe);
}

// An archive, by contrast, may serve runs that do not record.
void DescribeForCache(RecipeFile& recipe) {
  DescribeApplication(recipe);
  if (!GetStart().records || GetStart().kind != ImageKind::kWhole || GetStart().is_for_agents)
    return;
  AppendRecord(recipe.text, {RecordKind::kRecorder, {}});
  DescribeCalledMethods(recipe.text);
}

bool WantsBootImage() { return !GetStart().has_image && !saved.has_boot_image; }

// One kind of file in the cache.
struct Product {
  const char* suffix;
  const char* tally;
  void (*describe)(RecipeFile&);
  bool& was_started;  // In this run.
  pid_t& writer;
};

// A writer whose recipe is made. Starting it waits for the kernel, so that comes after the
// safepoint.
struct PendingWriter {
  WriterJob job;
  pid_t* writer;
  RecipeFile recipe;
};
constinit PendingWriter* pending_writers[2] = {};
constinit uint32_t pending_count = 0;  // Futex.

// In any mode, on the thread that has prepared them.
void StartPendingWriters() {
  for (PendingWriter* pending : std::span(pending_writers, pending_count)) {
    StoreRelease(*pending->writer, StartWriter(pending->job, pending->recipe));
    close(pending->job.claim);
    delete pending;
  }
  StoreRelease(pending_count, 0U);
  FutexWake(pending_count);
}

void AwaitPendingWriters() {
  for (uint32_t seen; (seen = LoadAcquire(pending_count)) != 0;) FutexWait(pending_count, seen);
}

// False if another process is at it, or it was written too often of late.
bool StartWriting(const std::string& stem, const Product& product) {
  const Urgency usual = product.was_started ? Urgency::kFollowUp : Urgency::kCounted;
  const int claim =
      ClaimWriting(stem + product.tally, flags.fill_app_cache ? Urgency::kInsistent : usual);
  if (claim < 0) return false;
  LOG(kCache, kInfo, "Building {}{}", stem, product.suffix);
  auto* pending =
      new PendingWriter{{stem + product.suffix, claim, flags.fill_app_cache}, &product.writer};
  AppendRecord(pending->recipe.text, {RecordKind::kCacheLimit, {AsField(flags.app_cache_size)}});
  product.describe(pending->recipe);
  pending_writers[pending_count++] = pending;
  return product.was_started = true;
}

// With the world stopped.
void PrepareWriters(Occasion occasion) {
  const Start& start = GetStart();
  const Learnt now = CountLearnt();
  const std::string& stem = start.application_stem;
  // Code for the image that was there is of no use, and a short run knows no more than the one that
  // has just replaced it.
  const bool is_replaced = !stem.empty() && IdentityOf(stem + ".image") != start.own_identity;
  const bool is_outdone = is_replaced && is_short && !flags.fill_app_cache;
  if (WantsImage(now, occasion) && !is_outdone && WasProgramFound() &&
      StartWriting(stem, {".image", ".builds", DescribeForCache, saved.has_image, writers[0]})) {
    StopStoringCode();
    saved.learnt = now;
  } else if (is_replaced) {
    StopStoringCode();
  } else if (WantsCode(now) && WasProgramFound() &&
             StartWriting(stem,
                          {".code", ".saves", DescribeCodeChanges, saved.has_code, writers[0]})) {
    saved.learnt.code = now.code;
  }
  if (WantsBootImage()) {
    StartWriting(start.boot_stem,
                 {".image", ".builds", DescribeBoot, saved.has_boot_image, writers[1]});
  }
}

void AwaitWriters() {
  for (pid_t& place : writers) {
    pid_t writer = LoadAcquire(place);
    AwaitWriter(writer);
    CompareAndSwap(place, writer, 0);
  }
}

// A host may go on after it has destroyed the VM, and would be left with a zombie.
void AwaitWritersInBackground() {
  if (LoadAcquire(writers[0]) <= 0 && LoadAcquire(writers[1]) <= 0) return;
  const auto await = [](void* /*unused*/) -> void* {
    AwaitWriters();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, await, nullptr) != 0 || pthread_detach(thread) != 0) {
    LOG(kCache, kInfo, "Cannot start a thread to wait for the writer");
  }
}

void SleepUntil(Thread& self, int64_t deadline) {
  const BlockedScope blocked(self);
  uint32_t never_changes = 0;
  for (int64_t left; (left = deadline - MonotonicNanos()) > 0;) FutexWait(never_changes, 0, left);
}

void AwaitCalm(Thread& self) {
  for (int moments = 0; moments < kMostMoments; ++moments) {
    const int64_t before = GetClassCounts().loaded;
    SleepUntil(self, MonotonicNanos() + kMoment);
    if (GetClassCounts().loaded - before <= kFewClasses) return;
  }
}

void SaveFromTimeToTime(Thread& self) {
  const int64_t begin = MonotonicNanos();
  for (int64_t seconds = kFirstLookSeconds;;
       seconds += seconds < kStartSeconds ? kLookSeconds : seconds) {
    SleepUntil(self, begin + seconds * kSecond);
    is_short = false;
    const Occasion occasion = seconds <= kStartSeconds ? Occasion::kStarting : Occasion::kRunning;
    const Learnt now = CountLearnt();
    if (!WantsImage(now, occasion) && !WantsCode(now) && !WantsBootImage()) continue;
    AwaitCalm(self);
    {
      const SafepointScope safepoint(self, "Cache");
      PrepareWriters(occasion);
    }
    const BlockedScope blocked(self);
    StartPendingWriters();
    AwaitWriters();
  }
}

// Without it, only the program's exit is left.
void EnsureCacheThread() {
  bool had_thread = false;
  if (LoadAcquire(has_begun) && CompareAndSwap(has_thread, had_thread, true) &&
      !StartInternalThread("Cache", SaveFromTimeToTime)) {
    LOG(kCache, kInfo, "Cannot start the cache's thread");
  }
}

// HotSpot's archive is a file that an image build copies, so there is one whatever the flags are.
bool WriteArchive(const std::string& name) {
  std::error_code error;
  const std::string path = std::filesystem::absolute(name, error);
  RecipeFile recipe;
  if (GetStart().may_use_images) DescribeApplication(recipe);
  return AwaitWriter(StartWriter({.file = path, .is_awaited = true}, recipe));
}

}  // namespace

void BeginSaving() {
  StoreRelease(has_begun, !GetStart().folder.path.empty() && !flags.fill_app_cache);
}

void NoteLearntClass() {
  if (LoadAcquire(has_begun) && FetchAdd(defined_classes, int64_t{1}) + 1 == kWorthwhileClasses) {
    EnsureCacheThread();
  }
}

// A single method is worth saving, as the program's exit would.
void NoteLearntCode() { EnsureCacheThread(); }

void DumpArchiveAndExit() {
  if (flags.shared_archive_file != nullptr) _exit(WriteArchive(flags.shared_archive_file) ? 0 : 1);
  std::puts("Siphon keeps its images up to date by itself; there is nothing to dump.");
  _exit(std::fflush(stdout) == 0 ? 0 : 1);
}

void UpdateCache() {
  for (const std::string& archive : ArchivesToWrite()) WriteArchive(archive);
  const Start& start = GetStart();
  if (!start.may_use_images) return;
  if (IsLogged(LogTags::kCache)) {
    const Learnt learnt = CountLearnt();
    LOG(kCache, kInfo,
        "{} classes of the library and {} others were reused; {} were not in the image",
        start.library_classes, RevivedClassCount(), learnt.missed);
    LOG(kCache, kInfo,
        "{} optimized methods were reused; {} were compiled, and {} of those for this run alone",
        learnt.code.reused, learnt.compiled(), learnt.code.unstorable);
  }
  if (start.folder.path.empty()) return;
  const bool waits = flags.fill_app_cache || ExitWouldKillWriter();
  AwaitPendingWriters();
  if (waits) AwaitWriters();
  PrepareWriters(Occasion::kExit);
  StartPendingWriters();
  if (waits) return AwaitWriters();
  AwaitWritersInBackground();
}

}  // namespace siphon
