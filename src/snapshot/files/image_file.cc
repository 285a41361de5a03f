#include "snapshot/files/image_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/check.h"
#include "base/flags.h"
#include "base/text.h"
#include "base/virtual_memory.h"
#include "codegen/code_space.h"
#include "heap/backing.h"
#include "heap/inspection.h"
#include "heap/policy.h"
#include "heap/spaces.h"
#include "jdk/boot.h"
#include "snapshot/files/cache_folder.h"

// The linker defines these around the SIPHON_STATE globals.
extern "C" uint8_t __start_siphon_state[],
    __stop_siphon_state[];  // NOLINT(bugprone-reserved-identifier)

namespace siphon {
namespace {

enum Part { kGlobals, kCodeIndex, kObjectStarts, kMetaspace, kHeap, kCode, kPartCount };
using Range = std::span<uint8_t>;

struct Header {
  uint64_t checksum;  // Of all the file after this field.
  uint64_t key;
  uint64_t sizes[kPartCount];
  char absent_properties[1024];  // A line for each key.
};
static_assert(sizeof(Header) <= kPageSize);

bool IsGivenAny(const Header& header) {
  std::string_view keys(header.absent_properties,
                        strnlen(header.absent_properties, sizeof header.absent_properties));
  while (!keys.empty()) {
    if (std::ranges::count(GetLibraryOptions().properties, TakeUntil(keys, '\n'),
                           &SystemProperty::key) != 0)
      return true;
  }
  return false;
}

Range Between(uintptr_t start, uintptr_t end) {
  return {reinterpret_cast<uint8_t*>(start), end - start};
}

std::array<Range, kPartCount> SavedRanges() {
  const uintptr_t heap_top = spaces.old.top;
  return {Range(__start_siphon_state, __stop_siphon_state),
          CodeBlockIndex(),
          OldObjectIndex(),
          Between(kMetaspaceHome, MetaspaceAtHome().end),
          Between(spaces.old.start, heap_top),
          CodeBlockBytes()};
}

bool WriteAll(int file, Range bytes, size_t offset) {
  return WriteAt(file, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}, offset);
}

// Read in pieces, since mapped pages would count as the process's memory.
uint64_t ChecksumOf(int file) {
  uint8_t piece[32 * kKiB];
  uint64_t sum = 0;
  off_t offset = sizeof(Header::checksum);
  for (ssize_t count; (count = pread(file, piece, sizeof piece, offset)) > 0; offset += count) {
    sum = XXH3_64bits_withSeed(piece, count, sum);
  }
  return sum;
}

bool Fill(int file, Header& header) {
  size_t offset = kPageSize;
  uint64_t* size = header.sizes;
  for (const Range range : SavedRanges()) {
    if (!WriteAll(file, range, offset)) return false;
    *size++ = range.size();
    offset += AlignUp(range.size(), kPageSize);
  }
  const Range header_bytes(reinterpret_cast<uint8_t*>(&header), sizeof header);
  if (ftruncate(file, static_cast<off_t>(offset)) != 0 || !WriteAll(file, header_bytes, 0))
    return false;
  header.checksum = ChecksumOf(file);
  return WriteAll(file, header_bytes, 0) && fsync(file) == 0;
}

const char* CheckImage(int file, uint64_t key, const std::string& stamp_stem, Header& header) {
  struct stat status {};
  if (fstat(file, &status) != 0 || read(file, &header, sizeof header) != sizeof header)
    return "it is damaged";
  if (!stamp_stem.empty() && MayOthersWrite(status)) return "another user can write to it";
  if (header.key != key) return "it is for another build, JDK, processor or set of properties";
  if (!stamp_stem.empty() && IsChecked(stamp_stem, file)) return nullptr;
  if (ChecksumOf(file) != header.checksum) return "it is damaged";
  if (!stamp_stem.empty()) MarkChecked(stamp_stem, file);
  return nullptr;
}

bool CommitFor(const Header& header) {
  return CommitMetaspaceHome(header.sizes[kMetaspace]) && CommitCodeBlocks(header.sizes[kCode]) &&
         CommitOldFor(spaces.old.start + header.sizes[kHeap]);
}

void Load(int file, const Header& header) {
  size_t offset = kPageSize;
  const std::array<Range, kPartCount> places = SavedRanges();
  for (int part = 0; part < kPartCount; ++part) {
    const size_t size = header.sizes[part];
    const size_t pages = AlignUp(size, kPageSize);
    const Protection protection = part == kCode ? Protection::kExecutable : Protection::kReadWrite;
    // The small parts are not whole pages, perf names only anonymous code, and a file system may
    // forbid mapping code.
    if (part < kMetaspace || (part == kCode && flags.perf_map) ||
        !MapFileAt(AddressOf(places[part].data()), pages, file, offset, protection)) {
      CHECK(pread(file, places[part].data(), size, static_cast<off_t>(offset)) ==
            static_cast<ssize_t>(size));
    }
    offset += pages;
  }
  spaces.old.top = spaces.old.start + header.sizes[kHeap];
  policy.AfterOldGrew();
}

}  // namespace

std::optional<uint64_t> WriteImage(const std::string& path, uint64_t key,
                                   std::span<const std::string> absent_properties,
                                   const std::string& stamp_stem) {
  if (!AreAreasAtHome() || MetaspaceAtHome().size() == 0) return {};
  Header header{0, key, {}, {}};
  std::string lines;
  for (const std::string& property : absent_properties) lines += property + '\n';
  if (lines.copy(header.absent_properties, sizeof header.absent_properties) != lines.size()) {
    errno = E2BIG;
    return {};
  }
  int written = -1;
  if (!ReplaceFile(path,
                   [&](int file) { return (written = dup(file)) >= 0 && Fill(file, header); })) {
    return {};
  }
  // Only now, since renaming moves its change time.
  if (!stamp_stem.empty()) MarkChecked(stamp_stem, written);
  close(written);
  return header.checksum;
}

bool FitsImageFile(const std::string& path, uint64_t key, const std::string& stamp_stem) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  Header header{};
  const char* fault = CheckImage(file, key, stamp_stem, header);
  close(file);
  return fault == nullptr;
}

const char* MapImageFile(const std::string& path, uint64_t key, const std::string& stamp_stem,
                         uint64_t& checksum) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return "it is missing";
  Header header{};
  const char* fault = CheckImage(file, key, stamp_stem, header);
  if (fault == nullptr && IsGivenAny(header)) fault = kHasReadProperty;
  if (fault == nullptr && header.sizes[kCode] > GetCodeSpaceUsage().limit / 2)
    fault = "the code cache is too small";
  if (fault == nullptr && !CommitFor(header)) fault = "the system refused the memory";
  if (fault == nullptr) Load(file, header);
  checksum = header.checksum;
  close(file);
  return fault;
}

}  // namespace siphon
