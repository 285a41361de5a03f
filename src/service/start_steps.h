// When each step of the VM's start ended, for a tool that asks later.
#pragma once

#include <cstdint>
#include <span>

namespace siphon {

struct StartStep {
  const char* name;
  int64_t end_nanos;  // As MonotonicNanos() gives them.
};

// By the thread that starts the VM. It logs the step too. `name` is a string literal.
void EndStartStep(const char* name);
std::span<const StartStep> StartSteps();

}  // namespace siphon
