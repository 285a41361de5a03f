// Optimized code as bytes that a later run of the same image can install.
#pragma once

#include "optimizer/compilation.h"

namespace siphon::optimizer {

// The draft's references hold the numbers of objects. Empty if the code is this run's alone.
std::string PackCode(Compilation& compilation, const CodeDraft& draft);

// Installs the stored code for that entry, if there is some and its premises hold by now. It may
// collect.
bool ReuseCode(Thread& self, Method& method, int entry_bci);

}  // namespace siphon::optimizer
