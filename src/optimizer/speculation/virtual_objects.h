// Allocating, at a deoptimization, the objects that escape analysis removed.
#pragma once

#include "optimizer/speculation/site_table.h"

namespace siphon::optimizer {

// A value of the frame, safe from collections.
struct SavedValue {
  uint64_t bits = 0;
  NarrowRef* handle = nullptr;
  bool is_virtual = false;

  uint64_t get() const { return handle != nullptr ? BitsOf(*handle) : bits; }
};

class VirtualObjects {
 public:
  // Makes a handle for each in the caller's scope.
  VirtualObjects(Thread& self, std::vector<SiteObject> objects);

  NarrowRef* Find(int64_t id) const;
  // Reads all their fields before it may collect. False if even the heap's overdraft is used up.
  bool Rebuild(uintptr_t fp, FunctionRef<SavedValue(Place)> read);
  // In the order in which they were given.
  std::span<NarrowRef> handles() const { return {handles_, objects_.size()}; }

 private:
  Thread& self_;
  std::vector<SiteObject> objects_;
  NarrowRef* handles_;
};

}  // namespace siphon::optimizer
