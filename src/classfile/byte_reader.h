#pragma once

#include <cstddef>
#include <span>

#include "classfile/constants.h"

namespace siphon {

// Reads big-endian numbers from untrusted bytes. Past the end it yields zeros and remembers the
// fact, so a caller need not test every read.
class ByteReader {
 public:
  explicit ByteReader(std::span<const uint8_t> bytes)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  const uint8_t* position() const { return next_; }
  size_t remaining() const { return end_ - next_; }
  bool truncated() const { return truncated_; }

  uint8_t U1() { return Skip(1) ? next_[-1] : 0; }
  uint16_t U2() { return Skip(2) ? ReadU2(next_ - 2) : 0; }
  uint32_t U4() { return Skip(4) ? ReadU4(next_ - 4) : 0; }
  std::span<const uint8_t> Take(size_t size) {
    if (!Skip(size)) return {};
    return {next_ - size, size};
  }
  bool Skip(size_t size) {
    if (size > remaining()) [[unlikely]] {
      next_ = end_;
      truncated_ = true;
      return false;
    }
    next_ += size;
    return true;
  }

 private:
  const uint8_t* next_;
  const uint8_t* end_;
  bool truncated_ = false;
};

}  // namespace siphon
