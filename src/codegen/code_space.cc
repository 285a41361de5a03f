#include "codegen/code_space.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/placement.h"
#include "base/sync.h"
#include "base/virtual_memory.h"
#include "codegen/free_code_ranges.h"

namespace siphon {
namespace {

constexpr size_t kWordBits = 64;
constexpr size_t kCommitStep = 4 * kMiB;
constexpr size_t kLateStubShare = 32;
constexpr size_t kSmallestCodeSpace = kPlacementUnit;

Mutex<LockRank::kPermanentCode> permanent_lock;
size_t permanent_used GUARDED_BY(permanent_lock) = 0;
SIPHON_STATE uintptr_t top = 0;
uintptr_t committed_end = 0;
uintptr_t limit = 0;
AddressRange late_stubs;  // Those that there are.
uintptr_t late_stubs_limit = 0;
SIPHON_STATE size_t used = 0;
SIPHON_STATE size_t peak_used = 0;
SIPHON_STATE FreeCodeRanges free_ranges;
uint64_t* block_starts = nullptr;  // One bit for each unit of alignment.

uintptr_t BlocksBase() { return bases.code_cache + kPermanentCodeBytes; }
size_t UnitOf(uintptr_t address) { return (address - BlocksBase()) / kCodeBlockAlignment; }
uintptr_t AddressOf(size_t unit) { return BlocksBase() + unit * kCodeBlockAlignment; }
size_t IndexBytes(uintptr_t end) { return AlignUp(UnitOf(end), kWordBits) / 8; }
void FlipStart(uintptr_t block) {
  block_starts[UnitOf(block) / kWordBits] ^= uint64_t{1} << UnitOf(block) % kWordBits;
}

bool CommitUpTo(uintptr_t end) {
  if (end <= committed_end) return true;
  if (end > limit) return false;
  end = std::min(AlignUp(end, kCommitStep), limit);
  if (!Commit(reinterpret_cast<uintptr_t>(block_starts), IndexBytes(end)) ||
      !Commit(committed_end, end - committed_end, Protection::kExecutable)) {
    return false;
  }
  committed_end = end;
  return true;
}

// Of a gap that is too small for all that is asked for, metadata is left the larger part.
AddressRange ReserveAwayFromHome(size_t bytes) {
  const AddressRange gap = ReserveLow(3 * bytes, kSmallestCodeSpace);
  if (gap.size() == 0) return gap;
  const uintptr_t start = gap.end - AlignUp(std::min(bytes, gap.size() / 3), kPlacementUnit);
  if (start > gap.start) Unreserve(gap.start, start - gap.start);
  return {start, gap.end};
}

}  // namespace

bool ReserveCodeSpace(size_t bytes) {
  bytes = std::min(AlignUp(bytes, kPageSize), kCodeCacheRange);
  const AddressRange range = ReserveLowHomes()
                                 ? AddressRange{kCodeCacheHome, kCardTableHome}
                                 : ReserveAwayFromHome(bytes + bytes / (kLateStubShare - 1));
  if (range.size() == 0) return false;
  bases.code_cache = committed_end = range.start;
  top = BlocksBase();
  late_stubs_limit = range.end;
  late_stubs.start = late_stubs.end = range.end - range.size() / kLateStubShare;
  limit = std::max(std::min(range.start + bytes, late_stubs.start), top);
  block_starts = reinterpret_cast<uint64_t*>(ReserveAddresses(IndexBytes(limit) + kPageSize));
  return block_starts != nullptr && CommitUpTo(top);
}

std::span<uint8_t> BeginPermanentCode() ACQUIRE(permanent_lock) {
  permanent_lock.Lock();
  return {reinterpret_cast<uint8_t*>(bases.code_cache + permanent_used),
          kPermanentCodeBytes - permanent_used};
}

void EndPermanentCode(size_t bytes) RELEASE(permanent_lock) {
  permanent_used += AlignUp(bytes, 16);
  permanent_lock.Unlock();
}

uintptr_t AllocateLateStub(size_t size) {
  // A walk may read a few bytes before and after an instruction.
  const uintptr_t stub = std::max(late_stubs.end, late_stubs.start + kCodeBlockAlignment);
  const uintptr_t end = stub + AlignUp(size + 8, kCodeBlockAlignment);
  const uintptr_t first_page = AlignDown(late_stubs.end, kPageSize);
  if (end > late_stubs_limit ||
      !Commit(first_page, AlignUp(end, kPageSize) - first_page, Protection::kExecutable)) {
    return 0;
  }
  StoreRelease(late_stubs.end, end);
  return stub;
}

AddressRange LateStubs() { return {late_stubs.start, late_stubs_limit}; }

bool IsStubCode(uintptr_t address) {
  return address - bases.code_cache < kPermanentCodeBytes - kCodeBlockAlignment ||
         (address >= late_stubs.start + 8 && address < LoadAcquire(late_stubs.end) - 8);
}

uintptr_t AllocateCodeBlock(size_t size) {
  uintptr_t block = free_ranges.Take(size);
  if (block == 0) {
    if (!CommitUpTo(top + size)) return 0;
    block = top;
    StoreRelease(top, top + size);
  }
  // A stale return address may lead a signal handler here before the block has been filled.
  std::memset(reinterpret_cast<void*>(block), 0, kCodeBlockAlignment);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  FlipStart(block);
  used += size;
  peak_used = std::max(peak_used, used);
  return block;
}

void FreeCodeBlock(uintptr_t block, size_t size) {
  FlipStart(block);
  used -= size;
  free_ranges.Add(block, size);
}

void TrimCodeSpace() { free_ranges.DiscardPages(); }

uintptr_t CodeBlockAfter(uintptr_t address) {
  size_t unit = address < BlocksBase() ? 0 : UnitOf(address) + 1;
  for (; unit < UnitOf(top); unit = AlignUp(unit + 1, kWordBits)) {
    const uint64_t bits = block_starts[unit / kWordBits] >> unit % kWordBits;
    if (bits != 0) return AddressOf(unit + std::countr_zero(bits));
  }
  return 0;
}

uintptr_t CodeBlockBefore(uintptr_t address) {
  if (address < BlocksBase() || address >= LoadAcquire(top)) return 0;
  size_t word = UnitOf(address) / kWordBits;
  uint64_t bits = block_starts[word] & ~uint64_t{0} >> (63 - UnitOf(address) % kWordBits);
  while (bits == 0) {
    if (word == 0) return 0;
    bits = block_starts[--word];
  }
  return AddressOf(word * kWordBits + std::bit_width(bits) - 1);
}

std::span<uint8_t> CodeBlockBytes() {
  return {reinterpret_cast<uint8_t*>(BlocksBase()), top - BlocksBase()};
}

std::span<uint8_t> CodeBlockIndex() {
  return {reinterpret_cast<uint8_t*>(block_starts), IndexBytes(top)};
}

bool CommitCodeBlocks(size_t bytes) { return CommitUpTo(BlocksBase() + bytes); }

CodeSpaceUsage GetCodeSpaceUsage() {
  const size_t permanent = LoadWithoutLock(&permanent_used);
  return {permanent + used, permanent + peak_used,
          AlignUp(top, kPageSize) - bases.code_cache - free_ranges.discarded_bytes(),
          limit - bases.code_cache};
}

}  // namespace siphon
