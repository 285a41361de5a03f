// The young objects come first, since they stay in place only until the next collection.
#include "service/probe/heap_walk.h"

#include <algorithm>
#include <optional>

#include "heap/cards.h"
#include "heap/heap.h"
#include "heap/inspection.h"
#include "heap/sweep.h"
#include "runtime/loading/loading.h"

namespace siphon::probe {
namespace {

constexpr int kMostAttempts = 10;
constexpr size_t kObjectsPerCheck = 512;

// An object or a gap that starts at `address` or a little before, whatever was swept meanwhile.
uintptr_t OldStartNear(uintptr_t address) {
  const uintptr_t card = AlignDown(address, kCardSize);
  const uintptr_t first_alive = SkipUnsweptDead(card);
  return first_alive != card ? first_alive : AddressOf(DecodeRaw(object_starts[card]));
}

// All of it is used at a safepoint.
class Walk {
 public:
  bool is_spoilt() const {
    return GetCollectorTotals(Collector::kFull).count != full_collections_ ||
           GetClassCounts().unloaded != unloaded_ ||
           (part_ != kOld && CollectionCount() != collections_);
  }

  // True once all is seen.
  bool Advance(Pause& stopped, FunctionRef<void(Ref<>, Pause&)> visit) {
    const NoGcScope no_gc;
    for (; part_ < kPartCount; ++part_) {
      AddressRange& rest = rests_[part_];
      const uintptr_t end = part_ == kOld ? std::min(rest.end, spaces.old.top) : rest.end;
      if (rest.start >= end) continue;
      uintptr_t address = part_ == kOld ? OldStartNear(rest.start) : rest.start;
      for (size_t seen = 0; (address = SkipUnsweptDead(address)) < end;) {
        const uintptr_t start = address;
        Object* object = ObjectAt(start);
        address += SizeOfObjectOrGap(object);
        if (IsGap(object) || start < rest.start) continue;
        // It rests only at an object, since a thread may fill a gap.
        if (++seen % kObjectsPerCheck == 0) {
          rest.start = start;
          if (!stopped.ReportProgress(all_bytes_ - BytesLeft(), all_bytes_)) return false;
          if (stopped.IsTimeToRest()) return false;
        }
        visit(Ref<>(object), stopped);
      }
    }
    return true;
  }

 private:
  enum { kSurvivors, kEden, kOld, kPartCount };

  size_t BytesLeft() const {
    size_t bytes = 0;
    for (int i = part_; i < kPartCount; ++i) bytes += rests_[i].end - rests_[i].start;
    return bytes;
  }

  int64_t collections_ = CollectionCount();
  int64_t full_collections_ = GetCollectorTotals(Collector::kFull).count;
  decltype(ClassCounts::unloaded) unloaded_ = GetClassCounts().unloaded;
  AddressRange rests_[kPartCount] = {{spaces.from().start, spaces.from().top},
                                     {spaces.eden.start, spaces.eden.top},
                                     {spaces.old.start, spaces.old.top}};
  int part_ = kSurvivors;
  size_t all_bytes_ = BytesLeft();
};

}  // namespace

bool WalkHeap(const Request& request, FunctionRef<void()> begin,
              FunctionRef<void(Ref<>, Pause&)> visit) {
  std::optional<Walk> walk;
  int attempts = 0;
  InPauses(request, [&](Pause& stopped) {
    if (!walk || walk->is_spoilt()) {
      if (++attempts > kMostAttempts) return request.Fail(kTooLong), true;
      walk.emplace();
      begin();
    }
    return walk->Advance(stopped, visit);
  });
  return !request.has_failed();
}

}  // namespace siphon::probe
