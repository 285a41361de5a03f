#include "snapshot/code/code_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>

#include "snapshot/files/cache_folder.h"

namespace siphon {
namespace {

struct Header {
  uint64_t image_checksum;
  uint64_t entry_count;
  uint64_t index_checksum;
};

uint32_t ChecksumOf(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

bool ReadAt(int file, void* place, size_t size, size_t offset) {
  return pread(file, place, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

// A standard stream that was closed at the start must not become this file.
int OpenAboveStandardStreams(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0 || file > STDERR_FILENO) return file;
  const int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(file);
  return moved;
}

const char* ReadIndex(int file, uint64_t image_checksum, std::vector<CodeFile::Entry>& entries) {
  Header header{};
  struct stat status {};
  if (fstat(file, &status) != 0 || !ReadAt(file, &header, sizeof header, 0) ||
      header.entry_count > status.st_size / sizeof(CodeFile::Entry)) {
    return "it is damaged";
  }
  if (MayOthersWrite(status)) return "another user can write to it";
  if (header.image_checksum != image_checksum) return "it is for another image";
  entries.resize(header.entry_count);
  const size_t size = std::span(entries).size_bytes();
  const bool is_whole = ReadAt(file, entries.data(), size, sizeof header) &&
                        XXH3_64bits(entries.data(), size) == header.index_checksum;
  return is_whole ? nullptr : "it is damaged";
}

}  // namespace

const char* CodeFile::Open(const std::string& path, uint64_t image_checksum) {
  const int file = OpenAboveStandardStreams(path);
  if (file < 0) return "it is missing";
  const char* fault = ReadIndex(file, image_checksum, entries_);
  if (fault == nullptr) {
    file_ = file;
  } else {
    entries_.clear();
    close(file);
  }
  return fault;
}

std::span<CodeFile::Entry> CodeFile::EntriesOf(uint32_t subject) {
  const auto subject_of = [](const Entry& entry) { return entry.key.subject; };
  return {std::ranges::lower_bound(entries_, subject, {}, subject_of),
          std::ranges::upper_bound(entries_, subject, {}, subject_of)};
}

CodeFile::Entry* CodeFile::Find(Key key) {
  const auto found = std::ranges::lower_bound(entries_, key, {}, &Entry::key);
  return found != entries_.end() && found->key == key ? &*found : nullptr;
}

std::string CodeFile::Read(const Entry& entry) const {
  std::string bytes(entry.size, '\0');
  const bool is_whole = ReadAt(file_, bytes.data(), bytes.size(), entry.offset) &&
                        ChecksumOf(bytes) == entry.checksum;
  return is_whole ? bytes : std::string();
}

bool CodeFile::Write(const std::string& path, uint64_t image_checksum,
                     std::vector<Content> contents) {
  std::ranges::sort(contents, {}, &Content::key);
  std::vector<Entry> index;
  size_t offset = sizeof(Header) + contents.size() * sizeof(Entry);
  for (const Content& content : contents) {
    index.push_back({content.key, static_cast<uint32_t>(offset),
                     static_cast<uint32_t>(content.bytes.size()), ChecksumOf(content.bytes),
                     content.marks});
    offset += content.bytes.size();
  }
  if (offset > UINT32_MAX) return false;
  const size_t index_size = std::span(index).size_bytes();
  const Header header{image_checksum, index.size(), XXH3_64bits(index.data(), index_size)};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  bytes.reserve(offset);
  bytes.append(reinterpret_cast<const char*>(index.data()), index_size);
  for (const Content& content : contents) bytes += content.bytes;
  return ReplaceFile(path, [&](int file) { return WriteAt(file, bytes, 0); });
}

}  // namespace siphon
