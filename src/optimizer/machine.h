// What the machine-independent parts ask about the processor.
#pragma once

#include "optimizer/graph/node.h"

namespace siphon::optimizer {

// False for the operations that need an instruction which this processor lacks.
bool MachineHas(Opcode op);
// What a CopyShort can move.
int MachineShortCopyBytes();

}  // namespace siphon::optimizer
