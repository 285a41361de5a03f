#pragma once

#include "inspector/processes.h"

namespace siphon::inspector {

// Prints each step of the method until the VM ends. Gives the code to exit with.
int Trace(Link link, const std::string& method, bool as_json);

}  // namespace siphon::inspector
