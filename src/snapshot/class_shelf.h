// The classes of an image that wait for a loader, and the record of those that this run had to
// build itself. runtime/class_cache.h declares the rest.
#pragma once

#include <span>

#include "snapshot/recipe.h"
#include "thread/thread.h"

namespace siphon {

// In the builder: from the kClass and kVerification records.
void ShelveClasses(std::span<const Record> records);

void StartRecordingClasses();

struct ShelfCounts {
  int64_t revived, missed;
};
ShelfCounts GetShelfCounts();

// With the world stopped. A file, at its end, with the records of the shelf and of this run; or -1.
int TakeClassRecords();

}  // namespace siphon
