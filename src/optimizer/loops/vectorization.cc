// Runs most turns of a simple counted loop ahead of it, a vector at a time, in one VectorLoop node.
// The loop itself stays as it is and does the rest, or all if its accesses overlap harmfully.
//
// A loop over a memory segment may be of any length, so it keeps its poll. Its VectorLoop then runs
// a piece at a time, in a loop of its own that polls.
#include <bit>

#include "optimizer/graph/vector_loop.h"
#include "optimizer/loops/linear_values.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kFailed = -1;
constexpr float kFewestTurns = 8;
constexpr float kTurnsLeft = 4;
constexpr size_t kMostNodes = 48;
constexpr int64_t kTurnsBetweenPolls = 1 << 16;
constexpr float kPiecesOfLoop = 1.5;

bool IsLoad(const Node* node) { return node->Is(kLoadElement) || node->Is(kLoadRaw); }
bool IsStore(const Node* node) { return node->Is(kStoreElement) || node->Is(kStoreRaw); }

bool MayConflict(const Node* a, const Node* b) {
  if (IsLoad(a) && IsLoad(b)) return false;
  if (a->location == b->location) return true;
  if (b->is_raw_access()) std::swap(a, b);
  return a->is_raw_access() && !a->input(0)->is_null();
}

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph),
        loop_(loop),
        counted_(counted),
        stride_(std::abs(counted.step)),
        end_(loop.preheader()->last) {}

  bool has_added_blocks() const { return end_->Is(kBranch); }

  // Tries the narrowest lanes first, since more of them fit in a vector.
  void Run() {
    if (!std::has_single_bit(stride_) || counted_.bias != 0 || !CollectBody()) return;
    for (Node* phi : loop_.header->phis) {
      if (phi == counted_.counter || phi->replacement != nullptr) continue;
      if (total_ != nullptr) return;
      total_ = phi;
    }
    if (!HasStates() || TryLanes(kind_, widest_)) return;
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
        if (node->Is(kKeepAlive) && loop_.IsInvariant(Unwrap(node->input(0)))) continue;
        if (node->Is(kPoll) && block == loop_.latch() && loop_.HasRawAccess()) {
          poll_ = node;
          continue;
        }
        if (!IsLoad(node) && !IsStore(node) && !node->HasProperty(kPure)) return false;
        body_.push_back(node);
      }
    }
    const auto is_admitted = [&](const Node* node) {
      return node->HasProperty(kPure) || AdmitAccess(node);
    };
    return body_.size() <= kMostNodes && std::ranges::all_of(body_, is_admitted) &&
           kind_ != Kind::kVoid;
  }

  // The library moves floating point to and from segments as integers.
  Kind KindOfAccess(const Node* access) const {
    const Kind kind = KindOf(access->memory_type);
    const bool has_reals =
        access->is_raw_access() && SizeShift(access->memory_type) >= 2 &&
        std::ranges::any_of(body_, [](Node* node) { return node->Is(kReinterpret); });
    return !has_reals ? kind : IsWide(kind) ? Kind::kDouble : Kind::kFloat;
  }

  bool AdmitAccess(const Node* access) {
    const Kind kind = KindOfAccess(access);
    const int shift = SizeShift(access->memory_type);
    if (kind_ != Kind::kVoid && kind != kind_ && (IsFloating(kind) || IsFloating(kind_)))
      return false;
    if (shift >= widest_) {
      kind_ = kind;
      widest_ = shift;
    }
    // The test for an overlap is for accesses that keep their distance.
    const auto drifts = [&](const Node* other) {
      return !other->HasProperty(kPure) && MayConflict(access, other) &&
             SizeShift(other->memory_type) != shift;
    };
    may_fault_ |= access->Has(Node::kMayFault);
    return kind != Kind::kReference && access->location != kAnywhere &&
           !access->Has(Node::kVolatile | Node::kOrdered) &&
           loop_.IsInvariant(Unwrap(access->input(0))) && FollowsCounter(access) &&
           std::ranges::none_of(body_, drifts);
  }

  // Whether each turn moves it by one element, in the counter's direction.
  bool FollowsCounter(const Node* access) const {
    const std::optional<LinearValue> place = AsLinear(loop_, counted_, access->input(1));
    if (!place) return false;
    if (!access->is_raw_access()) return place->slope * stride_ == 1;
    // An int that has passed a check on each turn has not wrapped around.
    const auto is_exact = [&](const Node* widening) {
      return widening->input(0)->Is(kRefine) || widening->input(0) == counted_.counter;
    };
    return place->slope * stride_ == 1 << SizeShift(access->memory_type) &&
           std::ranges::all_of(place->widenings, is_exact);
  }

  // A poll and a fault each need the state at the start of a turn.
  bool HasStates() const {
    FrameState* state = poll_ != nullptr ? poll_->state : loop_.PredicateState();
    if (may_fault_ &&
        (state == nullptr || HasTrapped(*state->method, state->bci, TrapReason::kIntrinsic))) {
      return false;
    }
    bool is_known = true;
    if (poll_ != nullptr) {
      ForEachOwnValue(*state, [&](Node* value) {
        is_known &= loop_.IsInvariant(value) || IsNextOf(counted_.counter, value) ||
                    IsNextOf(total_, value);
      });
    }
    return is_known;
  }

  static bool IsNextOf(const Node* phi, Node* value) {
    return phi != nullptr && Unwrap(phi->input(1)) == Unwrap(value);
  }

  FrameState* StateAt(Node* counter, Node* total) {
    if (poll_ == nullptr) return loop_.PredicateState();
    return graph_.Clone(poll_->state, [&](Node* value) {
      return IsNextOf(counted_.counter, value) ? counter : IsNextOf(total_, value) ? total : value;
    });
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
        IsLoad(value->input(0))) {
      value = value->input(0);
    }
    if (value->Is(kReinterpret) && !loop_.IsInvariant(value) && value->input(0)->Is(kLoadRaw))
      value = value->input(0);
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
      VectorStep step{IsStore(node) ? kStoreElement : kLoadElement, InputFor(node)};
      step.element = node->memory_type;
      if (IsStore(node)) {
        if (SizeShift(step.element) != program_.lane_shift && !MachineHasMasks()) return false;
        Node* value = node->input(2);
        if (value->Is(kReinterpret) && value->kind != program_.kind) value = value->input(0);
        if ((step.left = Translate(value)) == kFailed) return false;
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
    return InsertSimplified(graph_, end_, graph_.NewNode(op, kind, inputs));
  }
  Node* Long(Opcode op, Node* left, Node* right) { return Make(op, Kind::kLong, {left, right}); }
  Node* Widen(Node* value) { return Make(kConvert, Kind::kLong, {value}); }
  Node* ZeroIf(Condition condition, Node* left, Node* right, Node* otherwise) {
    Node* select = graph_.NewNode(kSelect, Kind::kLong, {left, right, graph_.Long(0), otherwise});
    select->condition = condition;
    return InsertSimplified(graph_, end_, select);
  }

  Node* AddressAt(const Node* access, Node* counter) {
    Node* offset = ValueAt(graph_, loop_, counted_, access->input(1), counter, end_);
    if (!access->is_raw_access())
      offset = Long(kShl, Widen(offset), graph_.Int(SizeShift(access->memory_type)));
    Node* base = Unwrap(access->input(0));
    if (!base->is_null()) offset = Long(kAdd, Make(kAddress, Kind::kLong, {base}), offset);
    return Long(kAdd, offset, graph_.Long(access->value));
  }

  Node* TurnsFrom(Node* start) {
    Node* low = Widen(program_.descends ? counted_.limit : start);
    Node* high = Widen(program_.descends ? start : counted_.limit);
    Node* span = Long(kSub, high, low);
    if (counted_.condition == Condition::kLessOrEqual ||
        counted_.condition == Condition::kGreaterOrEqual) {
      span = Long(kAdd, span, graph_.Long(1));
    }
    // A difference of longs may wrap around.
    if (start->kind == Kind::kLong) span = ZeroIf(Condition::kGreater, low, high, span);
    return Long(kShr, Long(kMax, span, graph_.Long(0)), graph_.Int(std::countr_zero(stride_)));
  }

  // Puts the header of the loop over the pieces after the preheader, and the first values through
  // its phis.
  void OpenPieces() {
    Block* preheader = loop_.preheader();
    Block* header = graph_.NewBlock(preheader->frequency * kPiecesOfLoop);
    preheader->successors.Truncate(0);
    graph_.AddEdge(preheader, header);
    for (Node* phi : {counted_.counter, total_}) {
      if (phi == nullptr) continue;
      Node* own = graph_.NewPhi(header, phi->kind);
      own->inputs.Add(graph_.zone(), phi->input(0));
      phi->inputs[0] = own;
    }
    end_ = graph_.Append(header, graph_.NewNode(kBranch, Kind::kVoid));
  }

  // It goes on after a piece of the full length.
  void ClosePieces(Node* turns, Node* counter, Node* total) {
    Block* header = end_->block;
    for (Node* input : {turns, graph_.Long(kTurnsBetweenPolls)})
      end_->inputs.Add(graph_.zone(), input);
    header->phis[0]->inputs.Add(graph_.zone(), counter);
    if (total_ != nullptr) header->phis[1]->inputs.Add(graph_.zone(), total);
    Block* exit = graph_.NewBlock(loop_.preheader()->frequency);
    Block* latch = graph_.NewBlock(header->frequency - exit->frequency);
    graph_.Append(latch, graph_.Clone(poll_))->state = StateAt(counter, total);
    for (Block* block : {latch, exit}) {
      graph_.Append(block, graph_.NewNode(kGoto, Kind::kVoid));
      graph_.AddEdge(header, block);
    }
    graph_.AddEdge(latch, header);
    exit->successors.Add(graph_.zone(), loop_.header);
    loop_.header->predecessors[0] = exit;
  }

  void Insert() {
    const int lanes = MachineVectorBytes() >> program_.lane_shift;
    const bool descends = program_.descends;
    if (poll_ != nullptr) OpenPieces();
    Node* start = counted_.counter->input(0);
    Node* first_total = total_ != nullptr ? total_->input(0) : nullptr;
    const Kind kind = start->kind;
    Node* turns = TurnsFrom(start);
    if (poll_ != nullptr) turns = Long(kMin, turns, graph_.Long(kTurnsBetweenPolls));
    if (!MachineHasMasks()) turns = Long(kAnd, turns, graph_.Long(-lanes));
    const auto counter_after = [&](Node* count) {
      Node* distance =
          Make(kMul, kind, {Make(kConvert, kind, {count}), graph_.Constant(kind, stride_)});
      return Make(descends ? kSub : kAdd, kind, {start, distance});
    };
    Node* lowest =
        descends ? Make(kAdd, kind, {counter_after(turns), graph_.Constant(kind, stride_)}) : start;

    // An access must not touch what one before it in the body touches a few turns later.
    std::vector<std::pair<const Node*, Node*>> earlier;
    for (Node*& input : inputs_) {
      if (input == nullptr || !IsAccess(input)) continue;
      const Node* access = input;
      input = AddressAt(access, lowest);
      for (const auto& [other, address] : earlier) {
        if (!MayConflict(access, other)) continue;
        if (Unwrap(access->input(1)) == Unwrap(other->input(1)) && access->value == other->value)
          continue;
        Node* ahead = descends ? Long(kSub, address, input) : Long(kSub, input, address);
        turns = ZeroIf(Condition::kBelow, Long(kAdd, ahead, graph_.Long(-1)),
                       graph_.Long((lanes << SizeShift(access->memory_type)) - 1), turns);
      }
      earlier.emplace_back(access, input);
    }

    inputs_[0] = turns;
    if (total_ != nullptr) inputs_[program_.reduction.operand] = first_total;
    Node* node =
        graph_.NewNode(kVectorLoop, total_ != nullptr ? total_->kind : Kind::kVoid, inputs_);
    node->operand = graph_.zone().New<VectorProgram>(program_);
    if (may_fault_) {
      node->flags |= Node::kMayFault;
      node->reason = TrapReason::kIntrinsic;
      node->state = StateAt(start, first_total);
    }
    graph_.InsertBefore(end_, node);
    Node* counter = counter_after(turns);
    if (poll_ != nullptr) ClosePieces(turns, counter, node);
    if (total_ != nullptr) total_->inputs[0] = node;
    counted_.counter->inputs[0] = counter;
    loop_.SetTurns(kTurnsLeft);
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop counted_;
  const uint32_t stride_;
  Node* end_;  // New nodes go before it.
  Node* poll_ = nullptr;
  bool may_fault_ = false;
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
  bool changed = false;
  for (const Loop* loop : graph.loops()) {
    if (!loop->is_innermost ||
        loop->header->frequency < kFewestTurns * loop->preheader()->frequency)
      continue;
    const std::optional<CountedLoop> counted = FindCountedLoop(*loop);
    if (!counted) continue;
    Vectorizer vectorizer(graph, *loop, *counted);
    vectorizer.Run();
    changed |= vectorizer.has_added_blocks();
  }
  if (changed) graph.Analyze();
}

}  // namespace siphon::optimizer
