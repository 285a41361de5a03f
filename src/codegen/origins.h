// Which bytecode each instruction of optimized code came from, for profilers. Nothing that the
// program can observe depends on it, so a pass that moves or makes a node need not keep it exact.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "metaspace/method.h"

namespace siphon {

struct Origin {
  uint16_t activation = 0;  // Counted from 1, which is the compiled method. 0 if it is unknown.
  uint16_t bci = 0;

  bool is_known() const { return activation != 0; }
  bool operator==(const Origin&) const = default;
};

// The compiled method, or one call of a method that it inlines.
struct InlinedActivation {
  Ptr32<Method> method;
  Origin caller;
};

class OriginWriter {
 public:
  // The code from `pc_offset` on comes from there. What was said of later offsets is taken back.
  void Note(uint32_t pc_offset, Origin origin) {
    while (!entries_.empty() && entries_.back().pc_offset >= pc_offset) entries_.pop_back();
    if (origin.is_known()) entries_.push_back({pc_offset, origin});
  }
  // For CodeDraft::origins. A run of instructions from one source line keeps only its first bci.
  std::vector<uint8_t> Finish(std::span<const InlinedActivation> activations) const;

 private:
  struct Entry {
    uint32_t pc_offset;
    Origin origin;
  };
  std::vector<Entry> entries_;
};

// Safe in a signal handler.
class OriginReader {
 public:
  explicit OriginReader(std::span<const uint8_t> table);

  // By ascending offset, from 0, while `visit` gives true.
  void ForEachRun(FunctionRef<bool(uint32_t pc_offset, Origin)> visit) const;
  Origin At(uint32_t pc_offset) const;
  // The innermost first. Stops, and returns false, when `visit` does.
  bool WalkMethods(Origin origin, FunctionRef<bool(Method*, int bci, bool is_inlined)> visit) const;

 private:
  std::span<const uint8_t> runs_;
  const uint8_t* activations_ = nullptr;
};

}  // namespace siphon
