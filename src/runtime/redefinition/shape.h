// What a redefinition may not change: supertypes, modifiers, nest, record components, permitted
// subclasses, fields and the set of methods.
#pragma once

#include "classfile/class_file.h"
#include "runtime/redefinition/redefinition.h"

namespace siphon {

// If they match, it puts the file's methods in the order of the class's.
Refusal MatchShape(const Class& klass, ClassFile& file);

}  // namespace siphon
