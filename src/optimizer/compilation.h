// One run of the optimizer: the graph, and all that its code will embed and assume.
#pragma once

#include "optimizer/graph/graph.h"
#include "optimizer/reuse/premises.h"

namespace siphon::optimizer {

// Deoptimization writes its interpreter frames without a check, into the stack that the VM keeps
// below the limit. So the frames that one optimized frame stands for have at most so many slots.
inline constexpr int kMostInterpreterSlots = 2048;

inline int InterpreterSlots(const Method& method) {
  constexpr int kLinkageSlots = 3;
  return method.code->max_locals + method.code->max_stack + kLinkageSlots;
}

class Compilation {
 public:
  Compilation(Thread& self, Method* method, int entry_bci);

  Thread& self() const { return self_; }
  Inlining inlining() const { return inlining_; }
  Graph& graph() { return graph_; }
  // Whatever may differ in another run must be asked here, or the code would be wrongly reused.
  Premises& premises() { return premises_; }

  Class* Use(Class* klass) { return premises_.Use(klass); }
  // For an answer of the premises. kNone gives the null constant. An array's `value` is its
  // length, or -1 if the code must load that.
  Node* ObjectConstant(int number);
  Node* MirrorConstant(const Class* klass) { return ObjectConstant(premises_.Mirror(klass)); }
  int NumberOf(const Node* constant) const { return NumberOfId(constant->id); }
  void Assume(Assumption assumption);
  void AssumeTarget(Node* call_site, Node* target);

  void Fail(const char* reason) { failure_ = reason; }
  const char* failure() const { return failure_; }

  // The draft's references hold the ids of constants. Installs it, and stores it for the next run.
  // Null if an assumption is broken by now, or if the cache is full.
  CompiledCode* Install(CodeDraft& draft);
  const std::vector<Assumption>& assumptions() const { return assumptions_; }

 private:
  int NumberOfId(int id) const;

  Thread& self_;
  const Inlining inlining_;
  Premises premises_;
  Graph graph_;
  std::vector<Node*> objects_;  // By number; null for those that are only passed through.
  std::vector<Assumption> assumptions_;
  std::vector<std::pair<Node*, Node*>> call_sites_;
  const char* failure_ = nullptr;
};

// Compiles and installs. `self` is running, and objects may move.
void Compile(Thread& self, Method& method, int entry_bci);

// The code's spared calls have reached their limit. Asks for thorough code, which replaces it. It
// does not collect.
void CodeStayedHot(Thread& self, CompiledCode& code);

// Defined for each machine: of the stubs that optimized code calls, which are made at first need.
uintptr_t OwnStubsAddress();

}  // namespace siphon::optimizer
