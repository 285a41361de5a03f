// Which runs an image may serve.
#pragma once

#include "jdk/boot.h"

namespace siphon {

// Why this run's flags rule out any image, or null.
const char* ReasonToBootAfresh(const LibraryOptions& options);

// Whether the library's boot may read it, so that an image holds only for one value of it.
bool IsBakedProperty(std::string_view key);

// Of this build of Siphon, the JDK, the processor's features and the baked properties.
uint64_t BootKey(const LibraryOptions& options);

// A file name, without its suffix, for this program's image. Two programs that get the same one
// share an image, which costs time and nothing else.
std::string ApplicationName(const LibraryOptions& options, uint64_t boot_key);

}  // namespace siphon
