#pragma once

#include "service/counters/counter_table.h"

namespace siphon {

// The counters of the VM and the library, under the names that the JDK's tools look up. The caller
// keeps two passes from running at once.
void WriteCounters(CounterPass& pass);

}  // namespace siphon
