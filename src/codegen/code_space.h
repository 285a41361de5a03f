// The memory of the code cache: permanent code, then blocks that can be found from any address
// inside them.
#pragma once

#include <span>

#include "base/address_map.h"
#include "base/function_ref.h"
#include "base/placement.h"

namespace siphon {

inline constexpr size_t kPermanentCodeBytes = 256 * kKiB;
inline constexpr size_t kCodeBlockAlignment = 32;

// Takes less than `limit` if the host has left few low addresses.
[[nodiscard]] bool ReserveCodeSpace(size_t limit);

// The room left for permanent code. It is the caller's alone until it says how much it used.
std::span<uint8_t> BeginPermanentCode();
void EndPermanentCode(size_t used);

// For stubs that are made as the program runs and never freed. They lie at the cache's end, since
// profilers take one range of addresses for generated code. 0 if there is no room. The caller
// serialises the calls.
uintptr_t AllocateLateStub(size_t size);
AddressRange LateStubs();
// Whether it is permanent code or such a stub. Safe in a signal handler.
bool IsStubCode(uintptr_t address);

// The caller serialises these. `size` is a multiple of kCodeBlockAlignment. 0 if there is no room.
uintptr_t AllocateCodeBlock(size_t size);
void FreeCodeBlock(uintptr_t block, size_t size);
// Gives the pages of freed blocks back to the OS.
void TrimCodeSpace();
// The first block that starts after `address`, or 0.
uintptr_t CodeBlockAfter(uintptr_t address);
// The last block that starts at or before `address`, or 0. Safe in a signal handler.
uintptr_t CodeBlockBefore(uintptr_t address);

// With the SIPHON_STATE globals, these ranges are all that an image needs of the blocks.
std::span<uint8_t> CodeBlockBytes();
std::span<uint8_t> CodeBlockIndex();
// Before an image with so many bytes of blocks is mapped.
[[nodiscard]] bool CommitCodeBlocks(size_t bytes);

struct CodeSpaceUsage {
  size_t used, peak_used, committed, limit;
};
CodeSpaceUsage GetCodeSpaceUsage();

}  // namespace siphon
