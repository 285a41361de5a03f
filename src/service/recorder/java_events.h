// The native methods that runtime/loading/event_classes.h gives the library's event classes.
#pragma once

#include "thread/thread.h"

namespace siphon::recorder {

void RegisterEventNatives();
// Until then, and afterwards, the methods of an event return at once.
ThrowOr<void> LetEventsReachTheVm(Thread& self, bool is_recording);

}  // namespace siphon::recorder
