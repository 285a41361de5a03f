#include "metaspace/arena.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/address_map.h"
#include "base/check.h"
#include "base/virtual_memory.h"

namespace siphon {
namespace {

// Blocks come in four sizes for each power of two, and a freed one waits for a request of its size.
constexpr size_t kMinBlock = 16;
constexpr int kSizeClasses = 4 * 32;
// From this size on, a freed block's pages go back to the OS.
constexpr size_t kDiscardSize = 16 * kKiB;
// Most hidden classes fit one or two of the smallest chunks.
constexpr size_t kMinChunk = 1 * kKiB;
constexpr size_t kMaxChunk = 256 * kKiB;

struct FreeBlock {
  Ptr32<FreeBlock> next;
};

struct Blocks {
  Mutex lock;
  uint32_t top = kMetaspaceBase;
  uint32_t sealed_top = kMetaspaceBase;
  Ptr32<FreeBlock> free[kSizeClasses];
  size_t arenas_used = 0;
  size_t arenas_committed = 0;
};
SIPHON_STATE Blocks blocks;

size_t BlockSize(size_t bytes) {
  bytes = std::max(bytes, kMinBlock);
  return AlignUp(bytes, std::max<size_t>(std::bit_floor(bytes) / 4, 8));
}

Ptr32<FreeBlock>& FreeList(size_t block_size) {
  const int exponent = std::bit_width(block_size) - 1;
  return blocks.free[4 * exponent + (block_size >> (exponent - 2) & 3)];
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

bool InitializeMetaspace() { return ReserveAt(kMetaspaceBase, kMetaspaceRange); }
uintptr_t MetaspaceTop() { return LoadAcquire(blocks.top); }
size_t MetaspaceUsed() { return LoadAcquire(blocks.arenas_used); }
size_t MetaspaceCommitted() { return LoadAcquire(blocks.arenas_committed); }

void SealMetaspace() {
  blocks.sealed_top = blocks.top = AlignUp(blocks.top, kPageSize);
  std::ranges::fill(blocks.free, Ptr32<FreeBlock>());
}

bool IsInImage(const void* metadata) { return Address32(metadata) < blocks.sealed_top; }

void* AllocateTable(size_t bytes) {
  const size_t size = BlockSize(bytes);
  const MutexLock lock(blocks.lock);
  Ptr32<FreeBlock>& list = FreeList(size);
  if (FreeBlock* block = list) {
    list = block->next;
    block->next = nullptr;
    return block;
  }
  if (size > kMetaspaceBase + kMetaspaceRange - blocks.top) {
    Fatal("the {} MiB of addresses for class metadata are used up", kMetaspaceRange / kMiB);
  }
  blocks.top += size;
  return FromAddress32<void>(blocks.top - size);
}

void FreeTable(void* table, size_t bytes) {
  if (table == nullptr || IsInImage(table)) return;
  const size_t size = BlockSize(bytes);
  Clear(reinterpret_cast<uintptr_t>(table), size);
  const MutexLock lock(blocks.lock);
  Ptr32<FreeBlock>& list = FreeList(size);
  list = new (table) FreeBlock{list};
}

struct Arena::Chunk {
  Ptr32<Chunk> next;
  uint32_t size;
};

void* Arena::Allocate(size_t bytes) {
  bytes = AlignUp(bytes, 8);
  FetchAdd(blocks.arenas_used, bytes);
  const MutexLock lock(lock_);
  used_ += bytes;
  if (end_ <= blocks.sealed_top) top_ = end_ = 0;
  if (top_ != 0 && bytes <= end_ - top_) {
    top_ += bytes;
    return FromAddress32<void>(top_ - bytes);
  }
  // Chunks grow with the arena, in few sizes so that one loader's suit the next.
  const size_t usual = std::clamp(std::bit_floor(size_t{committed_} / 2), kMinChunk, kMaxChunk);
  const size_t size = BlockSize(std::max(usual, sizeof(Chunk) + bytes));
  Chunk* chunk = new (AllocateTable(size)) Chunk{chunks_, static_cast<uint32_t>(size)};
  chunks_ = chunk;
  committed_ += size;
  FetchAdd(blocks.arenas_committed, size);
  const uint32_t top = Address32(chunk + 1) + bytes;
  const uint32_t end = Address32(chunk) + size;
  if (end - top >= end_ - top_) {
    top_ = top;
    end_ = end;
  }
  return chunk + 1;
}

void Arena::Disown() {
  FetchAdd(blocks.arenas_used, -size_t{used_});
  FetchAdd(blocks.arenas_committed, -size_t{committed_});
  *this = Arena();
}

void Arena::Release() {
  for (Chunk* chunk = chunks_; chunk != nullptr;) {
    Chunk* next = chunk->next;
    FreeTable(chunk, chunk->size);
    chunk = next;
  }
  Disown();
}

}  // namespace siphon
