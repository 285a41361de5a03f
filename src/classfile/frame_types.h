// The frame-type analysis: what each slot of a JVMS frame holds before each instruction.
//
// It follows the flow of types, not their use: a local counts as a reference until it is
// overwritten or merges with something else, even if nothing reads it again. The code must be
// verified and free of subroutines.
#pragma once

#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/code_view.h"

namespace siphon {

// A long or a double is named in its first slot; the next one is kSecondHalf.
enum class SlotType : uint8_t { kUnusable, kInt, kFloat, kLong, kDouble, kReference, kSecondHalf };

class FrameTypes {
 public:
  // Keeps `code`, whose pool must outlive this.
  explicit FrameTypes(const CodeView& code);

  // The locals, then the operand stack from its bottom. Empty if `bci` cannot be reached.
  std::vector<SlotType> At(int bci) const;
  // The same from the method's StackMapTable, which the type checker must have accepted. That takes
  // one pass, whatever the shape of the code. What the table leaves out is kUnusable.
  static std::vector<SlotType> DeclaredAt(const CodeView& code, std::span<const uint8_t> stack_map,
                                          int bci);
  // The flow of types may pass each block once for each slot, so a larger frame needs its table.
  static bool NeedsStackMap(int max_locals, int max_stack) { return max_locals + max_stack > 128; }
  // Tells an empty frame from code that never runs.
  bool IsReachable(int bci) const;

 private:
  class Solver;
  struct Block {
    int start_bci;
    int stack_depth;  // -1 while unreached.
    size_t first_type;
  };
  // Has one block, from the last declared frame at or before `bci`.
  FrameTypes(const CodeView& code, std::span<const uint8_t> stack_map, int bci);
  size_t BlockOf(int bci) const;
  SlotType* Step(Instruction instruction, SlotType* locals, SlotType* top) const;

  CodeView code_;
  // Only the locals that are ever written are tracked, side by side. This gives the number of
  // tracked ones before each local, and so a tracked one's place.
  std::vector<uint16_t> place_of_;
  int tracked_locals_ = 0;
  std::vector<Block> blocks_;
  std::vector<SlotType> entry_types_;
};

}  // namespace siphon
