// The classes that the VM makes itself: array classes (JVMS 5.3.3) and the primitive types.
#pragma once

#include "metaspace/class.h"

namespace siphon {

inline constexpr size_t kMaxArrayDimensions = 255;

// Once Object, Cloneable and Serializable are loaded. They get their mirrors later.
void MakePrimitiveTypesAndArrays();

}  // namespace siphon
