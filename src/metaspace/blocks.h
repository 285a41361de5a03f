// The addresses of the method area, handed out in blocks. It starts in its home, and goes on
// wherever else there is room below 2 GiB.
#pragma once

#include "base/function_ref.h"
#include "base/placement.h"

namespace siphon {

// What fits beside the code and the cards, less what EnsureBlocksAhead() keeps for later needs.
inline constexpr size_t kMostMetadata = 1600 * kMiB;

[[nodiscard]] bool InitializeMetaspace();
bool IsInMetaspace(uintptr_t address);
// Whether a read there cannot fault. Safe in a signal handler.
bool IsReadableMetadata(uintptr_t address);
void ForEachMetaspaceRange(FunctionRef<void(AddressRange)> visit);
size_t MetaspaceReserved();
// In all blocks, whether arenas or tables hold them.
size_t MetaspaceTaken();

// Whether `bytes` can be had with a margin to spare, which is for what cannot fail: above all,
// what classes allocate once they are defined.
[[nodiscard]] bool EnsureBlocksAhead(size_t bytes);

// The size of the block that serves a request.
size_t BlockSize(size_t bytes);
// For arenas, and for the VM's own tables, which outlive every loader or are replaced as they grow.
// Zeroed. The first draws on the margin, and the second gives null instead.
void* AllocateTable(size_t bytes);
void* TryAllocateTable(size_t bytes);
void FreeTable(void* table, size_t bytes);

// All that an image needs with the SIPHON_STATE globals. Empty once metadata has left its home.
AddressRange MetaspaceAtHome();
// Before an image of this size is mapped.
[[nodiscard]] bool CommitMetaspaceHome(size_t bytes);
// Before an image is written. From then on nothing is put among what is there, and no place there
// is used again: an address inside the image stands for the same thing in every run from it.
void SealMetaspace();
// Null, too, is the same in every run.
bool IsInImage(const void* metadata);

}  // namespace siphon
