// The boot layer of a layerless image.
//
// The library can run little without one, so the builder boots with a layer of java.base alone and
// takes it away afterwards. A run then makes its own with System.initPhase2, from the module path
// as it is at that moment, so there is nothing that could be stale. Only java.base's Module stays,
// since every class of the image refers to it.
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

// In the builder. Gives what this JDK lacks for it, or nothing.
ThrowOr<std::string> TakeBootLayerAway(Thread& self);
// At a safepoint, after a full collection. Gives what is left of that layer, or nothing.
std::string FindRestOfBootLayer();

}  // namespace siphon
