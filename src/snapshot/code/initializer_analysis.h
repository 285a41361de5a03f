// Which static final fields get their values from literals alone.
//
// It follows values through a class's initialiser and the methods that this calls directly. A
// branch may choose between literals, which tells no more than its profile does. What a loop
// changes counts as unknown, since the number of its turns can spell out any value.
#pragma once

#include "optimizer/reuse/code_store.h"

namespace siphon {

// The least that the initialiser may store in the field, which lies in the image. `of_native` says
// what a native method returns, given whether all its primitive arguments may be stored. It does
// not collect.
Storable AnalyzeInitializer(const Field& field,
                            Storable (*of_native)(const Method&, bool has_storable_arguments));

}  // namespace siphon
