#include "codegen/unwind.h"

#include "codegen/abandoned_code.h"
#include "codegen/code_cache.h"
#include "codegen/exception_watch.h"
#include "codegen/method_state.h"
#include "codegen/stubs.h"
#include "codegen/switching.h"
#include "codegen/tiers.h"
#include "metaspace/held_symbol.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/dictionary.h"
#include "thread/monitors.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

Continuation GoOnInInterpreter(const Frame& frame, int bci, uintptr_t sp) {
  PointFrameAt(frame.fp, *frame.method, bci);
  return {stubs.interpreter_resume, frame.fp, sp, 0};
}

Continuation EnterHandler(Thread& self, const Frame& frame, int handler) {
  Method& method = *frame.method;
  RecordTrap(method, handler, TrapReason::kCaught);

  const uintptr_t sp = frame.fp + SlotOffset(method.code->max_locals, method.argument_slots);
  // The slot may be a dead frame's, but it lies above the unwinder's own.
  const NarrowBits exception = BitsOf(Encode(self.TakeException()));
  *reinterpret_cast<uint64_t*>(sp) = exception;
  if (frame.tier == Tier::kBaseline && !frame.code->is_abandoned && !self.is_unwinding_watched) {
    return {BaselineEntryAt(*frame.code, handler), frame.fp, sp, exception};
  }
  const Continuation next = GoOnInInterpreter(frame, handler, sp);
  if (self.is_unwinding_watched) {
    self.anchor = {next.fp, next.sp, next.pc};
    vm_events.exception_caught.Post(self, Handle<>(reinterpret_cast<NarrowRef*>(sp)));
  }
  return next;
}

// False if a tool has taken the exception, so that the frame goes on.
bool Announce(const EventSource<Thread&>& event, Thread& self, const Frame& frame) {
  self.anchor = {frame.fp, frame.sp, frame.pc};
  event.Post(self);
  return self.has_exception();
}

// A frame that leaves with other locks than its method's own throws for that instead (JVMS 6.5).
void ReleaseLocksOf(Thread& self, const Frame& frame) {
  const int released = ReleaseFrameLocks(self, frame.fp);
  if (frame.tier == Tier::kOptimized || frame.bci == kEntryBci) return;
  if (released == (frame.method->Is(kAccSynchronized) ? 1 : 0)) return;
  self.TakeException();
  static_cast<void>(self.Throw(CoreClass::kIllegalMonitorStateException));
}

bool IsOutOfRoom(const Thread& self) {
  return IsPending(self, CoreClass::kStackOverflowError) ||
         IsPending(self, CoreClass::kOutOfMemoryError);
}

// For when there is no stack or heap to ask the loader with. Only a class of the exception itself
// can make the handler apply, and a constraint binds the loader to give that one later.
const Class* FindCatchTypeByName(const Thread& self, const Class* from, uint16_t index) {
  const Class* type = self.exception()->klass;
  while (type != nullptr && type->name != from->pool.text(index)) type = type->super;
  if (type == nullptr || type->name->length > UINT16_MAX - 2) return nullptr;
  const HeldSymbol descriptor(fmt::format("L{};", type->name->view()));
  return ConstrainLoaders(descriptor, from->loader(), type->loader()) == nullptr ? type : nullptr;
}

}  // namespace

int FindHandler(Thread& self, Method& method, int bci) {
  for (const ExceptionHandler& handler : method.code->handlers()) {
    if (bci < handler.start_pc || bci >= handler.end_pc) continue;
    if (handler.catch_type == 0) return handler.handler_pc;
    const Class* type = PeekClass(method.version(), handler.catch_type);
    if (type == nullptr) {
      HandleScope scope(self);
      const Handle<> exception = scope.New(self.TakeException());
      type = ResolveClass(self, method.version(), handler.catch_type).value();
      if (type == nullptr && !IsOutOfRoom(self)) continue;
      static_cast<void>(self.Throw(exception.get()));
      if (type == nullptr) type = FindCatchTypeByName(self, method.version(), handler.catch_type);
      if (type == nullptr) continue;
    }
    if (self.exception()->IsInstanceOf(type)) return handler.handler_pc;
  }
  return -1;
}

uintptr_t BaselineEntryAt(const CompiledCode& code, int bci) {
  const std::span entries(reinterpret_cast<const BaselineEntry*>(code.data.begin()),
                          code.data.size() / sizeof(BaselineEntry));
  for (const BaselineEntry& entry : entries) {
    if (entry.bci == bci) return code.start() + entry.pc_offset;
  }
  return 0;
}

void Unwind(Thread& self, Continuation& result) {
  self.Poll();  // Handlers can form a loop that has no back edge.
  if (WatchesExceptions()) WatchException(self);
  uintptr_t vm_fp = self.anchor.fp;
  if (self.anchor.pc != stubs.call_from_vm_return) {
    if (self.is_unwinding_watched) [[unlikely]] {
      const Frame frame = FrameWalker(self).frame();
      if (!Announce(vm_events.unwinding_starts, self, frame)) {
        result = GoOnInInterpreter(frame, frame.bci, frame.sp);
        return;
      }
    }
    for (FrameWalker walker(self);; walker.Next()) {
      const Frame& frame = walker.frame();
      if (frame.tier == Tier::kOptimized) {
        if (const auto continuation = tiers->unwind_optimized_frame(self, frame)) {
          result = *continuation;
          return;
        }
      } else if (frame.bci != kEntryBci) {
        RecordTrap(*frame.method, frame.bci, TrapReason::kException);
        const int handler = FindHandler(self, *frame.method, frame.bci);
        if (handler >= 0) {
          result = EnterHandler(self, frame, handler);
          return;
        }
      }
      if (self.is_unwinding_watched && frame.tier != Tier::kOptimized &&
          !Announce(vm_events.frame_unwinding, self, frame)) [[unlikely]] {
        result = GoOnInInterpreter(frame, frame.bci, frame.sp);
        return;
      }
      if (self.continuation != nullptr && self.continuation->fp == frame.fp) {
        CloseContinuation(self);
      }
      ReleaseLocksOf(self, frame);
      vm_fp = frame.At<uintptr_t>(0);
      if (walker.is_called_from_vm()) break;
    }
  }
  result = {stubs.call_from_vm_return, vm_fp, vm_fp + kSavedAnchorOffset, 0};
}

}  // namespace siphon
