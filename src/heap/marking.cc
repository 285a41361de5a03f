// The full collection's marking.
#include "heap/full_collection.h"
#include "heap/marker.h"

namespace siphon {

int MarkLiveObjects(Roots& roots, int64_t oldest_soft_use, bool in_parallel) {
  const MarkingRules rules{.traced = {spaces.old.start, spaces.reserved_end},
                           .oldest_soft_use = oldest_soft_use,
                           .is_parallel = in_parallel,
                           .prepares_compaction = true};
  Marker leader(rules);
  leader.StartMetadataMarks();
  roots.VisitStrong([&](NarrowRef& slot) { leader.Enqueue(slot); });
  leader.Enqueue(PendingReferences());

  TaskExchange exchange;
  Mutex<LockRank::kCollectionResults> lock;
  DiscoveredReferences discovered;
  const auto trace = [&](Marker& marker) {
    do {
      while (marker.RunBatch()) exchange.ShareIfAsked(marker.stack);
    } while (exchange.Steal(marker.stack));
    const MutexLock locked(lock);
    discovered.insert(discovered.end(), marker.discovered.begin(), marker.discovered.end());
  };
  int workers = 1;
  if (in_parallel) {
    workers = RunOnWorkers([&](bool is_caller) {
      if (is_caller) return trace(leader);
      if (!exchange.Join()) return;
      Marker helper(rules);
      trace(helper);
    });
  } else {
    trace(leader);
  }

  const auto survives = [](NarrowRef& slot) { return live_map.IsLive(slot); };
  ReferenceProcessor references;
  leader.StopDiscovering();
  for (const NarrowRef* slot : references.BeforeRevival(discovered, survives))
    leader.Enqueue(*slot);
  while (leader.RunBatch()) continue;
  references.AfterRevival(discovered, survives);
  return workers;
}

}  // namespace siphon
