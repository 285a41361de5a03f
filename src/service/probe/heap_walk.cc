// The young objects come first, since they stay in place only until the next collection.
#include "service/probe/heap_walk.h"

#include <optional>

#include "heap/heap.h"
#include "heap/inspection.h"
#include "heap/partial_walk.h"

namespace siphon::probe {
namespace {

constexpr int kMostAttempts = 10;
constexpr size_t kObjectsPerCheck = 512;

// All of it is used at a safepoint.
class Walk {
 public:
  bool is_spoilt() const {
    return GetCollectorTotals(Collector::kFull).count != full_collections_ ||
           CountDeadLoaders() != dead_loaders_ ||
           (part_ != kOld && CollectionCount() != collections_);
  }

  // True once all is seen.
  bool Advance(Pause& stopped, FunctionRef<void(Ref<>, Pause&)> visit) {
    size_t seen = 0;
    const auto goes_on = [&](Ref<> object) {
      if (++seen % kObjectsPerCheck == 0) {
        const size_t left = BytesLeft() - (object.address() - rests_[part_].start);
        if (!stopped.ReportProgress(all_bytes_ - left, all_bytes_) || stopped.IsTimeToRest()) {
          return false;
        }
      }
      visit(object, stopped);
      return true;
    };
    for (; part_ < kPartCount; ++part_) {
      if (!WalkPartOf(rests_[part_], part_ == kOld, goes_on)) return false;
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
  int64_t dead_loaders_ = CountDeadLoaders();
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
