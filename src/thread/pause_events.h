// For those who watch how long the world stands still, and what the collector does in between.
#pragma once

#include "base/event_source.h"

namespace siphon {

// With the safepoint's reason and the time at which it was asked for. The world is still stopped,
// and the listener must not collect.
inline constinit EventSource<const char*, int64_t> pause_ending;
// After a slice of the concurrent cycle, with whether it was one of marking and the time at which
// it began. The listener runs on the thread that did the work, and must not collect.
inline constinit EventSource<bool, int64_t> cycle_advanced;

}  // namespace siphon
