// The folder of the cache. For each image NAME it holds NAME.image; NAME.checked, which names the
// very file whose checksum was last found right; and NAME.builds, which counts and locks its
// builds.
#pragma once

#include <string>

namespace siphon {

// Empty if there is none or others can write to it: the cache holds code.
std::string FindCacheFolder(bool create);

// Whether `file` is unchanged since MarkChecked(). A yes also counts as a use, against eviction.
bool IsChecked(const std::string& stem, int file);
void MarkChecked(const std::string& stem, int file);

// A descriptor that holds the right to build the image, or -1 if another process has it, or unless
// `insist` if the image was built too often of late.
int ClaimBuild(const std::string& stem, bool insist);

// Removes the images that were used longest ago, until the rest fit.
void TrimCache(const std::string& folder, uint64_t limit);

}  // namespace siphon
