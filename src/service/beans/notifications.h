// Usage thresholds and the news of each collection. Listeners run on "Notification Thread", which
// starts when the first of either is asked for.
#pragma once

#include "service/memory_pools.h"

namespace siphon::management {

// At the collection's safepoint.
void AnnounceCollection(const CollectionSummary& collection);

}  // namespace siphon::management
