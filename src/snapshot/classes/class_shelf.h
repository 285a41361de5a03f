// The classes of an image that wait for a loader.
#pragma once

#include <span>

#include "metaspace/map32.h"
#include "runtime/loading/class_cache.h"
#include "snapshot/files/recipe.h"

namespace siphon {

// Of class files in one image. Past half of it, those that a run did not use are dropped.
inline constexpr size_t kMostShelvedBytes = 96 * kMiB;

struct Shelf {
  struct Source {
    Array32<char> url;     // Empty unless it was on disk.
    uint32_t turned_away;  // The classes that named it, but might not be stored.
  };

  Map32 by_hash;
  Array32<Ptr32<CachedClass>> in_order;
  Array32<Source> sources;  // By number.
  Array32<uint8_t> files;   // The bytes of all.
};
const Shelf& GetShelf();

// In the builder: from the kSource, kClass and kVerification records.
void ShelveClasses(std::span<const Record> records);
void ForEachShelvedClass(FunctionRef<void(Class&)> visit);
// The first of the list that has all classes with that hash, and maybe others.
CachedClass* ShelvedWithHash(uint64_t content_hash);

int64_t RevivedClassCount();

// For ClassCache, which describes them.
CachedClass* FindCachedClass(uint64_t content_hash, Bytes bytes, ClassOrigin origin);
Class* ReviveClass(CachedClass& cached, const ClassPlan& plan, const ClassDefinition& definition);

}  // namespace siphon
