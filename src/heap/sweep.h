// Turns the dead parts of the old generation into holes, from the bottom up, while the program
// runs.
//
// It reads the live map, and of the heap it writes only the start of each hole. Until it has
// passed, dead objects lie where they were and may have lost their classes, so there only marked
// ones count.
#pragma once

#include "heap/spaces.h"

namespace siphon {

// What -XX:+StressGCCycles fills freed memory with.
inline constexpr int kPoison = 0xdb;

// Which of the memory that it frees goes back to the OS.
enum class Discarding { kNone, kHugePages, kPages };

// At the safepoint at which a marking ends. It drops all holes, and finds them again.
void StartSweep(size_t marked_bytes, Discarding discarding);
// One thread at a time. False once all is swept.
bool SweepSome();
// At a safepoint. Leaves the live map as it is.
void AbandonSweep();

// At a safepoint. Whole cards, or none.
AddressRange Unswept();
// At a safepoint, for a walk that has come to `address`: where the next object or gap to read is.
uintptr_t SkipUnsweptDead(uintptr_t address);
// On any thread.
size_t UnsweptDeadBytes();

}  // namespace siphon
