// What the tiers keep for a method from its first call on.
#pragma once

#include "metaspace/class.h"
#include "metaspace/core_classes.h"

namespace siphon {

struct CompiledCode;
struct Profile;
struct ReferenceMap;
struct Thread;
struct Trap;

// Why a guess about an instruction failed, or would.
enum class TrapReason : uint8_t {
  kException,  // An exception was raised here, or came out of this call.
  kCaught,     // The handler that starts here was entered.
  kUnreached,
  kUnresolved,
  kNull,
  kRange,
  kType,
  kArithmetic,
  kLoopPredicate,  // A null or range check that was moved before this loop.
  kLoopGuard,      // Any other such check.
  kIntrinsic,
  kStress,
  kMovedAllocation,  // The heap was full where escape analysis had put off an allocation to.
  kLongLoop,         // It has too many turns to go without a poll.
  kStayedHot,  // No failure: the calls that a thorough compilation would inline have run often.
};

// How much the optimizer may inline into a method.
enum class Inlining : uint8_t {
  kQuick,     // The code counts the calls that kThorough would inline.
  kThorough,  // Once those are many.
  kSettled,   // As kQuick with no count, where kThorough has failed.
};

// The instructions of a method at which the interpreter reports to a tool (debugging/control.h).
// It changes only at a safepoint.
struct Marks {
  struct Entry {
    uint16_t count;
    uint8_t displaced;  // The opcode whose place the mark has taken.
  };
  uint32_t count;
  uint32_t holds;  // Those of them that no call may pass by in compiled code.

  Entry& at(int bci) { return reinterpret_cast<Entry*>(this + 1)[bci]; }
};

struct alignas(8) MethodState {
  // One call counts as this many turns of a loop in `baseline_countdown`.
  static constexpr int kCallWeight = 8;

  // Each tier asks the tiering policy when its count goes below zero.
  int32_t interpreter_countdown = 0;
  int32_t baseline_countdown = 0;
  Ptr32<Method> method;
  Ptr32<uint32_t> resolved;    // The constant pool's.
  uint32_t locals_offset = 0;  // From fp to local 0.
  uint32_t locals_bytes = 0;   // Of the locals that are not arguments.
  uint32_t frame_bytes = 0;    // Those and the deepest operand stack.
  Ptr32<ReferenceMap> reference_maps;
  Ptr32<CompiledCode> baseline;
  Ptr32<CompiledCode> optimized;
  Ptr32<CompiledCode> loop_entries;  // Optimized code that starts at a loop; linked by `next`.
  Ptr32<Profile> profile;            // Made with the first baseline code, and kept.
  Ptr32<Trap> traps;
  Ptr32<Marks> marks;  // Made with the first one, and kept.
  // What is left to count, after `baseline_countdown`, before it deserves to be optimized.
  int32_t patience = 0;
  uint32_t spared_calls = 0;  // See Inlining.
  Inlining inlining = Inlining::kQuick;
  uint8_t invalidations = 0;  // Of its optimized code.
  bool is_queued = false;
  bool is_not_optimizable = false;
  bool is_not_compilable = false;
  // The interpreter's own copy of the bytecode follows, instruction for instruction. A native
  // method has its NativeBinding there.

  uint8_t* quick_code() { return reinterpret_cast<uint8_t*>(this + 1); }
};
static_assert(kIsPlainData<MethodState> && sizeof(MethodState) % 8 == 0);

// Makes the state if need be, ready for the interpreter. It does not collect; any thread may call
// it.
MethodState& StateOf(Method& method);
// Points Method::entry at the best code that the method has.
void UpdateEntry(Method& method);
// The same without the stub or routine that may stand in for it.
uintptr_t OwnEntry(Method& method);

// Where a call goes that must not run compiled code.
uintptr_t InterpretedEntry(Method& method);

// Whether code that replaces the method must list it among those that it has inlined. Of the many
// native intrinsics, only those that tell of virtual threads are worth the room.
inline bool IsListedWhenReplaced(const Method& method) {
  return method.code != nullptr || method.holder == ClassOf(CoreClass::kVirtualThread);
}
// Whether no tier may compile, inline or replace it, for a tool's sake.
inline bool IsHeldInInterpreter(const Method& method) {
  const MethodState* state = LoadAcquire(method.state);
  return state != nullptr && state->marks != nullptr && state->marks->holds != 0;
}

// A word for each native method, in which the JNI remembers how it is bound. It starts as 0.
uintptr_t& NativeBinding(Method& method);

// Whether the flags let any method leave the interpreter.
bool UsesBaseline();
int32_t InitialInterpreterCountdown();

// Any thread may call these.
void RecordTrap(Method& method, int bci, TrapReason reason);
bool HasTrapped(const Method& method, int bci, TrapReason reason);
void ForEachTrap(const Method& method, FunctionRef<void(uint16_t bci, TrapReason)> visit);

}  // namespace siphon
