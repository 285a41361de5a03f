// The table of interned strings, which holds them weakly.
#pragma once

#include "heap/object.h"

namespace siphon {

// Null if the text is not there.
Ref<String> FindInternedLatin1(std::string_view text);

// At a safepoint. `visit` may clear slots.
void VisitInternedStrings(bool young_only, SlotVisitor visit);

}  // namespace siphon
