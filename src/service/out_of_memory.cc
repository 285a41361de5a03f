#include "service/out_of_memory.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/flags.h"
#include "base/text.h"
#include "base/vm_output.h"
#include "service/hprof/automatic_dumps.h"
#include "service/process.h"
#include "service/services.h"

namespace siphon {
namespace {

constexpr int kOutOfMemoryStatus = 3;

void RunShellCommand(const std::string& command) {
  PrintVmOutput(fmt::format("#   Executing /bin/sh -c \"{}\"...\n", command));
  const char* arguments[] = {"sh", "-c", command.c_str(), nullptr};
  pid_t child;
  const int error =
      posix_spawn(&child, "/bin/sh", nullptr, nullptr, const_cast<char**>(arguments), environ);
  if (error != 0)
    return PrintVmOutput(fmt::format("#   It could not be run: {}\n", strerror(error)));
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
}

void RunUserCommands(Thread& self, std::string_view commands, const char* message) {
  const BlockedScope blocked(self);  // A command may attach to us, as jstack does.
  PrintVmOutput(fmt::format(
      "#\n# java.lang.OutOfMemoryError: {}\n# -XX:OnOutOfMemoryError=\"{}\"\n", message, commands));
  while (!commands.empty()) {
    std::string command(TakeUntil(commands, ';'));
    command.erase(0, command.find_first_not_of(' '));
    // Other uses of % belong to the command, as in `date +%t`.
    for (size_t at; (at = command.find("%p")) != std::string::npos;) {
      command.replace(at, 2, fmt::format("{}", getpid()));
    }
    if (!command.empty()) RunShellCommand(command);
  }
}

}  // namespace

void RunOutOfMemoryActions(Thread& self, const char* message) {
  static constinit bool has_run = false;
  if (bool expected = false; !CompareAndSwap(has_run, expected, true)) return;
  if (flags.heap_dump_on_out_of_memory) {
    PrintVmOutput(fmt::format("java.lang.OutOfMemoryError: {}\n", message));
    DumpHeapAutomatically(self);
  }
  if (flags.on_out_of_memory_error != nullptr && *flags.on_out_of_memory_error != '\0') {
    RunUserCommands(self, flags.on_out_of_memory_error, message);
  }
  if (flags.crash_on_out_of_memory) {
    PrintVmOutput(fmt::format("Aborting due to java.lang.OutOfMemoryError: {}\n", message));
    Fatal("OutOfMemory encountered: {}", message);
  }
  if (flags.exit_on_out_of_memory) {
    PrintVmOutput(fmt::format("Terminating due to java.lang.OutOfMemoryError: {}\n", message));
    StopServices();
    _exit(kOutOfMemoryStatus);
  }
}

}  // namespace siphon
