// The first tier: machine code generated at start-up, with one template for each instruction.
//
// It runs its own copy of a method's bytecode, in which every instruction keeps its place and
// length. Operands there are little-endian, locals are named by their place in the frame, and an
// instruction that has resolved its operand is rewritten to a quick form. The original is never
// written, so the other tiers and the tools read plain bytecode.
#pragma once

namespace siphon {

struct MethodState;

void GenerateInterpreter();
// Fills in quick_code().
void TranslateBytecode(MethodState& state);

}  // namespace siphon
