// How the heap shares the 32 GiB that references reach with metadata, code and cards.
//
// Up to about 29 GB it lies at home, above 2 GiB. A larger one begins lower, and the other areas
// share what is left beneath it. They are then away from home, so the VM starts without an image.
#pragma once

#include <cstddef>
#include <cstdint>

namespace siphon {

// For alignment between the spaces, and the ends of the workers' promotion buffers.
inline constexpr size_t kAddressSlack = size_t{48} << 20;

size_t LargestHeap();
size_t LargestHeapAtHome();
uintptr_t StartOfHeap(size_t heap_bytes);
// The largest young generation that fits beside such a heap.
size_t AddressableYoung(size_t heap_bytes);

// Before any area is placed: keeps the others clear of the heap that the flags ask for.
void MakeWayForHeap();
// Once the code cache is placed: how much metadata the addresses that are left can hold.
size_t MostMetadata();

}  // namespace siphon
