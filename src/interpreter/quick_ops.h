// The instructions that exist only in the interpreter's copy of the bytecode.
#pragma once

#include "classfile/bytecodes.h"
#include "codegen/frame.h"

namespace siphon {

struct MethodState;

// A local's distance from local 0, in slots. The value of a long or a double is in its second slot.
constexpr int LocalDistance(int local, int slots, int argument_slots) {
  const int slot = local + slots - 1;
  return slot < argument_slots ? slot : slot + kLinkageSlots;
}
inline constexpr int kShortDistances = 8;

enum class Quick : uint8_t {
  // These take the place of iload_0 and its kin. Each is the first of kShortDistances.
  kLoadShort = static_cast<uint8_t>(Op::kIload0),
  kLoadPairShort = kLoadShort + kShortDistances,
  kStoreShort = static_cast<uint8_t>(Op::kIstore0),
  kStorePairShort = kStoreShort + kShortDistances,

  // The operand is the distance. Where that does not fit, the original instruction stays.
  kLoad = kOpCount,
  kLoadPair,
  kStore,
  kStorePair,
  kIncrement,

  // ldc, each followed by its ldc_w.
  kLoadRoot,
  kLoadRootWide,
  kLoadMirror,
  kLoadMirrorWide,
  kLoadBits,
  kLoadBitsWide,
  kLoadPairBits,

  kReturnBoolean,
  kReturnFromObjectInit,  // Registers the object if it has a finalizer.
  kReturnChecked,         // Releases locks, and narrows a byte, char or short.

  // The operand is the field's offset.
  kGetByte,
  kGetChar,
  kGetShort,
  kGetInt,
  kGetLong,
  kPutBoolean,
  kPutByte,
  kPutShort,
  kPutInt,
  kPutLong,
  kPutReference,
  // The operand is still the pool index.
  kGetStatic,
  kPutStatic,
  kGetAnyField,
  kPutAnyField,
  kNew,

  // Each is the first of three, by the slots of the result.
  kCallStatic,
  kCallDirect = kCallStatic + 3,
  kCallVtable = kCallDirect + 3,
  kCallItable = kCallVtable + 3,       // For invokeinterface.
  kCallItableShort = kCallItable + 3,  // For invokevirtual of a default method.
  kCallPolymorphic,
  kCallDynamic,  // The operand is the address of the LinkedCall.
  // The runtime checks and selects at each call.
  kCallSelected,
  kCallSelectedLong,

  kMarked,  // See tracing.h.
};

constexpr Quick operator+(Quick first, int step) {
  return static_cast<Quick>(static_cast<int>(first) + step);
}

// The opcode to run, wherever a mark has put it. The place lasts until the next safepoint.
uint8_t& OpcodeAt(MethodState& state, int bci);

// Resolves the operand of the instruction at `position` and gives the quick form to run. That is
// written back, unless the class is still being initialised and other threads must wait for it.
uint64_t Quicken(Thread& self, MethodState& state, uint8_t* position);

}  // namespace siphon
