// The thread that posts the events which arise where no callback can run: in a collection, or under
// the code cache's lock. It exists only once an agent has enabled one of them.
#pragma once

namespace siphon::jvmti {

// Outside a safepoint. False if the OS refuses.
[[nodiscard]] bool StartEventThread();
// Anywhere.
void WakeEventThread();

}  // namespace siphon::jvmti
