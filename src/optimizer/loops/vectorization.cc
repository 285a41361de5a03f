// Runs most turns of a simple counted loop ahead of it, a vector at a time, in one VectorLoop node.
// The loop itself stays as it is and does the rest, or all if its accesses overlap harmfully.
#include <bit>

#include "optimizer/graph/vector_loop.h"
#include "optimizer/loops/counted_loop.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kFailed = -1;
constexpr float kFewestTurns = 8;
constexpr float kTurnsLeft = 4;
constexpr size_t kMostNodes = 48;

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted) {}

  // Tries the narrowest lanes first, since more of them fit in a vector.
  void Run() {
    if (std::abs(counted_.step) != 1 || counted_.bias != 0 || !CollectBody()) return;
    for (Node* phi : loop_.header->phis) {
      if (phi == counted_.counter || phi->replacement != nullptr) continue;
      if (total_ != nullptr) return;
      total_ = phi;
    }
    if (TryLanes(kind_, widest_)) return;
    if (kind_ != Kind::kInt) return;
    if (total_ != nullptr && total_->kind == Kind::kLong) {
      TryLanes(Kind::kLong, 3);
    } else if (widest_ < 2) {
      TryLanes(Kind::kInt, 2);
    }
  }

 private:
  bool TryLanes(Kind kind, int lane_shift) {
    program_ = {kind, lane_shift, counted_.step < 0};
    step_nodes_.clear();
    inputs_ = {nullptr};
    if (!CanReduce() || !TranslateBody() || !FitsInRegisters()) return false;
    Insert();
    return true;
  }

  // The body must be one straight line, with no check but the loop's own test.
  bool CollectBody() {
    for (const Block* block : loop_.blocks) {
      for (Node* node : block->nodes()) {
        if (node == counted_.test || node->Is(kGoto) || node->Is(kCheckpoint) || node->Is(kRefine))
          continue;
        if (node->Is(kLoadElement) || node->Is(kStoreElement)) {
          if (!AdmitAccess(node)) return false;
        } else if (!node->HasProperty(kPure)) {
          return false;
        }
        body_.push_back(node);
      }
    }
    return kind_ != Kind::kVoid && body_.size() <= kMostNodes;
  }

  bool AdmitAccess(const Node* access) {
    const Kind kind = KindOf(access->memory_type);
    const int shift = SizeShift(access->memory_type);
    if (kind_ != Kind::kVoid && kind != kind_ && (IsFloating(kind) || IsFloating(kind_)))
      return false;
    if (shift >= widest_) {
      kind_ = kind;
      widest_ = shift;
    }
    return kind != Kind::kReference &&
           !access->Has(Node::kVolatile | Node::kOrdered | Node::kMayFault) &&
           loop_.IsInvariant(Unwrap(access->input(0))) && FollowsCounter(access->input(1));
  }

  // Whether it is the counter plus something invariant.
  bool FollowsCounter(Node* index) const {
    index = Unwrap(index);
    if (index == counted_.counter) return true;
    if (!index->Is(kAdd) && !index->Is(kSub)) return false;
    if (loop_.IsInvariant(index->input(1))) return FollowsCounter(index->input(0));
    return index->Is(kAdd) && loop_.IsInvariant(index->input(0)) && FollowsCounter(index->input(1));
  }

  // Only of integers: the order of a floating-point sum shows in its result.
  bool CanReduce() const {
    if (total_ == nullptr) return true;
    const Node* next = total_->input(1);
    return total_->kind == program_.kind && !IsFloating(total_->kind) && program_.lane_shift >= 2 &&
           next->HasProperty(kCommutative) && !next->Is(kMul) &&
           MachineHasVector(next->op, total_->kind, program_.lane_shift) &&
           (next->input(0) == total_) != (next->input(1) == total_);
  }

  int InputFor(Node* node) {
    inputs_.push_back(node);
    return static_cast<int>(inputs_.size()) - 1;
  }

  // Until registers are assigned, steps name each other by their places.
  int AddStep(const Node* node, VectorStep step) {
    program_.steps.Add(graph_.zone(), step);
    step_nodes_.push_back(node);
    return program_.steps.size() - 1;
  }

  int Translate(Node* value) {
    value = Unwrap(value);
    if (value->kind != program_.kind) return kFailed;
    // A load has extended its elements to the lanes already.
    if (value->Is(kConvert) && value->kind == Kind::kLong && !loop_.IsInvariant(value->input(0)) &&
        value->input(0)->Is(kLoadElement)) {
      value = value->input(0);
    }
    const auto known = std::ranges::find(step_nodes_, value);
    if (known != step_nodes_.end()) return static_cast<int>(known - step_nodes_.begin());
    if (loop_.IsInvariant(value)) return AddStep(value, {kParameter, InputFor(value)});
    if (value->Is(kNarrow) && SizeShift(value->memory_type) >= program_.lane_shift) {
      return Translate(value->input(0));
    }
    if (IsFloating(value->kind) && (value->Is(kNeg) || value->Is(kAbs))) return ChangeSign(value);
    if (!MachineHasVector(value->op, value->kind, program_.lane_shift)) return kFailed;
    VectorStep step{value->op};
    if ((step.left = Translate(value->input(0))) == kFailed) return kFailed;
    if (value->op >= kShl && value->op <= kRotateRight) {
      if (!value->input(1)->is_constant()) return kFailed;
      step.operand = static_cast<int>(value->input(1)->value & (IsWide(value->kind) ? 63 : 31));
    } else if (value->input_count() >= 2 && (step.right = Translate(value->input(1))) == kFailed) {
      return kFailed;
    }
    if (value->Is(kMultiplyAdd) && (step.addend = Translate(value->input(2))) == kFailed)
      return kFailed;
    return AddStep(value, step);
  }

  int ChangeSign(const Node* value) {
    const int64_t sign = IsWide(value->kind) ? INT64_MIN : INT32_MIN;
    VectorStep step{value->Is(kNeg) ? kXor : kAnd};
    if ((step.left = Translate(value->input(0))) == kFailed) return kFailed;
    step.right = Translate(graph_.Constant(value->kind, value->Is(kNeg) ? sign : ~sign));
    return AddStep(value, step);
  }

  // Accesses keep their order. Arithmetic comes when a store or the reduction needs it.
  bool TranslateBody() {
    bool has_effect = total_ != nullptr;
    for (Node* node : body_) {
      if (node->HasProperty(kPure)) continue;
      VectorStep step{node->op, InputFor(node)};
      step.element = node->memory_type;
      if (node->Is(kStoreElement)) {
        if (SizeShift(step.element) != program_.lane_shift && !MachineHasMasks()) return false;
        if ((step.left = Translate(node->input(2))) == kFailed) return false;
        has_effect = true;
      }
      AddStep(node, step);
    }
    if (total_ != nullptr) {
      const Node* next = total_->input(1);
      program_.reduction = {next->op, InputFor(total_->input(0))};
      program_.reduction.left = Translate(next->input(next->input(0) == total_ ? 1 : 0));
      if (program_.reduction.left == kFailed) return false;
    }
    return has_effect;
  }

  bool FitsInRegisters() {
    int reals = 0;
    for (const Node* input : inputs_)
      reals += input != nullptr && !IsAccess(input) && IsFloating(input->kind);
    if (reals > kMostVectorRealInputs || std::ssize(inputs_) - reals > kMostVectorIntegerInputs)
      return false;

    ZoneVector<VectorStep>& steps = program_.steps;
    std::vector<int> last_use(steps.size(), -1);
    uint64_t taken = 0;
    const auto take = [&] {
      const int reg = std::countr_one(taken);
      taken |= uint64_t{1} << reg % 64;
      program_.register_count = std::max(program_.register_count, reg + 1);
      return reg;
    };
    for (int i = 0; i < steps.size(); ++i) {
      if (steps[i].op == kParameter) steps[i].result = take();
      for (const int used : {steps[i].left, steps[i].right, steps[i].addend}) {
        if (used >= 0) last_use[used] = i;
      }
    }
    if (total_ != nullptr) {
      program_.reduction.result = take();
      last_use[program_.reduction.left] = steps.size();
    }
    for (int i = 0; i < steps.size(); ++i) {
      for (int* used : {&steps[i].left, &steps[i].right, &steps[i].addend}) {
        if (*used < 0) continue;
        const VectorStep& source = steps[*used];
        if (last_use[*used] == i && source.op != kParameter)
          taken &= ~(uint64_t{1} << source.result % 64);
        *used = source.result;
      }
      if (steps[i].op != kParameter && steps[i].op != kStoreElement) steps[i].result = take();
    }
    if (total_ != nullptr) program_.reduction.left = steps[program_.reduction.left].result;
    return program_.register_count <= kMostVectorRegisters;
  }

  bool IsAccess(const Node* input) const { return !loop_.IsInvariant(input); }

  Node* Make(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return InsertSimplified(graph_, loop_.preheader()->last, graph_.NewNode(op, kind, inputs));
  }
  Node* Long(Opcode op, Node* left, Node* right) { return Make(op, Kind::kLong, {left, right}); }
  Node* Widen(Node* value) { return Make(kConvert, Kind::kLong, {value}); }
  Node* ZeroIf(Condition condition, Node* left, int64_t right, Node* otherwise) {
    Node* select =
        graph_.NewNode(kSelect, Kind::kLong, {left, graph_.Long(right), graph_.Long(0), otherwise});
    select->condition = condition;
    return InsertSimplified(graph_, loop_.preheader()->last, select);
  }

  Node* IndexAt(Node* index, Node* counter) {
    if (loop_.IsInvariant(index)) return index;
    index = Unwrap(index);
    if (index == counted_.counter) return counter;
    return Make(index->op, Kind::kInt,
                {IndexAt(index->input(0), counter), IndexAt(index->input(1), counter)});
  }

  Node* AddressAt(const Node* access, Node* counter) {
    Node* offset = Long(kShl, Widen(IndexAt(access->input(1), counter)),
                        graph_.Int(SizeShift(access->memory_type)));
    Node* array = Make(kAddress, Kind::kLong, {Unwrap(access->input(0))});
    return Long(kAdd, Long(kAdd, array, offset), graph_.Long(access->value));
  }

  void Insert() {
    const int lanes = MachineVectorBytes() >> program_.lane_shift;
    const bool descends = program_.descends;
    Node* start = counted_.counter->input(0);
    Node* turns = descends ? Long(kSub, Widen(start), Widen(counted_.limit))
                           : Long(kSub, Widen(counted_.limit), Widen(start));
    if (counted_.condition == Condition::kLessOrEqual ||
        counted_.condition == Condition::kGreaterOrEqual) {
      turns = Long(kAdd, turns, graph_.Long(1));
    }
    turns = Long(kMax, turns, graph_.Long(0));
    if (!MachineHasMasks()) turns = Long(kAnd, turns, graph_.Long(-lanes));
    const auto counter_after = [&](Node* count) {
      return Make(descends ? kSub : kAdd, Kind::kInt, {start, Make(kConvert, Kind::kInt, {count})});
    };
    Node* lowest = descends ? Make(kAdd, Kind::kInt, {counter_after(turns), graph_.Int(1)}) : start;

    // An access must not touch what one before it in the body touches a few turns later.
    std::vector<std::pair<const Node*, Node*>> earlier;
    for (Node*& input : inputs_) {
      if (input == nullptr || !IsAccess(input)) continue;
      const Node* access = input;
      input = AddressAt(access, lowest);
      for (const auto& [other, address] : earlier) {
        if (access->Is(kLoadElement) && other->Is(kLoadElement)) continue;
        if (access->location != other->location) continue;
        if (Unwrap(access->input(1)) == Unwrap(other->input(1)) && access->value == other->value)
          continue;
        Node* ahead = descends ? Long(kSub, address, input) : Long(kSub, input, address);
        turns = ZeroIf(Condition::kBelow, Long(kAdd, ahead, graph_.Long(-1)),
                       (lanes << SizeShift(access->memory_type)) - 1, turns);
      }
      earlier.emplace_back(access, input);
    }

    inputs_[0] = turns;
    Node* node =
        graph_.NewNode(kVectorLoop, total_ != nullptr ? total_->kind : Kind::kVoid, inputs_);
    node->operand = graph_.zone().New<VectorProgram>(program_);
    graph_.InsertBefore(loop_.preheader()->last, node);
    if (total_ != nullptr) total_->inputs[0] = node;
    counted_.counter->inputs[0] = counter_after(turns);
    loop_.SetTurns(kTurnsLeft);
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop counted_;
  std::vector<Node*> body_;
  Kind kind_ = Kind::kVoid;  // Of the widest access.
  int widest_ = 0;
  Node* total_ = nullptr;  // The phi of the reduction.
  VectorProgram program_;
  std::vector<const Node*> step_nodes_;
  std::vector<Node*> inputs_;  // An access stands for its address until Insert.
};

}  // namespace

void Vectorize(Graph& graph) {
  if (MachineVectorBytes() == 0) return;
  for (const Loop* loop : graph.loops()) {
    if (!loop->is_innermost ||
        loop->header->frequency < kFewestTurns * loop->preheader()->frequency)
      continue;
    if (const auto counted = FindCountedLoop(*loop)) Vectorizer(graph, *loop, *counted).Run();
  }
}

}  // namespace siphon::optimizer
