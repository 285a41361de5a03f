// The plan by which a method keeps one copy of each subroutine.
//
// A return address becomes the call's number, and `ret` a switch over the callers. A slot that the
// subroutine does not touch may hold another kind of value for each caller, so each kind gets a
// local of its own, which is set when the method begins.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "classfile/subroutine_flow.h"

namespace siphon {

class SubroutineSharing {
 public:
  struct Variable {
    int kind;  // What to add to iload or istore.
    int local;
  };
  // For a local's first value, or the number that a `ret` loads.
  static constexpr int kExtraStack = 2;

  explicit SubroutineSharing(const CodeView& code) : code_(code), handlers_(code) {}
  // False if the subroutines cannot be shared.
  bool Plan();

  int max_locals() const { return static_cast<int>(is_taken_.size()); }
  // All but the arguments.
  const std::vector<Variable>& variables() const { return variables_; }
  // The rest are for instructions that can be reached.
  std::optional<Variable> VariableOf(Instruction instruction) const;
  int CallNumber(Instruction jsr) const;
  // By call number.
  const std::vector<int>& ReturnPoints(Instruction ret) const;

 private:
  // The method's own body counts as one, at kBody.
  struct Subroutine {
    int address_local = -1;
    bool returns = false;
    std::vector<bool> is_reached;  // With the address still in its local.
    std::vector<int> return_points;
    std::vector<std::pair<Subroutine*, int>> waiting;  // Where the flow goes on if it returns.
  };
  static constexpr int kBody = -1;

  void Reach(Subroutine& from, int bci);
  bool Follow(Subroutine& from, Instruction instruction);
  bool FollowCall(Subroutine& from, Instruction jsr);
  std::optional<Variable> OriginalVariableOf(Instruction instruction) const;
  bool Place(Variable original);

  const CodeView& code_;
  HandlerIndex handlers_;
  size_t work_ = 0;
  std::map<int, Subroutine> subroutines_;  // By where they begin.
  std::map<int, const Subroutine*> owner_of_ret_;
  std::vector<std::pair<Subroutine*, int>> pending_;
  std::map<std::pair<int, int>, int> new_local_;  // By kind and original local.
  std::vector<bool> is_taken_;
  std::vector<Variable> variables_;
};

}  // namespace siphon
