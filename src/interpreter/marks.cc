// A mark is an opcode of its own in the interpreter's copy of the bytecode.
#include <utility>

#include "codegen/method_state.h"
#include "interpreter/quick_ops.h"
#include "interpreter/tracing.h"

namespace siphon {

constexpr auto kMark = static_cast<uint8_t>(Quick::kMarked);

uint8_t& OpcodeAt(MethodState& state, int bci) {
  uint8_t& opcode = state.quick_code()[bci];
  return opcode == kMark ? state.marks->at(bci).displaced : opcode;
}

void MarkInstruction(MethodState& state, int bci) {
  if (state.marks == nullptr) {
    const Method& method = *state.method;
    state.marks =
        method.version()->owner->arena.New<Marks>(method.code->length * sizeof(Marks::Entry));
  }
  ++state.marks->count;
  Marks::Entry& entry = state.marks->at(bci);
  if (entry.count++ == 0) entry.displaced = std::exchange(state.quick_code()[bci], kMark);
}

void UnmarkInstruction(MethodState& state, int bci) {
  --state.marks->count;
  Marks::Entry& entry = state.marks->at(bci);
  if (--entry.count == 0) state.quick_code()[bci] = entry.displaced;
}

}  // namespace siphon
