// The references in a StackChunk. A yield only copies words, so the first collection that meets a
// chunk has its frames mapped. From then on it is never written, and so needs no barrier.
#pragma once

#include "heap/object.h"

namespace siphon {

// The interface through which collectors reach the layer that knows frames. Several workers may
// call it at once, even for one chunk.
struct ChunkFrames {
  // Fills in the bitmap, and then sets `is_mapped`.
  void (&map)(StackChunk& chunk);
  // For a marking: keeps the frames' code, and gives the loaders and objects that it needs. The
  // chunk may be thawing meanwhile.
  void (&keep_code)(StackChunk& chunk, FunctionRef<void(LoaderData*)> keep_loader,
                    FunctionRef<void(NarrowRef)> keep_object);
};
inline constinit const ChunkFrames* chunk_frames = nullptr;
// Of the newest marking, concurrent or not, from 1 on.
inline constinit uint32_t marking_number = 0;

// A thaw changes these two at once, since a marker may be walking the frames.
struct [[gnu::may_alias]] alignas(8) NewestFrame {
  uint32_t pc, fp;
};
inline NewestFrame& NewestFrameOf(StackChunk& chunk) {
  static_assert(offsetof(StackChunk, pc) % 8 == 0 &&
                offsetof(StackChunk, fp) == offsetof(StackChunk, pc) + 4);
  return reinterpret_cast<NewestFrame&>(chunk.pc);
}

// Those in its words, without its fields.
template <typename Visitor>
void ForEachFrozenSlot(StackChunk& chunk, Visitor visit) {
  if (!LoadAcquire(chunk.is_mapped)) chunk_frames->map(chunk);
  const uint32_t sp = LoadAcquire(chunk.sp);
  for (uint32_t first = AlignDown(sp, 64); first < chunk.bottom; first += 64) {
    uint64_t bits = chunk.bitmap()[first / 64];
    if (first < sp) bits &= ~uint64_t{0} << (sp - first);
    for (; bits != 0; bits &= bits - 1) {
      visit(reinterpret_cast<NarrowRef&>(chunk.words()[first + __builtin_ctzll(bits)]));
    }
  }
}

// For a chunk that is mapped, and an offset beyond its fields.
inline bool IsFrozenSlot(StackChunk& chunk, size_t offset) {
  const size_t word = (offset - sizeof(StackChunk)) / sizeof(uint64_t);
  return offset % sizeof(uint64_t) == 0 && word >= chunk.sp && word < chunk.bottom &&
         (chunk.bitmap()[word / 64] >> word % 64 & 1) != 0;
}

}  // namespace siphon
