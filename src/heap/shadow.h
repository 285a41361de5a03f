// -XX:+VerifyBarriers: a second copy of each reference in the heap, which only the barrier's hooks
// keep up. A store that went round them leaves the two apart, whatever it stored and wherever.
#pragma once

#include <string>

#include "heap/object.h"

namespace siphon::shadow {

// These do nothing unless the barrier watches. False if the kernel refuses.
[[nodiscard]] bool Reserve();
[[nodiscard]] bool Commit(uintptr_t heap_start, uintptr_t heap_end);
void Release();

// Before and after a store, which may race with others. They end the process if an earlier store
// went round the hooks, or if this one is closed without having been opened.
void OpenStore(const NarrowRef& slot);
void CloseStore(const NarrowRef& slot);
// Around a store of the collector's that may come in a pause or outside.
class CollectorsStore {
 public:
  explicit CollectorsStore(const NarrowRef& slot);
  ~CollectorsStore();
  CollectorsStore(const CollectorsStore&) = delete;

 private:
  const NarrowRef& slot_;
};
// Takes the references of an object that no other thread can reach as they are.
void Record(Object* object);

// At a safepoint, with a heap that can be walked. Returns the first slot's fault, or nothing.
std::string FindFault();
// The same, but a fault ends the process.
void Check();

// A collection moves objects and writes slots without hooks. So the first of these checks and
// empties the shadow, and the second fills it again.
void BeforeCollection();
void AfterCollection();

}  // namespace siphon::shadow
