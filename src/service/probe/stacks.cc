// Threads, and the frames on their stacks.
#include <dlfcn.h>

#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "metaspace/core_classes.h"
#include "optimizer/frames.h"
#include "service/probe/frames.h"
#include "service/probe/native_stack.h"
#include "service/probe/pause.h"
#include "service/probe/values.h"
#include "service/probe/virtual_threads.h"
#include "service/process.h"
#include "service/thread_snapshot.h"

namespace siphon::probe {
namespace {

// Of a deeper stack, the middle is left out.
constexpr size_t kNewestShown = 100;
constexpr size_t kOldestShown = 20;

// One past the frame's first argument.
uintptr_t EndOf(const Frame& frame) {
  return frame.fp + SlotOffset(-1, frame.method->argument_slots);
}

// Of the C frames above the newest Java frame, in which the thread waits at `blocked`.
size_t WaitingBytes(const Thread& thread, const NativeRegisters& blocked) {
  const bool is_above = thread.stack_low <= blocked.sp && blocked.sp < thread.anchor.sp;
  return is_above ? thread.anchor.sp - blocked.sp : 0;
}

void WriteObstacle(Json& out, const ThreadSnapshot& snapshot) {
  if (snapshot.blocker.get() == nullptr) return;
  out.Object("lock", [&] { WriteReference(out, snapshot.blocker.get()); });
  Ref<> owner = snapshot.blocker_owner.get();
  // One that waits to be notified does not wait for the monitor's owner.
  const bool awaits_notice =
      snapshot.status == ThreadStatus::kWaiting || snapshot.status == ThreadStatus::kTimedWaiting;
  if (owner == nullptr || awaits_notice) return;
  out.Text("owner", ThreadName(owner));
  if (const Thread* native = NativeThreadOf(owner)) out.Number("ownerId", native->os_id);
}

void WriteHeldMonitors(Json& out, const ThreadSnapshot& snapshot) {
  for (const HeldMonitor& held : snapshot.monitors) {
    if (held.object.get() == snapshot.blocker.get()) continue;  // It has let go of it to wait.
    out.Object(nullptr, [&] {
      WriteReference(out, held.object.get());
      if (held.depth == HeldMonitor::kTakenByJni) return;
      const TraceFrame& frame = snapshot.frames[held.depth];
      out.Object("takenIn", [&] { WriteMethodName(out, *frame.method); });
    });
  }
}

void WriteThread(const Request& request, Thread& thread, const NativeRegisters& blocked) {
  Json& out = request.out;
  out.Number("threadId", thread.os_id);
  out.Text("name", ThreadName(thread));
  out.Text("state", NameOf(StatusOf(Decode(thread.java_thread))));
  out.Bool("daemon", thread.is_daemon);
  size_t frames = 0, java_bytes = 0;
  for (FrameWalker walker(thread); !walker.done(); walker.Next()) {
    ++frames;
    java_bytes += EndOf(walker.frame()) - walker.frame().sp;
  }
  out.Number("frameCount", frames);
  out.Number("javaBytes", java_bytes);
  const uintptr_t sp =
      frames != 0 ? thread.anchor.sp - WaitingBytes(thread, blocked) : thread.stack_high;
  out.Number("nativeBytes", thread.stack_high - sp - java_bytes);
  out.Number("limit", thread.stack_high - thread.stack_limit);
  WriteCarried(out, thread);
  WriteObstacle(out, TakeSnapshot(request.self, thread, 0, StackPart::kCurrent));
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    out.Object("top", [&] { WritePosition(out, *frame.method, frame.bci); });
    return false;
  });
}

void WriteJavaFrames(Json& out, const Frame& frame) {
  const auto write = [&](const Method& method, int bci, bool is_inlined,
                         FunctionRef<void()> slots) {
    out.Object(nullptr, [&] {
      WritePosition(out, method, bci);
      out.Text("tier", NameOf(frame.tier));
      out.Bool("inlined", is_inlined);
      out.Number("bytes", is_inlined ? 0 : EndOf(frame) - frame.sp);
      slots();
    });
  };
  if (frame.tier != Tier::kOptimized) {
    return write(*frame.method, frame.bci, false, [&] { WriteSlots(out, frame); });
  }
  int left = 0;
  WalkInlinedMethods(frame, [&](Method* /*method*/, int /*bci*/) { return ++left != 0; });
  ReadOptimizedFrame(frame, [&](Method& method, int bci, std::span<const InspectedSlot> values) {
    write(method, bci, --left != 0, [&] { WriteSlots(out, method, bci, values); });
  });
}

// The C and C++ frames from `newest` to `end`. Their places are named later, from `all`.
void WriteNativeFrames(Json& out, const NativeRegisters& newest, size_t bytes, uintptr_t end,
                       uintptr_t end_fp, std::vector<uintptr_t>& all) {
  out.Object(nullptr, [&] {
    out.Text("tier", "c");
    out.Number("bytes", bytes);
    out.Array("calls", [&] {
      for (const uintptr_t pc : NativeCalls(newest, end, end_fp)) {
        out.Number(nullptr, all.size());
        all.push_back(pc);
      }
    });
  });
}

void WriteFrames(Json& out, Thread& thread, const NativeRegisters& blocked,
                 std::vector<uintptr_t>& native_calls) {
  struct Entry {
    Frame frame;
    bool is_called_from_vm;
  };
  std::vector<Entry> entries;
  for (FrameWalker walker(thread); !walker.done(); walker.Next()) {
    entries.push_back({walker.frame(), walker.is_called_from_vm()});
  }
  if (const size_t bytes = WaitingBytes(thread, blocked); bytes != 0 && !entries.empty()) {
    WriteNativeFrames(out, blocked, bytes, thread.anchor.sp, thread.anchor.fp, native_calls);
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i == kNewestShown && entries.size() > kNewestShown + kOldestShown) {
      i = entries.size() - kOldestShown;
      out.Object(nullptr, [&] { out.Number("skipped", i - kNewestShown); });
    }
    WriteJavaFrames(out, entries[i].frame);
    if (!entries[i].is_called_from_vm) continue;
    const uintptr_t end = i + 1 < entries.size() ? entries[i + 1].frame.sp : thread.stack_high;
    const Frame& callee = entries[i].frame;
    const NativeRegisters stub = {callee.At<uintptr_t>(sizeof end), EndOf(callee),
                                  callee.At<uintptr_t>(0)};
    WriteNativeFrames(out, stub, end - stub.sp, end, 0, native_calls);
  }
}

void WriteDeadlocks(Json& out) {
  for (const Deadlock& cycle : FindDeadlocks(true)) {
    out.Array(nullptr, [&] {
      for (const Thread* thread : cycle) out.Number(nullptr, thread->os_id);
    });
  }
}

void WriteNativeCall(Json& out, uintptr_t pc) {
  Dl_info info;
  if (dladdr(reinterpret_cast<void*>(pc - 1), &info) == 0) return;
  const char* slash = std::strrchr(info.dli_fname, '/');
  out.Text("library", slash != nullptr ? slash + 1 : info.dli_fname);
  out.Number("offset", pc - reinterpret_cast<uintptr_t>(info.dli_fbase));
  if (info.dli_sname != nullptr) out.Text("function", info.dli_sname);
}

}  // namespace

void DescribeThreads(const Request& request) {
  // Asked first, so that the pause stays short and no thread is found waiting for its end.
  std::unordered_map<int, NativeRegisters> blocked;
  {
    const ThreadListScope list;
    ForEachThread([&](Thread& thread) { blocked[thread.os_id] = {}; });
  }
  {
    const BlockedScope in_kernel(request.self);
    for (auto& [os_id, registers] : blocked) registers = WhereBlocked(os_id);
  }
  Json& out = request.out;
  Json deadlocks;
  std::unordered_set<int> written;
  out.Array("threads", [&] {
    InPauses(request, [&](Pause& stopped) {
      const size_t written_before = written.size();
      bool rests = false;
      ForEachThread([&](Thread& thread) {
        if (rests || thread.java_thread == kNullRef || written.contains(thread.os_id)) return;
        // The newest come first in the list, and later pauses must keep to that.
        if (written_before != 0 && !blocked.contains(thread.os_id)) return;
        rests = written.size() > written_before && stopped.IsTimeToRest();
        if (rests) return;
        written.insert(thread.os_id);
        out.Object(nullptr, [&] { WriteThread(request, thread, blocked[thread.os_id]); });
      });
      if (written_before == 0) WriteDeadlocks(deadlocks);
      return !rests;
    });
  });
  out.Array("deadlocks", [&] { out.Raw(nullptr, deadlocks.text()); });
  out.Bool("hasVirtual", HasVirtualThreads());
}

void DescribeStack(const Request& request) {
  Json& out = request.out;
  std::vector<uintptr_t> native_calls;
  const int os_id = static_cast<int>(request.Number("thread"));
  NativeRegisters waits_at = WhereBlocked(os_id);
  {
    const Pause stopped(request);
    Thread* found = nullptr;
    ForEachThread([&](Thread& thread) {
      if (thread.java_thread != kNullRef && thread.os_id == os_id) found = &thread;
    });
    if (found == nullptr) return request.Fail("The thread has ended.");
    // A thread that has moved meanwhile is running, or waits only for this safepoint.
    if (WhereBlocked(os_id) != waits_at) waits_at = {};
    WriteThread(request, *found, waits_at);
    out.Array("frames", [&] { WriteFrames(out, *found, waits_at, native_calls); });
    out.Array("monitors", [&] {
      WriteHeldMonitors(out, TakeSnapshot(request.self, *found, kAllFrames, StackPart::kCurrent));
    });
  }
  // The dynamic linker takes a lock, which a stopped thread might hold.
  const BlockedScope blocked(request.self);
  out.Array("nativeCalls", [&] {
    for (const uintptr_t pc : native_calls) out.Object(nullptr, [&] { WriteNativeCall(out, pc); });
  });
}

}  // namespace siphon::probe
