// One chunk of a recording on disk: a header, and then events, constants and metadata.
//
// Streams read the file while it grows, as far as its header says. After an error it is cut back
// to what the header last said, which is a whole chunk, and takes no more.
#pragma once

#include <string>

#include "service/recorder/encoder.h"

namespace siphon::recorder {

// One instant on both of a recording's clocks.
struct Instant {
  int64_t epoch_nanos = 0;
  int64_t ticks = 0;
};

class ChunkFile {
 public:
  enum class Progress { kGoesOn, kFinished, kLastOfAll };

  // `header_type` is the id of jdk.types.ChunkHeader.
  ChunkFile(std::string path, Instant start, int64_t header_type);
  ~ChunkFile();
  ChunkFile(const ChunkFile&) = delete;

  void AddEvents(std::string_view events);
  // Does nothing if the chunk has that version.
  void AddMetadata(int64_t version, std::string_view metadata);
  // Makes what has been added readable. `pools` has every constant that is new in it.
  void Publish(std::string_view pools, Instant now, Progress progress);

  const std::string& path() const { return path_; }
  int64_t size() const { return size_; }
  // The errno of the first failure, or 0.
  int error() const { return error_; }

 private:
  struct Contents {
    int64_t size, last_checkpoint, metadata, nanos;
  };

  Encoder Header(const Contents& contents, uint8_t state, bool is_last) const;
  Encoder Checkpoint(uint8_t kind, std::string_view pools, Instant now) const;
  bool WriteAt(int64_t place, std::string_view bytes);
  void Append(std::string_view bytes);
  void CutBack();

  std::string path_;
  Instant start_;
  int64_t header_type_;
  int descriptor_;
  int error_ = 0;
  int64_t size_ = 0, last_checkpoint_ = 0, metadata_ = 0, metadata_version_ = -1;
  Contents published_{};
  uint8_t generation_ = 1;
};

}  // namespace siphon::recorder
