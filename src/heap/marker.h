// One worker's marking, for the full collection and for the concurrent cycle.
//
// Marking an object twice does no harm, so workers do not claim objects. Each gathers the bits for
// one word of the bitmap and writes them when it moves on, which saves most atomic operations.
#pragma once

#include "heap/live_map.h"
#include "heap/references.h"
#include "heap/workers.h"

namespace siphon {

// The references whose referents are left for later. All others are strong.
enum class Discovery : uint8_t { kAll, kPhantoms, kNone };

struct MarkingRules {
  RefRange traced;          // It passes over references to other objects.
  int64_t oldest_soft_use;  // A soft reference is strong if it was used then or later.
  bool is_parallel;
  bool prepares_compaction;
  Discovery discovery = Discovery::kAll;
};

// For what the program may be writing.
template <typename T>
[[gnu::always_inline]] inline T Peek(const T& place) {
  T value;
  __atomic_load(&place, &value, __ATOMIC_CONSUME);
  return value;
}

class Marker {
 public:
  explicit Marker(const MarkingRules& rules) : rules_(rules) {}

  void Enqueue(NarrowRef object) {
    if (IsUnmarked(object)) stack.Push(BitsOf(object));
  }
  // A slot of a marked object, which may have changed since the object was scanned.
  void Revisit(Object* holder, const NarrowRef& slot);
  // An object that is not traced itself. Even a referent is strong.
  void MarkFrom(Object* object);
  void MarkLoader(LoaderData* data);
  // Those that live whatever refers to them.
  void MarkPinnedLoaders();
  // A marking's first step: only those are marked, and no code counts as frozen.
  void StartMetadataMarks();

  // A few microseconds of work. False if no task is left.
  bool RunBatch();
  // Puts the tasks whose objects are on their way from memory back on the stack.
  void Unqueue();
  void StopDiscovering() { rules_.discovery = Discovery::kNone; }

  TaskStack stack;
  DiscoveredReferences discovered;
  DiscoveredReferences unfinished;  // References whose constructors have not run.
  size_t marked_bytes = 0;

 private:
  // How many objects are on their way from memory while one is scanned.
  static constexpr uint32_t kPrefetchDepth = 16;

  bool IsUnmarked(NarrowRef object) const {
    if (!rules_.traced.Contains(object)) return false;
    return (Peek(live_map.bits[AddressOf(DecodeRaw(object))]) >> BitsOf(object) % 64 & 1) == 0;
  }
  void SetBits(uint64_t& word, uint64_t bits) const;
  void MarkTail(Object* object, uintptr_t end);
  void MarkBlocks(uintptr_t block, uintptr_t end) const;
  void KeepMetadataOf(Object* object);
  void ScanUnusual(Object* object);
  bool Discover(Object* object);
  void ContinueArray(Object* array, uint32_t first);
  void ScanArray(Object* array, uint32_t first);

  MarkingRules rules_;
  uint32_t queue_head_ = 0;
  uint32_t queue_tail_ = 0;
  Task queue_[kPrefetchDepth];
};

}  // namespace siphon
