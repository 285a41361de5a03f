// NAME.code, beside an image: what the optimizer has learnt and made in the runs from that image.
// It is an index and then the entries, each with its own checksum, so a run reads only what it
// uses.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace siphon {

class CodeFile {
 public:
  // The address of a Method or a Field of the image, and which of its entries.
  struct Key {
    uint32_t subject;
    int32_t tag;

    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    Key key;
    uint32_t offset;
    uint32_t size;
    uint32_t checksum;
    uint32_t marks;  // The user's own.
  };
  struct Content {
    Key key;
    std::string bytes;
    uint32_t marks = 0;
  };

  // Returns why it is not used, or null.
  const char* Open(const std::string& path, uint64_t image_checksum);
  // In the order of their keys.
  std::span<Entry> entries() { return entries_; }
  std::span<Entry> EntriesOf(uint32_t subject);
  Entry* Find(Key key);
  // Empty if it is damaged.
  std::string Read(const Entry& entry) const;

  // Replaces `path` atomically, or leaves it as it is.
  static bool Write(const std::string& path, uint64_t image_checksum,
                    std::vector<Content> contents);

 private:
  int file_ = -1;
  std::vector<Entry> entries_;
};

}  // namespace siphon
