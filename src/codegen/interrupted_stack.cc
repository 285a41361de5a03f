#include "codegen/interrupted_stack.h"

#include <algorithm>

#include "codegen/code_cache.h"
#include "codegen/code_space.h"
#include "codegen/frozen_frames.h"
#include "codegen/method_state.h"
#include "codegen/origins.h"
#include "codegen/stubs.h"
#include "metaspace/blocks.h"

namespace siphon {
namespace {

constexpr size_t kLinkBytes = 2 * kSlotSize;  // The caller's fp and the return address.

template <typename T>
T* MetadataAt(uintptr_t address) {
  const bool is_readable = address % alignof(T) == 0 && IsReadableMetadata(address) &&
                           IsReadableMetadata(address + sizeof(T) - 1);
  return is_readable ? reinterpret_cast<T*>(address) : nullptr;
}

bool HasSiteAt(const CompiledCode& code, uintptr_t pc) {
  return std::ranges::binary_search(code.positions, pc - code.start(), {},
                                    &CodePosition::pc_offset);
}

// The walk from one guess.
class Walk {
 public:
  Walk(const Thread& self, StackPart part, int most_frames,
       FunctionRef<void(int, const JavaFrame&)> store)
      : self_(self),
        border_(part == StackPart::kCurrent ? VirtualThreadEntry(self) : nullptr),
        most_frames_(most_frames),
        store_(store) {}

  // Nothing of the stack is read below `lowest`, but in its red zone.
  InterruptedStack From(FrameGuess guess, uintptr_t lowest) {
    result_ = {.is_in_java = guess.is_in_java};
    is_full_ = false;
    if (guess.frameless.method != nullptr) Add(guess.frameless);
    const ContinuationEntry* entry = self_.continuation;
    while (!is_full_) {
      if (guess.pc == stubs.return_to_frozen) {
        while (entry != nullptr && entry->fp < lowest) entry = entry->parent;
        if (entry == nullptr) return {};
        AddFrozenFrames(*entry);
        guess = {stubs.continuation_return, entry->fp};
      }
      const Frame frame{.fp = guess.fp};
      if (frame.fp % kSlotSize != 0 || frame.fp < std::max(lowest, self_.stack_low) ||
          frame.fp > self_.stack_high - kLinkBytes) {
        return {};
      }
      if (guess.pc == stubs.call_from_vm_return) {
        const auto anchor = frame.At<FrameAnchor>(kSavedAnchorOffset);
        if (anchor.fp == 0) break;
        guess = {anchor.pc, anchor.fp};
      } else {
        if (border_ != nullptr && frame.fp == border_->fp) break;
        if (!AddMethodsOf(guess)) return {};
        guess = {frame.At<uintptr_t>(kSlotSize), frame.At<uintptr_t>(0)};
      }
      lowest = frame.fp + kLinkBytes;
    }
    result_.is_known = true;
    return result_;
  }

 private:
  bool Add(const JavaFrame& frame) {
    is_full_ = result_.frame_count == most_frames_;
    result_.is_truncated |= is_full_;
    if (!is_full_) store_(result_.frame_count++, frame);
    return !is_full_;
  }

  void AddFrozenFrames(const ContinuationEntry& entry) {
    const auto add = [&](const JavaFrame& frame) { return Add(frame); };
    if (!result_.is_in_java || !WalkFrozenFrames(entry.continuation.get(), add)) {
      result_.is_truncated = true;
    }
  }

  // False if it is no frame.
  bool AddMethodsOf(const FrameGuess& guess) {
    CompiledCode* code = FindCode(guess.pc);
    if (code == nullptr) return IsStubCode(guess.pc) && AddMethodOfState(guess);
    const uintptr_t end = guess.pc + (guess.has_stopped_at_pc ? 1 : 0);  // Of its instruction.
    if (end == code->start() || code->is_condemned) return false;
    if (code->tier == Tier::kBaseline) {
      Add({code->method, std::max(BaselineBci(*code, end), 0), code->tier, false, guess.fp});
    } else if (!guess.has_stopped_at_pc && HasSiteAt(*code, guess.pc)) {
      WalkMethodsOf({guess.fp, 0, guess.pc, code->tier, code->method, code},
                    [&](const JavaFrame& frame) { return Add(frame); });
    } else {
      const OriginReader origins(code->origins.span());
      origins.WalkMethods(origins.At(end - 1 - code->start()),
                          [&](Method* method, int bci, bool is_inlined) {
                            return Add({method, bci, code->tier, is_inlined, guess.fp});
                          });
    }
    return true;
  }

  bool AddMethodOfState(const FrameGuess& guess) {
    const Frame frame{.fp = guess.fp};
    MethodState* state = StateAt(frame.At<uint32_t>(kStateOffset));
    if (state == nullptr) return false;
    const Code* code = state->method->code;
    const bool is_interpreted =
        guess.pc >= stubs.interpreter_start && guess.pc < stubs.interpreter_end && code != nullptr;
    if (!is_interpreted && (code != nullptr || !IsInStubWithNativeFrame(guess.pc))) return false;
    uintptr_t bci = 0;
    if (is_interpreted) {
      const uintptr_t first = Address32(state->quick_code());
      bci = guess.bytecode_pointer - first;
      if (guess.state != Address32(state) || bci >= code->length) {
        bci = frame.At<uint32_t>(kBytecodePointerOffset) - first;
      }
      if (bci >= code->length) bci = 0;
    }
    Add({state->method, static_cast<int>(bci), is_interpreted ? Tier::kInterpreter : Tier::kNative,
         false, guess.fp});
    return true;
  }

  const Thread& self_;
  const ContinuationEntry* const border_;
  const int most_frames_;
  const FunctionRef<void(int, const JavaFrame&)> store_;
  InterruptedStack result_;
  bool is_full_ = false;
};

}  // namespace

MethodState* StateAt(uintptr_t address) {
  auto* state = MetadataAt<MethodState>(address);
  const Method* method =
      state != nullptr ? MetadataAt<Method>(Address32(state->method.get())) : nullptr;
  if (method == nullptr || method->state != state) return nullptr;
  // A stale word of the stack may name a method that waits to be freed.
  const Class* klass = MetadataAt<Class>(Address32(method->version()));
  const auto* owner =
      klass != nullptr ? MetadataAt<LoaderData>(Address32(klass->owner.get())) : nullptr;
  return owner != nullptr && !owner->is_dead ? state : nullptr;
}

InterruptedStack WalkInterruptedStack(const Thread& self, const void* context, StackPart part,
                                      int most_frames,
                                      FunctionRef<void(int index, const JavaFrame&)> store) {
  Walk walk(self, part, most_frames, store);
  const FrameAnchor anchor = self.anchor;
  if (self.mode != ThreadMode::kRunning || context == nullptr) {
    if (anchor.fp == 0) return {.is_known = true};
    return walk.From({.pc = anchor.pc, .fp = anchor.fp, .is_in_java = false}, anchor.sp);
  }
  // On another stack it is in a handler, as that of a null check.
  const uintptr_t sp = StackPointerOf(context);
  if (sp < self.stack_low || sp >= self.stack_high) return {};
  InterruptedStack stack;
  GuessNewestFrame(self, context, [&](const FrameGuess& guess) {
    const bool has_no_frames = guess.pc == 0;
    stack = has_no_frames ? InterruptedStack{.is_known = true} : walk.From(guess, sp);
    return !stack.is_known;
  });
  return stack;
}

bool IsInStubWithNativeFrame(uintptr_t pc) {
  return (pc >= stubs.native_entry && pc < stubs.abstract_entry) ||
         (pc >= stubs.enter_continuation && pc < stubs.yield_continuation) ||
         pc >= LateStubs().start;
}

}  // namespace siphon
