// Marks the old generation while the program runs, with no barrier but the card mark.
//
// It traces only old objects, which stay where they are meanwhile. The program may store an
// unmarked object into one that has been scanned, but that dirties a card. Minor collections keep
// such cards in `changed_cards`, and the markers go over them again. So a marked object refers to
// an unmarked one only from a card that is dirty or changed, or while a task for it waits.
//
// When no work is left, the next minor pause tries to finish: it marks from the roots, the young
// objects and the newest changed cards. If that takes too long, the program goes on and a later
// pause tries again. Since the roots are read last, nothing that the program loads meanwhile needs
// a barrier: not a referent, a weak handle, a class or a frozen frame.
#pragma once

#include <span>

#include "heap/clearing.h"
#include "heap/heap.h"
#include "heap/marker.h"

namespace siphon {

// What is said to need a pause needs a minor collection to have run in it.
class ConcurrentMarking {
 public:
  enum class Progress { kWorked, kOthersAreBusy, kDrained };

  // In a pause.
  ConcurrentMarking(Roots& roots, int64_t oldest_soft_use);

  // On any running thread, and on many at once: up to so many of a marker's batches.
  Progress MarkSome(int batches);
  bool IsDrained();
  size_t marked_bytes() const { return LoadAcquire(marked_bytes_); }

  // In each pause: takes the objects of the loaders' and the code's roots that are new or moved.
  void AddRoots(std::span<const NarrowRef> objects);
  // In a pause: gives the markers the roots and the changed cards again.
  void BeginPass(Roots& roots);
  // In a pause: that, and the work. If true, all that is reachable is marked, with what finalizers
  // will see.
  bool TryToFinish(Roots& roots, int64_t deadline_nanos);
  // After that: those that may be left to clear.
  ReferenceList& references() {
    lock_.AssumeNoRivals();
    return discovered_;
  }

 private:
  void MarkRoots(Roots& roots, bool is_first);
  bool Drain(int64_t deadline_nanos);
  bool DrainUntil(int64_t deadline_nanos);
  bool HasWork() const REQUIRES(lock_);
  void RunBatches(Marker& marker, int batches);
  bool TakeTasks(Marker& marker);
  int RescanSomeCards(Marker& marker);
  bool FilterSomeReferences(Marker& marker);
  void HandIn(Marker& marker) REQUIRES(lock_);

  MarkingRules rules_;
  const LoaderData* newest_loader_ = nullptr;  // When the marking began.
  size_t marked_bytes_ = 0;
  uintptr_t rescan_end_ = 0;
  uintptr_t next_rescan_ = 0;

  Mutex<LockRank::kMarkingWork> lock_;
  int busy_ GUARDED_BY(lock_) = 0;
  std::vector<Task> tasks_ GUARDED_BY(lock_);
  ReferenceList discovered_ GUARDED_BY(lock_);
  bool has_final_references_ GUARDED_BY(lock_) = false;  // Among those.
  std::vector<ReferenceObject*> unfinished_ GUARDED_BY(lock_);
  // Most referents are marked in the end. Their references are dropped before any pause sees them.
  ReferenceList unfiltered_ GUARDED_BY(lock_);
  bool has_filtered_ GUARDED_BY(lock_) = false;
};

}  // namespace siphon
