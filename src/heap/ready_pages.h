// Keeps page faults out of minor pauses. The first touch of a huge page takes a fraction of a
// millisecond, and in a virtual machine whose host has yet to back it, as long as a whole pause.
//
// Each pause says what the next will probably copy into. When Eden is half full, one allocating
// thread faults in whatever of that the helper has not, while the others run on.
#pragma once

#include <optional>

#include "heap/spaces.h"

namespace siphon {

struct PagesToCopyInto {
  AddressRange old{};
  AddressRange survivors{};
};

// At a safepoint. It replaces the last request.
void WantPagesReady(const PagesToCopyInto& pages);
// On any running thread. Gives each request to one of them, once it is time.
std::optional<PagesToCopyInto> TakePagesToMakeReady();
// It must follow, and may overlap a pause.
void MakePagesReady(const PagesToCopyInto& pages);

}  // namespace siphon
