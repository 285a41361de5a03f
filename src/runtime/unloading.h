// What happens to a class when its loader dies, and the counts of classes that come and go.
#pragma once

#include "metaspace/class.h"

namespace siphon {

// Asks the collector to tell of dead loaders. Once in each process.
void WatchForUnloading();

void CountLoadedClass(size_t bytes, int64_t nanos);
// An estimate of the metadata that belongs to the class alone.
size_t MetadataSize(const Class& klass);

}  // namespace siphon
