// The values and operations of the optimizer's SSA graph.
//
// A node sits in one block, in the order of execution; constants sit in none. There are no use
// lists: a replaced node forwards to its replacement, and input() follows that.
//
// What makes an access safe is in its inputs. NullCheck, BoundsCheck and Refine give their first
// input back, so whatever uses them cannot move above them. Unwrap() looks through them.
#pragma once

#include "codegen/method_state.h"
#include "codegen/origins.h"
#include "optimizer/graph/zone.h"

namespace siphon {
struct NativeCall;
}

namespace siphon::optimizer {

struct Block;
struct Node;

// What a node gives. Types narrower than int are extended, and a Class is its address as an int.
enum class Kind : uint8_t { kVoid, kInt, kLong, kFloat, kDouble, kReference, kVector };

constexpr Kind KindOf(BasicType type) {
  switch (type) {
    case BasicType::kVoid:
      return Kind::kVoid;
    case BasicType::kLong:
      return Kind::kLong;
    case BasicType::kFloat:
      return Kind::kFloat;
    case BasicType::kDouble:
      return Kind::kDouble;
    case BasicType::kReference:
      return Kind::kReference;
    default:
      return Kind::kInt;
  }
}
constexpr bool IsFloating(Kind kind) { return kind == Kind::kFloat || kind == Kind::kDouble; }
constexpr bool IsWide(Kind kind) { return kind == Kind::kLong || kind == Kind::kDouble; }

enum Property : uint8_t {
  kPure = 1 << 0,      // Its inputs and operands decide its value, so it may move or be shared.
  kReads = 1 << 1,     // The same, but for the memory at its `location`.
  kWrites = 1 << 2,    // The memory at its `location`.
  kChecks = 1 << 3,    // It may deoptimize to `state`, for `reason`.
  kCollects = 1 << 4,  // Objects may move, and its `state` is what the stack shows meanwhile.
  kEndsBlock = 1 << 5,
  kCommutative = 1 << 6,
  kRemovable = 1 << 7,  // It may go if it is unused, as pure nodes and plain loads may.
};

// Each comment gives the inputs, then the members of Node that are its operands.
// clang-format off
#define SIPHON_OPCODES(V) \
  V(Constant, kPure)              /* `value` holds the bits. A reference is null. */ \
  V(ObjectConstant, kPure)        /* `handle`; `value` is its length if it is an array. */ \
  V(VirtualObject, kRemovable)    /* `klass`; `value` is its length. In no block: see ObjectState. */ \
  V(Parameter, kRemovable)        /* `value` is a slot of the frame as it was entered. */ \
  V(Phi, kRemovable)              /* (one for each predecessor) */ \
  V(Refine, kRemovable)           /* (x[, the check that proves `type`]). Without one it stays put. */ \
  /* A state that re-executes from just here, for passes that add checks or allocations. Each */ \
  /* preheader ends in one. Where an allocation may have come before, there is one ahead of each */ \
  /* call, store of a reference, Return, Throw and Goto to a merge. Lowering drops them. */ \
  V(Checkpoint, 0) \
  /* These take and give one kind. The count of a shift is an int, and is masked as in Java. */ \
  V(Add, kPure | kCommutative) V(Sub, kPure) V(Mul, kPure | kCommutative) \
  V(Div, kPure) V(Rem, kPure)     /* An integer divisor is not zero. */ \
  V(And, kPure | kCommutative) V(Or, kPure | kCommutative) V(Xor, kPure | kCommutative) \
  V(Shl, kPure) V(Shr, kPure) V(Ushr, kPure) V(RotateRight, kPure) \
  V(Min, kPure | kCommutative) V(Max, kPure | kCommutative) \
  V(MulHigh, kPure | kCommutative) /* Of signed longs. */ \
  V(MultiplyAdd, kPure)           /* (a, b, c) in floating point: a * b + c, rounded once. */ \
  V(Neg, kPure) V(Abs, kPure) V(Sqrt, kPure) V(ReverseBytes, kPure) \
  V(Round, kPure)                 /* (double); `value` is 0 for rint, 1 for floor and 2 for ceil. */ \
  V(BitCount, kPure) V(LeadingZeros, kPure) V(TrailingZeros, kPure) /* These give an int. */ \
  V(CompressBits, kPure) V(ExpandBits, kPure) /* (bits, mask) */ \
  V(ToHalf, kPure) V(FromHalf, kPure) /* Between a float and the low 16 bits of another. */ \
  V(Convert, kPure)               /* (x): to the node's kind, as Java casts. */ \
  V(Narrow, kPure)                /* (int); `memory_type` is byte, short or char. */ \
  V(Reinterpret, kPure)           /* (x): the same bits in the node's kind. */ \
  V(Compare, kPure)               /* (a, b): -1, 0 or 1, and `value` if they are unordered. */ \
  V(Select, kPure)                /* (a, b, if true, if false); `condition` */ \
  V(ArrayLength, kPure)           /* (array) */ \
  V(LoadClass, kPure)             /* (object) */ \
  V(LoadMetadata, kPure)          /* (address as an int); `memory_type`, at offset `value`. */ \
  V(LoadMirror, kPure)            /* (Class) */ \
  V(LoadThreadRoot, kReads)       /* The reference at offset `value` of the Thread. */ \
  V(StoreThreadRoot, kWrites)     /* (value); the same. */ \
  V(Address, kRemovable)          /* (object): a long, good until anything collects. */ \
  /* Accesses have a `memory_type` and a `location`, and `value` is added to the address. */ \
  V(LoadField, kReads)            /* (object); `field`, unless the VM alone knows of it. */ \
  V(StoreField, kWrites)          /* (object, value); the same. */ \
  V(LoadElement, kReads)          /* (array or its Address, index) */ \
  V(StoreElement, kWrites)        /* (array or its Address, index, value) */ \
  V(LoadRaw, kRemovable)          /* (object or null, long offset). It stays put. */ \
  V(StoreRaw, kWrites)            /* (object or null, long offset, value) */ \
  V(CompareAndSet, kWrites)       /* (object or null, long offset, expected, value) */ \
  V(CompareAndExchange, kWrites)  /* The same, and gives what was there. */ \
  V(GetAndAdd, kWrites) V(GetAndSet, kWrites) /* (object or null, long offset, value) */ \
  V(Fence, kWrites)               /* `value` is a FenceKind. */ \
  V(KeepAlive, 0)                 /* (object) */ \
  V(Blackhole, 0)                 /* (x): it must be computed, and if it is an object, escapes. */ \
  V(NullCheck, kChecks)           /* (object) */ \
  V(BoundsCheck, kChecks)         /* (index, length) */ \
  V(Guard, kChecks)               /* (a, b): goes on if `condition` holds. */ \
  V(New, kCollects | kRemovable)  /* `klass` */ \
  V(NewArray, kCollects | kRemovable) /* (length, which is not negative); the array's `klass`. */ \
  V(Box, kCollects | kRemovable)  /* (value, the cached boxes); `klass`, whose lowest is `value`. */ \
  V(MonitorEnter, kCollects | kWrites) /* (object). Its state is the one after it. */ \
  V(MonitorExit, kWrites)         /* (object) */ \
  V(Poll, kCollects) \
  V(Call, kCollects | kWrites)    /* (arguments); `call` */ \
  /* (up to six integers or references, as C passes them, and floating point in order): machine */ \
  /* code at `value` that neither collects nor throws. References are passed as NarrowRefs. */ \
  V(CallLeaf, kWrites) \
  /* These have a VectorForm: see vector.h. */ \
  V(Vector, kPure)                /* (the operands of its VectorOp) */ \
  V(VectorLoad, kRemovable)       /* (object, Address or null, index[, mask]). It stays put. */ \
  V(VectorStore, kWrites)         /* (the same, index, vector[, mask]) */ \
  V(VectorPayload, kPure)         /* (an array that never changes): its first elements. */ \
  /* An object of the Vector API, which has no identity. `operand` is its VectorClass. */ \
  V(VectorBox, kCollects | kRemovable) /* (vector) */ \
  V(VectorUnbox, kPure)           /* (object) */ \
  /* (source, index, target, index, length): elements of `memory_type`, in bounds and no more than */ \
  /* MachineShortCopyBytes. */ \
  V(CopyShort, kWrites) \
  V(Result, kRemovable)           /* First after an Invoke: what it gave, or what it threw. */ \
  V(Invoke, kEndsBlock | kCollects | kWrites) /* A Call. Successors: returned, threw. */ \
  V(Goto, kEndsBlock) \
  V(Branch, kEndsBlock)           /* (a, b); `condition`. Successors: true, false. */ \
  V(Switch, kEndsBlock)           /* (index below `value`); `table` gives the successor of each. */ \
  V(Return, kEndsBlock)           /* ([value]) */ \
  V(Throw, kEndsBlock | kCollects) /* (throwable): the unwinder deals with it, from `state`. */ \
  V(Deoptimize, kEndsBlock | kChecks) \
  V(Unreachable, kEndsBlock)      /* After a call that always throws. */
// clang-format on

enum class Opcode : uint8_t {
#define SIPHON_OPCODE(name, properties) k##name,
  SIPHON_OPCODES(SIPHON_OPCODE)
#undef SIPHON_OPCODE
};

inline constexpr uint8_t kOpcodeProperties[] = {
#define SIPHON_OPCODE(name, properties) properties,
    SIPHON_OPCODES(SIPHON_OPCODE)
#undef SIPHON_OPCODE
};

// Each is next to its negation. On floating point, the first of a pair is false for NaN and the
// second true: kGreaterOrEqual then means "not less".
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kGreaterOrEqual,
  kLessOrEqual,
  kGreater,
  kBelow,  // These four are unsigned.
  kAboveOrEqual,
  kBelowOrEqual,
  kAbove,
  kSubtype,  // Of two Classes.
  kNotSubtype,
  kNoCommonBits,
  kCommonBits,
  // Of a reference and a Class. Null is castable. For these and kSubtype the node's
  // `klass`, if any, is a subtype that is likely.
  kInstanceOf,
  kNotInstanceOf,
  kCastable,
  kNotCastable,
};
constexpr Condition Negate(Condition condition) {
  return static_cast<Condition>(static_cast<int>(condition) ^ 1);
}
// The same test of two integers in the other order.
Condition Commute(Condition condition);

enum class FenceKind : uint8_t { kCompiler, kFull, kSpinWait };

// What is known of a reference.
struct Type {
  Ptr32<Class> klass;  // It is null or an instance of this. Null if nothing is known.
  bool is_exact = false;
  bool is_non_null = false;

  bool operator==(const Type&) const = default;
};

// Accesses with different locations never touch the same memory. There is one for each type of
// array element; Graph::LocationOf gives those of fields.
using Location = uint8_t;
using LocationSet = uint64_t;
// For a raw store that is to no field: it may change any array of primitives.
inline constexpr Location kPrimitiveMemory = 0;
inline constexpr Location kFirstFieldLocation = 9;
// The roots in the Thread. Besides their stores, only what may yield changes them.
inline constexpr Location kThreadRoots = 61;
inline constexpr Location kImmutable = 62;  // Never written once it can be read.
inline constexpr Location kAnywhere = 63;
constexpr Location ElementLocation(BasicType type) {
  return static_cast<int>(type == BasicType::kBoolean ? BasicType::kByte : type) - 4;
}

struct CallInfo {
  enum class Form : uint8_t {
    kDirect,
    kVirtual,  // The receiver is not null.
    kInterface,
    kRuntime,     // `value` is a RuntimeCall, with up to three operands.
    kFunction,    // The same for the C++ function at `value`, whose first parameter is the Thread.
    kMultiArray,  // (lengths); `value` is the Class.
    kNative,      // Of a C function: one input for each of the arguments of `native`.
  };
  Form form;
  Method* method = nullptr;
  const NativeCall* native = nullptr;
};

// What became of one allocation that escape analysis removed, as of one FrameState.
struct ObjectState {
  struct Entry {
    uint32_t offset;
    BasicType type;
    Node* value;  // May be another VirtualObject.
  };
  Node* object;                  // The VirtualObject.
  Node* materialized = nullptr;  // The real object, if there is one by now. Else:
  std::span<Entry> entries;      // What is not listed is zero.
  bool is_cached_box = false;    // It came from valueOf, so a small value has its one box.
  ObjectState* next = nullptr;
};

// An interpreter frame, and through `caller` those that it is inlined into. Nodes share states, and
// states share callers.
struct FrameState {
  enum class Resume : uint8_t {
    kAtInstruction,  // Executes the instruction at `bci`.
    kInCall,         // The invoke at `bci` has popped its arguments. Every caller is so.
  };
  Method* method;
  FrameState* caller;
  int bci;
  Resume resume;
  uint16_t lock_count;
  // The locals, the operand stack, and then the objects that this frame has locked, oldest first. A
  // dead slot is null; a long or a double is in its second slot. The lock of an object that is
  // still virtual is not really held: deoptimization takes it.
  std::span<Node*> values;
  // Only in a node's own state: each VirtualObject that it, its callers or these objects mention.
  ObjectState* objects = nullptr;
  uint32_t mark = 0;        // See Graph::NewMark.
  uint32_t written_at = 0;  // In the site table, last.
};

struct Node {
  enum Flag : uint16_t {
    kVolatile = 1 << 0,     // An access that no other moves across. A store is fenced.
    kOrdered = 1 << 1,      // The same without the fence.
    kWeak = 1 << 2,         // A load of a Reference's referent.
    kMayFault = 1 << 3,     // An access that deoptimizes to `state` if it faults.
    kFolded = 1 << 4,       // A load that the next node makes as its own operand.
    kNonNegative = 1 << 5,  // An integer, wherever it is used.
    kNoRecompile = 1 << 6,  // A deoptimization that says nothing against the code.
    kStable = 1 << 7,       // A constant array whose elements never change once they are set.
    // For the barrier of a store: see StoreFacts.
    kIntoNewObject = 1 << 8,
    kFollowsStoreInWord = 1 << 9,
  };

  Opcode op;
  Kind kind;
  Condition condition = Condition::kEqual;
  BasicType memory_type = BasicType::kVoid;
  Location location = kAnywhere;
  TrapReason reason = TrapReason::kUnreached;  // Recorded for the method and bci of `state`.
  uint16_t flags = 0;
  int id = 0;
  uint32_t mark = 0;  // See Graph::NewMark.
  Type type;
  Origin origin;
  int64_t value = 0;
  union {
    const void* operand = nullptr;
    Class* klass;
    const Field* field;
    const CallInfo* call;
    NarrowRef* handle;
    const uint16_t* table;
  };
  FrameState* state = nullptr;
  ZoneVector<Node*> inputs;  // Read them through input().
  Block* block = nullptr;
  Node* previous = nullptr;
  Node* next = nullptr;
  Node* replacement = nullptr;

  bool Is(Opcode other) const { return op == other; }
  // Any of them.
  bool HasProperty(int properties) const {
    return (kOpcodeProperties[static_cast<int>(op)] & properties) != 0;
  }
  bool Has(int any_flags) const { return (flags & any_flags) != 0; }
  int input_count() const { return inputs.size(); }
  inline Node* input(int i) const;

  bool is_constant() const { return op <= Opcode::kObjectConstant; }
  // An int is sign-extended in `value`.
  bool IsConstant(int64_t bits) const { return op == Opcode::kConstant && value == bits; }
  bool is_null() const { return kind == Kind::kReference && op == Opcode::kConstant; }
  bool is_call() const { return op == Opcode::kCall || op == Opcode::kInvoke; }
  bool is_raw_access() const { return op == Opcode::kLoadRaw || op == Opcode::kStoreRaw; }
  // After lowering, a state may hold an integer plus a constant that the code never adds.
  bool is_deferred_sum() const { return op == Opcode::kAdd && block == nullptr; }
  bool is_wrapper() const {
    return op == Opcode::kRefine || op == Opcode::kNullCheck || op == Opcode::kBoundsCheck;
  }
  // The locations whose earlier loads it makes stale.
  LocationSet kills() const {
    constexpr LocationSet kAll = ~(LocationSet{1} << kImmutable | LocationSet{1} << kThreadRoots);
    if (is_call() || op == Opcode::kMonitorEnter) return kAll | LocationSet{1} << kThreadRoots;
    if (Has(kVolatile | kOrdered)) return kAll;
    if (!HasProperty(kWrites)) return 0;
    if (location == kPrimitiveMemory) return (1U << ElementLocation(BasicType::kReference)) - 1;
    return location == kAnywhere ? kAll : LocationSet{1} << location;
  }
};

// Follows replacements, and updates `use`, which is not null.
inline Node* Resolve(Node*& use) {
  while (use->replacement != nullptr) use = use->replacement;
  return use;
}
inline Node* Node::input(int i) const { return Resolve(inputs[i]); }

inline Node* Unwrap(Node* node) {
  Resolve(node);
  while (node->is_wrapper()) node = node->input(0);
  return node;
}

// Whether its state holds only where it fails: that of a pruned branch has the outcome in it, and
// that of a routine which may decline is from before the routine's effects.
inline bool HasStateOnlyForFailure(const Node* node) {
  return node->Is(Opcode::kGuard) &&
         (node->reason == TrapReason::kUnreached || node->input(0)->Is(Opcode::kCallLeaf));
}

// Calls visit(Node*&) for each value of one state without its callers, its objects' too.
template <typename Visit>
void ForEachOwnValue(FrameState& state, Visit visit) {
  const auto resolved = [&](Node*& use) {
    if (use == nullptr) return;
    Resolve(use);
    visit(use);
  };
  for (Node*& use : state.values) resolved(use);
  for (ObjectState* object = state.objects; object != nullptr; object = object->next) {
    resolved(object->materialized);
    for (ObjectState::Entry& entry : object->entries) resolved(entry.value);
  }
}

// The same with its callers, but skips the states that were visited under the same `mark`. Of a
// deferred sum it visits the integer.
template <typename Visit>
void ForEachNewValue(FrameState* state, uint32_t mark, Visit visit) {
  for (; state != nullptr && state->mark != mark; state = state->caller) {
    state->mark = mark;
    ForEachOwnValue(
        *state, [&](Node* value) { visit(value->is_deferred_sum() ? value->input(0) : value); });
  }
}

}  // namespace siphon::optimizer
