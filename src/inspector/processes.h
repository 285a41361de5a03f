// Finding, starting and connecting to VMs.
#pragma once

#include <string>
#include <vector>

#include "inspector/result.h"

namespace siphon::inspector {

// Empty if it cannot be read.
std::string ReadFile(const std::string& path);
// The Java home that this program is part of.
std::string JavaHome();

struct RunningVm {
  int pid;
  std::string command;
};
// The user's own.
std::vector<RunningVm> FindVms();

// As by Ctrl-Z, SIGSTOP or a native debugger.
bool IsSuspended(int pid);

struct Link {
  int pid = 0;
  int socket = -1;  // To the probe.
  bool is_child = false;
};
// It signals only a Siphon of the same user that is ready for the signal.
Result<Link> Attach(int pid);

// The descriptors for the program's standard streams.
struct Streams {
  int input = 0, output = 1, errors = 2;
};
// The VM waits before `main` for the request "run".
Result<Link> Launch(const std::vector<std::string>& java_arguments, Streams streams);

// As a shell gives it: 128 plus the signal, if one ended the child.
int AwaitExitCode(int pid);

}  // namespace siphon::inspector
