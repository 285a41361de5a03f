// Guesses at the newest Java frame of a running thread, from any instruction.
//
// They rest on little. A frame begins with `push rbp; mov rbp, rsp` and is gone at its `ret`. A
// stub calls C from such a frame of its own, with a `leave` just after the call. The VM's C++ keeps
// its frame pointers, though the C library may not.
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "codegen/code_cache.h"
#include "codegen/code_space.h"
#include "codegen/frame.h"
#include "codegen/interrupted_stack.h"
#include "codegen/method_state.h"
#include "codegen/stubs.h"
#include "thread/continuation.h"

namespace siphon {
namespace {

using namespace std::literals;

constexpr auto kPrologue = "\x55\x48\x89\xe5"sv;
constexpr auto kSetFp = kPrologue.substr(1);
constexpr auto kLeave = "\xc9"sv;
constexpr auto kLeaveAndJump = "\xc9\xff\xe0"sv;
constexpr auto kCallR11 = "\x41\xff\xd3"sv;  // Of a runtime call, which has set the anchor.
// The end of an interpreter frame: with the caller's rbp, and its pc in rcx.
constexpr auto kStoreReturnAddress = "\x49\x89\x0e\x4c\x89\xf4\xc3"sv;
constexpr auto kDropArguments = kStoreReturnAddress.substr(3);

constexpr size_t kLongestEntry = 256;  // Of the bytes before a method's prologue.
constexpr size_t kLongestStub = 1024;
constexpr size_t kMostStubWords = 160;   // That a stub keeps below its return address.
constexpr size_t kMostLibcWords = 8192;  // That are searched when the chain of frames is broken.

const greg_t* RegistersOf(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs;
}

bool IsGenerated(uintptr_t pc) { return IsStubCode(pc) || FindCode(pc) != nullptr; }
bool IsInterpreter(uintptr_t pc) {
  return pc >= stubs.interpreter_start && pc < stubs.interpreter_end;
}

// These take an address in generated code.

uint8_t ByteAt(uintptr_t pc) { return *reinterpret_cast<const uint8_t*>(pc); }
bool IsAt(uintptr_t pc, std::string_view bytes) {
  return std::ranges::all_of(bytes, [&](char byte) { return ByteAt(pc++) == uint8_t(byte); });
}
bool IsAfter(uintptr_t pc, std::string_view bytes) {
  return pc - bytes.size() >= bases.code_cache && IsAt(pc - bytes.size(), bytes);
}
bool IsReturn(uintptr_t pc) { return ByteAt(pc) == 0xc2 || ByteAt(pc) == 0xc3; }

bool FollowsCall(uintptr_t pc) {
  if (pc - 7 < bases.code_cache) return false;
  const auto is_indirect = [&](int length) {
    return ByteAt(pc - length) == 0xff && (ByteAt(pc - length + 1) & 0x38) == 0x10;
  };
  return ByteAt(pc - 5) == 0xe8 || std::ranges::any_of(std::array{2, 3, 4, 6, 7}, is_indirect);
}

// Of the call that returns there, or 0.
uintptr_t DirectCallee(uintptr_t pc) {
  int32_t distance;
  std::memcpy(&distance, reinterpret_cast<const char*>(pc) - sizeof distance, sizeof distance);
  return ByteAt(pc - 5) == 0xe8 ? pc + distance : 0;
}

// Whether the word, which may be any, is where a Java frame or the caller of one goes on.
bool IsJavaReturn(uintptr_t word) {
  if (word == stubs.call_from_vm_return || word == stubs.continuation_return ||
      word == stubs.native_return || word == stubs.return_to_frozen) {
    return true;
  }
  return (IsInterpreter(word) || FindCode(word) != nullptr) && FollowsCall(word);
}

// The same for where a stub goes on after its call of C.
bool IsReturnFromC(uintptr_t word) {
  return IsGenerated(word) && IsAt(word, kLeave) && FollowsCall(word);
}

// Each step gives true once a guess has been right.
class Guesser {
 public:
  Guesser(const Thread& self, const greg_t* registers,
          FunctionRef<bool(const FrameGuess&)> is_wrong)
      : self_(self),
        registers_(registers),
        is_wrong_(is_wrong),
        pc_(registers[REG_RIP]),
        sp_(registers[REG_RSP]),
        fp_(registers[REG_RBP]) {}

  bool Run() {
    if (const CompiledCode* code = FindCode(pc_)) return InCompiledCode(*code);
    if (IsInterpreter(pc_)) return InInterpreter();
    return IsStubCode(pc_) ? InStub(pc_, sp_, fp_) : InC();
  }

 private:
  bool IsSlot(uintptr_t address) const {
    return address >= sp_ && address % kSlotSize == 0 && address < self_.stack_high;
  }
  // Zero outside the stack. A search passes over what ASan keeps between locals.
  [[gnu::no_sanitize_address]] uintptr_t Word(uintptr_t address) const {
    return IsSlot(address) ? *reinterpret_cast<const uintptr_t*>(address) : 0;
  }

  bool Try(FrameGuess guess) const {
    guess.is_in_java &= is_in_java_;
    return guess.pc != 0 && !is_wrong_(guess);
  }
  bool TryCaller(uintptr_t pc, uintptr_t fp, JavaFrame frameless = {}) const {
    return Try({.pc = pc, .fp = fp, .frameless = frameless});
  }
  bool TryAnchor() const {
    const FrameAnchor anchor = self_.anchor;
    return !is_wrong_({.pc = anchor.fp != 0 ? anchor.pc : 0, .fp = anchor.fp, .is_in_java = false});
  }

  // A native method's, if the frame is one.
  JavaFrame NativeFrameAt(uintptr_t fp) const {
    const MethodState* state = StateAt(static_cast<uint32_t>(Word(fp + kStateOffset)));
    if (state == nullptr || state->method->code != nullptr) return {};
    return {state->method, 0, Tier::kNative, false, fp};
  }

  // Where a frame is being made or has just ended.
  bool TryEdgeOfFrame(JavaFrame own) const {
    if (IsAt(pc_, kPrologue) || IsReturn(pc_) || IsAfter(pc_ + 2, kLeaveAndJump)) {
      return TryCaller(Word(sp_), fp_, own);
    }
    return IsAt(pc_, kSetFp) && TryCaller(Word(sp_ + kSlotSize), fp_, own);
  }

  bool InCompiledCode(const CompiledCode& code) const {
    const JavaFrame own = {code.method, 0, code.tier, false, 0};
    if (code.entry_bci == CompiledCode::kNormalEntry) {
      const std::string_view first(reinterpret_cast<const char*>(code.start()),
                                   std::min<size_t>(code.code_size, kLongestEntry));
      const size_t prologue = first.find(kPrologue);
      if (prologue != first.npos && pc_ < code.start() + prologue) {
        return TryCaller(Word(sp_), fp_, own);
      }
    }
    if (TryEdgeOfFrame(own)) return true;
    // The second is for a call of C, whose frame lies in between.
    return Try({pc_, fp_, true}) || Try({pc_, Word(fp_), true});
  }

  bool InInterpreter() const {
    if (pc_ == stubs.interpreter_entry || pc_ == stubs.interpreter_synchronized_entry) {
      return TryCaller(Word(sp_), fp_);
    }
    if (IsAt(pc_, kStoreReturnAddress) || IsAt(pc_, kDropArguments)) {
      return TryCaller(registers_[REG_RCX], fp_);
    }
    if (TryEdgeOfFrame({})) return true;
    if (sp_ == fp_) return TryCaller(Word(fp_ + kSlotSize), Word(fp_));  // It has no state yet.
    return Try({.pc = pc_,
                .fp = fp_,
                .has_stopped_at_pc = true,
                .state = static_cast<uintptr_t>(registers_[REG_R12]),
                .bytecode_pointer = static_cast<uintptr_t>(registers_[REG_R13])});
  }

  bool InStub(uintptr_t pc, uintptr_t sp, uintptr_t fp) {
    if (pc >= stubs.call_from_vm && pc < stubs.native_entry) {
      // Until it has popped the three words of the anchor, the thread's is stale.
      const bool has_anchor =
          pc >= stubs.call_from_vm_return && sp - (fp + kSavedAnchorOffset) < sizeof(FrameAnchor);
      is_in_java_ = false;
      return has_anchor ? TryCaller(stubs.call_from_vm_return, fp) : TryAnchor();
    }
    if (pc >= stubs.unwind && pc < stubs.call_runtime) return TryAnchor();
    // These move frames between the stack and the heap.
    if (pc >= stubs.enter_continuation && pc < stubs.wait_unmounted) {
      is_in_java_ = false;
      const ContinuationEntry* entry = self_.continuation;
      if (NativeFrameAt(fp).method == nullptr && entry != nullptr && entry->fp > sp) {
        return TryCaller(stubs.continuation_return, entry->fp);
      }
    }
    if (IsAt(pc, kStoreReturnAddress) || IsAt(pc, kDropArguments)) {
      return TryCaller(registers_[REG_RCX], fp);
    }
    // What aligns a stub's own frame holds a stale word, which may be a native method's state.
    if (const JavaFrame native = NativeFrameAt(fp);
        native.method != nullptr && !IsJavaReturn(Word(sp)) &&
        (fp - sp > kSlotSize || IsInStubWithNativeFrame(pc)) &&
        TryCaller(Word(fp + kSlotSize), Word(fp), native)) {
      return true;
    }
    const auto has_called_this = [&](uintptr_t word) {
      return IsJavaReturn(word) && pc - DirectCallee(word) < kLongestStub;
    };
    // One word below fp is what aligns the stub's own frame, or else its caller has no slots.
    const bool is_callers_frame =
        has_called_this(Word(sp)) && !has_called_this(Word(fp + kSlotSize));
    if (fp - sp <= kSlotSize && !is_callers_frame) sp = fp;
    const uintptr_t end = sp + kMostStubWords * kSlotSize;
    // So does room for registers that it has yet to fill. A call of this very stub is the
    // likeliest.
    const bool has_such_room = pc >= stubs.interpreter_end;
    for (uintptr_t slot = sp; has_such_room && slot < std::min(end, fp); slot += kSlotSize) {
      if (has_called_this(Word(slot)) && TryCaller(Word(slot), fp)) return true;
    }
    for (; sp < end; sp += kSlotSize) {
      if (sp > fp) fp = Word(fp);
      if (IsJavaReturn(Word(sp)) && TryCaller(Word(sp), fp)) return true;
    }
    // Its own frame is larger than that.
    return IsJavaReturn(Word(fp + kSlotSize)) && TryCaller(Word(fp + kSlotSize), Word(fp));
  }

  // `fp` is the frame from which generated code has called C, which returns to `pc`.
  bool AfterCallOfC(uintptr_t pc, uintptr_t fp) {
    if (IsAfter(pc, kCallR11)) return TryAnchor();
    if (FindCode(pc) != nullptr || IsInterpreter(pc)) return TryCaller(pc, Word(fp));
    return InStub(pc, fp + kSlotSize, Word(fp));
  }

  bool FollowFramesOfC() {
    for (uintptr_t fp = fp_, last = 0; fp > last && IsSlot(fp); fp = Word(last = fp)) {
      // A function that makes no frame leaves rbp at that of the stub.
      const uintptr_t own_return = Word(AlignDown(fp, 16) - kSlotSize);
      if (fp == fp_ && IsReturnFromC(own_return) && AfterCallOfC(own_return, fp)) return true;
      const uintptr_t pc = Word(fp + kSlotSize);
      if (IsReturnFromC(pc) && !(FindCode(pc) != nullptr && IsReturn(pc + 1))) {
        return AfterCallOfC(pc, Word(fp));
      }
      if (IsJavaReturn(pc)) {
        const JavaFrame native = NativeFrameAt(fp);
        is_in_java_ &= native.method == nullptr && fp != self_.anchor.fp;
        return TryCaller(pc, Word(fp), native);
      }
    }
    return false;
  }

  // A later call from the same frame would have written over the return address.
  bool SeemsAnchorInUse() const {
    const FrameAnchor anchor = self_.anchor;
    return anchor.fp != 0 && anchor.sp > sp_ &&
           (Word(anchor.sp - kSlotSize) == anchor.pc || NativeFrameAt(anchor.fp).method != nullptr);
  }

  bool SearchForCallOfC() {
    const uintptr_t end = std::min(sp_ + kMostLibcWords * kSlotSize, self_.stack_high);
    for (uintptr_t slot = sp_ | kSlotSize; slot < end; slot += 2 * kSlotSize) {
      const uintptr_t pc = Word(slot);
      if (!IsReturnFromC(pc) || IsAfter(pc, kCallR11)) continue;
      for (const uintptr_t fp : {slot + 2 * kSlotSize, slot + kSlotSize}) {
        if (Word(fp) > fp && IsSlot(Word(fp)) && AfterCallOfC(pc, fp)) return true;
      }
    }
    return false;
  }

  bool InC() {
    if (self_.java_thread == kNullRef) return TryAnchor();
    // Compiled code may call a function straight away.
    if (FindCode(Word(sp_)) != nullptr && IsJavaReturn(Word(sp_)) && TryCaller(Word(sp_), fp_)) {
      return true;
    }
    if (FollowFramesOfC()) return true;
    is_in_java_ = false;
    return (SeemsAnchorInUse() && TryAnchor()) || SearchForCallOfC() || TryAnchor();
  }

  const Thread& self_;
  const greg_t* const registers_;
  const FunctionRef<bool(const FrameGuess&)> is_wrong_;
  const uintptr_t pc_, sp_, fp_;
  bool is_in_java_ = true;
};

}  // namespace

void GuessNewestFrame(const Thread& self, const void* context,
                      FunctionRef<bool(const FrameGuess&)> is_wrong) {
  Guesser(self, RegistersOf(context), is_wrong).Run();
}

uintptr_t StackPointerOf(const void* context) { return RegistersOf(context)[REG_RSP]; }

}  // namespace siphon
