// The folder of the cache. For each image NAME it holds NAME.image; NAME.checked, which names the
// very file whose checksum was last found right; NAME.code; and NAME.builds and NAME.saves, which
// count and lock the writing of the image and of its code. NAME.prints stands for an image that
// cannot be, and says why.
#pragma once

#include <sys/stat.h>

#include <array>
#include <string>

#include "base/function_ref.h"

namespace siphon {

struct CacheFolder {
  // Empty if there is none, if others can write to it (it holds code), or if root would have to
  // make it in another user's home.
  std::string path;
  bool is_new = false;
};
// Makes it if need be, makes it private, and removes the files of earlier formats.
CacheFolder OpenCacheFolder();

// The path of an image's files, without their suffix.
std::string StemIn(const std::string& folder, std::string_view name);

bool MayOthersWrite(const struct stat& file);

[[nodiscard]] bool WriteAt(int file, std::string_view bytes, size_t offset);
// Atomically, with what `fill` writes to a file that has no name until then. False, with `errno`
// set, if it fails; then nothing is left.
bool ReplaceFile(const std::string& path, FunctionRef<bool(int file)> fill);

// Changes with every write to the file. All zero if there is none.
using FileIdentity = std::array<int64_t, 5>;
FileIdentity IdentityOf(const std::string& path);

// Whether `file` is unchanged since MarkChecked(). A yes also counts as a use, against eviction.
bool IsChecked(const std::string& stem, int file);
void MarkChecked(const std::string& stem, int file);

enum class Urgency {
  kCounted,    // Refused if the file was written too often of late.
  kFollowUp,   // By a run whose first claim was counted.
  kInsistent,  // It waits for another holder.
};
// A descriptor that holds the right to write what `tally` counts, or -1.
int ClaimWriting(const std::string& tally, Urgency urgency);
// In the process that was handed it. Its files are then private, and get no name once the tally has
// lost its own: someone is removing the folder.
void WriteUnderClaim(int claim, const std::string& folder);

// Removes the images that were used longest ago, until the rest fit.
void TrimCache(const std::string& folder, uint64_t limit);

}  // namespace siphon
