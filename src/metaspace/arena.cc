#include "metaspace/arena.h"

#include <algorithm>
#include <bit>

namespace siphon {
namespace {

// Most hidden classes fit one or two of the smallest chunks.
constexpr size_t kMinChunk = 1 * kKiB;
constexpr size_t kMaxChunk = 256 * kKiB;

SIPHON_STATE size_t arenas_used = 0;
SIPHON_STATE size_t arenas_committed = 0;

}  // namespace

size_t MetaspaceUsed() { return LoadAcquire(arenas_used); }
size_t MetaspaceCommitted() { return LoadAcquire(arenas_committed); }

struct Arena::Chunk {
  Ptr32<Chunk> next;
  uint32_t size;
};

void* Arena::Allocate(size_t bytes) {
  bytes = AlignUp(bytes, 8);
  FetchAdd(arenas_used, bytes);
  const MutexLock lock(lock_);
  used_ += bytes;
  if (IsInImage(FromAddress32<void>(end_ - 1))) top_ = end_ = 0;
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
  FetchAdd(arenas_committed, size);
  const uint32_t top = Address32(chunk + 1) + bytes;
  const uint32_t end = Address32(chunk) + size;
  if (end - top >= end_ - top_) {
    top_ = top;
    end_ = end;
  }
  return chunk + 1;
}

void Arena::Disown() {
  lock_.AssumeNoRivals();
  FetchAdd(arenas_used, -size_t{used_});
  FetchAdd(arenas_committed, -size_t{committed_});
  *this = Arena();
}

void Arena::Release() {
  while (ReleaseChunk()) continue;
}

bool Arena::ReleaseChunk() {
  lock_.AssumeNoRivals();
  Chunk* chunk = chunks_;
  if (chunk == nullptr) {
    Disown();
    return false;
  }
  chunks_ = chunk->next;
  FreeTable(chunk, chunk->size);
  return true;
}

}  // namespace siphon
