#include "service/beans/thread_bean.h"

#include <algorithm>

#include "service/beans/bean_support.h"
#include "service/beans/management_table.h"
#include "service/memory_pools.h"
#include "service/process.h"
#include "service/thread_snapshot.h"
#include "thread/threads.h"

namespace siphon::management {
namespace {

constexpr char kThreadInfo[] = "java/lang/management/ThreadInfo";

// `threads` is sorted by id. Null if there is none.
Thread* FindThread(const std::vector<Thread*>& threads, int64_t id) {
  const auto found = std::partition_point(
      threads.begin(), threads.end(), [&](Thread* thread) { return JavaThreadId(*thread) < id; });
  return found != threads.end() && JavaThreadId(**found) == id ? *found : nullptr;
}

// The bean lists an object once for each frame that holds it, and not while it is being awaited.
std::vector<HeldMonitor> OwnedMonitors(const ThreadSnapshot& snapshot) {
  std::vector<HeldMonitor> monitors = snapshot.monitors;
  std::erase_if(monitors,
                [&](HeldMonitor held) { return held.object.get() == snapshot.blocker.get(); });
  return monitors;
}

ThrowOr<Ref<>> NewThreadInfo(Thread& self, const ThreadSnapshot& snapshot) {
  constexpr int32_t kSuspended = 0x10'0000, kInNative = 0x40'0000;
  const HandleScope scope(self);
  const std::vector<HeldMonitor> held = OwnedMonitors(snapshot);
  const Handle<Array> depths =
      NewHandle(self, TRY(NewPrimitiveArray(self, BasicType::kInt, held.size())));
  std::vector<Handle<>> objects;
  for (const HeldMonitor& monitor : held) {
    depths->Element<int32_t>(objects.size()) = monitor.depth;
    objects.push_back(monitor.object);
  }
  const Handle<> monitors = TRY(ToArray(self, objects));
  const Handle<> synchronizers = TRY(ToArray(self, snapshot.synchronizers));
  const Handle<> trace = NewHandle(self, TRY(NewStackTrace(self, snapshot.frames)));
  const int32_t state = static_cast<int32_t>(snapshot.status) |
                        (snapshot.is_suspended ? kSuspended : 0) |
                        (snapshot.is_in_native ? kInNative : 0);
  const auto millis = [](int64_t nanos) {
    return thread_switches.contention ? nanos / kNanosPerMilli : -1;
  };
  Class* type = TRY(LoadBootClass(self, kThreadInfo));
  return Construct(self, type,
                   "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                   "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                   {snapshot.java_thread, state, snapshot.blocker, snapshot.blocker_owner,
                    snapshot.blocked_count, millis(snapshot.blocked_nanos), snapshot.waited_count,
                    millis(snapshot.waited_nanos), trace, monitors, depths, synchronizers});
}

struct Detail {
  jint max_depth;  // Negative for all frames.
  bool with_monitors = false;
  bool with_synchronizers = false;
};

// One for each id, or for each thread if `ids` is null. That of an unknown id is empty.
std::vector<ThreadSnapshot> TakeSnapshots(Thread& self, Handle<Array> ids, Detail detail) {
  const size_t max_frames = detail.max_depth < 0 ? kAllFrames : detail.max_depth;
  if (!ids.is_null() && ids->length == 1 && !detail.with_synchronizers) {
    if (auto snapshot = TryTakeSnapshotAlone(self, ids->Element<int64_t>(0), max_frames)) {
      if (!detail.with_monitors) snapshot->monitors.clear();
      return {*std::move(snapshot)};
    }
  }
  const SafepointScope safepoint(self, "ThreadDump");
  const std::vector<Thread*> threads = JavaThreads();
  std::vector<ThreadSnapshot> snapshots(ids.is_null() ? threads.size() : ids->length);
  for (size_t i = 0; i < snapshots.size(); ++i) {
    Thread* thread = ids.is_null() ? threads[i] : FindThread(threads, ids->Element<int64_t>(i));
    if (thread == nullptr) continue;
    snapshots[i] = TakeSnapshot(self, *thread, max_frames);
    if (!detail.with_monitors) snapshots[i].monitors.clear();
  }
  if (detail.with_synchronizers) FindOwnedSynchronizers(self, snapshots);
  return snapshots;
}

ThrowOr<void> FillThreadInfos(Thread& self, const std::vector<ThreadSnapshot>& snapshots,
                              Handle<ObjectArray> infos) {
  for (size_t i = 0; i < snapshots.size(); ++i) {
    if (snapshots[i].java_thread.is_null()) continue;
    Ref<> info = TRY(NewThreadInfo(self, snapshots[i]));
    infos->Set(i, info);
  }
  return {};
}

// Replaces each id by what `measure` says of its thread, or by -1 if there is none.
void MeasureThreads(JNIEnv* env, const int64_t* ids, int64_t* results, int32_t count,
                    FunctionRef<int64_t(const Thread&)> measure) {
  const ThreadListScope list;
  const std::vector<Thread*> threads = JavaThreads();
  for (int32_t i = 0; i < count; ++i) {
    const Thread* thread = ids[i] == 0 ? &ThreadOf(env) : FindThread(threads, ids[i]);
    results[i] = thread != nullptr ? measure(*thread) : -1;
  }
}

int64_t MeasureOne(JNIEnv* env, int64_t id, FunctionRef<int64_t(const Thread&)> measure) {
  const RunningScope running(ThreadOf(env));
  if (id == 0) return measure(ThreadOf(env));
  int64_t result;
  MeasureThreads(env, &id, &result, 1, measure);
  return result;
}

void MeasureMany(JNIEnv* env, jlongArray ids, jlongArray results,
                 FunctionRef<int64_t(const Thread&)> measure) {
  const RunningScope running(ThreadOf(env));
  Ref<Array> input = HandleOf<Array>(ids).get();
  const NoGcScope no_gc;
  MeasureThreads(env, input->data<int64_t>(no_gc), HandleOf<Array>(results)->data<int64_t>(no_gc),
                 input->length, measure);
}

}  // namespace

jint GetThreadInfo(JNIEnv* env, jlongArray ids, jint max_depth, jobjectArray infos) {
  EnterVm(env, [&](Thread& self) {
    return FillThreadInfos(self, TakeSnapshots(self, HandleOf<Array>(ids), {max_depth}),
                           HandleOf<ObjectArray>(infos));
  });
  return 0;
}

jobject DumpThreads(JNIEnv* env, jlongArray ids, jboolean with_monitors,
                    jboolean with_synchronizers, jint max_depth) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    const std::vector<ThreadSnapshot> snapshots = TakeSnapshots(
        self, HandleOf<Array>(ids), {max_depth, with_monitors != 0, with_synchronizers != 0});
    const Handle<ObjectArray> infos = TRY(NewArrayOf(self, kThreadInfo, snapshots.size()));
    TRY(FillThreadInfos(self, snapshots, infos));
    return infos.get();
  });
}

jobject FindDeadlockedThreads(JNIEnv* env, jboolean monitors_only) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    std::vector<Handle<>> threads;
    {
      const SafepointScope safepoint(self, "FindDeadlocks");
      for (const Deadlock& deadlock : FindDeadlocks(!monitors_only)) {
        for (Thread* thread : deadlock) {
          threads.push_back(NewHandle(self, Decode(thread->java_thread)));
        }
      }
    }
    if (threads.empty()) return nullptr;
    return TRY(ToArray(self, threads, "java/lang/Thread")).get();
  });
}

jobject FindMonitorDeadlockedThreads(JNIEnv* env) { return FindDeadlockedThreads(env, JNI_TRUE); }

jlong GetThreadTime(JNIEnv* env, jlong id, jboolean with_system_time) {
  return MeasureOne(env, id,
                    [&](const Thread& thread) { return CpuNanos(thread, with_system_time); });
}

jlong GetThreadCpuTime(JNIEnv* env, jlong id) { return GetThreadTime(env, id, JNI_TRUE); }

void GetThreadTimes(JNIEnv* env, jlongArray ids, jlongArray times, jboolean with_system_time) {
  MeasureMany(env, ids, times,
              [&](const Thread& thread) { return CpuNanos(thread, with_system_time); });
}

jlong GetThreadAllocation(JNIEnv* env, jlong id) {
  return MeasureOne(env, id, [](const Thread& thread) { return thread.tlab.allocated_bytes(); });
}

void GetThreadAllocations(JNIEnv* env, jlongArray ids, jlongArray sizes) {
  MeasureMany(env, ids, sizes, [](const Thread& thread) { return thread.tlab.allocated_bytes(); });
}

jlong GetTotalAllocation(JNIEnv* env) {
  const RunningScope running(ThreadOf(env));
  return TotalAllocatedBytes();
}

jint GetInternalThreadTimes(JNIEnv* env, jobjectArray names, jlongArray times) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<jint> {
    Ref<Array> results = HandleOf<Array>(times).get();
    std::vector<std::string> found;
    {
      const ThreadListScope list;
      ForEachThread([&](Thread& thread) {
        if (!thread.is_internal || std::ssize(found) == results->length) return;
        results->Element<int64_t>(found.size()) = CpuNanos(thread);
        found.emplace_back(thread.internal_name);
      });
    }
    for (size_t i = 0; i < found.size(); ++i) {
      TRY(SetString(self, HandleOf<ObjectArray>(names), i, found[i]));
    }
    return static_cast<jint>(found.size());
  });
}

int CountInternalThreads() {
  const ThreadListScope list;
  int count = 0;
  ForEachThread([&](Thread& thread) { count += thread.is_internal; });
  return count;
}

void ResetContention(int64_t id, bool counts_too) {
  const ThreadListScope list;
  ForEachThread([&](Thread& thread) {
    if (id != 0 && JavaThreadId(thread) != id) return;
    thread.blocked_nanos = thread.waited_nanos = 0;
    if (counts_too) thread.blocked_count = thread.waited_count = 0;
  });
}

}  // namespace siphon::management
