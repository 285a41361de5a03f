#include "vm/pauses.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>
#include <thread>

#include "base/flags.h"
#include "base/vm_output.h"
#include "base/warning.h"

namespace siphon {

void PauseAtStartup() {
  if (!flags.pause_at_startup) return;
  const std::string path = flags.pause_at_startup_file != nullptr
                               ? flags.pause_at_startup_file
                               : fmt::format("vm.paused.{}", getpid());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return Warn(fmt::format("Cannot pause on {}: {}", path, std::strerror(errno)));
  close(file);
  while (access(path.c_str(), F_OK) == 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

void PauseAtExit() {
  if (!flags.pause_at_exit) return;
  PrintVmProblem("Press Enter to exit...\n");
  std::getchar();
}

}  // namespace siphon
