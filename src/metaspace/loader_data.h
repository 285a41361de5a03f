// The unit of unloading: one class loader's classes, or one hidden class that may die by itself.
//
// Metadata refers to Java objects only through root slots, which belong to a LoaderData. They keep
// their objects alive for as long as the LoaderData's holder is reachable.
#pragma once

#include "base/function_ref.h"
#include "metaspace/arena.h"

namespace siphon {

struct Class;
struct LoaderTables;

struct RootChunk {
  Ptr32<RootChunk> next;
  uint16_t capacity;
  uint16_t used;
  // Set when a slot is added. A minor collection clears it once no slot refers to a young object.
  bool may_hold_young;

  std::span<NarrowRef> slots() { return {reinterpret_cast<NarrowRef*>(this + 1), used}; }
};

struct LoaderData {
  Arena arena;
  Ptr32<LoaderData> next;
  Ptr32<LoaderData> next_with_young_roots;
  // The data of the defining loader: this one itself, unless it is a hidden class's own.
  Ptr32<LoaderData> loader;
  // The root slot of the ClassLoader, or of the hidden class's mirror. Null for the boot loader.
  Ptr32<NarrowRef> holder;
  Ptr32<RootChunk> roots;
  Ptr32<Class> classes;        // Linked by Class::next_in_loader.
  Ptr32<LoaderTables> tables;  // The runtime's: classes by name, packages, modules.
  // Held to add to `roots` and `classes`, and to the itables of those. Readers take no lock.
  Mutex<LockRank::kLoaderData> lock;
  // Above zero it is live whatever the holder's fate: the built-in loaders, a class being defined,
  // a compilation in progress.
  uint32_t pins = 0;
  uint32_t is_marked = 0;  // A marking's verdict.
  // It waits to be freed. Until then profiles, the hierarchy and constraints may still name it or
  // its classes, whose objects are gone.
  bool is_dead = false;
  bool may_have_young_roots = false;
  bool is_builtin = false;  // Of the boot, platform or application loader.

  // A slot that never moves and is written only here. It does not collect.
  NarrowRef* NewRoot(NarrowRef value);
};

LoaderData* BootLoaderData();
// It starts with one pin. Pass null for a loader's own data.
LoaderData* NewLoaderData(LoaderData* defining_loader);
// Dead ones are left out.
void ForEachLoaderData(FunctionRef<void(LoaderData&)> visit);
// The first of those, for a walk along `next` that stops and goes on. It is valid until the next
// SetUnmarkedLoadersAside.
LoaderData* NewestLoaderData();

// These need a safepoint. The first visits those that may have young roots, and `keeps` says
// whether they still do.
void FilterLoadersWithYoungRoots(FunctionRef<bool(LoaderData&)> keeps);
// Those whose `is_marked` is zero become dead. There must be no dead one yet.
void SetUnmarkedLoadersAside();
// Null, or the first along `next`.
LoaderData* FirstDeadLoader();
// How many there have ever been.
int64_t CountDeadLoaders();
// Once nothing refers to them: frees some, and more while `goes_on`. True if none is left.
bool ReleaseDeadLoaders(FunctionRef<bool()> goes_on);

}  // namespace siphon
