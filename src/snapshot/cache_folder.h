// The folder of the cache. For each image NAME it holds NAME.image; NAME.checked, which names the
// very file whose checksum was last found right; NAME.code; and NAME.builds and NAME.saves, which
// count and lock the writing of the image and of its code. NAME.prints stands for an image that
// cannot be, as the library prints a warning while it boots.
#pragma once

#include <sys/stat.h>

#include <string>

#include "base/function_ref.h"

namespace siphon {

// Empty if there is none or others can write to it: the cache holds code.
std::string FindCacheFolder(bool create);

bool MayOthersWrite(const struct stat& file);

[[nodiscard]] bool WriteAt(int file, std::string_view bytes, size_t offset);
// Atomically, with what `fill` writes. False, with `errno` set, if it fails; then nothing is left.
bool ReplaceFile(const std::string& path, FunctionRef<bool(int file)> fill);

// Whether `file` is unchanged since MarkChecked(). A yes also counts as a use, against eviction.
bool IsChecked(const std::string& stem, int file);
void MarkChecked(const std::string& stem, int file);

// A descriptor that holds the right to write what `tally` counts, or -1 unless `insist` if another
// process has it or it was written too often of late.
int ClaimWriting(const std::string& tally, bool insist);

// Removes the images that were used longest ago, until the rest fit.
void TrimCache(const std::string& folder, uint64_t limit);

}  // namespace siphon
