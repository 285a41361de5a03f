// The versions of a redefined class.
//
// A class and its methods keep their identity: pools, vtables, method handles, reflection and the
// JNI only ever name those that were declared. Each redefinition builds a *version*, which is a
// Class of its own with the new pool and code, and with methods in the same order. A declared
// method whose code differs in the current version is *replaced*, and its entry passes each call
// on. Nothing that a frame runs on is changed, so old frames finish on the old code.
//
// A version has its own LoaderData, and is freed as a hidden class is once no frame, backtrace or
// compilation uses it.
#pragma once

#include "runtime/loading/class_details.h"

namespace siphon {

// Of a class that was transformed as it loaded or has been redefined. Its versions share it.
struct ClassHistory {
  Ptr32<Class> declared;
  // Where the next retransformation starts, or empty if that file must be found again.
  Array32<const uint8_t> file;
  bool lacks_stack_maps = false;  // That file, since it was rebuilt from metadata without them.
  bool was_transformed = false;   // As it loaded.

  // The rest changes at a safepoint.
  Ptr32<Class> current;          // Null until it is redefined.
  Ptr32<NarrowRef> keeper;       // The root slot of an Object[] that keeps `current` alive.
  uint32_t method_distance = 0;  // From a declared method to its place in `current`.
  uint32_t pool_capacity = 0;    // Of the declared class, once its pool has grown.
};
static_assert(kIsPlainData<ClassHistory>);

inline Class* DeclaredClass(Class* klass) {
  return klass->Has(Class::kVersion) ? klass->details->history->declared.get() : klass;
}

// The class itself until it is redefined.
inline Class* CurrentVersion(Class* klass) {
  const ClassHistory* history = LoadAcquire(klass->details->history);
  return history != nullptr && history->current != nullptr ? history->current.get() : klass;
}
inline bool WasRedefined(Class* klass) { return CurrentVersion(klass) != klass; }

inline uint32_t IndexOf(const Method& method) {
  return &method - method.version()->methods.begin();
}

inline Method& DeclaredMethod(Method& method) {
  return method.Has(Method::kOfVersion) ? method.holder->methods[IndexOf(method)] : method;
}

// What a new call of the method runs.
inline Method& CurrentMethod(Method& method) {
  Method& declared = DeclaredMethod(method);
  if (!declared.Has(Method::kReplaced)) return declared;
  return CurrentVersion(declared.holder)->methods[IndexOf(declared)];
}

// Whether only frames that had begun still run its code.
inline bool IsObsolete(const Method& method) {
  return method.Has(Method::kOfVersion) ? method.version() != CurrentVersion(method.holder)
                                        : method.Has(Method::kReplaced);
}

}  // namespace siphon
