// The classes of an image that wait for a loader, and the record of those that this run had to
// build itself. runtime/class_cache.h declares the rest.
#pragma once

#include <span>

#include "snapshot/recipe.h"
#include "thread/thread.h"

namespace siphon {

// In the builder: from the kClass and kVerification records.
void ShelveClasses(std::span<const Record> records);
void ForEachShelvedClass(FunctionRef<void(Class&)> visit);

void StartRecordingClasses();

struct ShelfCounts {
  int64_t revived, missed;
};
ShelfCounts GetShelfCounts();

// With the world stopped: this run's records, and then the shelf's.
std::string_view FinishClassRecords();

}  // namespace siphon
