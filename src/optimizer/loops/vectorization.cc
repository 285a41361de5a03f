// Runs the turns of a counted loop ahead of it, a vector at a time. The loop itself stays as it is
// and does what is left: all, if its accesses overlap harmfully or one may be out of bounds, and
// the turn that takes any other way out.
//
// A loop that may be of any length keeps its poll. The vectors then go a piece at a time, in a loop
// of their own that polls.
#include "codegen/processor_features.h"
#include "optimizer/loops/linear_values.h"
#include "optimizer/loops/vector_turn.h"
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using enum Condition;

constexpr float kFewestTurns = 8;
constexpr float kFewestTurnsIfCheap = 24;  // Of a search, or of a loop with no access.
constexpr float kTurnsLeft = 4;
constexpr float kPiecesOfLoop = 1.5;
// As far as frequencies go. That is too few to be unrolled, which would gain nothing.
constexpr float kMostVectorTurns = 12;
// One total would make each vector wait for the one before, so a small body has several at once.
constexpr int kGroup = 4;
constexpr int kLargestGroupedBody = 12;

using Values = std::vector<Node*>;

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const VectorBody& body)
      : graph_(graph), body_(body), loop_(body.loop), counted_(body.counted) {}

  bool Run() {
    if (!HasStates() || !ChooseLanes() || AlwaysOverlaps()) return false;
    Values values{counted_.counter->input(0)};
    for (const VectorBody::Total& total : body_.totals) values.push_back(total.phi->input(0));
    block_ = loop_.preheader();
    graph_.Remove(block_->last);
    block_->successors.Truncate(0);
    std::vector<Path> without;
    for (Node* array : body_.nullable)
      without.push_back({Branch({kNotEqual, array, graph_.Null()}, 0.99F), values});
    if (body_.poll != nullptr) {
      DoPieces(values);
    } else {
      DoPiece(values);
    }
    for (const Path& path : without) Join(values, path);
    Add(graph_.NewNode(kGoto, Kind::kVoid));
    block_->successors.Add(graph_.zone(), loop_.header);
    loop_.header->predecessors[0] = block_;
    counted_.counter->inputs[0] = values[0];
    for (size_t i = 0; i < body_.totals.size(); ++i) body_.totals[i].phi->inputs[0] = values[1 + i];
    loop_.SetTurns(kTurnsLeft);
    return true;
  }

 private:
  struct Path {
    Block* block;
    Values values;
  };
  struct Placer {
    Vectorizer& owner;
    Node* operator()(Node* node) const { return owner.Add(node); }
  };

  bool MayFault() const {
    return std::ranges::any_of(body_.accesses,
                               [](const Node* access) { return access->Has(Node::kMayFault); });
  }

  // Among the counter and the totals, the one that has this value on the next turn; else -1.
  int PlaceOfNext(Node* value) const {
    if (Unwrap(counted_.counter->input(1)) == Unwrap(value)) return 0;
    for (size_t i = 0; i < body_.totals.size(); ++i) {
      if (Unwrap(body_.totals[i].phi->input(1)) == Unwrap(value)) return static_cast<int>(1 + i);
    }
    return -1;
  }

  // A poll and a fault each need the state at the start of a turn.
  bool HasStates() const {
    FrameState* state = body_.poll != nullptr ? body_.poll->state : loop_.PredicateState();
    if (MayFault() &&
        (state == nullptr || HasTrapped(*state->method, state->bci, TrapReason::kIntrinsic))) {
      return false;
    }
    bool is_known = true;
    if (body_.poll != nullptr) {
      ForEachOwnValue(*state, [&](Node* value) {
        is_known &=
            loop_.IsInvariant(value) || PlaceOfNext(value) >= 0 || AsLinear(loop_, counted_, value);
      });
    }
    return is_known;
  }

  FrameState* StateAt(const Values& values) {
    if (body_.poll == nullptr) return state_before_;
    return graph_.Clone(body_.poll->state, [&](Node* value) {
      if (PlaceOfNext(value) >= 0) return values[PlaceOfNext(value)];
      if (loop_.IsInvariant(value)) return value;
      // The poll ends a turn, so it follows from the counter of the one before.
      const Kind kind = values[0]->kind;
      return At(value, Make(kAdd, kind, {values[0], graph_.Constant(kind, -counted_.step)}));
    });
  }

  // A trial in a block that nothing leads to.
  bool ChooseLanes() {
    constexpr int kFewestLanes = 4;
    const bool had_vectors = graph_.has_vectors;
    block_ = graph_.NewBlock(0);
    Node* zero = graph_.Long(0);
    const Values addresses(body_.accesses.size(), zero);
    const Values totals(body_.totals.size(), make_.Splat({BasicType::kByte, kFewestLanes}, 0));
    VectorTurn trial(graph_, placer_, body_, {kFewestLanes, addresses, counted_.start, zero},
                     totals);
    trial.Begin();
    trial.End();
    lanes_ = PreferredVectorBytes() / trial.widest_lane();
    graph_.has_vectors = had_vectors;
    return trial.has_succeeded();
  }

  // As in `a[i] = a[i - 1] + 1`. RequireDistances has the rule.
  bool AlwaysOverlaps() const {
    const auto split = [](const Node* access) -> std::pair<Node*, int64_t> {
      Node* index = Unwrap(access->input(1));
      if (!index->Is(kAdd) || !index->input(1)->is_constant()) return {index, 0};
      return {Unwrap(index->input(0)), static_cast<int32_t>(index->input(1)->value)};
    };
    for (size_t later = 0; later < body_.accesses.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        const Node* access = body_.accesses[later];
        const Node* other = body_.accesses[earlier];
        if (!MayConflict(access, other) || Unwrap(access->input(0)) != Unwrap(other->input(0)) ||
            split(access).first != split(other).first) {
          continue;
        }
        const int64_t ahead =
            (split(access).second - split(other).second) * (body_.descends() ? -1 : 1);
        const int shift = access->is_raw_access() ? SizeShift(access->memory_type) : 0;
        if (ahead > 0 && ahead < lanes_ << shift) return true;
      }
    }
    return false;
  }

  // What no turn changes is computed once, before the first.
  Node* Add(Node* node) {
    const auto varies = [&](const Node* input) {
      return input->block != nullptr && input->block->id > invariants_->id;
    };
    if (invariants_ == nullptr || !node->HasProperty(kPure) ||
        std::ranges::any_of(node->inputs, varies)) {
      Node* simpler = Simplify(graph_, graph_.Append(block_, node));
      if (simpler != node) graph_.Remove(node);
      return simpler;
    }
    for (Node* known : invariants_->nodes()) {
      if (known->op == node->op && known->kind == node->kind && known->operand == node->operand &&
          known->value == node->value && known->condition == node->condition &&
          std::ranges::equal(known->inputs, node->inputs)) {
        return known;
      }
    }
    return InsertSimplified(graph_, invariants_->last, node);
  }

  Node* Make(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return Add(graph_.NewNode(op, kind, inputs));
  }
  Node* Long(Opcode op, Node* left, Node* right) { return Make(op, Kind::kLong, {left, right}); }
  Node* Long(Opcode op, Node* left, int64_t right) {
    return Long(op, left,
                graph_.Constant(op >= kShl && op <= kUshr ? Kind::kInt : Kind::kLong, right));
  }
  Node* Widen(Node* value) { return Make(kConvert, Kind::kLong, {value}); }
  Node* ZeroIf(Test test, Node* otherwise) {
    Node* select =
        graph_.NewNode(kSelect, Kind::kLong, {test.left, test.right, graph_.Long(0), otherwise});
    select->condition = test.condition;
    return Add(select);
  }

  // Goes on where the test holds, and gives the block where it does not.
  Block* Branch(Test test, float probability) {
    Make(kBranch, Kind::kVoid, {test.left, test.right})->condition = test.condition;
    Block* from = block_;
    block_ = graph_.NewBlock(from->frequency * probability);
    Block* other = graph_.NewBlock(from->frequency * (1 - probability));
    graph_.AddEdge(from, block_);
    graph_.AddEdge(from, other);
    return other;
  }

  void GoTo(Block* target, const Values& values) {
    Make(kGoto, Kind::kVoid, {});
    graph_.AddEdge(block_, target);
    for (size_t i = 0; i < values.size(); ++i)
      target->phis[static_cast<int>(i)]->inputs.Add(graph_.zone(), values[i]);
  }

  // Goes on in a new block, in which the values are phis.
  Block* Merge(Values& values, float frequency) {
    Block* merge = graph_.NewBlock(frequency);
    for (const Node* value : values) graph_.NewPhi(merge, value->kind);
    GoTo(merge, values);
    values.assign(merge->phis.begin(), merge->phis.end());
    return block_ = merge;
  }

  void Join(Values& values, const Path& other) {
    Block* merge = Merge(values, block_->frequency + other.block->frequency);
    block_ = other.block;
    GoTo(merge, other.values);
    block_ = merge;
  }

  void DoPieces(Values& values) {
    Block* header = Merge(values, block_->frequency * kPiecesOfLoop);
    Node* done = DoPiece(values);
    Block* exit = Branch({kEqual, done, graph_.Long(kTurnsBetweenPolls)}, 1 - 1 / kPiecesOfLoop);
    Add(graph_.Clone(body_.poll))->state = StateAt(values);
    GoTo(header, values);
    block_ = exit;
  }

  // Takes the counter and the totals on, and gives the number of turns that it has done.
  Node* DoPiece(Values& values) {
    Node* start = values[0];
    const Kind kind = start->kind;
    const auto counter_after = [&](Node* turns) {
      Node* distance =
          Make(kMul, kind, {Make(kConvert, kind, {turns}), graph_.Constant(kind, counted_.step)});
      return Make(kAdd, kind, {start, distance});
    };
    turns_ = TurnsFrom(start);
    if (body_.poll != nullptr) turns_ = Long(kMin, turns_, kTurnsBetweenPolls);
    if (!UsesMasks()) turns_ = Long(kAnd, turns_, -lanes_);
    lowest_counter_ = body_.descends() ? counter_after(Long(kAdd, turns_, -1)) : start;
    for (const Node* access : body_.accesses) addresses_.push_back(AddressOf(access));
    RequireBounds();
    RequireDistances();

    Path skipped{Branch({kNotEqual, turns_, graph_.Long(0)}, 0.95F), values};
    skipped.values[0] = graph_.Long(0);
    if (MayFault()) ProbeLastElements(state_for_faults_ = StateAt(values));
    DoVectors(values);
    for (const Node* store : body_.field_stores) {
      Node* last = graph_.Clone(store);
      last->inputs[0] = Unwrap(store->input(0));
      last->inputs[1] = At(store->input(1), counter_after(Long(kAdd, turns_, -1)));
      Add(last);
    }
    Join(values, skipped);
    Node* done = values[0];
    values[0] = counter_after(done);
    return done;
  }

  bool UsesMasks() const { return MachineHasMasks() && body_.exits.empty(); }

  Node* TurnsFrom(Node* start) {
    Node* first = Long(kAdd, Widen(start), counted_.bias);
    Node* low = body_.descends() ? Widen(counted_.limit) : first;
    Node* high = body_.descends() ? first : Widen(counted_.limit);
    Node* span = Long(kSub, high, low);
    if (counted_.condition == kLessOrEqual || counted_.condition == kGreaterOrEqual)
      span = Long(kAdd, span, 1);
    // A difference of longs may wrap around.
    if (start->kind == Kind::kLong) span = ZeroIf({kGreater, low, high}, span);
    return Long(kShr, Long(kMax, span, int64_t{0}), std::countr_zero(body_.stride));
  }

  Node* At(Node* linear, Node* counter) {
    Node* position = graph_.Append(block_, graph_.NewNode(kGoto, Kind::kVoid));
    Node* value = ValueAt(graph_, loop_, counted_, linear, counter, position);
    graph_.Remove(position);
    return value;
  }
  Node* Lowest(Node* linear) { return Widen(At(linear, lowest_counter_)); }

  Node* AddressOf(const Node* access) {
    Node* offset = Lowest(access->input(1));
    if (!access->is_raw_access()) offset = Long(kShl, offset, SizeShift(access->memory_type));
    Node* base = Unwrap(access->input(0));
    if (!base->is_null()) offset = Long(kAdd, Make(kAddress, Kind::kLong, {base}), offset);
    return Long(kAdd, offset, access->value);
  }

  void RequireBounds() {
    std::vector<std::pair<const Node*, const Node*>> tested;
    for (const Node* node : body_.unproven) {
      const bool is_check = node->Is(kBoundsCheck);
      Node* index = Unwrap(node->input(is_check ? 0 : 1));
      Node* owner = Unwrap(node->input(is_check ? 1 : 0));
      if (owner->Is(kArrayLength)) owner = Unwrap(owner->input(0));
      if (std::ranges::count(tested, std::pair<const Node*, const Node*>(index, owner)) != 0)
        continue;
      tested.emplace_back(index, owner);
      Node* first = Lowest(index);
      Node* length =
          Widen(owner->kind == Kind::kReference ? Make(kArrayLength, Kind::kInt, {owner}) : owner);
      turns_ = ZeroIf({kLess, first, graph_.Long(0)}, turns_);
      turns_ = ZeroIf({kGreater, Long(kAdd, first, turns_), length}, turns_);
    }
  }

  // An access must not touch what one before it in the body touches a few turns later.
  void RequireDistances() {
    for (size_t later = 0; later < body_.accesses.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        const Node* access = body_.accesses[later];
        const Node* other = body_.accesses[earlier];
        if (!MayConflict(access, other) || (Unwrap(access->input(1)) == Unwrap(other->input(1)) &&
                                            access->value == other->value)) {
          continue;
        }
        Node* ahead = body_.descends() ? Long(kSub, addresses_[earlier], addresses_[later])
                                       : Long(kSub, addresses_[later], addresses_[earlier]);
        Node* reach = graph_.Long((lanes_ << SizeShift(access->memory_type)) - 1);
        turns_ = ZeroIf({kBelow, Long(kAdd, ahead, -1), reach}, turns_);
      }
    }
  }

  // After a fault the interpreter starts again from the first element, so no store may come before
  // one. It is the end of a mapped file that goes missing.
  void ProbeLastElements(FrameState* state) {
    for (size_t i = 0; body_.has_store() && i < body_.accesses.size(); ++i) {
      if (!body_.accesses[i]->Has(Node::kMayFault)) continue;
      Node* bytes = Long(kShl, turns_, SizeShift(body_.accesses[i]->memory_type));
      Node* last = Long(kAdd, Long(kAdd, addresses_[i], bytes), -1);
      Node* probe = Make(kLoadRaw, Kind::kInt, {graph_.Null(), last});
      probe->memory_type = BasicType::kByte;
      probe->location = kPrimitiveMemory;
      probe->flags |= Node::kMayFault;
      probe->reason = TrapReason::kIntrinsic;
      probe->state = state;
    }
  }

  Shape ShapeOf(const VectorBody::Total& total) const {
    using enum BasicType;
    const Kind kind = total.phi->kind;
    const BasicType real = IsWide(kind) ? kDouble : kFloat;
    return {IsFloating(kind) ? real : IsWide(kind) ? kLong : kInt, static_cast<uint8_t>(lanes_)};
  }

  // The others may have their first value in every lane.
  static bool CountsFirstValue(VectorOp op) {
    return op == VectorOp::kAdd || op == VectorOp::kMul || op == VectorOp::kXor;
  }

  // In place of the counter it leaves the number of turns done. In between, that place has the
  // position of the next vector, and the totals are vectors.
  void DoVectors(Values& values) {
    const Values before = values;
    Values none;
    invariants_ = block_;
    Merge(none, block_->frequency);
    for (size_t i = 0; i < body_.totals.size(); ++i) {
      const VectorBody::Total& total = body_.totals[i];
      values[1 + i] = CountsFirstValue(total.op) ? make_.Identity(total.op, ShapeOf(total))
                                                 : make_.Broadcast(ShapeOf(total), before[1 + i]);
    }
    const Values fresh = values;
    values[0] = FirstPosition();
    if (UsesMasks()) DoPartOfVector(values, /*is_first=*/true);
    if (!body_.totals.empty() && body_.exits.empty() && body_.size <= kLargestGroupedBody)
      DoGroups(values, fresh);
    const std::optional<Path> left = DoWholeVectors(values, 1);
    if (UsesMasks()) {
      const Path whole{Branch(body_.descends() ? Test{kGreater, values[0], graph_.Long(-lanes_)}
                                               : Test{kLess, values[0], turns_},
                              0.9F),
                       values};
      DoPartOfVector(values, /*is_first=*/false);
      Join(values, whole);
    }
    values[0] = turns_;
    if (left) Join(values, *left);
    invariants_ = nullptr;
    for (size_t i = 0; i < body_.totals.size(); ++i) {
      const VectorBody::Total& total = body_.totals[i];
      Node*& value = values[1 + i] = make_.Reduce(total.op, ShapeOf(total), values[1 + i]);
      if (!CountsFirstValue(total.op)) continue;
      const Opcode op = total.op == VectorOp::kAdd   ? kAdd
                        : total.op == VectorOp::kMul ? kMul
                                                     : kXor;
      value = Make(op, value->kind, {before[1 + i], value});
    }
  }

  // With masks, the vectors are aligned for one of the accesses. A store across two cache lines
  // costs more than a load.
  Node* FirstPosition() {
    if (!UsesMasks() || body_.accesses.empty())
      return body_.descends() ? Long(kAdd, turns_, -lanes_) : graph_.Long(0);
    const size_t leader =
        (std::ranges::find_if(body_.accesses, IsElementStore) - body_.accesses.begin()) %
        body_.accesses.size();
    Node* elements =
        Long(kUshr, addresses_[leader], SizeShift(body_.accesses[leader]->memory_type));
    Node* beyond = Long(kAnd, elements, lanes_ - 1);
    Node* last = Long(kAdd, Long(kAdd, turns_, beyond), -1);
    return Long(kSub, body_.descends() ? Long(kAnd, last, -lanes_) : graph_.Long(0), beyond);
  }

  VectorTurn TurnAt(Node* position, Node* active, std::span<Node* const> totals) {
    return {graph_,
            placer_,
            body_,
            {lanes_, addresses_, lowest_counter_, position, active, state_for_faults_},
            totals};
  }
  int64_t step() const { return body_.descends() ? -lanes_ : lanes_; }

  // Only the lanes from position 0 to below the turns. There is at least one.
  void DoPartOfVector(Values& values, bool is_first) {
    Node* position = values[0];
    const auto shifted = [&](Opcode op, Node* count) {
      Node* lanes = Make(kConvert, Kind::kInt, {Long(kMax, count, int64_t{0})});
      return Long(op, graph_.Long(-1), lanes);
    };
    Node* active = graph_.Long(-1);
    if (is_first || !body_.descends())
      active = shifted(kUshr, Long(kAdd, Long(kSub, position, turns_), 64));
    if (is_first || body_.descends())
      active = Long(kAnd, active, shifted(kShl, Make(kNeg, Kind::kLong, {position})));
    // A mask may be used on more lanes than there are.
    if (lanes_ < 64) active = Long(kAnd, active, (int64_t{1} << lanes_) - 1);
    VectorTurn turn = TurnAt(position, active, std::span(values).subspan(1));
    turn.Begin();
    std::ranges::copy(turn.End(), values.begin() + 1);
    values[0] = Long(kAdd, position, step());
  }

  void DoGroups(Values& values, const Values& fresh) {
    const size_t count = body_.totals.size();
    for (int i = 1; i < kGroup; ++i) values.insert(values.end(), fresh.begin() + 1, fresh.end());
    DoWholeVectors(values, kGroup);
    for (size_t i = count; i < kGroup * count; ++i) {
      const VectorBody::Total& total = body_.totals[i % count];
      Node*& sum = values[1 + i % count];
      sum = make_.Binary(total.op, ShapeOf(total), sum, values[1 + i]);
    }
    values.resize(1 + count);
  }

  // Each of the `copies` has totals of its own. Gives the path on which an exit was met, with the
  // number of turns done.
  std::optional<Path> DoWholeVectors(Values& values, int copies) {
    const float entries = block_->frequency;
    const float turns = std::clamp(loop_.header->frequency / loop_.preheader()->frequency /
                                       static_cast<float>(lanes_ * copies),
                                   2.0F, kMostVectorTurns);
    Node* bound = body_.descends() ? graph_.Long(int64_t{copies - 1} * lanes_)
                                   : Long(kAdd, turns_, int64_t{-copies} * lanes_);
    Block* header = Merge(values, entries * turns);
    Node* position = values[0];
    Block* end =
        Branch({body_.descends() ? kGreaterOrEqual : kLessOrEqual, position, bound}, 1 - 1 / turns);
    std::optional<Path> left;
    Values next{nullptr};
    for (int i = 0; i < copies; ++i) {
      const size_t count = body_.totals.size();
      VectorTurn turn = TurnAt(Long(kAdd, position, i * step()), nullptr,
                               std::span(values).subspan(1 + i * count, count));
      if (Node* leaving = turn.Begin()) left = LeaveIfAny(leaving, values, 0.5F / turns);
      std::ranges::copy(turn.End(), std::back_inserter(next));
    }
    next[0] = Long(kAdd, position, copies * step());
    GoTo(header, next);
    block_ = end;
    block_->frequency = left ? entries - left->block->frequency : entries;
    return left;
  }

  Path LeaveIfAny(Node* leaving, Values values, float probability) {
    Block* other = Branch({kEqual, leaving, graph_.Long(0)}, 1 - probability);
    std::swap(block_, other);
    if (body_.descends()) {
      values[0] = Long(kSub, Long(kAdd, turns_, -lanes_), values[0]);
    } else if (body_.totals.empty() && !body_.has_store()) {
      // The turns before the one that leaves do nothing.
      values[0] = Long(kAdd, values[0], Widen(Make(kTrailingZeros, Kind::kInt, {leaving})));
    }
    std::swap(block_, other);
    return {other, std::move(values)};
  }

  Graph& graph_;
  const VectorBody& body_;
  const Loop& loop_;
  const CountedLoop& counted_;
  FrameState* const state_before_ = loop_.PredicateState();
  const Placer placer_{*this};
  VectorMaker make_{graph_, placer_};
  int lanes_ = 0;
  Block* block_ = nullptr;       // It has no end yet.
  Block* invariants_ = nullptr;  // Before the vectors, while they are being made.
  // Of the piece.
  Node* turns_ = nullptr;
  Node* lowest_counter_ = nullptr;
  Values addresses_;
  FrameState* state_for_faults_ = nullptr;
};

}  // namespace

void Vectorize(Graph& graph) {
  if (MachineVectorBytes() == 0) return;
  bool changed = false;
  for (const Loop* loop : graph.loops()) {
    const float turns = loop->header->frequency / loop->preheader()->frequency;
    if (!loop->is_innermost || !(turns >= kFewestTurns)) continue;
    const std::optional<CountedLoop> counted = FindCountedLoop(*loop);
    if (!counted) continue;
    const std::optional<VectorBody> body = AnalyzeVectorBody(graph, *loop, *counted);
    if (!body || (turns < kFewestTurnsIfCheap && (!body->exits.empty() || body->accesses.empty())))
      continue;
    if (!Vectorizer(graph, *body).Run()) continue;
    changed = graph.has_vectors = true;
  }
  if (changed) graph.Analyze();
}

}  // namespace siphon::optimizer
