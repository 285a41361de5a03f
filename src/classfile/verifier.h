// Verification by type checking (JVMS 4.10.1), for class files from version 50.
#pragma once

#include <optional>

#include "classfile/class_file.h"

namespace siphon {

// The verifier's questions about other classes. An empty answer means that loading one failed, and
// ends verification with ClassError::kPending. Names are internal, and never those of arrays.
class ClassHierarchy {
 public:
  virtual std::optional<bool> IsInterface(std::string_view name) = 0;
  // Whether `ancestor` is `name` or one of its superclasses.
  virtual std::optional<bool> IsSubclass(std::string_view name, std::string_view ancestor) = 0;
  // Whether `owner` is a superclass of the class being verified, and the member that lookup finds
  // from it is protected and declared in another run-time package (JVMS 4.10.1.8).
  virtual std::optional<bool> IsForeignProtected(std::string_view owner, std::string_view name,
                                                 std::string_view descriptor) = 0;

 protected:
  ~ClassHierarchy() = default;
};

[[nodiscard]] ClassError VerifyClass(const ClassFile& file, ClassHierarchy& hierarchy);
// How many slots and handlers that looks at, or 0 if the class is refused.
size_t CountVerificationSteps(const ClassFile& file, ClassHierarchy& hierarchy);

}  // namespace siphon
