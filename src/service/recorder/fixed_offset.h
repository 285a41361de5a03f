// The library names the folder and the chunks of a recording by the local time. For that java.time
// would search every module for providers of rules, and read all zones a second time.
#pragma once

#include "base/function_ref.h"
#include "thread/thread.h"

namespace siphon::recorder {

// During `work`, ZoneId.systemDefault() is the default zone's present offset.
ThrowOr<void> WithFixedOffset(Thread& self, FunctionRef<ThrowOr<void>()> work);

}  // namespace siphon::recorder
