// What the start of a recording takes from an image that PrepareImage() has filled.
#pragma once

#include "thread/thread.h"

namespace siphon::recorder {

bool IsImagePrepared();

// The stock settings can be edited, so the library reads their files in each run. This spares it
// the parsing of those that are as they were.
ThrowOr<void> OfferParsedSettings(Thread& self);

}  // namespace siphon::recorder
