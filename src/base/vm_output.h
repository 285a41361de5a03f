// What the VM itself prints, apart from -Xlog: thread dumps, flags, compilations and warnings. A
// program whose standard output is data moves it away with -XX:+DisplayVMOutputToStderr, and an
// operator keeps it with -XX:+LogVMOutput.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string>
#include <string_view>

namespace siphon {

// An embedder's `vfprintf` option, which then takes the place of both streams.
using VmOutputHook = int (*)(FILE*, const char*, va_list);
inline constinit VmOutputHook vm_output_hook = nullptr;

// On standard output, unless flags say otherwise. `text` has its own line ends.
void PrintVmOutput(std::string_view text);
// The same on standard error, for warnings and refusals.
void PrintVmProblem(std::string_view text);

// Begins the XML file of -XX:+LogVMOutput, if it is asked for. Returns what is wrong, if so.
std::string OpenVmOutputLog();
// Adds <name>text</name> to it.
void LogVmOutputElement(std::string_view name, std::string_view text);
void CloseVmOutputLog();

}  // namespace siphon
