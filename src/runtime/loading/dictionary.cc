#include "runtime/loading/dictionary.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "metaspace/held_symbol.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"

namespace siphon {
namespace {

// One loader's part in the constraints on one name. Loaders of the same group must agree.
struct Constraint {
  Ptr32<Constraint> next;
  Ptr32<const Symbol> name;  // Held.
  Ptr32<LoaderData> loader;
  uint32_t group = 0;
};

// Chained by the hash of the name.
class Constraints {
 public:
  template <typename Visit>
  void ForEach(const Symbol* name, Visit visit) const {
    if (buckets_.empty()) return;
    for (Constraint* entry = BucketOf(name); entry != nullptr; entry = entry->next) {
      if (entry->name == name && !entry->loader->is_dead) visit(*entry);
    }
  }

  // 0 if the loader has no constraint on the name.
  uint32_t FindGroup(const Symbol* name, const LoaderData* loader) const {
    uint32_t group = 0;
    ForEach(name, [&](const Constraint& entry) {
      if (entry.loader == loader) group = entry.group;
    });
    return group;
  }

  uint32_t GroupOf(const Symbol* name, LoaderData* loader) {
    if (const uint32_t group = FindGroup(name, loader)) return group;
    if (++count_ > buckets_.size()) Grow();
    if (++last_group_ == 0) ++last_group_;
    Link(new (AllocateTable(sizeof(Constraint))) Constraint{{}, Hold(name), loader, last_group_});
    return last_group_;
  }

  // Growth moves an entry only to a later bucket, so none is missed. Gives the next, or 0.
  uint32_t DropDead(uint32_t first_bucket) {
    constexpr uint32_t kStep = 128;
    const uint32_t end = std::min(first_bucket + kStep, buckets_.size());
    for (uint32_t i = first_bucket; i < end; ++i) DropDeadIn(buckets_[i]);
    return end < buckets_.size() ? end : 0;
  }

 private:
  // A loader that is left alone in its group is bound to nothing, so its entry goes too. A group
  // has one name, and so lies in one bucket.
  void DropDeadIn(Ptr32<Constraint>& bucket) {
    std::unordered_map<uint32_t, int> live_members;
    for (const Constraint* entry = bucket; entry != nullptr; entry = entry->next) {
      if (!entry->loader->is_dead) ++live_members[entry->group];
    }
    for (Ptr32<Constraint>* link = &bucket; *link != nullptr;) {
      Constraint* entry = *link;
      if (!entry->loader->is_dead && live_members[entry->group] > 1) {
        link = &entry->next;
        continue;
      }
      *link = entry->next;
      --count_;
      Release(entry->name);
      FreeTable(entry, sizeof(Constraint));
    }
  }

  Ptr32<Constraint>& BucketOf(const Symbol* name) const {
    return buckets_[name->hash & (buckets_.size() - 1)];
  }
  void Link(Constraint* entry) { entry->next = std::exchange(BucketOf(entry->name), entry); }
  void Grow() {
    const Array32<Ptr32<Constraint>> old = buckets_;
    const uint32_t size = std::max(64U, 2 * old.size());
    buckets_ = {static_cast<Ptr32<Constraint>*>(AllocateTable(size * sizeof old[0])), size};
    for (Constraint* entry : old) {
      while (entry != nullptr) Link(std::exchange(entry, entry->next));
    }
    FreeTable(old.begin(), old.span().size_bytes());
  }

  Array32<Ptr32<Constraint>> buckets_;
  uint32_t count_ = 0;
  uint32_t last_group_ = 0;
};
SIPHON_STATE Constraints constraints GUARDED_BY(DictionaryLock());

// The class that `loader` has loaded by that name or is bound to load, if that is settled.
Class* SettledClass(const Symbol* name, LoaderData* loader) REQUIRES(DictionaryLock()) {
  Class* loaded = FindLoadedClass(name, loader);
  if (loaded != nullptr) return loaded;
  const uint32_t group = constraints.FindGroup(name, loader);
  if (group == 0) return nullptr;
  constraints.ForEach(name, [&](const Constraint& entry) {
    if (loaded == nullptr && entry.group == group) loaded = FindLoadedClass(name, entry.loader);
  });
  return loaded;
}

bool Constrain(const Symbol* name, LoaderData* a, LoaderData* b) {
  const Class* loaded_by_a = FindLoadedClass(name, a);
  const Class* loaded_by_b = FindLoadedClass(name, b);
  if (loaded_by_a != nullptr && loaded_by_b != nullptr) return loaded_by_a == loaded_by_b;

  const MutexLock lock(DictionaryLock());
  const Class* for_a = SettledClass(name, a);
  const Class* for_b = SettledClass(name, b);
  if (for_a != nullptr && for_b != nullptr && for_a != for_b) return false;
  const uint32_t absorbed = constraints.GroupOf(name, a);
  const uint32_t merged = constraints.GroupOf(name, b);
  constraints.ForEach(name, [&](Constraint& entry) {
    if (entry.group == absorbed) entry.group = merged;
  });
  return true;
}

Thrown ThrowConflict(Thread& self, LoaderData* loader, const Class* klass, const Class* settled) {
  if (FindLoadedClass(klass->name, loader) == settled) {
    return ThrowDuplicateDefinition(self, loader, klass);
  }
  return self.Throw(CoreClass::kLinkageError,
                    "loader constraint violation: loader {} wants to load {} {}. A different {} "
                    "with the same name was previously loaded by {}. ({})",
                    DescribeLoader(loader), DescribeKind(klass), klass->ExternalName(),
                    DescribeKind(settled), DescribeLoader(settled->loader()),
                    DescribeOrigin(settled, true));
}

}  // namespace

Mutex<LockRank::kDictionary>& DictionaryLock() {
  static constinit Mutex<LockRank::kDictionary> lock;
  return lock;
}

void InitializeLoaderTables(LoaderData* loader) {
  loader->tables = loader->arena.New<LoaderTables>();
  loader->tables->unnamed_module = NewModule(loader, nullptr);
}

LoaderData* DataOfLoader(Ref<> loader) {
  if (loader == nullptr) return BootLoaderData();
  Ptr32<LoaderData>& slot = loader.As<LoaderObject>()->data;
  if (LoaderData* known = LoadAcquire(slot)) return known;
  const MutexLock lock(DictionaryLock());
  if (slot != nullptr) return slot;
  LoaderData* data = NewLoaderData(nullptr);
  data->holder = data->NewRoot(Encode(loader));
  data->is_builtin = loader->klass == ClassOf(CoreClass::kAppClassLoader) ||
                     loader->klass == ClassOf(CoreClass::kPlatformClassLoader);
  if (!data->is_builtin) data->pins = 0;
  InitializeLoaderTables(data);
  StoreRelease(slot, Ptr32(data));
  return data;
}

Ref<> LoaderOf(const LoaderData* data) {
  const NarrowRef* holder = data->loader->holder;
  return holder != nullptr ? Decode(*holder) : nullptr;
}

bool IsPrivilegedLoader(const LoaderData* loader) {
  Ref<> object = LoaderOf(loader);
  return object == nullptr || object->klass == ClassOf(CoreClass::kPlatformClassLoader);
}

void KeepAlive(LoaderData* user, const Class* klass) {
  const LoaderData* owner = klass->owner;
  if (owner == user || owner == user->loader || (owner->is_builtin && owner == owner->loader)) {
    return;
  }
  if (user->tables != nullptr) {
    const MutexLock lock(DictionaryLock());
    if (user->tables->kept_alive.Get(Address32(owner)) != 0) return;
    user->tables->kept_alive.Put(user->arena, owner, owner);
  }
  user->NewRoot(*owner->holder);
}

Class* FindLoadedClass(const Symbol* name, LoaderData* loader) {
  if (name == nullptr) return nullptr;
  std::string_view text = name->view();
  if (!text.starts_with('[')) return loader->loader->tables->classes.Find<Class>(name);

  size_t dimensions = text.find_first_not_of('[');
  if (dimensions == std::string_view::npos) return nullptr;
  text.remove_prefix(dimensions);
  Class* klass = nullptr;
  if (text.size() == 1 && BasicTypeOf(text[0]) < BasicType::kReference) {
    klass = PrimitiveClass(BasicTypeOf(text[0]));
  } else if (text.starts_with('L') && text.ends_with(';')) {
    const HeldSymbol element = HeldSymbol::Find(text.substr(1, text.size() - 2));
    klass = loader->loader->tables->classes.Find<Class>(element);
  }
  for (; klass != nullptr && dimensions > 0; --dimensions) klass = LoadAcquire(klass->array_class);
  return klass;
}

ThrowOr<void> RecordLoadedClass(Thread& self, LoaderData* loader, Class* klass) {
  KeepAlive(loader, klass);
  const Class* settled = nullptr;
  {
    const MutexLock lock(DictionaryLock());
    settled = SettledClass(klass->name, loader);
    if (settled == nullptr || settled == klass) {
      loader->tables->classes.Put(loader->arena, klass->name, klass);
      return {};
    }
  }
  return ThrowConflict(self, loader, klass, settled);
}

ThrowOr<void> CheckMayRecord(Thread& self, LoaderData* loader, const Class* klass) {
  const Class* settled = nullptr;
  {
    const MutexLock lock(DictionaryLock());
    settled = SettledClass(klass->name, loader);
  }
  if (settled == nullptr) return {};
  return ThrowConflict(self, loader, klass, settled);
}

Thrown ThrowDuplicateDefinition(Thread& self, const LoaderData* loader, const Class* existing) {
  return self.Throw(CoreClass::kLinkageError,
                    "loader {} attempted duplicate {} definition for {}. ({})",
                    DescribeLoader(loader), DescribeKind(existing), existing->ExternalName(),
                    DescribeOrigin(existing, true));
}

const Symbol* ConstrainLoaders(const Symbol* descriptor, LoaderData* a, LoaderData* b) {
  if (!MayDisagree(a, b)) return nullptr;
  const std::string_view text = descriptor->view();
  for (size_t end = 0, start; (start = text.find('L', end)) != std::string_view::npos;) {
    end = text.find(';', start);
    const std::string_view name = text.substr(start + 1, end - start - 1);
    // Only the JDK can define these, so there is one class of each name.
    if (name.starts_with("java/")) continue;
    const HeldSymbol symbol(name);
    if (!Constrain(symbol, a, b)) return symbol;  // The classes in dispute keep it.
  }
  return nullptr;
}

uint32_t DropConstraintsOfDeadLoaders(uint32_t position) {
  const MutexLock lock(DictionaryLock());
  return constraints.DropDead(position);
}

}  // namespace siphon
