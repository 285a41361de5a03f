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

// The file with this run's records, or -1.
int ClassRecordFile();
// With the world stopped: adds the shelf's records to `file`, which is that file under any number,
// and leaves its position after them.
void FinishClassRecords(int file);

}  // namespace siphon
