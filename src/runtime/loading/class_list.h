// -XX:DumpLoadedClassList: the classes that the JDK's own loaders define, one on each line.
#pragma once

#include <string>

#include "metaspace/class.h"

namespace siphon {

// Returns what is wrong, if so.
std::string OpenClassList();
void AddToClassList(const Class& klass);

}  // namespace siphon
