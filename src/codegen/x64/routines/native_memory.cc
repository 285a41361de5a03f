// Memory outside the heap. An arena that lives for one call does little else than these.
#include <cstdlib>

#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

uint64_t Allocate(NarrowRef /*unsafe*/, int64_t bytes) {
  return reinterpret_cast<uint64_t>(std::malloc(bytes));
}

uint64_t Free(NarrowRef /*unsafe*/, int64_t address) {
  std::free(reinterpret_cast<void*>(address));
  return 0;
}

}  // namespace

SIPHON_ROUTINE(kAllocateMemory,
               Define<Allocate>{.needs = CpuFeature::kPlain, .may_decline = false});
SIPHON_ROUTINE(kFreeMemory, Define<Free>{.needs = CpuFeature::kPlain, .may_decline = false});

}  // namespace siphon::routines
