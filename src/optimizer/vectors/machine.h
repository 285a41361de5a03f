// What the processor can do with vectors. Each architecture defines these.
#pragma once

#include "optimizer/graph/vector.h"

namespace siphon::optimizer {

// The widest that it has, or 0. Loops use PreferredVectorBytes, which may be less.
int MachineVectorBytes();
// Whether it takes masks as bits. It can then leave out lanes of any type in an access, scatter,
// and compare by any condition. If not, it compares integers only by kEqual and kGreater, and masks
// only lanes of 4 or 8 bytes.
bool MachineHasMasks();
// Whether a node may have this form. A shift by a vector of counts has their type as its `source`.
bool MachineHasVector(VectorForm form);

}  // namespace siphon::optimizer
