// What sets the core classes apart as they are defined: the VM's own fields in their instances, and
// the offsets that it notes.
#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "metaspace/class.h"
#include "metaspace/core_classes.h"

namespace siphon {

// For a class of the boot loader.
std::optional<CoreClass> IdentifyCoreClass(std::string_view name);

// They have all but a holder and an offset.
std::vector<Field> InjectedFields(CoreClass id, FunctionRef<bool(std::string_view)> is_declared);
// The words that heap/object.h declares before the Java fields.
int ReservedWords(CoreClass id);
// kPlain unless the class is the root of a kind.
ObjectKind KindIntroducedBy(CoreClass id);

// Once all its fields have offsets. It is fatal if the library is not as the VM expects.
void NoteCoreFields(CoreClass id, const Class* klass);

}  // namespace siphon
