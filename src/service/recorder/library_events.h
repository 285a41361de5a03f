// Before Java 25, the library has no events for files, sockets and exceptions in its own code. The
// jdk.jfr module knows how to add them, and asks for those classes as soon as it is initialised.
// Each is rewritten only once an event that it gives is enabled.
#pragma once

#include "thread/handles.h"

namespace siphon::recorder {

// JVM.retransformClasses: with those classes, or with classes of events that have been enabled.
ThrowOr<void> InstrumentLibrary(Thread& self, Handle<ObjectArray> classes);
// False for the classes of those events, so that the library tells when they are enabled.
bool IsInstrumented(Thread& self, Class* event);
// Meanwhile that work is left to another thread, unless the settings ask for every such event.
void SetVmIsStarting(bool is_so);
// While it has, the library tells which events are enabled.
bool HasUninstrumentedClasses();

}  // namespace siphon::recorder
