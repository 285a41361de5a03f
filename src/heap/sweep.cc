#include "heap/sweep.h"

#include <algorithm>
#include <utility>

#include "base/flags.h"
#include "heap/cards.h"
#include "heap/evacuation.h"
#include "heap/holes.h"

namespace siphon {
namespace {

// What a hole needs for itself.
constexpr size_t kHoleHeader = 2 * kWordSize;

struct Sweep {
  AddressRange unswept;
  // The start of the dead run that reaches up to `unswept`, or 0. It is a gap, and no hole yet.
  uintptr_t run = 0;
  size_t dead_bytes = 0;
  Discarding discarding = Discarding::kNone;
};
constinit Sweep sweep;

void ExtendRun(uintptr_t from, uintptr_t to) {
  if (flags.stress_gc_cycles) memset(BytesAt(from), kPoison, to - from);
  if (sweep.run == 0) sweep.run = from;
  WriteGap(sweep.run, to);
  RecordObjectStart(sweep.run, from, to);
  if (sweep.discarding == Discarding::kNone) return;
  const uintptr_t body = sweep.run + kHoleHeader;
  if (to % kHugePageSize == 0 && to >= body + kHugePageSize) {
    Discard(to - kHugePageSize, kHugePageSize);
  } else if (sweep.discarding == Discarding::kPages && to >= std::max(from, body) + kLargeHole) {
    Discard(std::max(from, body), to - std::max(from, body));
  }
}

// The last run is given up altogether if nothing has been put above it.
bool TryToLowerTop(uintptr_t run, uintptr_t end) {
  Space& old = spaces.old;
  if (LoadAcquire(old.touched_end) < end) StoreRelease(old.touched_end, end);
  return old.Unclaim(run, end);
}

}  // namespace

void StartSweep(size_t marked_bytes, Discarding discarding) {
  Space& old = spaces.old;
  const uintptr_t end = AlignUp(old.top, kCardSize);
  ForgetHoles();
  old.top = end;
  sweep = {.unswept = {old.start, end},
           .dead_bytes = old.used() - std::min(old.used(), marked_bytes),
           .discarding = discarding};
}

bool SweepSome() {
  const uintptr_t start = sweep.unswept.start;
  const uintptr_t end = std::min(start + kPlotSize, sweep.unswept.end);
  Candidate* candidate = OpenCandidate(start);
  RememberMarkedCards(start, end);
  HoleCache holes;
  size_t listed = 0;  // A run counts as unswept until it ends, or it would count as used.
  const auto end_run = [&](uintptr_t address, Candidate* owner) {
    const uintptr_t run = std::exchange(sweep.run, 0);
    if (run == 0) return;
    listed += address - run;
    owner != nullptr ? Withhold(*owner, {run, address}) : holes.Add(run, address);
  };
  if (candidate != nullptr) end_run(start, nullptr);

  size_t freed = 0;
  for (uintptr_t address = start; address < end;) {
    const uintptr_t live = live_map.NextLive(address, end);
    if (live != address) ExtendRun(address, live);
    freed += live - address;
    if (live == end) break;
    end_run(live, candidate);
    address = live_map.NextDead(live, end);
    __builtin_prefetch(BytesAt(address + 2 * kKiB), 1);
  }
  // A page of the bitmap that was never written costs no memory.
  if (freed != end - start) live_map.bits.Clear(start, end);

  const bool is_last = end == sweep.unswept.end;
  if (candidate != nullptr) end_run(end, candidate);
  if (is_last && sweep.run != 0 && !TryToLowerTop(sweep.run, end)) end_run(end, nullptr);
  StoreRelease(sweep.dead_bytes,
               is_last ? 0 : sweep.dead_bytes - std::min(sweep.dead_bytes, listed));
  sweep.unswept = is_last ? AddressRange{} : AddressRange{end, sweep.unswept.end};
  return !is_last;
}

void AbandonSweep() { sweep = {}; }

AddressRange Unswept() { return sweep.unswept; }

uintptr_t SkipUnsweptDead(uintptr_t address) {
  if (address < sweep.unswept.start || address >= sweep.unswept.end) return address;
  return live_map.NextLive(address, sweep.unswept.end);
}

size_t UnsweptDeadBytes() { return LoadAcquire(sweep.dead_bytes); }

}  // namespace siphon
