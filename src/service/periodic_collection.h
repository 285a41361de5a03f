// Collections by the clock, through which an idle program gives its memory back.
#pragma once

namespace siphon {

// At start, and whenever G1PeriodicGCInterval has changed. False if it needs a thread and the OS
// refuses one.
[[nodiscard]] bool SchedulePeriodicCollections();

}  // namespace siphon
