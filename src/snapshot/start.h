// What this run started from.
#pragma once

#include <vector>

#include "releases/image_rules.h"
#include "snapshot/files/cache_folder.h"

namespace siphon {

struct Start {
  bool may_use_images = false;
  ImageKind kind = ImageKind::kWhole;  // Of the images that suit it best, and that it has written.
  bool is_for_agents = false;
  bool records = false;              // It has -XX:StartFlightRecording.
  bool has_image = false;            // Of that kind.
  bool has_fitting_archive = false;  // Only looked into under -XX:+AutoCreateSharedArchive.
  bool has_own_image = false;        // The application's, from the cache or an archive.
  CacheFolder folder;
  // Of files in that folder. The first is empty under -XX:-UseAppCache, and both without a folder.
  std::string application_stem;
  std::string boot_stem;
  FileIdentity own_identity{};  // Of the application's image in the cache, mapped or not.
  int64_t library_classes = 0;  // That the image brought.
};
const Start& GetStart();

// How the choice of an image went, as -Xlog:cache tells it.
struct ImageNote {
  const char* outcome;
  std::string file, reason;  // Either may be empty.
};
const std::vector<ImageNote>& ImageNotes();

// If not, what the launcher took for its name may be any word of the command, such as a password.
bool WasProgramFound();

}  // namespace siphon
