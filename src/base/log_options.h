// What the log writes, and where.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace siphon {

// Starts the clock of the `uptime` decorators.
void StartLogClock();
// On the clock of MonotonicNanos().
int64_t LogClockStart();

// Takes what follows "-Xlog:": `disable`, `async`, or selections:output:decorators:options, of
// which any may be empty. An output may be named by its number in the list, as in #2. It may be
// called while the program runs. Returns what is wrong, if so.
std::string ConfigureLog(std::string_view option);

// A numbered line for each output, with what it takes.
std::string ListLogOutputs();
// Starts a new file for each output that keeps old ones.
void RotateLogFiles();

// Now, as the decorator `time` has it.
std::string LocalIsoTime();

// For -Xlog:help.
std::string LogHelp();

}  // namespace siphon
