// Breakpoints, stepping and tracing.
//
// While there is a breakpoint, the interpreter reports each instruction, and the methods that the
// breakpoints name are held in it. Everything else is compiled as usual. One thread at a time is
// stepped; the others run on, and pass breakpoints meanwhile.
#include <algorithm>
#include <charconv>

#include <utility>
#include "classfile/bytecodes.h"
#include "codegen/code_cache.h"
#include "codegen/frame.h"
#include "interpreter/tracing.h"
#include "metaspace/attributes.h"
#include "optimizer/frames.h"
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

struct Stepper {
  // Changed at a safepoint, and under `hold_lock` since compiler threads run through those.
  // So either is enough to read it.
  std::vector<Breakpoint>* breakpoints = nullptr;
  Mutex<LockRank::kBreakpoints> hold_lock;
  bool holds_all GUARDED_BY(hold_lock) =
      false;  // During a step into a call, whose callee is not known yet.
  // The thread that is stepped. It alone writes the rest, but for `command`.
  int thread_id = 0;
  bool is_stopped = false;
  uint32_t command = 0;  // Futex.
  Command last_command = Command::kStay;
  uintptr_t last_fp = 0;
  bool may_hold = false;  // Spares the compilers the lock while nobody steps.
};
constinit Stepper stepper;

bool IsHeld(const Method& method) {
  const MutexLock lock(stepper.hold_lock);
  if (stepper.breakpoints == nullptr) return false;
  return stepper.holds_all ||
         std::any_of(stepper.breakpoints->begin(), stepper.breakpoints->end(),
                     [&](const Breakpoint& breakpoint) { return breakpoint.IsIn(method); });
}

// At a safepoint. Any compiled method may have inlined one that is held, so all of them go; what is
// hot and not held is soon back.
void RetireAllCode() {
  ForEachCode([](CompiledCode& code) { RetireCode(code); });
}

void SendFramesBack(Thread& thread, FunctionRef<bool(const Method&)> is_chosen) {
  ReturnToInterpreter(thread, is_chosen);
  for (FrameWalker walker(thread); !walker.done(); walker.Next()) {
    if (walker.frame().tier == Tier::kOptimized) DeoptimizeForTool(walker.frame());
  }
}

void HoldAll(bool holds_all) {
  const MutexLock lock(stepper.hold_lock);
  stepper.holds_all = holds_all;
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
  HoldAll(false);
  StoreRelease(stepper.is_stopped, true);
  Report(self, "step", true);
  {
    const BlockedScope blocked(self);
    while (LoadAcquire(stepper.command) == 0) FutexWait(stepper.command, 0);
  }
  // No safepoint comes between these, so whoever ends the stepping sees all or none of them.
  StoreRelease(stepper.is_stopped, false);
  const auto command =
      static_cast<Command>(__atomic_exchange_n(&stepper.command, 0, __ATOMIC_SEQ_CST));
  stepper.last_command = command;
  stepper.last_fp = frame.fp;
  if (command == Command::kContinue) return StoreRelease(stepper.thread_id, 0);

  const bool is_call = IsInvoke(Instruction(frame.method->code->bytes(), frame.bci).op());
  const SafepointScope safepoint(self, "Inspector");
  SendFramesBack(self, [](const Method&) { return true; });
  if (is_call && command <= Command::kIntoLibrary && stepper.thread_id == self.os_id) {
    HoldAll(true);
    RetireAllCode();
  }
}

void BeforeInstruction(Thread& self) {
  const Frame frame = FrameWalker(self).frame();
  bool traces = false, breaks = false;
  for (const Breakpoint& breakpoint : *stepper.breakpoints) {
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
  HoldAll(false);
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
  {
    const MutexLock lock(stepper.hold_lock);
    if (stepper.breakpoints == nullptr) stepper.breakpoints = new std::vector<Breakpoint>();
    std::vector<Breakpoint>& all = *stepper.breakpoints;
    std::erase_if(all, [&](const Breakpoint& old) { return old.text == breakpoint.text; });
    if (all.size() == kMostBreakpoints) return request.Fail("There are too many breakpoints.");
    if (request.Number("on", 1) != 0) all.push_back(breakpoint);
  }
  if (stepper.breakpoints->empty() && stepper.thread_id == 0) return EndStepping(request.self);
  StoreRelease(stepper.may_hold, true);
  vm_events.instruction.Subscribe(BeforeInstruction);
  UpdateInstructionEvents();
  RetireAllCode();
  ForEachThread([](Thread& thread) { SendFramesBack(thread, &IsHeld); });
}

void DescribeStepping(const Request& request) {
  const SafepointScope safepoint(request.self, "Inspector");
  ForgetLostThread();
  const bool is_stopped = stepper.is_stopped && stepper.command == 0;
  Json& out = request.out;
  out.Text("state", is_stopped ? "stopped" : stepper.thread_id != 0 ? "stepping" : "running");
  out.Array("breakpoints", [&] {
    if (stepper.breakpoints == nullptr) return;
    for (const Breakpoint& breakpoint : *stepper.breakpoints) out.Text(nullptr, breakpoint.text);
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
  if (command == Command::kContinue && stepper.breakpoints->empty())
    return EndStepping(request.self);
  Give(command);
}

void EndStepping(Thread& self) {
  const SafepointScope safepoint(self, "Inspector");
  if (stepper.breakpoints == nullptr) return;
  vm_events.instruction.Unsubscribe(BeforeInstruction);
  UpdateInstructionEvents();
  StoreRelease(stepper.may_hold, false);
  if (stepper.is_stopped) {
    Give(Command::kContinue);
  } else {
    stepper.thread_id = 0;
  }
  const MutexLock lock(stepper.hold_lock);
  stepper.holds_all = false;
  delete std::exchange(stepper.breakpoints, nullptr);
}

bool HoldsInInterpreter(const Method& method) {
  return LoadAcquire(stepper.may_hold) && IsHeld(method);
}

}  // namespace siphon::probe
