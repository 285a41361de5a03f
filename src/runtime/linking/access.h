// Access control (JVMS 5.4.4) and nests. The accessors that reflection generates may use anything.
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

inline bool InSamePackage(const Class* a, const Class* b) { return a->package == b->package; }
// The class itself unless it is an array class.
const Class* ElementClassOf(const Class* klass);
bool IsReflectionAccessor(const Class* klass);
// The frames of reflection and of method handles act for their own caller.
bool IsGoBetween(const Method& method);

// `target` may be an array class or a primitive type. Any thread.
bool IsClassAccessible(const Class* from, const Class* target);
// Throws IllegalAccessError.
ThrowOr<void> CheckClassAccess(Thread& self, const Class* from, const Class* target);
// Why modules deny the access; empty if they are not the reason.
std::string DescribeModuleDenial(const Class* from, const Class* target);

// For a member of `holder` with `access_flags`, named through the class `referenced`.
ThrowOr<bool> IsMemberAccessible(Thread& self, Class* from, const Class* referenced, Class* holder,
                                 uint16_t access_flags);
// The same on any thread, but false too where a nest host would have to be loaded.
bool IsMemberKnownAccessible(Class* from, const Class* referenced, Class* holder,
                             uint16_t access_flags);

// A class whose claim to a nest fails is its own host. Only a VirtualMachineError is thrown.
ThrowOr<Class*> NestHost(Thread& self, Class* klass);
ThrowOr<bool> AreNestmates(Thread& self, Class* a, Class* b);

}  // namespace siphon
