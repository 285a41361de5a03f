// The static finals that a program may have overwritten, through Unsafe or JNI. Their values no
// longer follow from their initialisers, so the cache may not hold them.
#pragma once

#include "metaspace/class.h"

namespace siphon {

// Before it is written. It does nothing for any but a static final of the image.
void NoteExposedField(const Field& field);
bool IsExposedStatic(const Field& field);

}  // namespace siphon
