// Which runs an image may serve.
#pragma once

#include "jdk/boot.h"
#include "releases/image_rules.h"

namespace siphon {

// Why this run's flags rule out any image, or null.
const char* ReasonForNoImage(const LibraryOptions& options);

struct ImageChoice {
  ImageKind kind = ImageKind::kWhole;
  const char* reason = "";  // Why none of an earlier kind will do.
};
// The first kind that serves a run with these options.
ImageChoice BestImageFor(const LibraryOptions& options);

// Of this build of Siphon, the JDK, the processor's features, the kind and its baked properties.
// An image for agents has loaded only what the boot does, so that they see the rest load.
uint64_t BootKey(const LibraryOptions& options, ImageKind kind, bool is_for_agents);

}  // namespace siphon
