// The table of interned strings, which holds them weakly.
#pragma once

#include "heap/object.h"

namespace siphon {

// Null if the text is not there.
Ref<String> FindInternedLatin1(std::string_view text);

// At a safepoint. `visit` may clear slots.
void VisitInternedStrings(bool young_only, SlotVisitor visit);
// The same for the entries that may have held these strings, before they moved.
void VisitEntriesOfStrings(std::span<const NarrowRef> strings, SlotVisitor visit);
// The strings that a concurrent marking has left dead are dropped in steps, outside its pause. The
// second gives false once none is left.
void BeginPurgingStrings();
bool PurgeSomeStrings();

}  // namespace siphon
