// Making the java.lang.Class object of a class, which also holds its static fields.
#pragma once

#include "thread/handles.h"

namespace siphon {

// Lays out and prepares the static fields too. The primordial classes cannot have mirrors yet, so
// this does nothing for them until CreatePrimordialMirrors().
ThrowOr<void> CreateMirror(Thread& self, Class* klass, Handle<> protection_domain,
                           Handle<> class_data);
ThrowOr<void> CreatePrimordialMirrors(Thread& self);
// Sets the module of each mirror that is older than its java.lang.Module.
void SetModulesOfEarlyMirrors();

}  // namespace siphon
