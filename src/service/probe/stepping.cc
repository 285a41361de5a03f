// Breakpoints, stepping and tracing.
//
// A breakpoint marks the instructions that it names, in classes that are linked now or later. One
// thread at a time is stopped; the others run on, and pass breakpoints meanwhile. A step may take
// any time, as over a call that waits, so several threads can each have one under way.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "classfile/bytecodes.h"
#include "debugging/control.h"
#include "interpreter/tracing.h"
#include "runtime/loading/loading.h"
#include "runtime/redefinition/versions.h"
#include "service/probe/pause.h"
#include "service/probe/places.h"
#include "service/probe/step_record.h"
#include "service/probe/values.h"
#include "service/process.h"
#include "thread/continuation.h"
#include "thread/vm_events.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostBreakpoints = 32;
// For so long after a step has begun, other threads wait at breakpoints to see whether it ends.
// Else a busy breakpoint would take each step away from the thread that is being watched.
constexpr int64_t kShortStepNanos = 300 * kNanosPerMilli;

struct Breakpoint {
  std::string text;
  Place place;
  bool traces;  // Reports each instruction of the method, and never stops.
  const char* state = nullptr;
  int64_t state_classes = -1;  // How many had been loaded when that was found.
};

enum class Command : uint32_t { kStay, kInto, kOver, kOut, kContinue };
constexpr char kCommandNames[][12] = {"breakpoint", "into", "over", "out", "continue"};

// The classes of marked methods stay loaded.
class MarkSet {
 public:
  explicit MarkSet(MarkedFor reach) : reach_(reach) {}

  void Add(Method& method, FunctionRef<bool(int bci)> is_wanted) {
    const Code& code = *method.code;
    for (int bci = 0; bci < code.length; bci = Instruction(code.bytes(), bci).next_bci()) {
      if (!is_wanted(bci) || !marks_.emplace(&method, bci).second) continue;
      FetchAdd(method.version()->owner->pins, 1U);
      AddMark(method, bci, reach_);
    }
  }

  bool Has(const Frame& frame) const { return marks_.contains({frame.method, frame.bci}); }

  void Clear() {
    for (const auto& [method, bci] : std::exchange(marks_, {})) {
      RemoveMark(*method, bci, reach_);
      FetchAdd(method->version()->owner->pins, -1U);
    }
  }

 private:
  MarkedFor reach_;
  std::set<std::pair<Method*, int>> marks_;
};

struct PendingStep {
  Command command;
  bool enters_library;
  size_t depth;            // Of the frame in which it began.
  const Method* method;    // Of that frame.
  NarrowRef* java_thread;  // A global handle.
  int traced_id = 0;       // Of the platform thread on which it began, if it needs tracing.
  MarkSet marks{MarkedFor::kInterpretedFrames};

  bool EndsAt(const Method& at, size_t at_depth) const {
    const bool is_foreign = IsInLibrary(at.holder) || at.Has(Method::kHidden);
    // A breakpoint may have stopped the thread in the library.
    if (is_foreign && !enters_library && (&at != method || at_depth != depth)) return false;
    if (command == Command::kInto) return true;
    return command == Command::kOver ? at_depth <= depth : at_depth < depth;
  }
};

// It changes at a safepoint.
struct Requests {
  std::vector<Breakpoint> breakpoints;
  MarkSet stops{MarkedFor::kEveryCall};
  MarkSet traces{MarkedFor::kEveryCall};
  std::map<int64_t, PendingStep> steps;  // By the id of a java.lang.Thread.
  int64_t last_step_nanos = 0;
};
constinit Requests* requests = nullptr;

// Of the one thread that is stopped.
struct Stopped {
  uint32_t is_taken = 0;  // Futex.
  uint32_t command = 0;   // Futex.
  bool enters_library = false;
};
constinit Stopped seat;

bool IsStopped() { return LoadAcquire(seat.is_taken) != 0 && LoadAcquire(seat.command) == 0; }

int64_t CurrentId(const Thread& thread) {
  Ref<> current = Decode(thread.current_thread);
  return current != nullptr ? current->At<int64_t>(core.offsets.thread_id) : 0;
}

bool IsNamed(const Class& klass) {
  return requests != nullptr &&
         std::ranges::any_of(requests->breakpoints,
                             [&](const Breakpoint& next) { return next.place.MayBeIn(klass); });
}

// The next five are called at a safepoint.

void MarkBreakpointsIn(const Class& klass) {
  if (klass.state == ClassState::kLoaded || requests == nullptr) return;
  for (const Breakpoint& breakpoint : requests->breakpoints) {
    if (!breakpoint.place.MayBeIn(klass)) continue;
    for (Method& declared : klass.methods) {
      Method& method = CurrentMethod(declared);
      breakpoint.place.ForEachStart(method, [&](int start) {
        (breakpoint.traces ? requests->traces : requests->stops).Add(method, [&](int bci) {
          return breakpoint.traces || bci == start;
        });
      });
    }
  }
}

void UpdateTracing() {
  std::set<int> traced;
  for (const auto& [id, step] : requests->steps) {
    if (step.traced_id != 0) traced.insert(step.traced_id);
  }
  PrepareTracing(Tracer::kInspector, !traced.empty());
  ForEachThread([&](Thread& thread) {
    SetTraced(thread, Tracer::kInspector, traced.contains(thread.os_id));
  });
}

// A step that passes over calls waits in the frames that exist, so the calls run at full speed.
void BeginStep(Thread& self, const Frame& frame, Command command) {
  const bool is_call = IsInvoke(Instruction(frame.method->code->bytes(), frame.bci).op());
  const bool passes_calls = command == Command::kOut || (command == Command::kOver && is_call);
  PendingStep step = {command,
                      seat.enters_library,
                      DepthOf(self, frame),
                      frame.method,
                      NewGlobalHandle(Decode(self.current_thread)),
                      passes_calls ? 0 : self.os_id};
  const JavaStack stack(self);
  AbandonFrames(stack);
  std::set<const Method*> seen;
  stack.ForEachActivation([&](const Activation& activation) {
    if (activation.method->code != nullptr && seen.insert(activation.method).second) {
      step.marks.Add(*activation.method, [](int /*bci*/) { return true; });
    }
    return true;
  });
  requests->steps.emplace(CurrentId(self), std::move(step));
  requests->last_step_nanos = MonotonicNanos();
  UpdateTracing();
}

void EndSteps(FunctionRef<bool(int64_t id, Ref<> java_thread)> is_chosen) {
  if (requests == nullptr) return;
  for (auto at = requests->steps.begin(); at != requests->steps.end();) {
    PendingStep& step = at->second;
    if (!is_chosen(at->first, Decode(*step.java_thread))) {
      ++at;
      continue;
    }
    step.marks.Clear();
    DeleteGlobalHandle(step.java_thread);
    at = requests->steps.erase(at);
  }
  UpdateTracing();
}

// A thread may end, or leave Java code, in the middle of a step.
bool IsLost(int64_t /*id*/, Ref<> java_thread) {
  if (java_thread == nullptr) return true;
  if (IsVirtualThread(java_thread)) return StateOfVirtual(java_thread) == VirtualState::kTerminated;
  const Thread* thread = NativeThreadOf(java_thread);
  return thread == nullptr || FrameWalker(*thread).done();
}

void OnClassPrepared(Thread& self, Class* klass) {
  if (!IsNamed(*klass)) return;
  const SafepointScope safepoint(self, "Inspector");
  MarkBreakpointsIn(*klass);
  AbandonCodeOfHeldMethods();
}

// `after` is null for a trace.
void Report(Thread& self, const char* after) {
  Json out;
  out.Object(nullptr, [&] {
    out.Text("event", after != nullptr ? "step" : "trace");
    WriteStep(out, self, after != nullptr);
    if (after == nullptr) return;
    out.Text("after", after);
    out.Number("atMillis", UptimeNanos() / kNanosPerMilli);
  });
  SendEvent(self, out);
}

// The caller has taken the seat.
void Stop(Thread& self, const Frame& frame, Command after) {
  {
    const SafepointScope safepoint(self, "Inspector");
    EndSteps([&](int64_t id, Ref<> /*java_thread*/) { return id == CurrentId(self); });
  }
  Report(self, kCommandNames[static_cast<int>(after)]);
  {
    const BlockedScope blocked(self);
    while (LoadAcquire(seat.command) == 0) FutexWait(seat.command, 0);
  }
  const SafepointScope safepoint(self, "Inspector");
  const auto command = static_cast<Command>(std::exchange(seat.command, 0));
  if (command != Command::kContinue && requests != nullptr) BeginStep(self, frame, command);
  StoreRelease(seat.is_taken, 0U);
  FutexWake(seat.is_taken);
}

const PendingStep* StepThatEndsAt(const Thread& self, const Frame& frame) {
  const auto found = requests->steps.find(CurrentId(self));
  if (found == requests->steps.end()) return nullptr;
  return found->second.EndsAt(*frame.method, DepthOf(self, frame)) ? &found->second : nullptr;
}

void BeforeInstruction(Thread& self, InstructionEvent& event) {
  if (requests == nullptr || event.diversion) return;
  const Frame frame = FrameWalker(self).frame();
  if (requests->traces.Has(frame)) return Report(self, nullptr);
  while (requests != nullptr) {
    const PendingStep* step = StepThatEndsAt(self, frame);
    if (step == nullptr && !requests->stops.Has(frame)) return;
    const bool is_stepping = requests->steps.contains(CurrentId(self));
    const int64_t patience = is_stepping || requests->steps.empty()
                                 ? 0
                                 : requests->last_step_nanos + kShortStepNanos - MonotonicNanos();
    if (uint32_t free = 0; patience <= 0 && CompareAndSwap(seat.is_taken, free, 1U)) {
      return Stop(self, frame, step != nullptr ? step->command : Command::kStay);
    }
    const bool is_taken = LoadAcquire(seat.is_taken) != 0;
    if (step == nullptr && is_taken) return;
    // A step that has ended is not lost: its thread waits for its turn.
    const BlockedScope blocked(self);
    FutexWait(seat.is_taken, is_taken ? 1 : 0, kShortStepNanos / 16);
  }
}

void Give(Command command) {
  StoreRelease(seat.command, static_cast<uint32_t>(command));
  FutexWake(seat.command);
}

std::vector<const Class*> ClassesNamedBy(FunctionRef<bool(const Class&)> is_named) {
  std::vector<const Class*> named;  // Marking takes locks that the walk rules out.
  ForEachClass([&](const Class& klass) {
    if (is_named(klass)) named.push_back(&klass);
  });
  return named;
}

const char* StateOf(const Place& place) {
  const auto named = ClassesNamedBy([&](const Class& klass) { return place.MayBeIn(klass); });
  bool is_found = false;
  for (const Class* klass : named) {
    for (Method& method : klass->methods) {
      place.ForEachStart(CurrentMethod(method), [&](int /*bci*/) { is_found = true; });
    }
  }
  if (is_found) return "set";
  if (named.empty()) return "no such class is loaded";
  return place.is_line() ? "no loaded code is at this line" : "no such method has bytecode";
}

}  // namespace

void SetBreakpoint(const Request& request) {
  const bool traces = request.Number("trace") != 0;
  const std::string_view text = request.Text("at");
  const std::optional<Place> place = Place::Parse(text);
  if (!place || (traces && place->is_line())) {
    return request.Fail(traces ? "Name a method as Class.method."
                               : "Name a place as Class.method or Class:line.");
  }
  const Pause stopped(request);
  if (requests == nullptr) requests = new Requests();
  std::vector<Breakpoint>& all = requests->breakpoints;
  std::erase_if(all, [&](const Breakpoint& old) { return old.text == text; });
  if (all.size() == kMostBreakpoints) return request.Fail("There are too many breakpoints.");
  if (request.Number("on", 1) != 0) all.push_back({std::string(text), *place, traces});
  if (all.empty() && requests->steps.empty() && seat.is_taken == 0) {
    return EndStepping(request.self);
  }
  vm_events.instruction.Subscribe(BeforeInstruction);
  vm_events.class_prepared.Subscribe(OnClassPrepared);
  requests->stops.Clear();
  requests->traces.Clear();
  for (const Class* klass : ClassesNamedBy(&IsNamed)) MarkBreakpointsIn(*klass);
  AbandonCodeOfHeldMethods();
}

void DescribeStepping(const Request& request) {
  if (requests != nullptr && !requests->steps.empty()) {
    const SafepointScope safepoint(request.self, "Inspector");
    EndSteps(&IsLost);
  }
  Requests none;
  Requests& now = requests != nullptr ? *requests : none;
  const bool is_leaving = LoadAcquire(seat.command) != 0;
  Json& out = request.out;
  out.Text("state", IsStopped()                        ? "stopped"
                    : is_leaving || !now.steps.empty() ? "stepping"
                                                       : "running");
  out.Array("breakpoints", [&] {
    for (const Breakpoint& breakpoint : now.breakpoints) out.Text(nullptr, breakpoint.text);
  });
  out.Array("states", [&] {
    const auto classes = static_cast<int64_t>(GetClassCounts().loaded);
    for (Breakpoint& breakpoint : now.breakpoints) {
      if (std::exchange(breakpoint.state_classes, classes) != classes) {
        breakpoint.state = StateOf(breakpoint.place);
      }
      out.Text(nullptr, breakpoint.state);
    }
  });
  out.Array("stepping", [&] {
    for (const auto& [id, step] : now.steps) {
      if (Ref<> java_thread = Decode(*step.java_thread)) out.Text(nullptr, ThreadName(java_thread));
    }
  });
}

void Step(const Request& request) {
  const auto* name = std::ranges::find(kCommandNames, request.Text("how"));
  if (name == kCommandNames || name == std::end(kCommandNames)) {
    return request.Fail("Step into, over or out, or continue.");
  }
  const auto command = static_cast<Command>(name - kCommandNames);
  const Pause stopped(request);
  const bool continues = command == Command::kContinue;
  if (requests == nullptr || (!IsStopped() && (!continues || requests->steps.empty()))) {
    return request.Fail("No thread is stopped.");
  }
  const bool leaves_steps = IsStopped() && !requests->steps.empty();
  if (continues && requests->breakpoints.empty() && !leaves_steps) return EndStepping(request.self);
  if (!IsStopped()) return EndSteps([](int64_t /*id*/, Ref<> /*java_thread*/) { return true; });
  seat.enters_library = request.Number("library") != 0;
  Give(command);
}

void EndStepping(Thread& self) {
  if (requests == nullptr) return;
  const SafepointScope safepoint(self, "Inspector");
  vm_events.instruction.Unsubscribe(BeforeInstruction);
  vm_events.class_prepared.Unsubscribe(OnClassPrepared);
  if (seat.is_taken != 0) Give(Command::kContinue);
  EndSteps([](int64_t /*id*/, Ref<> /*java_thread*/) { return true; });
  requests->stops.Clear();
  requests->traces.Clear();
  delete std::exchange(requests, nullptr);
}

}  // namespace siphon::probe
