// What the machine, or the container that we run in, lets us use.
#pragma once

#include <cstdint>

namespace siphon {

uint64_t AvailableMemory();
int AvailableProcessors();
// That of `ulimit -v`, or UINT64_MAX.
uint64_t AddressSpaceLimit();
// Whether its control group is one that it cannot change, or one with limits.
bool IsInContainer();

}  // namespace siphon
