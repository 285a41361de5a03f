#include "service/recorder/recording.h"

#include <cstring>
#include <ctime>
#include <deque>
#include <optional>
#include <utility>

#include "base/log.h"
#include "service/process.h"
#include "service/recorder/chunk_file.h"

namespace siphon::recorder {
namespace {

constexpr size_t kSegmentBytes = 256 * kKiB;
constexpr size_t kLargestEvent = (1 << 28) - 8;  // What readers take.
// For when the disk is slower than threads that cannot wait for it.
constexpr size_t kMostBytesWaiting = 64 * kMiB;

struct Buffers {
  Constants constants;
  Encoder event;   // The one that is being added.
  Encoder newest;  // The segment that is being filled.
  std::deque<Encoder> full;
  size_t full_bytes = 0;
  size_t aged_segments = 0;  // The first of `full`, from before Constants::Age().
  int64_t lost_bytes = 0, lost_bytes_reported = 0;
  std::unordered_set<int64_t> excluded_threads;
  bool is_open = false;
  bool has_file = false;
};

struct Output {
  std::optional<ChunkFile> file;
  std::string first_path;  // Of a recording that has yet to begin.
  std::string metadata;
  int64_t metadata_version = 0;
};

constinit Mutex<LockRank::kRecordingFile> output_lock;  // Only for threads that are blocked.
constinit Mutex<LockRank::kRecording> buffer_lock;

constinit bool is_recording = false, is_chunk_final = false, has_failed = false;
constinit bool has_segments_to_write = false;
constinit int64_t recording_number = 0, chunk_start_nanos = 0, chunk_bytes = 0;
constinit int64_t chunk_limit = 12 * kMiB, memory_limit = 10 * kMiB;

Buffers& TheBuffers() REQUIRES(buffer_lock) {
  static Buffers& buffers = *new Buffers();
  return buffers;
}

Output& TheOutput() REQUIRES(output_lock) {
  static Output& output = *new Output();
  return output;
}

int64_t IdOf(Ref<> java_thread) {
  return java_thread != nullptr ? java_thread->At<int64_t>(core.offsets.thread_id) : 0;
}

// The library finds chunks by their start, so each must begin after the one before.
Instant Now() {
  timespec time;
  CHECK(clock_gettime(CLOCK_REALTIME, &time) == 0);
  return {std::max(time.tv_sec * kNanosPerSecond + time.tv_nsec, ChunkStartNanos() + 1), Ticks()};
}

void DropOldestSegment(Buffers& buffers) {
  if (buffers.has_file) buffers.lost_bytes += static_cast<int64_t>(buffers.full.front().size());
  if (buffers.aged_segments != 0) --buffers.aged_segments;
  buffers.full_bytes -= buffers.full.front().size();
  buffers.full.pop_front();
}

void CloseSegment(Buffers& buffers) {
  buffers.full_bytes += buffers.newest.size();
  buffers.full.push_back(std::exchange(buffers.newest, {}));
  const size_t limit = buffers.has_file ? kMostBytesWaiting : LoadAcquire(memory_limit);
  while (buffers.full_bytes > limit && buffers.full.size() > 1) DropOldestSegment(buffers);
  if (!buffers.has_file && buffers.constants.bytes_since_aging() > limit / 2) {
    while (buffers.aged_segments != 0) DropOldestSegment(buffers);
    buffers.aged_segments = buffers.full.size();
    buffers.constants.Age();
  }
  StoreRelease(has_segments_to_write, buffers.has_file);
}

void NoteLoss(Buffers& buffers) {
  const Type& type = TypeNamed("jdk.DataLoss");
  const int64_t amount =
      buffers.lost_bytes - std::exchange(buffers.lost_bytes_reported, buffers.lost_bytes);
  if (amount == 0 || !type.is_enabled()) return;
  Encoder event;
  for (const int64_t number : {type.id, Ticks(), amount, buffers.lost_bytes}) event.Number(number);
  buffers.newest.Sized(event.view());
}

std::deque<Encoder> TakeSegments(Buffers& buffers) {
  NoteLoss(buffers);
  buffers.full.push_back(std::exchange(buffers.newest, {}));
  buffers.full_bytes = buffers.aged_segments = 0;
  StoreRelease(has_segments_to_write, false);
  return std::exchange(buffers.full, {});
}

// Runs `write` on a file that has had no error, and reports the first.
void Use(ChunkFile& file, FunctionRef<void()> write, bool is_new = false) {
  if (file.error() != 0 && !is_new) return;
  write();
  StoreRelease(chunk_bytes, file.size());
  if (file.error() == 0) return;
  ReportFailure(fmt::format("Could not write {}: {}", file.path(), strerror(file.error())));
}

void Publish(Output& output, const std::deque<Encoder>& segments, const Encoder& pools, Instant now,
             ChunkFile::Progress progress) {
  ChunkFile& file = *output.file;
  Use(file, [&] {
    for (const Encoder& segment : segments) file.AddEvents(segment.view());
    file.AddMetadata(output.metadata_version, output.metadata);
    file.Publish(pools.view(), now, progress);
  });
}

// Events that have been in memory only go on into the next chunk.
void StartChunk(const std::string& path, bool stays_open) REQUIRES(output_lock) {
  Output& output = TheOutput();
  std::deque<Encoder> segments;
  Encoder pools;
  Instant now;
  {
    const MutexLock lock(buffer_lock);
    Buffers& buffers = TheBuffers();
    now = Now();
    if (output.file || !stays_open) {
      segments = TakeSegments(buffers);
      pools = buffers.constants.TakeNew();
      buffers.constants.StartChunk();
    }
    buffers.is_open = stays_open;
    buffers.has_file = !path.empty();
  }
  if (output.file) {
    using enum ChunkFile::Progress;
    Publish(output, segments, pools, now, LoadAcquire(is_chunk_final) ? kLastOfAll : kFinished);
    output.file.reset();
  }
  StoreRelease(is_chunk_final, false);
  StoreRelease(chunk_start_nanos, now.epoch_nanos);
  StoreRelease(chunk_bytes, int64_t{0});
  if (path.empty()) return;
  Use(
      output.file.emplace(path, now, TypeNamed("jdk.types.ChunkHeader").id), [] {}, true);
}

}  // namespace

void AddEvent(const Thread& thread, FunctionRef<void(Encoder&, Constants&)> write) {
  const MutexLock lock(buffer_lock);
  Buffers& buffers = TheBuffers();
  if (!buffers.is_open || buffers.excluded_threads.contains(IdOf(Decode(thread.current_thread)))) {
    return;
  }
  write(buffers.event, buffers.constants);
  if (buffers.event.size() <= kLargestEvent) {
    buffers.newest.Sized(buffers.event.view());
  } else {
    buffers.lost_bytes += static_cast<int64_t>(buffers.event.size());
  }
  if (buffers.event.size() > kSegmentBytes) buffers.event = {};
  buffers.event.Clear();
  if (buffers.newest.size() >= kSegmentBytes) CloseSegment(buffers);
}

void WriteEventsIfMany(Thread& self) {
  MayCollect();
  if (!LoadAcquire(has_segments_to_write)) return;
  const BlockedScope blocked(self);
  const MutexLock lock(output_lock);
  std::optional<ChunkFile>& file = TheOutput().file;
  if (!file) return;
  std::deque<Encoder> segments;
  {
    const MutexLock inner(buffer_lock);
    segments = TakeSegments(TheBuffers());
  }
  Use(*file, [&] {
    for (const Encoder& segment : segments) file->AddEvents(segment.view());
  });
}

int64_t NumberOfClass(const Class* klass) {
  const MutexLock lock(buffer_lock);
  return TheBuffers().constants.NumberOfClass(klass);
}

std::vector<const Class*> NumberedClasses() {
  const MutexLock lock(buffer_lock);
  return TheBuffers().constants.NumberedClasses();
}

void ForgetUnloadedConstants() {
  const MutexLock lock(buffer_lock);
  TheBuffers().constants.ForgetUnloaded();
}

void SetExcluded(Ref<> java_thread, bool is_excluded) {
  const MutexLock lock(buffer_lock);
  if (is_excluded) {
    TheBuffers().excluded_threads.insert(IdOf(java_thread));
  } else {
    TheBuffers().excluded_threads.erase(IdOf(java_thread));
  }
}

bool IsExcluded(Ref<> java_thread) {
  const MutexLock lock(buffer_lock);
  return TheBuffers().excluded_threads.contains(IdOf(java_thread));
}

void SetMetadata(Thread& self, std::string metadata) {
  const BlockedScope blocked(self);
  const MutexLock lock(output_lock);
  TheOutput().metadata = std::move(metadata);
  ++TheOutput().metadata_version;
}

void SetOutput(Thread& self, std::string path) {
  const BlockedScope blocked(self);
  const MutexLock lock(output_lock);
  if (IsRecording()) {
    StartChunk(path, true);
  } else {
    TheOutput().first_path = std::move(path);
  }
}

void BeginRecording(Thread& self) {
  const BlockedScope blocked(self);
  const MutexLock lock(output_lock);
  if (IsRecording()) return;
  StoreRelease(has_failed, false);
  StartChunk(std::exchange(TheOutput().first_path, {}), true);
  FetchAdd(recording_number, int64_t{1});
  StoreRelease(is_recording, true);
}

void EndRecording(Thread& self) {
  const BlockedScope blocked(self);
  const MutexLock lock(output_lock);
  StoreRelease(is_recording, false);
  StartChunk("", false);
}

void Flush(Thread& self) {
  const BlockedScope blocked(self);
  const MutexLock lock(output_lock);
  if (!TheOutput().file) return;
  std::deque<Encoder> segments;
  Encoder pools;
  Instant now;
  {
    const MutexLock inner(buffer_lock);
    now = Now();
    segments = TakeSegments(TheBuffers());
    pools = TheBuffers().constants.TakeNew();
  }
  Publish(TheOutput(), segments, pools, now, ChunkFile::Progress::kGoesOn);
}

bool IsRecording() { return LoadAcquire(is_recording); }
int64_t RecordingNumber() { return LoadAcquire(recording_number); }
void MarkChunkFinal() { StoreRelease(is_chunk_final, true); }
int64_t ChunkStartNanos() { return LoadAcquire(chunk_start_nanos); }
bool IsChunkFull() { return LoadAcquire(chunk_bytes) > LoadAcquire(chunk_limit); }
void SetChunkLimit(int64_t bytes) { StoreRelease(chunk_limit, bytes); }
void SetMemoryLimit(int64_t bytes) { StoreRelease(memory_limit, bytes); }

void ReportFailure(std::string_view reason) {
  LOG(kJfr, kError, "{}. Recordings to disk stop here, and the program goes on.", reason);
  StoreRelease(has_failed, true);
}

bool TakeFailure() { return __atomic_exchange_n(&has_failed, false, __ATOMIC_SEQ_CST); }

}  // namespace siphon::recorder
