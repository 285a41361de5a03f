#include "runtime/linking/linking_times.h"

#include <algorithm>
#include <utility>

#include "base/sync.h"
#include "metaspace/class.h"

namespace siphon {
namespace {

constexpr int kStepCount = static_cast<int>(LinkingStep::kCount);
constinit int64_t totals[kStepCount] = {};
constinit thread_local int depths[kStepCount] = {};
constinit thread_local InitializerTimer* innermost_timer = nullptr;

// The bar doubles as the table fills, so that the slowest find room however many came before.
constexpr int64_t kFirstBarNanos = 500'000;
constexpr uint32_t kEntriesPerBar = 24;
constexpr uint32_t kMostEntries = 12 * kEntriesPerBar;
constinit SlowInitializer slow[kMostEntries] = {};  // An entry is whole once it has `own_nanos`.
constinit uint32_t slow_count = 0;

void NoteIfSlow(const Class& klass, int64_t start_nanos, int64_t nanos, int64_t own_nanos) {
  const uint32_t count = LoadAcquire(slow_count);
  if (count >= kMostEntries || own_nanos < kFirstBarNanos << count / kEntriesPerBar) return;
  const uint32_t index = FetchAdd(slow_count, 1U);
  if (index >= kMostEntries) return;
  SlowInitializer& entry = slow[index];
  entry.start_nanos = start_nanos;
  entry.nanos = nanos;
  entry.class_id = Address32(&klass);
  klass.name->view().copy(entry.class_name, sizeof entry.class_name - 1);
  StoreRelease(entry.own_nanos, own_nanos);
}

}  // namespace

LinkingTimer::LinkingTimer(LinkingStep step) : step_(static_cast<int>(step)) {
  if (depths[step_]++ == 0) start_nanos_ = MonotonicNanos();
}

LinkingTimer::~LinkingTimer() {
  if (--depths[step_] == 0) FetchAdd(totals[step_], MonotonicNanos() - start_nanos_);
}

int64_t NanosSpentOn(LinkingStep step) { return LoadAcquire(totals[static_cast<int>(step)]); }

InitializerTimer::InitializerTimer(const Class& klass)
    : klass_(klass), outer_(std::exchange(innermost_timer, this)), start_nanos_(MonotonicNanos()) {}

InitializerTimer::~InitializerTimer() {
  const int64_t nanos = MonotonicNanos() - start_nanos_;
  innermost_timer = outer_;
  if (outer_ != nullptr) {
    outer_->inner_nanos_ += nanos;
  } else {
    FetchAdd(totals[static_cast<int>(LinkingStep::kInitialization)], nanos);
  }
  NoteIfSlow(klass_, start_nanos_, nanos, nanos - inner_nanos_);
}

std::vector<SlowInitializer> SlowInitializers() {
  std::vector<SlowInitializer> all;
  for (uint32_t i = 0; i < std::min(LoadAcquire(slow_count), kMostEntries); ++i) {
    if (LoadAcquire(slow[i].own_nanos) != 0) all.push_back(slow[i]);
  }
  return all;
}

}  // namespace siphon
