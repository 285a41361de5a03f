// The attributes of a class, a member or its code as text, in the manner of javap -v.
#pragma once

#include "metaspace/class.h"
#include "service/probe/json.h"

namespace siphon::probe {

// Adds an element with a `name` and `lines` to the open array for each attribute that the VM keeps.
void WriteAttributes(Json& out, const ConstantPool& pool, const AttributeList* list);

}  // namespace siphon::probe
