#include "service/start_steps.h"

#include "base/log.h"
#include "base/sync.h"

namespace siphon {
namespace {

constinit StartStep steps[16] = {};
constinit size_t count = 0;

}  // namespace

void EndStartStep(const char* name) {
  LOG(kStartup, kInfo, "{}", name);
  if (count == std::size(steps)) return;  // A host may try again after a start that failed.
  steps[count] = {name, MonotonicNanos()};
  StoreRelease(count, count + 1);
}

std::span<const StartStep> StartSteps() { return {steps, LoadAcquire(count)}; }

}  // namespace siphon
