// How a recipe names a class: by a number that is the same in the run and in its builder.
#pragma once

#include <unordered_map>

#include "metaspace/class.h"

namespace siphon {

// 0 if the builder will not have the class.
uint64_t KeyOfClass(const Class* klass);
// In the builder: the loaded classes and the shelved ones.
std::unordered_map<uint64_t, Class*> ClassesByKey();

}  // namespace siphon
