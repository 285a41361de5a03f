// Builds graphs by hand. Nothing here needs a VM.
#pragma once

#include <initializer_list>

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

class Sketch : public Graph {
 public:
  Sketch() : Graph(nullptr, -1) {}

  Node* Add(Block* block, Opcode op, Kind kind, std::initializer_list<Node*> inputs = {}) {
    return Append(block, NewNode(op, kind, inputs));
  }
  Node* Parameter(Kind kind = Kind::kInt) { return Add(entry(), Opcode::kParameter, kind); }
  Node* Phi(Block* block, std::initializer_list<Node*> inputs) {
    Node* phi = NewPhi(block, Kind::kInt);
    for (Node* input : inputs) phi->inputs.Add(zone(), input);
    return phi;
  }

  // These end a block.
  void Goto(Block* from, Block* to) {
    Add(from, Opcode::kGoto, Kind::kVoid);
    AddEdge(from, to);
  }
  Block* GotoNew(Block* from) {
    Block* to = NewBlock(from->frequency);
    Goto(from, to);
    return to;
  }
  struct Fork {
    Block* if_true;
    Block* if_false;
  };
  Fork Branch(Block* from, Condition condition, Node* a, Node* b, float share = 0.5) {
    Add(from, Opcode::kBranch, Kind::kVoid, {a, b})->condition = condition;
    const Fork fork{NewBlock(from->frequency * share), NewBlock(from->frequency * (1 - share))};
    AddEdge(from, fork.if_true);
    AddEdge(from, fork.if_false);
    return fork;
  }
  void Return(Block* from, Node* value) { Add(from, Opcode::kReturn, Kind::kVoid, {value}); }

  // for (counter = 0; counter CONDITION limit; counter += step), with `body` and `exit` left open.
  struct OpenLoop {
    Block* header;
    Block* body;
    Block* exit;
    Node* counter;
  };
  OpenLoop BeginLoop(Block* preheader, Node* limit, Condition condition = Condition::kLess) {
    Block* header = GotoNew(preheader);
    Node* counter = Phi(header, {Int(0)});
    const Fork fork = Branch(header, condition, counter, limit);
    return {header, fork.if_true, fork.if_false, counter};
  }
  void EndLoop(const OpenLoop& loop, Block* latch, int32_t step = 1) {
    loop.counter->inputs.Add(zone(),
                             Add(latch, Opcode::kAdd, Kind::kInt, {loop.counter, Int(step)}));
    Goto(latch, loop.header);
  }
};

}  // namespace siphon::optimizer
