#pragma once

#include "service/hprof/hprof_writer.h"

namespace siphon {

// All classes, stacks, objects and roots. At a safepoint.
void WriteHeapRecords(HprofWriter& writer);

}  // namespace siphon
