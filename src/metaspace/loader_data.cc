#include "metaspace/loader_data.h"

#include <algorithm>
#include <utility>

#include "base/address_map.h"

namespace siphon {
namespace {

constexpr int kFirstRootCapacity = 6;
// A minor collection scans a whole chunk for one young object.
constexpr int kMaxRootCapacity = 254;

struct Loaders {
  Mutex<LockRank::kLoaderList> lock;
  Ptr32<LoaderData> boot;
  Ptr32<LoaderData> newest GUARDED_BY(lock);
  Ptr32<LoaderData> with_young_roots;
  Ptr32<LoaderData> dead;
  int64_t dead_count = 0;
};
SIPHON_STATE Loaders loaders;

}  // namespace

NarrowRef* LoaderData::NewRoot(NarrowRef value) {
  const MutexLock guard(lock);
  RootChunk* chunk = roots;
  if (chunk == nullptr || chunk->used == chunk->capacity) {
    const int capacity =
        chunk == nullptr ? kFirstRootCapacity : std::min(2 * chunk->capacity + 2, kMaxRootCapacity);
    chunk = arena.New<RootChunk>(capacity * sizeof(NarrowRef));
    chunk->next = roots;
    chunk->capacity = capacity;
    roots = chunk;
  }
  ++chunk->used;
  chunk->may_hold_young = true;
  if (!std::exchange(may_have_young_roots, true)) {
    next_with_young_roots = LoadAcquire(loaders.with_young_roots);
    while (!CompareAndSwap(loaders.with_young_roots, next_with_young_roots, Ptr32(this))) continue;
  }
  return &(chunk->slots().back() = value);
}

LoaderData* BootLoaderData() {
  // The first call comes before there is a second thread.
  if (loaders.boot == nullptr) {
    loaders.boot = NewLoaderData(nullptr);
    loaders.boot->is_builtin = true;
  }
  return loaders.boot;
}

LoaderData* NewLoaderData(LoaderData* defining_loader) {
  auto* data = new (AllocateTable(sizeof(LoaderData))) LoaderData();
  data->loader = defining_loader != nullptr ? defining_loader : data;
  data->pins = 1;
  const MutexLock lock(loaders.lock);
  data->next = loaders.newest;
  StoreRelease(loaders.newest, Ptr32(data));
  return data;
}

LoaderData* NewestLoaderData() { return LoadWithoutLock(&loaders.newest); }

void ForEachLoaderData(FunctionRef<void(LoaderData&)> visit) {
  for (LoaderData* data = NewestLoaderData(); data != nullptr; data = data->next) visit(*data);
}

void FilterLoadersWithYoungRoots(FunctionRef<bool(LoaderData&)> keeps) {
  for (Ptr32<LoaderData>* link = &loaders.with_young_roots; *link != nullptr;) {
    LoaderData& data = **link;
    data.may_have_young_roots = keeps(data);
    if (data.may_have_young_roots) {
      link = &data.next_with_young_roots;
    } else {
      *link = data.next_with_young_roots;
    }
  }
}

void SetUnmarkedLoadersAside() {
  const MutexLock lock(loaders.lock);
  for (Ptr32<LoaderData>* link = &loaders.newest; *link != nullptr;) {
    LoaderData* data = *link;
    if (data->is_marked != 0) {
      link = &data->next;
      continue;
    }
    *link = data->next;
    data->next = std::exchange(loaders.dead, data);
    data->is_dead = true;
    ++loaders.dead_count;
  }
  FilterLoadersWithYoungRoots([](LoaderData& data) { return !data.is_dead; });
}

LoaderData* FirstDeadLoader() { return loaders.dead; }

int64_t CountDeadLoaders() { return loaders.dead_count; }

bool ReleaseDeadLoaders(FunctionRef<bool()> goes_on) {
  while (LoaderData* data = loaders.dead) {
    if (!data->arena.ReleaseChunk()) {
      loaders.dead = data->next;
      FreeTable(data, sizeof(LoaderData));
    } else if (!goes_on()) {
      return false;
    }
  }
  return true;
}

}  // namespace siphon
