// What the log writes, and where.
#pragma once

#include <string>
#include <string_view>

namespace siphon {

// Starts the clock of the `uptime` decorators.
void StartLogClock();

// Takes what follows "-Xlog:": `disable`, `async`, or selections:output:decorators:options, of
// which any may be empty. It may be called while the program runs. Returns what is wrong, if so.
std::string ConfigureLog(std::string_view option);

// For -Xlog:help.
std::string LogHelp();

}  // namespace siphon
