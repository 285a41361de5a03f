// The variables of a method's source, which javac describes when given -g.
#pragma once

#include "base/function_ref.h"
#include "metaspace/method.h"

namespace siphon {

// An entry of the LocalVariableTable.
struct Variable {
  int slot, start, end;
  const Symbol* name;
  const Symbol* descriptor;
};
void ForEachVariable(const Method& method, FunctionRef<void(const Variable&)> visit);
// From the LocalVariableTypeTable. Null unless its type is generic.
const Symbol* GenericSignatureOf(const Method& method, const Variable& variable);

}  // namespace siphon
