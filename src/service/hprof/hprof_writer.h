// The records of an HPROF file, big-endian and with identifiers of 8 bytes. It never seeks, so the
// output may be compressed on the way.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "heap/object.h"

namespace siphon {

class HprofWriter {
 public:
  enum class Record : uint8_t {
    kText = 0x01,
    kLoadClass = 0x02,
    kFrame = 0x04,
    kTrace = 0x05,
    kHeapSegment = 0x1c,
    kHeapEnd = 0x2c,
  };
  enum class Item : uint8_t {
    kJniGlobalRoot = 0x01,
    kJniLocalRoot = 0x02,
    kFrameRoot = 0x03,
    kClassRoot = 0x05,
    kMonitorRoot = 0x07,
    kThreadRoot = 0x08,
    kClass = 0x20,
    kInstance = 0x21,
    kObjectArray = 0x22,
    kPrimitiveArray = 0x23,
    kOtherRoot = 0xff,
  };
  static constexpr size_t kIdSize = 8;
  static constexpr size_t kMaxItemSize = UINT32_MAX - 1;

  // `sink` returns false when it has failed, and is then left alone.
  HprofWriter(FunctionRef<bool(std::string_view)> sink, int64_t millis);

  // `size` counts what the caller writes next. Items go into heap segments.
  void BeginRecord(Record record, size_t size);
  void BeginItem(Item item, size_t size);
  // False if anything was lost.
  bool Finish();
  bool failed() const { return failed_; }

  void U1(uint8_t value) { Put(value); }
  void U2(uint16_t value) { Put(__builtin_bswap16(value)); }
  void U4(uint32_t value) { Put(__builtin_bswap32(value)); }
  void U8(uint64_t value) { Put(__builtin_bswap64(value)); }
  void Id(const void* address) { U8(reinterpret_cast<uintptr_t>(address)); }
  void Id(Ref<> object) { U8(object.address()); }
  void Bytes(std::string_view bytes);

 private:
  static constexpr size_t kBufferSize = 1 << 20;
  static constexpr size_t kNoSegment = SIZE_MAX;

  template <typename T>
  void Put(T value) {
    if (used_ + sizeof value > kBufferSize) Flush();
    __builtin_memcpy(&buffer_[used_], &value, sizeof value);
    used_ += sizeof value;
  }
  void CloseSegment();
  void Flush();

  FunctionRef<bool(std::string_view)> sink_;
  std::string buffer_;
  size_t used_ = 0;
  // Where the body of a segment starts that still takes items. All of it is in the buffer.
  size_t segment_start_ = kNoSegment;
  bool failed_ = false;
};

}  // namespace siphon
