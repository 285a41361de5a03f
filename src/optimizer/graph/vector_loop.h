// The operand of a VectorLoop node: what to do with each vector of elements.
#pragma once

#include "optimizer/graph/node.h"

namespace siphon::optimizer {

// Few enough for any machine's allocator to hold all at once.
inline constexpr int kMostVectorRegisters = 11;
inline constexpr int kMostVectorIntegerInputs = 9;
inline constexpr int kMostVectorRealInputs = 3;

struct VectorStep {
  // Parameter copies input `operand` of the node to every lane, once, before the loop. LoadElement
  // and StoreElement go through the address in that input, which is that of the lowest element. A
  // shift's count is `operand` itself.
  Opcode op;
  int operand = 0;
  // Numbers of vector registers. A store takes its value from `left`.
  int result = -1, left = -1, right = -1, addend = -1;
  BasicType element = BasicType::kVoid;  // Of an access. It may be narrower than a lane.
};

struct VectorProgram {
  Kind kind = Kind::kVoid;  // Of the arithmetic.
  int lane_shift = 0;
  bool descends = false;
  int register_count = 0;
  ZoneVector<VectorStep> steps;
  // If the node has a result: its `result` accumulates, starting from input `operand`.
  VectorStep reduction{Opcode::kAdd};
};

// 0 if the machine has no vectors.
int MachineVectorBytes();
// Whether it can leave lanes out, and so do any number of turns. It can then also store the low
// parts of lanes.
bool MachineHasMasks();
// What a CopyShort can move.
int MachineShortCopyBytes();
// Whether one instruction does this to lanes of 1 << lane_shift bytes, as Java would.
bool MachineHasVector(Opcode op, Kind kind, int lane_shift);

}  // namespace siphon::optimizer
