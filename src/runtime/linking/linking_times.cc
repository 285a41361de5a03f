#include "runtime/linking/linking_times.h"

#include "base/sync.h"

namespace siphon {
namespace {

constexpr int kStepCount = static_cast<int>(LinkingStep::kCount);
constinit int64_t totals[kStepCount] = {};
constinit thread_local int depths[kStepCount] = {};

}  // namespace

LinkingTimer::LinkingTimer(LinkingStep step) : step_(static_cast<int>(step)) {
  if (depths[step_]++ == 0) start_nanos_ = MonotonicNanos();
}

LinkingTimer::~LinkingTimer() {
  if (--depths[step_] == 0) FetchAdd(totals[step_], MonotonicNanos() - start_nanos_);
}

int64_t NanosSpentOn(LinkingStep step) { return LoadAcquire(totals[static_cast<int>(step)]); }

}  // namespace siphon
