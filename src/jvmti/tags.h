// The tags that an environment gives to objects. Each is a weak handle, found by the object's
// identity hash, so a collection has nothing to do for the table but update the handles.
#pragma once

#include <unordered_map>
#include <vector>

#include "jvmti/environment.h"
#include "thread/handles.h"

namespace siphon::jvmti {

// Any running thread may use it, and nothing here collects.
class TagMap {
 public:
  jlong Get(Ref<> object) const;
  // Zero removes the tag.
  void Set(Thread& self, Ref<> object, jlong tag);
  void ForEach(FunctionRef<void(Ref<>, jlong tag)> visit) const;
  // Removes the tags of dead objects, and gives them.
  std::vector<jlong> TakeFreed();
  // The same for one whose events nobody wants, but only once it has grown enough to pay.
  void Prune();
  void Clear();

 private:
  struct Entry {
    NarrowRef* object;
    jlong tag;
  };

  mutable Mutex<LockRank::kTags> lock_;
  std::unordered_multimap<uint32_t, Entry> by_hash_ GUARDED_BY(lock_);
  size_t size_after_sweep_ GUARDED_BY(lock_) = 0;
};

TagMap& TagsOf(Environment& env);
// At a safepoint.
void DropTags(Environment& env);

// ObjectFree for all that collections have found so far, even if another thread is posting them.
void PostFreedTags(Thread& self);

}  // namespace siphon::jvmti
