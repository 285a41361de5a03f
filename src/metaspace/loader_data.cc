#include "metaspace/loader_data.h"

#include <algorithm>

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

void ForEachLoaderData(FunctionRef<void(LoaderData&)> visit) {
  for (LoaderData* data = LoadWithoutLock(&loaders.newest); data != nullptr; data = data->next) {
    visit(*data);
  }
}

void ReleaseUnmarkedLoaderData() {
  const MutexLock lock(loaders.lock);
  for (Ptr32<LoaderData>* link = &loaders.newest; *link != nullptr;) {
    LoaderData* data = *link;
    if (data->is_marked != 0) {
      link = &data->next;
      continue;
    }
    *link = data->next;
    data->arena.Release();
    FreeTable(data, sizeof(LoaderData));
  }
}

}  // namespace siphon
