#include "base/warning.h"

#include <fmt/core.h>

#include "base/flags.h"
#include "base/vm_output.h"

namespace siphon {

void Warn(std::string_view message) {
  if (flags.print_warnings) PrintVmProblem(fmt::format("Siphon warning: {}\n", message));
}

}  // namespace siphon
