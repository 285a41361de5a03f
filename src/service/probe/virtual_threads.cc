// Virtual threads, grouped by their stacks.
#include "service/probe/virtual_threads.h"

#include <algorithm>
#include <unordered_map>

#include "codegen/switching.h"
#include "heap/heap.h"
#include "heap/spaces.h"
#include "service/probe/frames.h"
#include "service/probe/heap_walk.h"
#include "service/probe/values.h"
#include "service/thread_snapshot.h"

namespace siphon::probe {
namespace {

constexpr size_t kGroupsShown = 200;
constexpr size_t kFramesShown = 64;
// A thread may be gone when the walk ends, so a group is described on the way: the first thousand
// at once, and the others if they grow.
constexpr size_t kGroupsDescribedAtOnce = 1000;
constexpr size_t kThreadsOfLateGroup = 8;

struct Group {
  size_t count = 0;
  bool is_mounted = false;
  Json example;  // The members of an object.
};

void WriteExample(Json& out, Thread& self, Ref<> thread, const VirtualStack& stack) {
  const HandleScope scope(self);
  const ThreadSnapshot snapshot = TakeSnapshot(self, thread, stack);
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

uint64_t Mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

class Groups {
 public:
  void Add(Thread& self, Ref<> thread) {
    const auto state = static_cast<int32_t>(StateOfVirtual(thread));
    if (VirtualState{state} == VirtualState::kNew ||
        VirtualState{state} == VirtualState::kTerminated) {
      return;
    }
    if (WasCountedYoung(thread)) return;
    ++threads_;
    const VirtualStack stack(thread);
    // Each that is mounted stands alone, with its carrier.
    const bool is_mounted = stack.carrier() != nullptr;
    Group& group =
        groups_[is_mounted ? Mix(0, threads_) : Mix(HashOfMethods(thread, stack), state)];
    group.is_mounted = is_mounted;
    const bool is_due = ++group.count >= kThreadsOfLateGroup || is_mounted ||
                        groups_.size() <= kGroupsDescribedAtOnce;
    if (is_due && group.example.text().empty()) WriteExample(group.example, self, thread, stack);
  }

  size_t threads() const { return threads_; }
  size_t size() const { return groups_.size(); }

  std::vector<const Group*> Largest() const {
    std::vector<const Group*> all;
    for (const auto& [hash, group] : groups_) {
      if (!group.example.text().empty()) all.push_back(&group);
    }
    std::ranges::sort(all, std::greater(), [](const Group* group) {
      return std::pair(group->is_mounted, group->count);
    });
    all.resize(std::min(all.size(), kGroupsShown));
    return all;
  }

 private:
  // The walk may meet a thread again that was promoted meanwhile.
  bool WasCountedYoung(Ref<> thread) {
    const auto id = thread->At<uint64_t>(core.offsets.thread_id);
    const uint64_t bit = uint64_t{1} << id % 64;
    if (IsYoung(Encode(thread))) return young_ids_[id / 64] |= bit, false;
    if (CollectionCount() == collections_) return false;
    const auto found = young_ids_.find(id / 64);
    return found != young_ids_.end() && (found->second & bit) != 0;
  }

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
  std::unordered_map<uint64_t, uint64_t> young_ids_;  // A bit for each.
  int64_t collections_ = CollectionCount();
  size_t threads_ = 0;
};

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
  Groups groups;
  const auto visit = [&](Ref<> object, Pause& /*stopped*/) {
    if (IsVirtualThread(object)) groups.Add(request.self, object);
  };
  if (HasVirtualThreads() && !WalkHeap(
                                 request, [&] { groups = {}; }, visit))
    return;
  Json& out = request.out;
  out.Number("count", groups.threads());
  out.Number("groupCount", groups.size());
  out.Array("groups", [&] {
    for (const Group* group : groups.Largest()) {
      out.Object(nullptr, [&] {
        out.Number("count", group->count);
        out.Raw(nullptr, group->example.text());
      });
    }
  });
}

}  // namespace siphon::probe
