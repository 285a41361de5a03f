#include "base/lock_ranks.h"

#ifdef SIPHON_DEBUG

#include <iterator>

#include "base/check.h"
#include "base/sync.h"

namespace siphon::lock_order {
namespace {

constexpr const char* kNames[] = {
#define SIPHON_LOCK_NAME(name) #name,
    SIPHON_LOCK_RANKS(SIPHON_LOCK_NAME)
#undef SIPHON_LOCK_NAME
};

// One bit for each rank.
using RankSet = unsigned __int128;
constinit thread_local RankSet held = 0;
static_assert(std::size(kNames) <= 8 * sizeof held);

constinit bool is_checking = true;

RankSet BitOf(LockRank rank) { return RankSet{1} << static_cast<int>(rank); }
const char* NameOf(LockRank rank) { return kNames[static_cast<int>(rank)]; }
const char* NameOfLowestHeld() {
  size_t rank = 0;
  while (held >> rank > 1) ++rank;
  return kNames[rank];
}

}  // namespace

void CheckMayWaitFor(LockRank rank) {
  if (held < BitOf(rank) || !LoadAcquire(is_checking)) return;
  Fatal("wrong lock order: taking {} while holding {}", NameOf(rank), NameOfLowestHeld());
}

// A thread that holds kWorld itself does not stop.
void CheckMayStop() {
  if (held < 2 * BitOf(LockRank::kWorld) || !LoadAcquire(is_checking)) return;
  Fatal("a thread may stop for a safepoint while holding {}", NameOfLowestHeld());
}

void CheckHeld(LockRank rank) {
  if ((held & BitOf(rank)) != 0 || !LoadAcquire(is_checking)) return;
  Fatal("the lock {} is not held", NameOf(rank));
}

void NoteLocked(LockRank rank) {
  if (rank != LockRank::kNativeCode) held |= BitOf(rank);
}

void NoteUnlocked(LockRank rank) {
  if (rank != LockRank::kNativeCode) CheckHeld(rank);
  held &= ~BitOf(rank);
}

void StopChecking() { StoreRelease(is_checking, false); }

}  // namespace siphon::lock_order

#endif
