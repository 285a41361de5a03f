// The searches that resolution and selection share, and how messages name their results.
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

struct Implementation {
  Method* method = nullptr;  // It may be abstract. Null if there is none, or no single best one.
  bool is_ambiguous = false;
};
// JVMS 5.4.6: the first instance method that is not private in `start` and its superclasses, or
// else the best of its superinterfaces.
Implementation FindImplementation(const Class* start, const Symbol* name, const Symbol* descriptor);
// The latter alone: the one maximally specific method that is not abstract, or else any.
Implementation FindInSuperinterfaces(const Class* start, const Symbol* name,
                                     const Symbol* descriptor);
Thrown ThrowConflictingDefaults(Thread& self, const Class* start, const Method* resolved);

// "void java.lang.Thread.sleep(long)"
std::string DescribeMethod(const Class* klass, const Symbol* name, const Symbol* descriptor);
inline std::string DescribeMethod(const Method* method) {
  return DescribeMethod(method->holder, method->name, method->descriptor);
}
// "void sleep(long)"
std::string DescribeSignature(const Method* method);

}  // namespace siphon
