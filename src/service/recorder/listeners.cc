// The VM's events that happen by themselves: waits, threads, classes, code and collections.
#include "codegen/switching.h"
#include "heap/cycle.h"
#include "heap/inspection.h"
#include "jdk/library_objects.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "service/process.h"
#include "service/recorder/event_class.h"
#include "service/recorder/sources.h"
#include "service/recorder/vm_event.h"
#include "thread/continuation.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::recorder {
namespace {

constexpr int64_t kNotGiven = INT64_MIN;  // Readers show it as "N/A".

// HotSpot's, by which readers group compilations.
const char* CompilerName(bool is_optimized) { return is_optimized ? "c2" : "c1"; }

void EmitPinning(Thread& self, Interval interval, const char* operation) {
  static const Type& type = TypeNamed("jdk.VirtualThreadPinned");
  const ContinuationEntry* entry = VirtualThreadEntry(self);
  if (entry == nullptr || self.current_thread == self.java_thread ||
      !type.Accepts(interval.end - interval.start)) {
    return;
  }
  const bool is_critical = FindPin(self, *entry) == Pin::kCriticalSection;
  Emit(type, self, interval,
       {{"blockingOperation", operation},
        {"pinnedReason", is_critical ? "In critical section" : "Native or VM frame on stack"},
        {"carrierThread", Decode(self.java_thread)}});
}

// The recorder's own threads wait all the time, on objects that the library has for the purpose.
// Its locks are held while it flushes or registers a type, which says nothing of the program.
bool IsRecordersOwn(const Class* monitor) {
  return monitor->loader() == BootLoaderData() &&
         monitor->name->view().starts_with("jdk/jfr/internal/");
}

void OnWaitEnded(Thread& self, const EndedWait& wait) {
  static const Type& entering = TypeNamed("jdk.JavaMonitorEnter");
  static const Type& waiting = TypeNamed("jdk.JavaMonitorWait");
  static const Type& parking = TypeNamed("jdk.ThreadPark");
  static const Type& sleeping = TypeNamed("jdk.ThreadSleep");
  if (self.current_thread == kNullRef) return;
  const Interval interval = Interval::Since(wait.start_nanos);
  Ref<> object = wait.kind == EndedWait::kPark
                     ? Decode(self.current_thread)->GetReference(core.offsets.thread_park_blocker)
                     : wait.monitor.get();
  const Class* klass = object != nullptr ? object->klass.get() : nullptr;
  // Readers tell monitors apart by it. An address would change with each collection.
  const uint32_t identity = object != nullptr ? object->status >> Object::kHashShift : 0;
  const bool is_timed = wait.timeout_nanos != kForever;
  switch (wait.kind) {
    case EndedWait::kEnter:
      if (IsRecordersOwn(klass)) return;
      Emit(entering, self, interval,
           {{"monitorClass", klass}, {"previousOwner", wait.waker.get()}, {"address", identity}});
      return EmitPinning(self, interval, "Contended monitor enter");
    case EndedWait::kWait:
      if (IsRecordersOwn(klass)) return;
      Emit(waiting, self, interval,
           {{"monitorClass", klass},
            {"notifier", wait.waker.get()},
            {"timeout", is_timed ? wait.timeout_nanos / kNanosPerMilli : 0},
            {"timedOut", wait.has_timed_out},
            {"address", identity}});
      return EmitPinning(self, interval, "Object.wait");
    case EndedWait::kPark:
      Emit(parking, self, interval,
           {{"parkedClass", klass},
            {"timeout", is_timed ? wait.timeout_nanos : kNotGiven},
            {"until", kNotGiven},
            {"address", identity}});
      return EmitPinning(self, interval, "LockSupport.park");
    case EndedWait::kSleep:
      return Emit(sleeping, self, interval, {{"time", wait.timeout_nanos / kNanosPerMilli}});
  }
}

// A thread's start is recorded once it runs, since only then has it an id in the kernel.
struct Birth {
  NarrowRef* parent;  // A global handle.
  Stack stack;
};
constinit Mutex<LockRank::kThreadCensus> births_lock;

std::map<const Thread*, Birth>& Births() REQUIRES(births_lock) {
  static auto& births = *new std::map<const Thread*, Birth>();
  return births;
}

void OnThreadSpawned(Thread& self, Thread& child) {
  const bool has_stack = LoadAcquire(TypeNamed("jdk.ThreadStart").wants_stack);
  Birth birth = {NewGlobalHandle(Decode(self.current_thread)), has_stack ? Stack(self) : Stack()};
  const MutexLock hold(births_lock);
  std::swap(Births()[&child], birth);
  DeleteGlobalHandle(birth.parent);
}

void OnThreadStarted(Thread& self) {
  const MutexLock hold(births_lock);
  const Birth& birth = Births()[&self];
  Emit(TypeNamed("jdk.ThreadStart"), self, {},
       {{"thread", &self},
        {"parentThread", Handle<>(birth.parent).get()},
        {"stackTrace", &birth.stack}});
  DeleteGlobalHandle(birth.parent);
  Births().erase(&self);
}

void ForgetStacksOfBirths() {
  const MutexLock hold(births_lock);
  for (auto& [child, birth] : Births()) birth.stack = {};
}

void OnThreadEnding(Thread& self) {
  Emit(TypeNamed("jdk.ThreadEnd"), self, {}, {{"thread", &self}});
}

void OnClassLoaded(Thread& self, Class* klass) {
  const LoaderData* loader = klass->loader();
  Emit(TypeNamed("jdk.ClassDefine"), self, {},
       {{"definedClass", klass}, {"definingClassLoader", loader}});
  Emit(
      TypeNamed("jdk.ClassLoad"), self, {},
      {{"loadedClass", klass}, {"definingClassLoader", loader}, {"initiatingClassLoader", loader}});
}

void OnClassRedefined(Class* klass) {
  Emit(TypeNamed("jdk.ClassRedefinition"), *Thread::Current(), {},
       {{"redefinedClass", klass},
        {"classModificationCount",
         MirrorOf(klass)->At<int32_t>(OffsetOf(ClassOf(CoreClass::kClass), "classRedefinedCount"))},
        {"redefinitionId", GetSafepointTotals().count}});
}

void OnCompilationEnded(Thread& self, const EndedCompilation& compilation) {
  static constinit int32_t count = 0;
  const int32_t id = FetchAdd(count, 1) + 1;
  Emit(TypeNamed("jdk.Compilation"), self, Interval::Since(compilation.start_nanos),
       {{"compileId", id},
        {"compiler", CompilerName(compilation.is_optimized)},
        {"method", &compilation.method},
        {"compileLevel", compilation.is_optimized ? 4 : 3},
        {"succeded", compilation.failure == nullptr},
        {"isOsr", compilation.is_loop_entry},
        {"codeSize", compilation.code_bytes}});
  if (compilation.failure == nullptr) return;
  Emit(TypeNamed("jdk.CompilationFailure"), self, {},
       {{"failureMessage", compilation.failure}, {"compileId", id}});
}

void OnDeoptimized(const Method& method, int bci, const char* reason) {
  const Stack none;  // Its frames are being replaced.
  Emit(TypeNamed("jdk.Deoptimization"), *Thread::Current(), {},
       {{"compiler", CompilerName(true)},
        {"method", &method},
        {"lineNumber", method.LineAt(bci)},
        {"bci", bci},
        {"reason", reason},
        {"action", "reinterpret"},
        {"stackTrace", &none}});
}

void EmitHeapSummary(Thread& self, int64_t id, int64_t ticks, const char* when,
                     std::span<const PoolUsage> pools) {
  size_t used = 0, committed = 0;
  for (const PoolUsage& pool : pools) {
    used += pool.used;
    committed += pool.committed;
  }
  const size_t reserved = GetHeapUsage().max;
  Emit(TypeNamed("jdk.GCHeapSummary"), self, {ticks},
       {{"gcId", id},
        {"when", when},
        {"heapSpace.committedEnd", committed},
        {"heapSpace.committedSize", committed},
        {"heapSpace.reservedEnd", reserved},
        {"heapSpace.reservedSize", reserved},
        {"heapUsed", used}});
}

class CollectionWatcher final : public CollectionClient {
  void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) override {
    const Type& type = TypeNamed("jdk.ClassUnload");
    bool has_dead = false;
    ForEachLoaderData([&](LoaderData& owner) {
      if (owner.is_marked != 0) return;
      has_dead = true;
      if (!type.is_enabled()) return;
      for (const Class* klass = owner.classes; klass != nullptr; klass = klass->next_in_loader) {
        if (klass->is_array() || klass->Has(Class::kVersion)) continue;
        Emit(type, *Thread::Current(), {},
             {{"unloadedClass", klass}, {"definingClassLoader", klass->loader()}});
      }
    });
    if (!has_dead) return;
    ForgetStacksOfBirths();
    ForgetUnloadedEventClasses();
    ForgetUnloadedConstants();
  }

  void AfterCollection(bool was_full) override {
    if (!IsRecording()) return;
    Thread& self = *Thread::Current();
    const CollectionRecord& last =
        GetCollectorTotals(was_full ? Collector::kFull : Collector::kMinor).last;
    const Interval pause = {last.start_nanos, last.end_nanos};
    EmitHeapSummary(self, last.id, pause.start, "Before GC", last.before);
    Emit(TypeNamed("jdk.GarbageCollection"), self, pause,
         {{"gcId", last.id},
          {"name", was_full ? kFullCollector : kMinorCollector},
          {"cause", last.cause},
          {"sumOfPauses", pause.end - pause.start},
          {"longestPause", pause.end - pause.start}});
    Emit(TypeNamed("jdk.GCPhasePause"), self, pause, {{"gcId", last.id}, {"name", "GC Pause"}});
    Emit(TypeNamed(was_full ? "jdk.OldGarbageCollection" : "jdk.YoungGarbageCollection"), self,
         pause, {{"gcId", last.id}, {"tenuringThreshold", GetAgeTable().tenuring_threshold}});
    if (std::string_view(last.cause) == "System.gc()") {
      Emit(TypeNamed("jdk.SystemGC"), self, pause, {});
    }
    if (GetCollectorTotals(Collector::kCycle).last.end_nanos == last.end_nanos) {
      const Interval marking = {CycleStartNanos(), pause.end};
      Emit(TypeNamed("jdk.GCPhaseConcurrent"), self, marking,
           {{"gcId", last.id}, {"name", "Concurrent Mark"}});
      Emit(TypeNamed("jdk.OldGarbageCollection"), self, marking, {{"gcId", last.id}});
    }
    EmitHeapSummary(self, last.id, pause.end, "After GC", last.after);
  }
};

template <typename Source>
void Listen(Source& source, typename Source::Listener listener,
            std::initializer_list<std::string_view> types) {
  bool is_wanted = false;
  for (const std::string_view name : types) is_wanted |= TypeNamed(name).is_enabled();
  is_wanted ? source.Subscribe(listener) : source.Unsubscribe(listener);
}

}  // namespace

void WatchCollections() {
  static constinit CollectionWatcher watcher;
  AddCollectionClient(&watcher);
}

void UpdateListeners() {
  Listen(vm_events.wait_ended, OnWaitEnded,
         {"jdk.JavaMonitorEnter", "jdk.JavaMonitorWait", "jdk.ThreadPark", "jdk.ThreadSleep",
          "jdk.VirtualThreadPinned"});
  Listen(vm_events.thread_spawned, OnThreadSpawned, {"jdk.ThreadStart"});
  Listen(vm_events.thread_started, OnThreadStarted, {"jdk.ThreadStart"});
  Listen(vm_events.thread_ending, OnThreadEnding, {"jdk.ThreadEnd"});
  Listen(vm_events.class_loaded, OnClassLoaded, {"jdk.ClassLoad", "jdk.ClassDefine"});
  Listen(vm_events.class_redefined, OnClassRedefined, {"jdk.ClassRedefinition"});
  Listen(vm_events.compilation_ended, OnCompilationEnded,
         {"jdk.Compilation", "jdk.CompilationFailure"});
  Listen(vm_events.deoptimized, OnDeoptimized, {"jdk.Deoptimization"});
  Listen(vm_events.slow_allocation, SampleAllocation, {"jdk.ObjectAllocationSample"});
}

}  // namespace siphon::recorder
