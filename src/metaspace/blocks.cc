#include "metaspace/blocks.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

#include "base/native_memory.h"
#include "base/sync.h"
#include "base/virtual_memory.h"
#include "metaspace/pointer.h"

namespace siphon {
namespace {

// Blocks come in four sizes for each power of two. A freed one waits for a request of its size,
// and is split or merged only when nothing fresh can be had.
constexpr size_t kMinBlock = 16;
constexpr int kSizeClasses = 4 * 32;
// From this size on, a freed block's pages go back to the OS.
constexpr size_t kDiscardSize = 16 * kKiB;
constexpr size_t kCommitStep = 2 * kMiB;
// Reserved at a time away from home.
constexpr size_t kExtentSize = 32 * kMiB;
constexpr size_t kLeastMargin = 1 * kMiB;

// Zero but for this.
struct FreeBlock {
  Ptr32<FreeBlock> next;
};

struct Blocks {
  Mutex<LockRank::kMetaspaceBlocks> lock;
  uint32_t top GUARDED_BY(lock) = kMetaspaceHome;
  uint32_t sealed_bytes = 0;
  Ptr32<FreeBlock> free[kSizeClasses] GUARDED_BY(lock);
  size_t free_bytes GUARDED_BY(lock) = 0;
  size_t taken_bytes GUARDED_BY(lock) = 0;
};
SIPHON_STATE Blocks blocks;

// What this process has of the kernel, which an image does not bring along. Fresh blocks are cut
// at `blocks.top`, from the newest extent.
struct Extents {
  uintptr_t committed_end GUARDED_BY(blocks.lock) = kMetaspaceHome;
  uintptr_t end GUARDED_BY(blocks.lock) = kMetaspaceHome;
  std::bitset<kLowAreasLimit / kPlacementUnit> units;
  bool has_unmerged_blocks GUARDED_BY(blocks.lock) = false;
};
constinit Extents extents;

enum class Need { kRefusable, kVital };

int ClassOfSize(size_t block_size) {
  const int exponent = std::bit_width(block_size) - 1;
  return 4 * exponent + static_cast<int>(block_size >> (exponent - 2) & 3);
}
size_t SizeOfClass(int size_class) { return size_t{4U + size_class % 4} << (size_class / 4 - 2); }
size_t SizeStep(size_t bytes) { return std::max<size_t>(std::bit_floor(bytes) / 4, 8); }

void Push(uintptr_t block, size_t size) REQUIRES(blocks.lock) {
  Ptr32<FreeBlock>& list = blocks.free[ClassOfSize(size)];
  list = new (FromAddress32<void>(block)) FreeBlock{list};
  blocks.free_bytes += size;
}

uintptr_t Pop(int size_class) REQUIRES(blocks.lock) {
  FreeBlock* block = blocks.free[size_class];
  if (block == nullptr) return 0;
  blocks.free[size_class] = std::exchange(block->next, nullptr);
  blocks.free_bytes -= SizeOfClass(size_class);
  return Address32(block);
}

void PushRange(AddressRange range) REQUIRES(blocks.lock) {
  while (range.size() >= kMinBlock) {
    const size_t size = AlignDown(range.size(), SizeStep(range.size()));
    Push(range.start, size);
    range.start += size;
  }
}

void MergeFreeBlocks() REQUIRES(blocks.lock) {
  std::vector<std::pair<uint32_t, uint32_t>> ranges;
  for (int size_class = 0; size_class < kSizeClasses; ++size_class) {
    while (const uintptr_t block = Pop(size_class)) {
      ranges.emplace_back(block, block + SizeOfClass(size_class));
    }
  }
  std::ranges::sort(ranges);
  AddressRange run;
  for (const auto& [start, end] : ranges) {
    if (start != run.end) PushRange(std::exchange(run, {start, start}));
    run.end = end;
  }
  PushRange(run);
  extents.has_unmerged_blocks = false;
}

uintptr_t SplitFreeBlock(size_t size) REQUIRES(blocks.lock) {
  for (int size_class = ClassOfSize(size); size_class < kSizeClasses; ++size_class) {
    if (const uintptr_t block = Pop(size_class)) {
      PushRange({block + size, block + SizeOfClass(size_class)});
      extents.has_unmerged_blocks = true;
      return block;
    }
  }
  if (!extents.has_unmerged_blocks) return 0;
  MergeFreeBlocks();
  return SplitFreeBlock(size);
}

void Own(AddressRange range) {
  for (uintptr_t unit = range.start; unit < range.end; unit += kPlacementUnit) {
    extents.units[unit / kPlacementUnit] = true;
  }
}

void BeginExtent(AddressRange range) REQUIRES(blocks.lock) {
  Own(range);
  blocks.top = extents.committed_end = range.start;
  extents.end = range.end;
}

bool CommitUpTo(uintptr_t end, Need need) REQUIRES(blocks.lock) {
  const uintptr_t start = extents.committed_end;
  if (end <= start) return true;
  end = AlignUp(end, need == Need::kVital ? kPageSize : kCommitStep);
  if (!(need == Need::kVital ? CommitFromSpare(start, end - start) : Commit(start, end - start))) {
    return false;
  }
  extents.committed_end = end;
  return true;
}

// Has `size` bytes committed at the top. What is left of an outgrown extent joins the free blocks.
bool MakeFreshRoom(size_t size, Need need) REQUIRES(blocks.lock) {
  if (size > extents.end - blocks.top) {
    if (!CommitUpTo(extents.end, need)) return false;
    const AddressRange next = ReserveLow(std::max(size, kExtentSize), size);
    if (next.size() == 0) return false;
    PushRange({blocks.top, extents.end});
    BeginExtent(next);
  }
  return CommitUpTo(blocks.top + size, need);
}

uintptr_t CutFreshBlock(size_t size, Need need) REQUIRES(blocks.lock) {
  return MakeFreshRoom(size, need) ? std::exchange(blocks.top, blocks.top + size) : 0;
}

void* Take(size_t size, Need need) REQUIRES(blocks.lock) {
  uintptr_t block = Pop(ClassOfSize(size));
  if (block == 0) block = CutFreshBlock(size, Need::kRefusable);
  if (block == 0) block = SplitFreeBlock(size);
  if (block == 0 && need == Need::kVital) block = CutFreshBlock(size, need);
  if (block != 0) blocks.taken_bytes += size;
  return FromAddress32<void>(block);
}

bool HasBlocksAhead(size_t bytes) REQUIRES(blocks.lock) {
  const size_t wanted = bytes + std::max(kLeastMargin, blocks.taken_bytes / 16);
  for (;;) {
    const size_t fresh = extents.committed_end - blocks.top;
    if (blocks.free_bytes + fresh >= wanted) return true;
    // One byte beyond this extent leads to the next.
    const size_t most = extents.end - blocks.top + 1;
    if (!MakeFreshRoom(std::min(wanted - blocks.free_bytes, most), Need::kRefusable)) return false;
  }
}

// Zeroes a block without touching the whole pages of a large one.
void Clear(uintptr_t start, size_t size) {
  if (size < kDiscardSize) {
    memset(reinterpret_cast<void*>(start), 0, size);
    return;
  }
  const uintptr_t tail = AlignDown(start + size, kPageSize);
  memset(reinterpret_cast<void*>(start), 0, AlignUp(start, kPageSize) - start);
  Discard(start, size);
  memset(reinterpret_cast<void*>(tail), 0, start + size - tail);
}

}  // namespace

bool InitializeMetaspace() {
  const AddressRange first = ReserveLowHomes() ? AddressRange{kMetaspaceHome, kCodeCacheHome}
                                               : ReserveLow(kPlacementUnit, kPlacementUnit);
  blocks.lock.AssumeNoRivals();
  BeginExtent(first);
  return first.size() != 0;
}

bool IsInMetaspace(uintptr_t address) {
  return address < kLowAreasLimit && extents.units[address / kPlacementUnit];
}

// Only the newest extent has an end that is not committed.
bool IsReadableMetadata(uintptr_t address) {
  return IsInMetaspace(address) && (address < LoadWithoutLock(&extents.committed_end) ||
                                    address >= LoadWithoutLock(&extents.end));
}

void ForEachMetaspaceRange(FunctionRef<void(AddressRange)> visit) {
  for (uintptr_t start = 0, end = 0; start < kLowAreasLimit; start = end += kPlacementUnit) {
    while (IsInMetaspace(end)) end += kPlacementUnit;
    if (end != start) visit({start, end});
  }
}

size_t MetaspaceReserved() { return extents.units.count() * kPlacementUnit; }
size_t MetaspaceTaken() { return LoadWithoutLock(&blocks.taken_bytes); }

bool EnsureBlocksAhead(size_t bytes) {
  const MutexLock lock(blocks.lock);
  return HasBlocksAhead(bytes);
}

size_t BlockSize(size_t bytes) {
  bytes = std::max(bytes, kMinBlock);
  return AlignUp(bytes, SizeStep(bytes));
}

void* AllocateTable(size_t bytes) {
  const MutexLock lock(blocks.lock);
  void* table = bytes <= kMostMetadata ? Take(BlockSize(bytes), Need::kVital) : nullptr;
  if (table == nullptr) ExitForLackOf("Metaspace");
  return table;
}

void* TryAllocateTable(size_t bytes) {
  if (bytes > kMostMetadata) return nullptr;
  const size_t size = BlockSize(bytes);
  const MutexLock lock(blocks.lock);
  void* table = Take(size, Need::kRefusable);
  if (table == nullptr || HasBlocksAhead(0)) return table;
  Push(Address32(table), size);
  blocks.taken_bytes -= size;
  return nullptr;
}

void FreeTable(void* table, size_t bytes) {
  if (IsInImage(table)) return;
  const size_t size = BlockSize(bytes);
  Clear(Address32(table), size);
  const MutexLock lock(blocks.lock);
  Push(Address32(table), size);
  blocks.taken_bytes -= size;
  extents.has_unmerged_blocks = true;
}

AddressRange MetaspaceAtHome() {
  if (!ReserveLowHomes() || LoadWithoutLock(&extents.end) != kCodeCacheHome) return {};
  return {kMetaspaceHome, LoadWithoutLock(&blocks.top)};
}

bool CommitMetaspaceHome(size_t bytes) {
  const MutexLock lock(blocks.lock);
  return CommitUpTo(kMetaspaceHome + std::min(bytes + kCommitStep, kMetaspaceHomeRange),
                    Need::kRefusable);
}

void SealMetaspace() {
  const MutexLock lock(blocks.lock);
  blocks.top = AlignUp(blocks.top, kPageSize);
  blocks.sealed_bytes = MetaspaceAtHome().size();
  std::ranges::fill(blocks.free, Ptr32<FreeBlock>());
  blocks.free_bytes = 0;
}

bool IsInImage(const void* metadata) {
  return metadata == nullptr || Address32(metadata) - kMetaspaceHome < blocks.sealed_bytes;
}

}  // namespace siphon
