#include "service/beans/memory_bean.h"

#include "service/beans/bean_support.h"
#include "service/beans/management_table.h"

namespace siphon::management {
namespace {

constexpr char kFactory[] = "sun/management/ManagementFactoryHelper";

// The collectors come first, in the order of Collector.
enum class Manager { kMinor, kFull, kMetaspace, kCodeCache };
constexpr int kManagerCount = 4, kCollectorCount = 2;

constinit NarrowRef* pool_beans[kMemoryPoolCount] = {};
constinit NarrowRef* manager_beans[kManagerCount] = {};

bool Manages(Manager manager, MemoryPool pool) {
  if (manager == Manager::kMetaspace) {
    return pool == MemoryPool::kMetaspace || pool == MemoryPool::kClassSpace;
  }
  if (manager == Manager::kCodeCache) return pool == MemoryPool::kCodeCache;
  return IsCollectedBy(pool, static_cast<Collector>(manager));
}

// Two threads may make a bean at once. The first to finish wins.
ThrowOr<Ref<>> Once(NarrowRef*& slot, FunctionRef<ThrowOr<Value>()> make) {
  if (LoadAcquire(slot) == nullptr) {
    NarrowRef* made = NewGlobalHandle(TRY(make()).as_object());
    if (NarrowRef* none = nullptr; !CompareAndSwap(slot, none, made)) DeleteGlobalHandle(made);
  }
  return Decode(*slot);
}

ThrowOr<int> IndexOfBean(Thread& self, std::span<NarrowRef* const> beans, Ref<> bean) {
  TRY(RequireNonNull(self, bean));
  for (size_t i = 0; i < beans.size(); ++i) {
    if (beans[i] != nullptr && Decode(*beans[i]) == bean) return static_cast<int>(i);
  }
  return self.Throw(CoreClass::kIllegalArgumentException, "Not a bean of this VM");
}

ThrowOr<Ref<>> PoolBean(Thread& self, MemoryPool pool) {
  return Once(pool_beans[static_cast<int>(pool)], [&]() -> ThrowOr<Value> {
    constexpr int64_t kUnset = 0, kUnsupported = -1;
    const bool is_young = IsCollectedBy(pool, Collector::kMinor);
    Class* factory = TRY(LoadBootClass(self, kFactory));
    Ref<String> name = TRY(NewString(self, NameOf(pool)));
    return CallStatic(self, factory, "createMemoryPool",
                      "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;",
                      {name, IsInHeap(pool), is_young ? kUnsupported : kUnset,
                       IsInHeap(pool) ? kUnset : kUnsupported});
  });
}

ThrowOr<Value> NewCollectorBean(Thread& self, Collector collector) {
  // The richer bean exists only if the module jdk.management does.
  Class* factory = TRY(LoadClassOrNull(
      self, Intern("com/sun/management/internal/GarbageCollectorExtImpl"), BootLoaderData()));
  if (factory == nullptr) factory = TRY(LoadBootClass(self, kFactory));
  Ref<String> name = TRY(NewString(self, NameOf(collector)));
  return CallStatic(
      self, factory, "createGarbageCollector",
      "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;",
      {name, nullptr});
}

ThrowOr<Ref<>> ManagerBean(Thread& self, Manager manager) {
  return Once(manager_beans[static_cast<int>(manager)], [&]() -> ThrowOr<Value> {
    if (static_cast<int>(manager) < kCollectorCount) {
      return NewCollectorBean(self, static_cast<Collector>(manager));
    }
    Class* factory = TRY(LoadBootClass(self, kFactory));
    Ref<String> name = TRY(
        NewString(self, manager == Manager::kMetaspace ? "Metaspace Manager" : "CodeCacheManager"));
    return CallStatic(self, factory, "createMemoryManager",
                      "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;", {name});
  });
}

jobject UsageOfBean(JNIEnv* env, jobject bean, PoolUsage (*measure)(MemoryPool)) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    return NewMemoryUsage(self, measure(TRY(PoolOfBean(self, HandleOf(bean).get()))));
  });
}

}  // namespace

ThrowOr<MemoryPool> PoolOfBean(Thread& self, Ref<> bean) {
  return static_cast<MemoryPool>(TRY(IndexOfBean(self, pool_beans, bean)));
}

ThrowOr<Collector> CollectorOfBean(Thread& self, Ref<> bean) {
  return static_cast<Collector>(TRY(IndexOfBean(self, {manager_beans, kCollectorCount}, bean)));
}

ThrowOr<Ref<>> BeanOf(Thread& self, Collector collector) {
  return ManagerBean(self, static_cast<Manager>(collector));
}

ThrowOr<Ref<>> NewMemoryUsage(Thread& self, PoolUsage usage) {
  Class* type = TRY(LoadBootClass(self, "java/lang/management/MemoryUsage"));
  return Construct(self, type, "(JJJJ)V", {usage.initial, usage.used, usage.committed, usage.max});
}

ThrowOr<void> FillUsages(Thread& self, Handle<ObjectArray> array, const PoolUsage* usages) {
  for (int i = 0; i < kMemoryPoolCount && i < array->length; ++i) {
    Ref<> usage = TRY(NewMemoryUsage(self, usages[i]));
    array->Set(i, usage);
  }
  return {};
}

jobject GetMemoryPools(JNIEnv* env, jobject manager) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    const int index =
        manager != nullptr ? TRY(IndexOfBean(self, manager_beans, HandleOf(manager).get())) : -1;
    std::vector<Handle<>> beans;
    for (int i = 0; i < kMemoryPoolCount; ++i) {
      const auto pool = static_cast<MemoryPool>(i);
      if (index >= 0 && !Manages(static_cast<Manager>(index), pool)) continue;
      beans.push_back(NewHandle(self, TRY(PoolBean(self, pool))));
    }
    return TRY(ToArray(self, beans, "java/lang/management/MemoryPoolMXBean")).get();
  });
}

jobject GetMemoryManagers(JNIEnv* env, jobject pool) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    const int index =
        pool != nullptr ? TRY(IndexOfBean(self, pool_beans, HandleOf(pool).get())) : -1;
    std::vector<Handle<>> beans;
    for (int i = 0; i < kManagerCount; ++i) {
      const auto manager = static_cast<Manager>(i);
      if (index >= 0 && !Manages(manager, static_cast<MemoryPool>(index))) continue;
      beans.push_back(NewHandle(self, TRY(ManagerBean(self, manager))));
    }
    return TRY(ToArray(self, beans, "java/lang/management/MemoryManagerMXBean")).get();
  });
}

jobject GetPoolUsage(JNIEnv* env, jobject pool) { return UsageOfBean(env, pool, UsageOf); }
jobject GetPeakPoolUsage(JNIEnv* env, jobject pool) { return UsageOfBean(env, pool, PeakOf); }

jobject GetPoolCollectionUsage(JNIEnv* env, jobject bean) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    const MemoryPool pool = TRY(PoolOfBean(self, HandleOf(bean).get()));
    if (!IsInHeap(pool)) return nullptr;
    return NewMemoryUsage(self, GetUsageAfterCollection(static_cast<Pool>(pool)));
  });
}

jobject GetMemoryUsage(JNIEnv* env, jboolean of_heap) {
  return EnterVm(env, [&](Thread& self) {
    if (of_heap) return NewMemoryUsage(self, GetHeapUsage());
    const PoolUsage classes = UsageOf(MemoryPool::kMetaspace);
    const PoolUsage code = UsageOf(MemoryPool::kCodeCache);
    return NewMemoryUsage(self, {classes.initial + code.initial, classes.used + code.used,
                                 classes.committed + code.committed,
                                 classes.max == kUnlimited ? kUnlimited : classes.max + code.max});
  });
}

jint GetCollectorAttributes(JNIEnv*, jobject, CollectorAttribute* attributes, jint count) {
  if (count < kCollectorAttributeCount) return 0;
  attributes[0] = {"GcThreadCount", 'I', "Number of GC threads"};
  return kCollectorAttributeCount;
}

void GetLastCollection(JNIEnv* env, jobject collector, CollectionStatistics* statistics) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    statistics->index = 0;
    const CollectionSummary last =
        LastCollection(TRY(CollectorOfBean(self, HandleOf(collector).get())));
    if (last.index == 0) return {};
    TRY(FillUsages(self, HandleOf<ObjectArray>(statistics->usage_before), last.before));
    TRY(FillUsages(self, HandleOf<ObjectArray>(statistics->usage_after), last.after));
    statistics->index = last.index;
    statistics->start_millis = last.start_millis;
    statistics->end_millis = last.end_millis;
    statistics->attribute_count = kCollectorAttributeCount;
    if (statistics->attribute_capacity > 0) statistics->attributes[0].i = last.workers;
    return {};
  });
}

}  // namespace siphon::management
