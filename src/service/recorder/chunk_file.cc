#include "service/recorder/chunk_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace siphon::recorder {
namespace {

constexpr int64_t kHeaderSize = 68, kStatePlace = 64;
constexpr int64_t kTicksPerSecond = 1'000'000'000;
constexpr uint64_t kMetadataEvent = 0, kCheckpointEvent = 1;
// Any other state is a count of the updates.
constexpr uint8_t kFinished = 0, kUpdating = 255;
constexpr uint16_t kHasCompressedNumbers = 1, kIsLastChunk = 2;
constexpr uint8_t kOnlyConstants = 0, kEndsFlush = 1, kHasHeader = 2;

}  // namespace

ChunkFile::ChunkFile(std::string path, Instant start, int64_t header_type)
    : path_(std::move(path)),
      start_(start),
      header_type_(header_type),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) error_ = errno;
  Append(Header({kHeaderSize, 0, 0, 0}, generation_, false).view());
}

ChunkFile::~ChunkFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

Encoder ChunkFile::Header(const Contents& contents, uint8_t state, bool is_last) const {
  Encoder out;
  out.Raw({"FLR\0\0\2\0\1", 8});  // Version 2.1.
  for (const int64_t number : {contents.size, contents.last_checkpoint, contents.metadata,
                               start_.epoch_nanos, contents.nanos, start_.ticks, kTicksPerSecond}) {
    out.BigEndian(number, 8);
  }
  out.Byte(state);
  out.BigEndian(kHasCompressedNumbers | (is_last ? kIsLastChunk : 0), 3);
  return out;
}

Encoder ChunkFile::Checkpoint(uint8_t kind, std::string_view pools, Instant now) const {
  Encoder body, event;
  body.Number(kCheckpointEvent);
  body.Number(now.ticks);
  body.Number(0);
  body.Number(last_checkpoint_ != 0 ? last_checkpoint_ - size_ : 0);
  body.Byte(kind);
  body.Raw(pools);
  event.Sized(body.view());
  return event;
}

bool ChunkFile::WriteAt(int64_t place, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), place);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) {
      if (error_ == 0) error_ = errno;
      return false;
    }
    place += count;
    bytes.remove_prefix(count);
  }
  return true;
}

void ChunkFile::Append(std::string_view bytes) {
  if (error_ != 0) return;
  if (!WriteAt(size_, bytes)) return CutBack();
  size_ += static_cast<int64_t>(bytes.size());
}

// Neither step needs room on the disk.
void ChunkFile::CutBack() {
  size_ = published_.size;
  if (ftruncate(descriptor_, size_) != 0 || size_ == 0) return;
  WriteAt(0, Header(published_, kFinished, false).view());
}

void ChunkFile::AddEvents(std::string_view events) { Append(events); }

void ChunkFile::AddMetadata(int64_t version, std::string_view metadata) {
  if (std::exchange(metadata_version_, version) == version) return;
  Encoder body, event;
  body.Number(kMetadataEvent);
  body.Number(start_.ticks);
  body.Number(0);
  body.Number(version);
  event.SizeOf(body.size() + metadata.size());
  event.Raw(body.view());
  metadata_ = size_;
  Append(event.view());
  Append(metadata);
}

void ChunkFile::Publish(std::string_view pools, Instant now, Progress progress) {
  const Encoder constants = Checkpoint(kOnlyConstants, pools, now);
  last_checkpoint_ = size_;
  Append(constants.view());

  // A remote stream gets only what is appended, so the last event carries the new header.
  generation_ = generation_ % (kUpdating - 1) + 1;
  const uint8_t state = progress == Progress::kGoesOn ? generation_ : kFinished;
  const bool is_last = progress == Progress::kLastOfAll;
  Contents contents = {0, size_, metadata_, now.epoch_nanos - start_.epoch_nanos};
  const auto closing_event = [&] {
    Encoder pool;
    for (const int64_t number : {int64_t{1}, header_type_, int64_t{1}, int64_t{1}, kHeaderSize}) {
      pool.Number(number);  // One pool, with one constant, whose key is 1.
    }
    pool.Raw(Header(contents, state, is_last).view());
    return Checkpoint(kEndsFlush | kHasHeader, pool.view(), now);
  };
  contents.size = size_ + static_cast<int64_t>(closing_event().size());
  Append(closing_event().view());
  last_checkpoint_ = contents.last_checkpoint;
  if (error_ != 0) return;

  published_ = contents;
  const Encoder updating = Header(contents, kUpdating, is_last);
  if (!WriteAt(kStatePlace, updating.view().substr(kStatePlace)) || !WriteAt(0, updating.view()) ||
      !WriteAt(kStatePlace, Header(contents, state, is_last).view().substr(kStatePlace))) {
    CutBack();
  }
}

}  // namespace siphon::recorder
