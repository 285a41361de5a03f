// Breakpoints, stepping and tracing.
//
// A breakpoint marks the instructions that it names, in classes that are linked now or later. One
// thread at a time is stepped; the others run on, and pass breakpoints meanwhile.
#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "classfile/bytecodes.h"
#include "debugging/control.h"
#include "interpreter/tracing.h"
#include "metaspace/attributes.h"
#include "runtime/loading/loading.h"
#include "service/probe/probe.h"
#include "service/probe/request.h"
#include "service/probe/step_record.h"
#include "service/probe/values.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostBreakpoints = 32;

struct Breakpoint {
  std::string text;        // "pkg.Class.method" or "pkg.Class:line"
  std::string class_name;  // In internal form.
  std::string method_name;
  int line = 0;
  bool traces = false;  // Reports each instruction of the method, and never stops.

  // The package may be left out. A line may belong to a nested class.
  bool NamesClass(std::string_view name) const {
    if (class_name.find('/') == std::string::npos) name.remove_prefix(name.rfind('/') + 1);
    if (!name.starts_with(class_name)) return false;
    return name.size() == class_name.size() || (line != 0 && name[class_name.size()] == '$');
  }

  // Whether the line starts at `bci`, or anywhere in the method if that is negative.
  bool HasLineAt(const Method& method, int bci) const {
    bool found = false;
    ForEachAttribute(method.code->attributes, AttributeKind::kLineNumberTable, [&](Bytes table) {
      for (size_t at = 2; at + 4 <= table.size(); at += 4) {
        found |= ReadU2(&table[at + 2]) == line && (bci < 0 || ReadU2(&table[at]) == bci);
      }
    });
    return found;
  }

  bool IsIn(const Method& method) const {
    if (method.code == nullptr || (line == 0 && method.name->view() != method_name)) return false;
    return NamesClass(method.holder->name->view()) && (line == 0 || HasLineAt(method, -1));
  }

  bool IsAt(const Method& method, int bci) const {
    return IsIn(method) && (line != 0 ? HasLineAt(method, bci) : bci == 0);
  }
};

enum class Command : uint32_t { kStay, kInto, kIntoLibrary, kOver, kOut, kContinue };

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

// It changes at a safepoint.
struct Requests {
  std::vector<Breakpoint> breakpoints;
  MarkSet of_breakpoints{MarkedFor::kEveryCall};
  MarkSet of_step{MarkedFor::kInterpretedFrames};
};

struct Stepper {
  Requests* requests = nullptr;
  // The thread that is stepped. It alone writes the rest, but for `command`.
  int thread_id = 0;
  bool is_stopped = false;
  uint32_t command = 0;  // Futex.
  Command last_command = Command::kStay;
  uintptr_t last_fp = 0;
};
constinit Stepper stepper;

bool IsNamed(const Class& klass) {
  return stepper.requests != nullptr &&
         std::ranges::any_of(stepper.requests->breakpoints, [&](const Breakpoint& breakpoint) {
           return breakpoint.NamesClass(klass.name->view());
         });
}

// The next three are called at a safepoint.

void MarkBreakpointsIn(const Class& klass) {
  if (klass.state == ClassState::kLoaded || !IsNamed(klass)) return;
  for (Method& method : klass.methods) {
    for (const Breakpoint& breakpoint : stepper.requests->breakpoints) {
      if (!breakpoint.IsIn(method)) continue;
      stepper.requests->of_breakpoints.Add(
          method, [&](int bci) { return breakpoint.traces || breakpoint.IsAt(method, bci); });
    }
  }
}

// A step that passes over calls waits in the frames that exist, so the calls run at full speed.
void BeginStep(Thread& self, bool passes_calls) {
  const JavaStack stack(self);
  AbandonFrames(stack);
  PrepareTracing(Tracer::kInspector, !passes_calls);
  SetTraced(self, Tracer::kInspector, !passes_calls);
  std::set<const Method*> seen;
  stack.ForEachActivation([&](const Activation& activation) {
    if (activation.method->code != nullptr && seen.insert(activation.method).second) {
      stepper.requests->of_step.Add(*activation.method, [](int /*bci*/) { return true; });
    }
    return true;
  });
}

void EndStep() {
  ForEachThread([](Thread& thread) { SetTraced(thread, Tracer::kInspector, false); });
  PrepareTracing(Tracer::kInspector, false);
  if (stepper.requests != nullptr) stepper.requests->of_step.Clear();
}

void OnClassPrepared(Thread& self, Class* klass) {
  if (!IsNamed(*klass)) return;
  const SafepointScope safepoint(self, "Inspector");
  MarkBreakpointsIn(*klass);
  AbandonCodeOfHeldMethods();
}

bool EndsStep(const Frame& frame) {
  switch (stepper.last_command) {
    case Command::kInto:
      return frame.fp >= stepper.last_fp ||
             (!IsInLibrary(frame.method->holder) && !frame.method->Has(Method::kHidden));
    case Command::kOver:
      return frame.fp >= stepper.last_fp;
    case Command::kOut:
      return frame.fp > stepper.last_fp;
    default:
      return true;
  }
}

void Report(Thread& self, const char* event, bool surroundings) {
  Json out;
  out.Object(nullptr, [&] {
    out.Text("event", event);
    WriteStep(out, self, surroundings);
  });
  SendEvent(self, out);
}

void Stop(Thread& self, const Frame& frame) {
  StoreRelease(stepper.is_stopped, true);
  Report(self, "step", true);
  {
    const BlockedScope blocked(self);
    while (LoadAcquire(stepper.command) == 0) FutexWait(stepper.command, 0);
  }
  const SafepointScope safepoint(self, "Inspector");
  EndStep();
  stepper.is_stopped = false;
  const auto command = static_cast<Command>(std::exchange(stepper.command, 0));
  stepper.last_command = command;
  stepper.last_fp = frame.fp;
  if (command == Command::kContinue || stepper.requests == nullptr) {
    stepper.thread_id = 0;
    return;
  }
  const bool is_call = IsInvoke(Instruction(frame.method->code->bytes(), frame.bci).op());
  BeginStep(self, command == Command::kOut || (command == Command::kOver && is_call));
}

void BeforeInstruction(Thread& self, InstructionEvent& event) {
  if (stepper.requests == nullptr || event.diversion) return;
  const Frame frame = FrameWalker(self).frame();
  bool traces = false, breaks = false;
  for (const Breakpoint& breakpoint : stepper.requests->breakpoints) {
    traces |= breakpoint.traces && breakpoint.IsIn(*frame.method);
    breaks |= !breakpoint.traces && breakpoint.IsAt(*frame.method, frame.bci);
  }
  if (traces) return Report(self, "trace", false);
  if (LoadAcquire(stepper.thread_id) == self.os_id) {
    if (breaks || EndsStep(frame)) Stop(self, frame);
  } else if (int nobody = 0; breaks && CompareAndSwap(stepper.thread_id, nobody, self.os_id)) {
    Stop(self, frame);
  }
}

void Give(Command command) {
  StoreRelease(stepper.command, static_cast<uint32_t>(command));
  FutexWake(stepper.command);
}

// At a safepoint. A thread may end, or leave Java code, in the middle of a step.
void ForgetLostThread() {
  if (stepper.thread_id == 0 || stepper.is_stopped) return;
  bool is_lost = true;
  ForEachThread([&](Thread& thread) {
    if (thread.os_id == stepper.thread_id && !FrameWalker(thread).done()) is_lost = false;
  });
  if (!is_lost) return;
  stepper.thread_id = 0;
  EndStep();
}

bool Parse(std::string_view text, Breakpoint& result) {
  const size_t split = text.find_last_of(".:");
  if (split == std::string_view::npos || split == 0 || split + 1 == text.size()) return false;
  result.text = text;
  result.class_name = text.substr(0, split);
  std::replace(result.class_name.begin(), result.class_name.end(), '.', '/');
  if (text[split] == '.') {
    result.method_name = text.substr(split + 1);
    return true;
  }
  const char* end = std::from_chars(&text[split + 1], text.end(), result.line).ptr;
  return end == text.end() && result.line > 0 && !result.traces;
}

}  // namespace

void SetBreakpoint(const Request& request) {
  Breakpoint breakpoint;
  breakpoint.traces = request.Number("trace") != 0;
  if (!Parse(request.Text("at"), breakpoint)) {
    return request.Fail(breakpoint.traces ? "Name a method as Class.method."
                                          : "Name a place as Class.method or Class:line.");
  }
  const SafepointScope safepoint(request.self, "Inspector");
  if (stepper.requests == nullptr) stepper.requests = new Requests();
  std::vector<Breakpoint>& all = stepper.requests->breakpoints;
  std::erase_if(all, [&](const Breakpoint& old) { return old.text == breakpoint.text; });
  if (all.size() == kMostBreakpoints) return request.Fail("There are too many breakpoints.");
  if (request.Number("on", 1) != 0) all.push_back(breakpoint);
  if (all.empty() && stepper.thread_id == 0) return EndStepping(request.self);
  vm_events.instruction.Subscribe(BeforeInstruction);
  vm_events.class_prepared.Subscribe(OnClassPrepared);
  stepper.requests->of_breakpoints.Clear();
  std::vector<const Class*> named;  // Marking takes locks that the walk rules out.
  ForEachClass([&](const Class& klass) {
    if (IsNamed(klass)) named.push_back(&klass);
  });
  for (const Class* klass : named) MarkBreakpointsIn(*klass);
  AbandonCodeOfHeldMethods();
}

void DescribeStepping(const Request& request) {
  const SafepointScope safepoint(request.self, "Inspector");
  ForgetLostThread();
  const bool is_stopped = stepper.is_stopped && stepper.command == 0;
  Json& out = request.out;
  out.Text("state", is_stopped ? "stopped" : stepper.thread_id != 0 ? "stepping" : "running");
  out.Array("breakpoints", [&] {
    if (stepper.requests == nullptr) return;
    for (const Breakpoint& breakpoint : stepper.requests->breakpoints)
      out.Text(nullptr, breakpoint.text);
  });
}

void Step(const Request& request) {
  const std::string_view how = request.Text("how");
  const Command into = request.Number("library") != 0 ? Command::kIntoLibrary : Command::kInto;
  const Command command = how == "into"       ? into
                          : how == "over"     ? Command::kOver
                          : how == "out"      ? Command::kOut
                          : how == "continue" ? Command::kContinue
                                              : Command::kStay;
  if (command == Command::kStay) return request.Fail("Step into, over or out, or continue.");
  const SafepointScope safepoint(request.self, "Inspector");
  if (!stepper.is_stopped || stepper.command != 0) return request.Fail("No thread is stopped.");
  if (command == Command::kContinue && stepper.requests->breakpoints.empty())
    return EndStepping(request.self);
  Give(command);
}

void EndStepping(Thread& self) {
  const SafepointScope safepoint(self, "Inspector");
  if (stepper.requests == nullptr) return;
  vm_events.instruction.Unsubscribe(BeforeInstruction);
  vm_events.class_prepared.Unsubscribe(OnClassPrepared);
  if (stepper.is_stopped) {
    Give(Command::kContinue);
  } else {
    stepper.thread_id = 0;
  }
  EndStep();
  stepper.requests->of_breakpoints.Clear();
  delete std::exchange(stepper.requests, nullptr);
}

}  // namespace siphon::probe
