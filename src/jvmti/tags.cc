#include "jvmti/tags.h"

#include <algorithm>
#include <memory>

#include "jvmti/event_thread.h"
#include "jvmti/events.h"
#include "runtime/objects/collection.h"
#include "thread/monitors.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

// Held while callbacks run, so it is awaited in blocked mode.
constinit LockWord posting_lock;
constinit thread_local bool is_posting = false;
constinit bool has_collected = false;

void OnCollectionEnds() {
  StoreRelease(has_collected, true);
  WakeEventThread();
}

jvmtiError GetTag(Caller caller, Handle<> object, jlong& result) {
  result = TagsOf(caller.env).Get(object.get());
  return kOk;
}

jvmtiError SetTag(Caller caller, Handle<> object, jlong tag) {
  TagMap& tags = TagsOf(caller.env);
  if (!Contains(WantedBy(caller.env, 0), JVMTI_EVENT_OBJECT_FREE)) tags.Prune();
  tags.Set(caller.self, object.get(), tag);
  return kOk;
}

jvmtiError GetObjectsWithTags(Caller caller, jint tag_count, const jlong& first, jint& count,
                              jobject** objects_result, jlong** tags_result) {
  if (tag_count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<jlong> wanted(&first, &first + tag_count);
  std::ranges::sort(wanted);
  if (std::ranges::binary_search(wanted, 0)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Ref<>> objects;
  std::vector<jlong> tags;
  TagsOf(caller.env).ForEach([&](Ref<> object, jlong tag) {
    if (!std::ranges::binary_search(wanted, tag)) return;
    objects.push_back(object);
    tags.push_back(tag);
  });
  count = static_cast<jint>(tags.size());
  if (tags_result != nullptr) RETURN_IF_ERROR(GiveArray(tags, count, *tags_result));
  return objects_result != nullptr ? GiveObjects(caller.self, objects, count, *objects_result)
                                   : kOk;
}

jvmtiError ForceGarbageCollection(Caller caller) {
  CollectFully(caller.self, "JvmtiEnv ForceGarbageCollection");
  PostFreedTags(caller.self);
  return kOk;
}

}  // namespace

jlong TagMap::Get(Ref<> object) const {
  const MutexLock lock(lock_);
  const auto [first, end] = by_hash_.equal_range(LoadAcquire(object->status) >> Object::kHashShift);
  const auto found = std::find_if(
      first, end, [&](const auto& entry) { return *entry.second.object == Encode(object); });
  return found != end ? found->second.tag : 0;
}

void TagMap::Set(Thread& self, Ref<> object, jlong tag) {
  const uint32_t hash = IdentityHash(self, object);
  const MutexLock lock(lock_);
  const auto [first, end] = by_hash_.equal_range(hash);
  const auto found = std::find_if(
      first, end, [&](const auto& entry) { return *entry.second.object == Encode(object); });
  if (found == end) {
    if (tag != 0) by_hash_.emplace(hash, Entry{NewGlobalHandle(object, Strength::kWeak), tag});
  } else if (tag != 0) {
    found->second.tag = tag;
  } else {
    DeleteGlobalHandle(found->second.object);
    by_hash_.erase(found);
  }
}

void TagMap::ForEach(FunctionRef<void(Ref<>, jlong tag)> visit) const {
  const MutexLock lock(lock_);
  for (const auto& [hash, entry] : by_hash_) {
    if (Ref<> object = HandleOf(reinterpret_cast<jobject>(entry.object)).get())
      visit(object, entry.tag);
  }
}

std::vector<jlong> TagMap::TakeFreed() {
  std::vector<jlong> freed;
  const MutexLock lock(lock_);
  std::erase_if(by_hash_, [&](const auto& item) {
    const Entry& entry = item.second;
    if (*entry.object != kNullRef) return false;
    freed.push_back(entry.tag);
    DeleteGlobalHandle(entry.object);
    return true;
  });
  size_after_sweep_ = by_hash_.size();
  return freed;
}

void TagMap::Prune() {
  {
    const MutexLock lock(lock_);
    if (by_hash_.size() <= 2 * size_after_sweep_) return;
  }
  TakeFreed();
}

void TagMap::Clear() {
  const MutexLock lock(lock_);
  for (const auto& [hash, entry] : by_hash_) DeleteGlobalHandle(entry.object);
  by_hash_ = {};
}

TagMap& TagsOf(Environment& env) {
  TagMap* known = LoadAcquire(env.tags);
  if (known != nullptr) return *known;
  auto made = std::make_unique<TagMap>();
  return CompareAndSwap(env.tags, known, made.get()) ? *made.release() : *known;
}

void DropTags(Environment& env) {
  if (env.tags != nullptr) env.tags->Clear();
}

void PostFreedTags(Thread& self) {
  if (is_posting || !IsWanted({JVMTI_EVENT_OBJECT_FREE})) return;
  {
    const BlockedScope blocked(self);
    posting_lock.Lock();
  }
  is_posting = true;
  if (__atomic_exchange_n(&has_collected, false, __ATOMIC_SEQ_CST)) {
    ForEachEnvironment([&](Environment& env) {
      if (!Wants(self, env, JVMTI_EVENT_OBJECT_FREE)) return;
      for (const jlong tag : TagsOf(env).TakeFreed())
        PostTo(self, env, JVMTI_EVENT_OBJECT_FREE, tag);
    });
  }
  is_posting = false;
  posting_lock.Unlock();
}

void UpdateTagListeners() {
  Listen(vm_events.collection_ends, OnCollectionEnds, IsWanted({JVMTI_EVENT_OBJECT_FREE}));
}

void AddTagFunctions(Table& table) {
  constexpr Capability kTags = Capability::kTagObjects;
  Offer({kTags, Capability::kObjectFreeEvents});
  table.GetTag = Function<GetTag, kStart | kLive, kTags>;
  table.SetTag = Function<SetTag, kStart | kLive, kTags>;
  table.GetObjectsWithTags = Function<GetObjectsWithTags, kLive, kTags>;
  table.ForceGarbageCollection = Function<ForceGarbageCollection>;
}

}  // namespace siphon::jvmti
