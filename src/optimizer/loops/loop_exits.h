// Lets the copies of a loop leave where the loop does.
#pragma once

#include "optimizer/loops/loop_copier.h"

namespace siphon::optimizer {

class LoopExits {
 public:
  // Whether it is innermost, and no call ends one of its turns by a throw or a return.
  static bool CanCopy(const Loop& loop);

  // Each way out gets a merge, and what follows the loop then sees its values only through phis
  // there. The caller analyzes the graph once it has made its copies.
  LoopExits(Graph& graph, const Loop& loop);

  // Gives the copier's latest turn its ways out, but for those whose test it has dropped.
  void Connect(const LoopCopier& copier, float share);

 private:
  Graph& graph_;
  const Loop& loop_;
};

}  // namespace siphon::optimizer
