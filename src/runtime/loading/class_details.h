// What loading, linking and resolution keep for each class and each loader.
#pragma once

#include "metaspace/class.h"
#include "metaspace/map32.h"

namespace siphon {

struct CachedClass;
struct ClassHistory;
struct Module;
struct Thread;

struct ClassDetails {
  // The thread that links or initialises the class right now.
  const Thread* busy_thread = nullptr;
  // A copy of the class file from AllocateTable(), until the class has been verified.
  Array32<uint8_t> unverified_bytes;
  // Set if the class came from the application cache, which then owns those bytes.
  Ptr32<const CachedClass> cached;
  Ptr32<ClassHistory> history;  // Null unless an agent has a hand in the class.
  uint64_t cache_id = 0;       // Not 0 if the application cache holds the class or is recording it.
  Ptr32<Class> shelved_array;  // Its array class from the image, until that is first needed.
  Ptr32<Class> nest_host;      // Null until it is validated.
  Ptr32<const char> nest_error;           // Why the class is not in the nest that it claims.
  Ptr32<NarrowRef> initialization_error;  // The cause of each later NoClassDefFoundError.
  // How constants and invokedynamic instructions were resolved, where the pool cannot say it.
  // Written under the dictionary lock.
  Map32 outcomes;
  // The offsets of unused aligned ranges of 1, 2 and 4 bytes in an instance, or 0.
  uint32_t holes[3] = {};
  bool is_type_checked = false;     // So its stack maps are true.
  bool is_never_preloaded = false;  // Though it may be the library's, no image may have it loaded.
};

// Read without a lock, and written under the dictionary lock.
struct LoaderTables {
  Map32 classes;     // By name: those of which this is an initiating loader.
  Map32 packages;    // By name.
  Map32 modules;     // By name.
  Map32 kept_alive;  // The set of other LoaderData to whose holders this one has a root.
  Map32 refused;     // The set of hashes of the names whose classes were built and then refused.
  uint32_t refusals = 0;
  Ptr32<Module> unnamed_module;
};

static_assert(kIsPlainData<ClassDetails> && kIsPlainData<LoaderTables>);

// Guards the tables of all loaders. Nothing inside may collect.
Mutex<LockRank::kDictionary>& DictionaryLock();

}  // namespace siphon
