// Bytes that a run gathers for the copy of itself that it makes at exit.
//
// They lie in shared memory, which counts for the resident size only while it is in use. A file
// would need a descriptor, which the program may close and then get back for a file of its own.
#pragma once

#include <string_view>

namespace siphon {

// It has no lock, and lasts as long as the process.
class Spool {
 public:
  constexpr explicit Spool(size_t capacity) : capacity_(capacity) {}
  Spool(const Spool&) = delete;

  // Gives the copy, which is empty if there is no room.
  std::string_view Append(std::string_view bytes);
  std::string_view contents() const { return {start_, size_}; }

 private:
  const size_t capacity_;
  char* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace siphon
