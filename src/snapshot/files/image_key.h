// Which runs an image may serve.
#pragma once

#include "jdk/boot.h"

namespace siphon {

// Why this run's flags rule out any image, or null.
const char* ReasonForNoImage(const LibraryOptions& options);

// Why the library must boot in this very run, or null. A bare image serves such a run: it holds
// classes and code, but no Java code has run in it.
const char* ReasonForBareImage(const LibraryOptions& options);

// Whether an image holds only for one value of it. No other property may reach the builder, a key
// or a file name; nor may this one if the image is bare, since its value may then be a secret.
bool IsBakedProperty(std::string_view key);

// Of this build of Siphon, the JDK, the processor's features and, unless the image is bare, the
// baked properties.
uint64_t BootKey(const LibraryOptions& options, bool is_bare);

}  // namespace siphon
