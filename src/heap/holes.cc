#include "heap/holes.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <set>
#include <utility>

#include "base/virtual_memory.h"
#include "heap/clearing.h"

namespace siphon {
namespace {

struct Hole : Object {
  NarrowRef next;
};

// Four classes for each power of two.
constexpr int ClassOfSize(size_t bytes) {
  const int width = std::bit_width(bytes);
  return (width - std::bit_width(kSmallestHole)) * 4 + static_cast<int>(bytes >> (width - 3) & 3);
}
static_assert(ClassOfSize(kLargeHole) == HoleCache::kClasses);

struct Lists {
  std::deque<NarrowRef> chains[HoleCache::kClasses];  // Low addresses first.
  std::set<std::pair<size_t, uintptr_t>> large;       // Size and start.
};

struct Shared {
  Mutex<LockRank::kHoles> lock;
  Lists* lists GUARDED_BY(lock) = nullptr;
  // These are written under the lock and read without it.
  uint32_t filled_classes = 0;
  size_t largest = 0;
  size_t small_bytes = 0;
  size_t large_bytes = 0;
  size_t open_bytes = 0;
  size_t crumb_bytes = 0;
};
constinit Shared shared;

Lists& TheLists() REQUIRES(shared.lock) {
  if (shared.lists == nullptr) shared.lists = new Lists();
  return *shared.lists;
}

// One has changed its size. 0 stands for none.
void NoteLargeHole(size_t before, size_t after) REQUIRES(shared.lock) {
  const auto& large = shared.lists->large;
  const auto if_open = [](size_t size) { return size >= kOpenHole ? size : 0; };
  StoreRelease(shared.largest, large.empty() ? 0 : large.rbegin()->first);
  StoreRelease(shared.large_bytes, shared.large_bytes + after - before);
  StoreRelease(shared.open_bytes, shared.open_bytes + if_open(after) - if_open(before));
}

}  // namespace

HoleTotals CountHoles() {
  return {LoadAcquire(shared.small_bytes) + LoadAcquire(shared.large_bytes),
          IsClearing() ? 0 : LoadAcquire(shared.open_bytes), LoadAcquire(shared.crumb_bytes)};
}

void HoleCache::Add(uintptr_t start, uintptr_t end) {
  const size_t size = end - start;
  if (size < kSmallestHole) {
    crumbs_ += size;
  } else if (size < kLargeHole) {
    const int size_class = ClassOfSize(size);
    auto* hole = static_cast<Hole*>(ObjectAt(start));
    hole->next = std::exchange(chains_[size_class], Encode(hole));
    filled_classes_ |= 1U << size_class;
    added_ += size;
  } else {
    const MutexLock lock(shared.lock);
    TheLists().large.emplace(size, start);
    NoteLargeHole(0, size);
  }
}

AddressRange HoleCache::Take(size_t least, size_t most) {
  // What came into a hole would be unmarked, like the dead.
  if (IsClearing()) return {};
  uint32_t classes = 0;
  if (least < kLargeHole) {
    const uint32_t large_enough = ~0U << ClassOfSize(std::max(least, kSmallestHole));
    classes = (filled_classes_ | LoadAcquire(shared.filled_classes)) & large_enough;
  }
  for (; classes != 0; classes &= classes - 1) {
    const int size_class = std::countr_zero(classes);
    if (chains_[size_class] == kNullRef && !Refill(size_class)) continue;
    const Hole* hole = DecodeRaw<Hole>(chains_[size_class]);
    const size_t size = SizeOfObjectOrGap(hole);
    if (size < least) continue;
    chains_[size_class] = hole->next;
    if (hole->next == kNullRef) filled_classes_ &= ~(1U << size_class);
    for (size_t line = 0; line < 4 * 64; line += 64) {
      __builtin_prefetch(BytesAt(AddressOf(DecodeRaw(hole->next)) + line), 1);
    }
    added_ -= size;
    const uintptr_t start = AddressOf(hole);
    const uintptr_t cut = start + size - std::min(size, most);
    WriteGap(start, cut);
    Add(start, cut);
    return {cut, start + size};
  }
  return LoadAcquire(shared.largest) >= least ? TakeLarge(least, most) : AddressRange{};
}

bool HoleCache::Refill(int size_class) {
  const MutexLock lock(shared.lock);
  std::deque<NarrowRef>& chains = TheLists().chains[size_class];
  if (chains.empty()) return false;
  chains_[size_class] = chains.front();
  chains.pop_front();
  if (chains.empty()) {
    StoreRelease(shared.filled_classes, shared.filled_classes & ~(1U << size_class));
  }
  filled_classes_ |= 1U << size_class;
  return true;
}

// A large rest never leaves the set, or other threads would grow the heap for want of it.
AddressRange HoleCache::TakeLarge(size_t least, size_t most) {
  const MutexLock lock(shared.lock);
  auto& large = TheLists().large;
  const auto found = large.lower_bound({least, 0});
  if (found == large.end()) return {};
  auto entry = large.extract(found);
  const auto [size, start] = entry.value();
  const size_t rest = size - std::min(size, most);
  WriteGap(start, start + rest);
  if (rest >= kLargeHole) {
    entry.value().first = rest;
    large.insert(std::move(entry));
    NoteLargeHole(size, rest);
  } else {
    NoteLargeHole(size, 0);
    Add(start, start + rest);
  }
  return {start + rest, start + size};
}

void HoleCache::GiveBack() {
  if (filled_classes_ == 0 && added_ == 0 && crumbs_ == 0) return;
  const MutexLock lock(shared.lock);
  // What is left of chains in use goes first, and what a sweep has found goes last.
  const bool is_rest = static_cast<ptrdiff_t>(added_) <= 0;
  StoreRelease(shared.filled_classes, shared.filled_classes | filled_classes_);
  for (; filled_classes_ != 0; filled_classes_ &= filled_classes_ - 1) {
    const int size_class = std::countr_zero(filled_classes_);
    std::deque<NarrowRef>& chains = TheLists().chains[size_class];
    chains.insert(is_rest ? chains.begin() : chains.end(),
                  std::exchange(chains_[size_class], kNullRef));
  }
  StoreRelease(shared.small_bytes, shared.small_bytes + std::exchange(added_, 0));
  StoreRelease(shared.crumb_bytes, shared.crumb_bytes + std::exchange(crumbs_, 0));
}

void ForgetHoles() {
  const MutexLock lock(shared.lock);
  delete std::exchange(shared.lists, nullptr);
  StoreRelease(shared.filled_classes, 0U);
  for (size_t* total : {&shared.largest, &shared.small_bytes, &shared.large_bytes,
                        &shared.open_bytes, &shared.crumb_bytes}) {
    StoreRelease(*total, size_t{0});
  }
}

void DiscardHoles(size_t bytes) {
  const MutexLock lock(shared.lock);
  const auto& large = TheLists().large;
  for (auto hole = large.rbegin(); hole != large.rend() && hole->first > kHugePageSize; ++hole) {
    const uintptr_t first = AlignUp(hole->second + sizeof(Hole), kHugePageSize);
    const uintptr_t end = AlignDown(hole->second + hole->first, kHugePageSize);
    if (first >= end) continue;
    Discard(first, end - first);
    if (end - first >= bytes) return;
    bytes -= end - first;
  }
}

}  // namespace siphon
