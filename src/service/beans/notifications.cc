#include "service/beans/notifications.h"

#include <utility>

#include "jdk/threads.h"
#include "service/beans/bean_support.h"
#include "service/beans/management_table.h"
#include "service/beans/memory_bean.h"
#include "service/process.h"

namespace siphon::management {
namespace {

// Pools grow between collections too, and allocation should not pay for noticing that.
constexpr int64_t kUsagePollNanos = 20 * kNanosPerMilli;
// Beyond this, a listener that never returns loses news instead of using up memory.
constexpr size_t kMaxQueued = 4096;

struct Sensor {
  NarrowRef* object = nullptr;  // A sun.management.Sensor.
  int64_t high = 0;             // 0 turns it off.
  int64_t low = 0;
  bool is_on = false;

  bool is_armed() const { return object != nullptr && high > 0; }
};

struct Watches {
  Mutex<LockRank::kMemoryWatches> lock;
  Condition changed;
  bool has_thread GUARDED_BY(lock) = false;
  bool wants_news[2] = {};
  Sensor usage[kMemoryPoolCount];
  Sensor collection_usage[kMemoryPoolCount];
  std::vector<CollectionSummary>* queue GUARDED_BY(lock) = nullptr;  // From the thread's start on.
};
constinit Watches watches;

Sensor& SensorOf(MemoryPool pool, Threshold type) {
  const bool of_usage = type == Threshold::kUsageHigh || type == Threshold::kUsageLow;
  return (of_usage ? watches.usage : watches.collection_usage)[static_cast<int>(pool)];
}

// A usage threshold fires when it is crossed, and a collection threshold after each collection.
ThrowOr<void> CheckSensor(Thread& self, Sensor& sensor, PoolUsage usage, bool fires_each_time) {
  const auto used = static_cast<int64_t>(usage.used);
  if (sensor.is_armed() && used >= sensor.high) {
    if (std::exchange(sensor.is_on, true) && !fires_each_time) return {};
    Ref<> figures = TRY(NewMemoryUsage(self, usage));
    TRY(CallVirtual(self, "trigger", "(ILjava/lang/management/MemoryUsage;)V",
                    {Decode(*sensor.object), 1, figures}));
  } else if (sensor.is_on && (!sensor.is_armed() || used < sensor.low)) {
    sensor.is_on = false;
    TRY(CallVirtual(self, "clear", "(I)V", {Decode(*sensor.object), 0}));
  }
  return {};
}

ThrowOr<Handle<ObjectArray>> NewUsages(Thread& self, const PoolUsage* usages) {
  const Handle<ObjectArray> array =
      TRY(NewArrayOf(self, "java/lang/management/MemoryUsage", kMemoryPoolCount));
  TRY(FillUsages(self, array, usages));
  return array;
}

ThrowOr<Ref<>> NewGcInfo(Thread& self, Handle<> bean, const CollectionSummary& collection) {
  const Handle<> builder =
      NewHandle(self, TRY(CallVirtual(self, "getGcInfoBuilder",
                                      "()Lcom/sun/management/internal/GcInfoBuilder;", {bean}))
                          .as_object());
  const Handle<> before = TRY(NewUsages(self, collection.before));
  const Handle<> after = TRY(NewUsages(self, collection.after));
  const Value workers = TRY(CallStatic(self, CoreClass::kInteger, "valueOf",
                                       "(I)Ljava/lang/Integer;", {collection.workers}));
  const Handle<> attributes = TRY(ToArray(self, {NewHandle(self, workers.as_object())}));
  Class* type = TRY(LoadBootClass(self, "com/sun/management/GcInfo"));
  return Construct(self, type,
                   "(Lcom/sun/management/internal/GcInfoBuilder;JJJ"
                   "[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;"
                   "[Ljava/lang/Object;)V",
                   {builder, collection.index, collection.start_millis, collection.end_millis,
                    before, after, attributes});
}

ThrowOr<void> SendNews(Thread& self, const CollectionSummary& collection) {
  const Collector collector = collection.collector;
  const Handle<> bean = NewHandle(self, TRY(BeanOf(self, collector)));
  const Handle<> info = NewHandle(self, TRY(NewGcInfo(self, bean, collection)));
  const Handle<> name = NewHandle(self, TRY(NewString(self, NameOf(collector))));
  const Handle<> action = NewHandle(
      self,
      TRY(NewString(self, collector == Collector::kMinor ? "end of minor GC" : "end of major GC")));
  const Handle<> cause = NewHandle(self, TRY(NewString(self, collection.cause)));
  TRY(CallVirtual(
      self, "createGCNotification",
      "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
      {bean, VmStartMillis() + collection.end_millis, name, action, cause, info}));
  return {};
}

ThrowOr<void> HandleCollection(Thread& self, const CollectionSummary& collection) {
  const HandleScope scope(self);
  for (int i = 0; i < kMemoryPoolCount; ++i) {
    TRY(CheckSensor(self, watches.usage[i], collection.before[i], false));
    TRY(CheckSensor(self, watches.usage[i], collection.after[i], false));
    if (!IsCollectedBy(static_cast<MemoryPool>(i), collection.collector)) continue;
    TRY(CheckSensor(self, watches.collection_usage[i], collection.after[i], true));
  }
  if (!watches.wants_news[static_cast<int>(collection.collector)]) return {};
  return SendNews(self, collection);
}

// Sensors must see figures in the order of time, or one crossing would count as several. So this
// waits its turn behind queued collections, and reads all pools before another can happen.
ThrowOr<void> PollUsage(Thread& self) {
  PoolUsage usages[kMemoryPoolCount];
  // It grows only at a safepoint, and only this thread empties it.
  if (!LoadWithoutLock(&watches.queue)->empty()) return {};
  for (int i = 0; i < kMemoryPoolCount; ++i) usages[i] = UsageOf(static_cast<MemoryPool>(i));
  const HandleScope scope(self);
  for (int i = 0; i < kMemoryPoolCount; ++i) {
    TRY(CheckSensor(self, watches.usage[i], usages[i], false));
  }
  return {};
}

std::vector<CollectionSummary> WaitForWork(Thread& self) {
  const BlockedScope blocked(self);
  const MutexLock lock(watches.lock);
  bool polls = false;
  for (const Sensor& sensor : watches.usage) polls |= sensor.is_armed() || sensor.is_on;
  if (watches.queue->empty())
    watches.changed.Wait(watches.lock, polls ? kUsagePollNanos : kForever);
  return std::exchange(*watches.queue, {});
}

// A listener's exception, or a heap too full for the news, loses only that one notification.
void RunNotifier(Thread& self) {
  for (;;) {
    for (const CollectionSummary& collection : WaitForWork(self)) {
      if (HandleCollection(self, collection).threw()) self.TakeException();
    }
    if (PollUsage(self).threw()) self.TakeException();
  }
}

// After a change to what is watched.
ThrowOr<void> WakeNotifier(Thread& self) {
  {
    const MutexLock lock(watches.lock);
    if (watches.queue == nullptr) watches.queue = new std::vector<CollectionSummary>();
    watches.changed.NotifyAll();
    if (std::exchange(watches.has_thread, true)) return {};
  }
  const ThrowOr<void> result = StartDaemonThread(self, "Notification Thread", RunNotifier);
  if (result.threw()) {
    const MutexLock lock(watches.lock);
    watches.has_thread = false;
  }
  return result;
}

}  // namespace

void AnnounceCollection(const CollectionSummary& collection) {
  const MutexLock lock(watches.lock);
  if (watches.queue == nullptr || watches.queue->size() == kMaxQueued) return;
  watches.queue->push_back(collection);
  watches.changed.NotifyAll();
}

void SetPoolSensor(JNIEnv* env, jobject pool, Threshold type, jobject object) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    Sensor& sensor = SensorOf(TRY(PoolOfBean(self, HandleOf(pool).get())), type);
    if (sensor.object == nullptr)
      StoreRelease(sensor.object, NewGlobalHandle(HandleOf(object).get()));
    return {};
  });
}

// Returns the threshold that it replaces.
jlong SetPoolThreshold(JNIEnv* env, jobject pool, Threshold type, jlong bytes) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<jlong> {
    Sensor& sensor = SensorOf(TRY(PoolOfBean(self, HandleOf(pool).get())), type);
    const bool is_high = type == Threshold::kUsageHigh || type == Threshold::kCollectionHigh;
    const jlong previous = std::exchange(is_high ? sensor.high : sensor.low, bytes);
    TRY(WakeNotifier(self));
    return previous;
  });
}

void EnableCollectionNotifications(JNIEnv* env, jobject bean, jboolean enabled) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    watches.wants_news[static_cast<int>(TRY(CollectorOfBean(self, HandleOf(bean).get())))] =
        enabled;
    return WakeNotifier(self);
  });
}

}  // namespace siphon::management
