// Bytes that a run gathers for the writer of its cache.
//
// They lie in shared memory, which the kernel keeps while it is out of the process's page tables. A
// file would need a descriptor, which the program may close and then get back for a file of its
// own.
#pragma once

#include <string_view>

namespace siphon {

// It has no lock.
class Spool {
 public:
  constexpr explicit Spool(size_t capacity) : capacity_(capacity) {}
  ~Spool() { Clear(); }
  Spool(const Spool&) = delete;

  // Gives the copy, which is empty if there is no room.
  std::string_view Append(std::string_view bytes);
  std::string_view contents() const { return {start_, size_}; }
  // Takes what was read out of the page tables again.
  void Evict() const;
  // Gives its memory back.
  void Clear();

 private:
  const size_t capacity_;
  char* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace siphon
