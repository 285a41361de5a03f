// Names for all generated code that is no compiled method, for profilers.
#pragma once

#include "base/function_ref.h"
#include "base/placement.h"

namespace siphon {

// By ascending address. The ranges also cover stubs that are yet to be made.
void ForEachStubRange(FunctionRef<void(const char* name, AddressRange)> visit);

}  // namespace siphon
