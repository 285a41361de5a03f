#include "service/hprof/hprof_writer.h"

namespace siphon {
namespace {

constexpr size_t kRecordHeaderSize = 9;

}  // namespace

HprofWriter::HprofWriter(FunctionRef<bool(std::string_view)> sink, int64_t millis)
    : sink_(sink), buffer_(kBufferSize, '\0') {
  Bytes("JAVA PROFILE 1.0.2");
  U1(0);
  U4(kIdSize);
  U8(millis);
}

void HprofWriter::BeginRecord(Record record, size_t size) {
  CloseSegment();
  U1(static_cast<uint8_t>(record));
  U4(0);  // Microseconds since the time in the header.
  U4(size);
}

void HprofWriter::BeginItem(Item item, size_t size) {
  const size_t with_tag = size + 1;
  if (segment_start_ == kNoSegment || used_ + with_tag > kBufferSize) {
    Flush();
    BeginRecord(Record::kHeapSegment, with_tag);
    if (kRecordHeaderSize + with_tag <= kBufferSize) segment_start_ = used_;
  }
  U1(static_cast<uint8_t>(item));
}

void HprofWriter::Bytes(std::string_view bytes) {
  while (!bytes.empty()) {
    if (used_ == kBufferSize) Flush();
    const size_t copied = bytes.copy(&buffer_[used_], kBufferSize - used_);
    used_ += copied;
    bytes.remove_prefix(copied);
  }
}

bool HprofWriter::Finish() {
  BeginRecord(Record::kHeapEnd, 0);
  Flush();
  return !failed_;
}

void HprofWriter::CloseSegment() {
  if (segment_start_ == kNoSegment) return;
  const uint32_t size = __builtin_bswap32(used_ - segment_start_);
  __builtin_memcpy(&buffer_[segment_start_ - sizeof size], &size, sizeof size);
  segment_start_ = kNoSegment;
}

void HprofWriter::Flush() {
  CloseSegment();
  failed_ = failed_ || !sink_({buffer_.data(), used_});
  used_ = 0;
}

}  // namespace siphon
