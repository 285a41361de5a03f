// What both ways of removing subroutines need to follow the flow of a method.
#pragma once

#include <algorithm>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/code_view.h"

namespace siphon {

// Bounds the steps spent on one method.
inline constexpr size_t kMaxSubroutineWork = size_t{1} << 25;

constexpr bool IsJsr(Op op) { return op == Op::kJsr || op == Op::kJsrW; }
inline bool Overwrites(Instruction instruction, int local) {
  const Op op = instruction.op();
  return IsBetween(op, Op::kIstore, Op::kAstore) && instruction.local() <= local &&
         local < instruction.local() + InfoOf(op).pops;
}

// Finds the handlers that cover an instruction, through a segment tree over the code.
class HandlerIndex {
 public:
  explicit HandlerIndex(const CodeView& code)
      : length_(code.bytecode.size()), nodes_(code.handlers.empty() ? 0 : 2 * length_) {
    for (size_t i = 0; i < code.handlers.size(); ++i) {
      size_t low = length_ + code.handlers[i].start_pc;
      size_t high = length_ + code.handlers[i].end_pc;
      for (; low < high; low /= 2, high /= 2) {
        if (low % 2 != 0) nodes_[low++].push_back(i);
        if (high % 2 != 0) nodes_[--high].push_back(i);
      }
    }
  }

  // Their indices in the table, in order.
  std::vector<int> Covering(int bci) const {
    std::vector<int> found;
    for (size_t node = length_ + bci; node != 0 && !nodes_.empty(); node /= 2) {
      found.insert(found.end(), nodes_[node].begin(), nodes_[node].end());
    }
    std::ranges::sort(found);
    return found;
  }

 private:
  size_t length_;
  std::vector<std::vector<uint16_t>> nodes_;
};

}  // namespace siphon
