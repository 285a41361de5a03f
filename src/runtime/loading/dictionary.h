// Which class each loader gives for a name, and the loading constraints of JVMS 5.3.4.
#pragma once

#include "thread/thread.h"

namespace siphon {

// Gives a loader's data its tables and its unnamed module.
void InitializeLoaderTables(LoaderData* loader);

// Whether it is the boot or the platform loader, whose classes are the JDK's own.
bool IsPrivilegedLoader(const LoaderData* loader);

// Keeps `klass` from being unloaded before `user` is. It does not collect.
void KeepAlive(LoaderData* user, const Class* klass);

// Records `loader` as an initiating loader of `klass`, unless that breaks a constraint.
ThrowOr<void> RecordLoadedClass(Thread& self, LoaderData* loader, Class* klass);
// Throws what that would, for a class that is new.
ThrowOr<void> CheckMayRecord(Thread& self, LoaderData* loader, const Class* klass);
Thrown ThrowDuplicateDefinition(Thread& self, const LoaderData* loader, const Class* existing);

// Whether two loaders could ever give different classes for one name. The built-in ones share out
// the names among themselves.
inline bool MayDisagree(const LoaderData* a, const LoaderData* b) {
  return a != b && !(a->is_builtin && b->is_builtin);
}
// Binds both loaders to agree on each class in a field or method descriptor. Returns the name of
// one on which they cannot, or null. Any thread.
const Symbol* ConstrainLoaders(const Symbol* descriptor, LoaderData* a, LoaderData* b);
// One step, from a position that is 0 at first. Gives the next, or 0 at the end.
uint32_t DropConstraintsOfDeadLoaders(uint32_t position);

}  // namespace siphon
