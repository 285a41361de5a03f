#include "service/probe/pause.h"

#include <algorithm>

#include "base/flags.h"
#include "service/process.h"

namespace siphon::probe {
namespace {

constexpr int kPercentOfGoalBeforeRest = 30;
constexpr int64_t kRestNanos = 2 * kNanosPerMilli;
constexpr int64_t kProgressPeriodNanos = 5 * kNanosPerMilli;

int64_t ShareOfGoal(int percent) {
  const int64_t goal_millis = std::min<int64_t>(flags.max_gc_pause_millis, INT32_MAX);
  return goal_millis * kNanosPerMilli / 100 * percent;
}

}  // namespace

Pause::Pause(const Request& request, int percent_of_goal)
    : request_(request),
      safepoint_(request.self, "Inspector"),
      allowed_nanos_(ShareOfGoal(percent_of_goal)),
      start_nanos_(MonotonicNanos()),
      start_cpu_nanos_(CpuNanos(request.self)),
      next_check_nanos_(start_nanos_ + allowed_nanos_) {}

Pause::~Pause() {
  const int64_t nanos = CpuNanos(request_.self) - start_cpu_nanos_;
  Outcome& outcome = request_.outcome;
  outcome.stopped_nanos += nanos;
  outcome.longest_nanos = std::max(outcome.longest_nanos, nanos);
}

// By processor time, or a busy machine would make a view give up that has always been quick.
bool Pause::IsInTime() {
  if (request_.has_failed()) return false;
  if (!request_.is_brief || MonotonicNanos() < next_check_nanos_) return true;
  const int64_t left = allowed_nanos_ - (CpuNanos(request_.self) - start_cpu_nanos_);
  next_check_nanos_ = MonotonicNanos() + left;
  if (left <= 0) request_.Fail(kTooLong);
  return left > 0;
}

bool Pause::ReportProgress(size_t done, size_t total) {
  const int64_t now = MonotonicNanos();
  int64_t& reported = request_.outcome.reported_nanos;
  if (now - reported >= kProgressPeriodNanos) {
    reported = now;
    if (!SendProgress(done * 100 / std::max({total, done, size_t{1}}))) request_.Fail("Cancelled.");
  }
  return !request_.has_failed();
}

bool Pause::IsTimeToRest() const {
  return request_.is_brief &&
         MonotonicNanos() - start_nanos_ > ShareOfGoal(kPercentOfGoalBeforeRest);
}

void InPauses(const Request& request, FunctionRef<bool(Pause&)> work) {
  for (;;) {
    if (Pause stopped(request); work(stopped) || request.has_failed()) return;
    const BlockedScope blocked(request.self);
    uint32_t never = 0;
    FutexWait(never, 0, kRestNanos);
  }
}

}  // namespace siphon::probe
