// One run of the optimizer: the graph, and all that its code will embed and assume.
#pragma once

#include "optimizer/assumptions.h"
#include "optimizer/graph.h"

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
  ~Compilation();

  Thread& self() const { return self_; }
  Graph& graph() { return graph_; }

  // Null gives the null constant.
  Node* ObjectConstant(Object* object);
  // Keeps the class loaded until the compilation ends, and ties the code to it.
  Class* Use(Class* klass);
  void Assume(Assumption assumption);
  void AssumeTarget(Node* call_site, Node* target);

  void Fail(const char* reason) { failure_ = reason; }
  const char* failure() const { return failure_; }

  // The draft's references hold the ids of constants. Null if an assumption is broken by now, or
  // if the cache is full.
  CompiledCode* Install(CodeDraft& draft);
  const std::vector<Assumption>& assumptions() const { return assumptions_; }

 private:
  Thread& self_;
  HandleScope handles_;
  Graph graph_;
  std::vector<Node*> objects_;
  std::vector<Ptr32<LoaderData>> loaders_;
  std::vector<Assumption> assumptions_;
  std::vector<std::pair<Node*, Node*>> call_sites_;
  const char* failure_ = nullptr;
};

// Compiles and installs. `self` is running, and objects may move.
void Compile(Thread& self, Method& method, int entry_bci);

// Defined for each machine. False if the code is too large.
bool GenerateCode(Graph& graph, std::span<const Assumption> assumptions, CodeDraft& draft);

}  // namespace siphon::optimizer
