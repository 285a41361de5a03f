// The description of all types, which each chunk carries, as an image holds it. The library would
// write it anew at each start, though only the locale and the time zone differ.
#pragma once

#include "thread/thread.h"

namespace siphon::recorder {

// In the builder, once the library's events are registered.
ThrowOr<void> PrepareMetadata(Thread& self);
// Before the first recording starts. It does nothing if the image has none.
ThrowOr<void> OfferPreparedMetadata(Thread& self);

}  // namespace siphon::recorder
