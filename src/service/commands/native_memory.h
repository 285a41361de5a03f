// VM.native_memory and System.map. The kernel's own list of mappings is the ledger, so nothing is
// tracked while the program runs, and the areas add up to the whole process.
#pragma once

#include "service/commands/command.h"

namespace siphon {

ThrowOr<void> ReportNativeMemory(Thread& self, const CommandArguments& arguments, Report& report);
// Each mapping of the process, with the areas that lie in it.
void ReportMemoryMap(Report& report);

}  // namespace siphon
