// The clocks, and clearing a reference.
#include <chrono>

#include "base/sync.h"
#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

uint64_t NanoTime() { return MonotonicNanos(); }

uint64_t CurrentTimeMillis() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::floor<std::chrono::milliseconds>(now).count();
}

uint64_t Clear(NarrowRef reference) {
  Decode<ReferenceObject>(reference)->referent.Store(kNullRef);
  return 0;
}

}  // namespace

using enum CpuFeature;

SIPHON_ROUTINE(kNanoTime, Define<NanoTime>{.needs = kPlain, .may_decline = false});
SIPHON_ROUTINE(kTimeMillis, Define<CurrentTimeMillis>{.needs = kPlain, .may_decline = false});
SIPHON_ROUTINE(kClearReference,
               Define<Clear>{BasicType::kReference, kPlain, /*may_decline=*/false});

}  // namespace siphon::routines
