// For those who watch how long the world stands still.
#pragma once

#include "base/event_source.h"

namespace siphon {

// With the safepoint's reason and the time at which it was asked for. The world is still stopped,
// and the listener must not collect.
inline constinit EventSource<const char*, int64_t> pause_ending;

}  // namespace siphon
