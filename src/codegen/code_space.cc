#include "codegen/code_space.h"

#include <algorithm>
#include <bit>

#include "base/sync.h"
#include "base/virtual_memory.h"

namespace siphon {
namespace {

constexpr uintptr_t kBlocksBase = kCodeCacheBase + kPermanentCodeBytes;
constexpr size_t kWordBits = 64;

// Free ranges, by ascending address, each described in its own first bytes.
struct FreeRange {
  FreeRange* next;
  size_t size;
};

Mutex permanent_lock;
size_t permanent_used = 0;
SIPHON_STATE uintptr_t top = kBlocksBase;
uintptr_t limit = kBlocksBase;
SIPHON_STATE size_t used = 0;
SIPHON_STATE size_t peak_used = 0;
SIPHON_STATE FreeRange* free_ranges = nullptr;
FreeRange* last_freed = nullptr;   // Sweeps free by ascending address, so the search resumes here.
uint64_t* block_starts = nullptr;  // One bit for each unit of alignment.

size_t UnitOf(uintptr_t address) { return (address - kBlocksBase) / kCodeBlockAlignment; }
uintptr_t AddressOf(size_t unit) { return kBlocksBase + unit * kCodeBlockAlignment; }
uintptr_t StartOf(const FreeRange* range) { return reinterpret_cast<uintptr_t>(range); }
void FlipStart(uintptr_t block) {
  block_starts[UnitOf(block) / kWordBits] ^= uint64_t{1} << UnitOf(block) % kWordBits;
}

// Only the first few ranges are tried while there is fresh room, to bound the time.
uintptr_t TakeFreeRange(size_t size) {
  int tries = top + size <= limit ? 16 : INT32_MAX;
  for (FreeRange** link = &free_ranges; *link != nullptr && tries-- > 0; link = &(*link)->next) {
    FreeRange* range = *link;
    if (range->size < size) continue;
    range->size -= size;
    if (range->size == 0) *link = range->next;
    last_freed = nullptr;
    return StartOf(range) + range->size;
  }
  return 0;
}

}  // namespace

bool ReserveCodeSpace(size_t bytes) {
  bytes = std::min(AlignUp(bytes, kPageSize), kCodeCacheRange);
  limit = kCodeCacheBase + bytes;
  block_starts = static_cast<uint64_t*>(Reserve(bytes / kCodeBlockAlignment / 8 + kPageSize));
  return block_starts != nullptr && ReserveAt(kCodeCacheBase, bytes, Protection::kExecutable);
}

std::span<uint8_t> BeginPermanentCode() {
  permanent_lock.Lock();
  return {reinterpret_cast<uint8_t*>(kCodeCacheBase + permanent_used),
          kPermanentCodeBytes - permanent_used};
}

void EndPermanentCode(size_t bytes) {
  permanent_used += AlignUp(bytes, 16);
  permanent_lock.Unlock();
}

uintptr_t AllocateCodeBlock(size_t size) {
  uintptr_t block = TakeFreeRange(size);
  if (block == 0) {
    if (top + size > limit) return 0;
    block = top;
    StoreRelease(top, top + size);
  }
  FlipStart(block);
  used += size;
  peak_used = std::max(peak_used, used);
  return block;
}

void FreeCodeBlock(uintptr_t block, size_t size) {
  FlipStart(block);
  used -= size;
  FreeRange* before = StartOf(last_freed) < block ? last_freed : nullptr;
  FreeRange* after = before != nullptr ? before->next : free_ranges;
  for (; after != nullptr && StartOf(after) < block; after = after->next) before = after;
  auto* range = reinterpret_cast<FreeRange*>(block);
  if (before != nullptr && StartOf(before) + before->size == block) {
    range = before;
    range->size += size;
  } else {
    *range = {after, size};
    (before != nullptr ? before->next : free_ranges) = range;
  }
  if (StartOf(range) + range->size == StartOf(after)) {
    *range = {after->next, range->size + after->size};
  }
  last_freed = range;
}

void ForEachCodeBlock(FunctionRef<void(uintptr_t)> visit) {
  for (size_t word = 0; word * kWordBits < UnitOf(top); ++word) {
    for (uint64_t bits = block_starts[word]; bits != 0; bits &= bits - 1) {
      visit(AddressOf(word * kWordBits + std::countr_zero(bits)));
    }
  }
}

uintptr_t CodeBlockBefore(uintptr_t address) {
  if (address < kBlocksBase || address >= LoadAcquire(top)) return 0;
  size_t word = UnitOf(address) / kWordBits;
  uint64_t bits = block_starts[word] & ~uint64_t{0} >> (63 - UnitOf(address) % kWordBits);
  while (bits == 0) {
    if (word == 0) return 0;
    bits = block_starts[--word];
  }
  return AddressOf(word * kWordBits + std::bit_width(bits) - 1);
}

std::span<uint8_t> CodeBlockBytes() {
  return {reinterpret_cast<uint8_t*>(kBlocksBase), top - kBlocksBase};
}

std::span<uint8_t> CodeBlockIndex() {
  return {reinterpret_cast<uint8_t*>(block_starts), AlignUp(UnitOf(top), kWordBits) / 8};
}

CodeSpaceUsage GetCodeSpaceUsage() {
  return {permanent_used + used, permanent_used + peak_used,
          AlignUp(top, kPageSize) - kCodeCacheBase, limit - kCodeCacheBase};
}

}  // namespace siphon
