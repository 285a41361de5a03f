#include "base/lock_ranks.h"

#ifdef SIPHON_DEBUG

#include <bit>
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
constinit thread_local uint64_t held = 0;
static_assert(std::size(kNames) <= 8 * sizeof held);

constinit bool is_checking = true;

uint64_t BitOf(LockRank rank) { return uint64_t{1} << static_cast<int>(rank); }
const char* NameOf(LockRank rank) { return kNames[static_cast<int>(rank)]; }
const char* NameOfLowestHeld() { return kNames[std::bit_width(held) - 1]; }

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
