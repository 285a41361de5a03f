// Virtual threads, grouped by their stacks.
#include "service/probe/virtual_threads.h"

#include <algorithm>
#include <unordered_map>

#include "codegen/switching.h"
#include "heap/inspection.h"
#include "service/probe/frames.h"
#include "service/probe/object_graph.h"
#include "service/probe/request.h"
#include "service/probe/values.h"
#include "service/thread_snapshot.h"

namespace siphon::probe {
namespace {

constexpr size_t kGroupsShown = 200;
constexpr size_t kFramesShown = 64;
constexpr size_t kThreadsPerReport = 1 << 14;

struct Group {
  NarrowRef example;
  size_t count = 0;
  bool is_mounted = false;
};

uint64_t Mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

class Groups {
 public:
  void Add(Ref<> thread) {
    const auto state = static_cast<int32_t>(StateOfVirtual(thread));
    if (VirtualState{state} == VirtualState::kNew ||
        VirtualState{state} == VirtualState::kTerminated) {
      return;
    }
    ++threads_;
    const VirtualStack stack(thread);
    // Each that is mounted stands alone, with its carrier.
    const bool is_mounted = stack.carrier() != nullptr;
    Group& group =
        groups_[is_mounted ? thread.address() : Mix(HashOfMethods(thread, stack), state)];
    group = {Encode(thread), group.count + 1, is_mounted};
  }

  size_t threads() const { return threads_; }

  std::vector<Group> Sorted() const {
    std::vector<Group> all;
    for (const auto& [hash, group] : groups_) all.push_back(group);
    std::ranges::sort(all, std::greater(),
                      [](const Group& group) { return std::pair(group.is_mounted, group.count); });
    return all;
  }

 private:
  // Threads that run the same methods in different tiers belong together. But telling the methods
  // is slow, so it is done once for each stack of machine frames.
  uint64_t HashOfMethods(Ref<> thread, const VirtualStack& stack) {
    const NoGcScope no_gc;
    uint64_t of_machine = thread->klass->instance_size;
    stack.ForEachContinuation([&](Ref<> continuation) {
      for (Ref<StackChunk> chunk = TailOf(continuation); chunk != nullptr;
           chunk = Decode<StackChunk>(chunk->parent.Load())) {
        ForEachFrozenFrame(*chunk.raw(no_gc), [&](const Frame& frame) {
          of_machine = Mix(Mix(of_machine, frame.pc), Address32(frame.method));
          if (frame.tier == Tier::kInterpreter) of_machine = Mix(of_machine, frame.bci);
          return true;
        });
      }
      return true;
    });
    const auto [known, is_new] = hashes_.try_emplace(of_machine, 0);
    uint64_t& hash = known->second;
    if (!is_new) return hash;
    stack.Walk([&](const JavaFrame& frame) {
      hash = Mix(Mix(hash, Address32(frame.method)), frame.bci);
      return true;
    });
    return hash;
  }

  std::unordered_map<uint64_t, Group> groups_;
  std::unordered_map<uint64_t, uint64_t> hashes_;
  size_t threads_ = 0;
};

void WriteGroup(Json& out, Thread& self, const Group& group) {
  Ref<> thread = Decode(group.example);
  const VirtualStack stack(thread);
  const ThreadSnapshot snapshot = TakeSnapshot(self, thread, stack);
  out.Number("count", group.count);
  out.Text("name", ThreadName(thread));
  out.Text("state", NameOf(snapshot.status));
  if (Ref<> blocker = snapshot.blocker.slot() != nullptr ? snapshot.blocker.get() : nullptr) {
    out.Object("lock", [&] { WriteReference(out, blocker); });
  }
  if (const Thread* carrier = stack.carrier()) {
    out.Text("carrier", ThreadName(*carrier));
    out.Number("carrierId", carrier->os_id);
    WriteCarried(out, *carrier);
  }
  out.Number("frameCount", snapshot.frames.size());
  out.Array("frames", [&] {
    for (size_t i = 0; i < std::min(snapshot.frames.size(), kFramesShown); ++i) {
      const Method& method = *snapshot.frames[i].method;
      out.Object(nullptr, [&] {
        WritePosition(out, method, snapshot.frames[i].bci);
        out.Bool("own", !IsInLibrary(method.holder));
      });
    }
  });
}

}  // namespace

const char* PinReason(const Thread& carrier) {
  switch (FindPin(carrier, *VirtualThreadEntry(carrier))) {
    case Pin::kCriticalSection:
      return "it is in a critical section";
    case Pin::kMonitor:
      return "it holds a monitor";
    case Pin::kNativeFrame:
      return "native code or the VM called it, as for a static initialiser";
    default:
      return "it waits at a monitor, or in the VM";
  }
}

void WriteCarried(Json& out, const Thread& thread) {
  if (VirtualThreadEntry(thread) == nullptr) return;
  const ThreadStatus status = StatusOf(Decode(thread.java_thread));
  out.Text("carries", ThreadName(Decode(thread.current_thread)));
  if (status != ThreadStatus::kRunnable) out.Text("pinned", PinReason(thread));
}

bool HasVirtualThreads() {
  const Class* klass = ClassOf(CoreClass::kVirtualThread);
  return klass != nullptr && klass->is_initialized();
}

void DescribeVirtualThreads(const Request& request) {
  const Pause stopped(request);
  Groups groups;
  bool is_cancelled = false;
  const size_t heap_bytes = GetHeapUsage().used;
  size_t passed_bytes = 0, seen = 0;
  if (HasVirtualThreads()) {
    ForEachObject([&](Ref<> object) {
      passed_bytes += object->Size();
      if (!IsVirtualThread(object) || is_cancelled) return;
      groups.Add(object);
      if (++seen % kThreadsPerReport == 0) is_cancelled = !ReportProgress(passed_bytes, heap_bytes);
    });
  }
  if (is_cancelled) return request.Fail(kCancelled);
  const std::vector<Group> all = groups.Sorted();
  Json& out = request.out;
  out.Number("count", groups.threads());
  out.Number("groupCount", all.size());
  out.Array("groups", [&] {
    for (size_t i = 0; i < std::min(all.size(), kGroupsShown); ++i) {
      out.Object(nullptr, [&] { WriteGroup(out, request.self, all[i]); });
    }
  });
}

}  // namespace siphon::probe
