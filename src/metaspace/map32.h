// A hash map of 32-bit words in an arena. Nothing is removed, and an outgrown table stays where it
// is, so readers need no lock. Writers exclude each other. Zero is neither a key nor a value.
#pragma once

#include "base/function_ref.h"
#include "metaspace/arena.h"

namespace siphon {

class Map32 {
 public:
  // 0 on a miss.
  uint32_t Get(uint32_t key) const;
  template <typename T>
  T* Find(const void* key) const {
    return FromAddress32<T>(Get(Address32(key)));
  }

  void Put(Arena& arena, uint32_t key, uint32_t value);
  void Put(Arena& arena, const void* key, const void* value) {
    Put(arena, Address32(key), Address32(value));
  }
  // Makes room for `count` more entries at once.
  void Reserve(Arena& arena, uint32_t count);
  void ForEachValue(FunctionRef<void(uint32_t)> visit) const;

 private:
  struct Table;
  Ptr32<Table> table_;
};

}  // namespace siphon
