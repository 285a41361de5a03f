// Before Java 25, the library has no events for files, sockets and exceptions in its own code. The
// jdk.jfr module knows how to add them, and asks for those classes as soon as it is initialised.
// Each is rewritten only once an event that it gives is enabled.
#pragma once

#include "thread/handles.h"

namespace siphon::recorder {

// JVM.retransformClasses: with those classes, or with classes of events that have been enabled.
void InstrumentLibrary(Thread& self, Handle<ObjectArray> classes);
// False for the classes of those events, so that the library tells when they are enabled.
bool IsInstrumented(Thread& self, Class* event);
// While it has, the library tells which events are enabled.
bool HasUninstrumentedClasses();

// In the builder of an image: has the library rewrite all the files, and keeps them for the runs.
ThrowOr<void> PrepareInstrumentedFiles(Thread& self);

}  // namespace siphon::recorder
