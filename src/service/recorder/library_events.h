// Before Java 25, the library has no events for files, sockets and exceptions in its own code. The
// jdk.jfr module knows how to add them, and asks for those classes as soon as it is initialised.
// Each is rewritten only once an event that it gives is enabled.
#pragma once

#include "thread/handles.h"

namespace siphon::recorder {

// JVM.retransformClasses: with those classes, or with classes of events that have been enabled.
void InstrumentLibrary(Thread& self, Handle<ObjectArray> classes);
// While it has, the library tells which events are enabled.
bool HasUninstrumentedClasses();

}  // namespace siphon::recorder
