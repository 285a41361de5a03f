#include "classfile/frame_types.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/check.h"
#include "classfile/descriptor.h"
#include "classfile/frame_header.h"
#include "classfile/stack_effect.h"

namespace siphon {
namespace {

using enum SlotType;

SlotType SlotTypeOf(BasicType type) {
  switch (type) {
    case BasicType::kFloat:
      return kFloat;
    case BasicType::kLong:
      return kLong;
    case BasicType::kDouble:
      return kDouble;
    case BasicType::kReference:
      return kReference;
    default:
      return kInt;
  }
}

bool IsWide(SlotType type) { return type == kLong || type == kDouble; }
bool IsStore(Op op) { return IsBetween(op, Op::kIstore, Op::kAstore); }

SlotType* Push(SlotType* top, BasicType type) {
  if (type == BasicType::kVoid) return top;
  *top++ = SlotTypeOf(type);
  if (SlotCount(type) == 2) *top++ = kSecondHalf;
  return top;
}

// Returns whether `into` changed.
bool Merge(SlotType* into, const SlotType* from, int count) {
  if (count == 0 || std::memcmp(into, from, count) == 0) return false;
  bool changed = false;
  for (int i = 0; i < count; ++i) {
    const SlotType merged = into[i] == from[i] ? into[i] : kUnusable;
    changed |= merged != into[i];
    into[i] = merged;
  }
  return changed;
}

// Reads one verification_type_info.
SlotType* PushDeclared(SlotType* top, ByteReader& in) {
  static constexpr SlotType kByTag[] = {kUnusable,  kInt,       kFloat,     kDouble,   kLong,
                                        kReference, kReference, kReference, kReference};
  constexpr int kFirstTagWithOperand = 7;
  const int tag = in.U1();
  if (tag >= kFirstTagWithOperand) in.U2();
  *top++ = kByTag[tag];
  if (IsWide(kByTag[tag])) *top++ = kSecondHalf;
  return top;
}

SlotType* PushArguments(SlotType* next, const CodeView& code) {
  if (!code.is_static) *next++ = kReference;
  for (ParameterReader in(code.descriptor); !in.done();) next = Push(next, in.NextType());
  return next;
}

}  // namespace

// Flows types through the blocks until nothing changes. A slot only ever moves to kUnusable.
class FrameTypes::Solver {
 public:
  explicit Solver(FrameTypes& result) : result_(result), code_(result.code_) {}

  void Run() {
    FindBlocks();
    const int locals = result_.tracked_locals_;
    frame_.resize(locals + code_.max_stack + 1);
    PushArguments(frame_.data(), code_);
    const size_t block_count = result_.blocks_.size();
    if (!code_.handlers.empty()) BuildRanges();
    is_pending_.resize(block_count + ranges_.size());
    FlowTo(0, frame_.data(), 0);
    while (!pending_.empty()) {
      std::pop_heap(pending_.begin(), pending_.end(), std::greater());
      current_ = pending_.back();
      pending_.pop_back();
      const size_t task = current_.second;
      is_pending_[task] = false;
      if (task < block_count) {
        Visit(task);
        continue;
      }
      const Range& range = ranges_[task - block_count];
      for (const int handler : range.handlers) FlowTo(handler, range.caught.data(), 1);
    }
  }

 private:
  // A node of a segment tree over the blocks. Exceptions flow from a block through the ranges above
  // it, which spares pairing every block with every handler.
  struct Range {
    std::vector<uint16_t> handlers;
    std::vector<SlotType> caught;  // Empty while unreached.
  };
  // A sweep, and the index of a block or, after those, of a range.
  using Task = std::pair<uint32_t, uint32_t>;

  // What lies behind the current task waits for the next sweep, so that a loop is walked again once
  // for all its back edges.
  void Schedule(uint32_t task) {
    if (std::exchange(is_pending_[task], true)) return;
    pending_.emplace_back(current_.first + (task <= current_.second ? 1 : 0), task);
    std::push_heap(pending_.begin(), pending_.end(), std::greater());
  }

  void BuildRanges() {
    const size_t leaves = result_.blocks_.size();
    ranges_.resize(2 * leaves);
    for (const ExceptionHandler& handler : code_.handlers) {
      size_t low = leaves + result_.BlockOf(handler.start_pc);
      size_t high = leaves + result_.BlockOf(handler.end_pc - 1) + 1;
      for (; low < high; low /= 2, high /= 2) {
        if (low % 2 != 0) ranges_[low++].handlers.push_back(handler.handler_pc);
        if (high % 2 != 0) ranges_[--high].handlers.push_back(handler.handler_pc);
      }
    }
  }

  void FlowToRanges(size_t block) {
    const size_t leaves = result_.blocks_.size();
    for (size_t node = leaves + block; node != 0; node /= 2) {
      Range& range = ranges_[node];
      if (range.handlers.empty()) continue;
      if (range.caught.empty()) {
        range.caught = caught_;
      } else if (!Merge(range.caught.data(), caught_.data(), caught_.size())) {
        continue;
      }
      Schedule(leaves + node);
    }
  }

  // Blocks also end where a handler's range does, so a handler covers all of a block or none.
  void FindBlocks() {
    const int length = code_.bytecode.size();
    std::vector<uint8_t> starts_block(length + 1);
    starts_block[0] = true;
    std::vector<uint16_t>& place_of = result_.place_of_;
    place_of.resize(code_.max_locals + 1);
    std::fill_n(place_of.begin(), ParameterSlots(code_.descriptor) + (code_.is_static ? 0 : 1), 1);
    for (int bci = 0; bci < length;) {
      const Instruction instruction(code_.bytecode.data(), bci);
      const Op op = instruction.op();
      bci = instruction.next_bci();
      if (IsStore(op)) {
        // Dead code may name locals that do not exist.
        const int end = std::min<int>(instruction.local() + InfoOf(op).pops, code_.max_locals);
        for (int local = instruction.local(); local < end; ++local) place_of[local] = 1;
      }
      ForEachJumpTarget(instruction, [&](int target) { starts_block[target] = true; });
      // At() replays a block from its start, so a long one is cut.
      if (!FallsThrough(op) || bci / kMaxBlockBytes != instruction.bci() / kMaxBlockBytes) {
        starts_block[bci] = true;
      }
    }
    for (const ExceptionHandler& handler : code_.handlers) {
      starts_block[handler.start_pc] = true;
      starts_block[handler.end_pc] = true;
      starts_block[handler.handler_pc] = true;
    }
    for (int bci = 0; bci < length; ++bci) {
      if (starts_block[bci]) result_.blocks_.push_back({bci, -1, 0});
    }
    for (uint16_t& place : place_of) {
      result_.tracked_locals_ += std::exchange(place, result_.tracked_locals_);
    }
  }

  void Visit(size_t index) {
    const Block block = result_.blocks_[index];
    const int locals = result_.tracked_locals_;
    const int end = index + 1 < result_.blocks_.size() ? result_.blocks_[index + 1].start_bci
                                                       : static_cast<int>(code_.bytecode.size());
    SlotType* const frame = frame_.data();
    SlotType* top = std::copy_n(result_.entry_types_.data() + block.first_type,
                                locals + block.stack_depth, frame);
    const bool may_catch = !code_.handlers.empty();
    if (may_catch) caught_.assign(frame, frame + locals);

    for (int bci = block.start_bci; bci < end;) {
      const Instruction instruction(code_.bytecode.data(), bci);
      top = result_.Step(instruction, frame, top);
      const int depth = top - frame - locals;
      ForEachJumpTarget(instruction, [&](int target) { FlowTo(target, frame, depth); });
      bci = instruction.next_bci();
      if (bci == end) {
        if (FallsThrough(instruction.op())) FlowTo(end, frame, depth);
      } else if (may_catch && IsStore(instruction.op())) {
        const int first = std::max(result_.place_of_[instruction.local()] - 1, 0);
        Merge(&caught_[first], frame + first, std::min(3, locals - first));
      }
    }

    if (!may_catch) return;
    caught_.push_back(kReference);
    FlowToRanges(index);
  }

  void FlowTo(int bci, const SlotType* frame, int stack_depth) {
    const size_t index = result_.BlockOf(bci);
    Block& block = result_.blocks_[index];
    std::vector<SlotType>& types = result_.entry_types_;
    const int size = result_.tracked_locals_ + stack_depth;
    if (block.stack_depth < 0) {
      block.stack_depth = stack_depth;
      block.first_type = types.size();
      types.insert(types.end(), frame, frame + size);
    } else {
      CHECK(block.stack_depth == stack_depth);
      if (!Merge(types.data() + block.first_type, frame, size)) return;
    }
    Schedule(index);
  }

  static constexpr int kMaxBlockBytes = 128;

  FrameTypes& result_;
  const CodeView& code_;
  std::vector<SlotType> frame_;
  std::vector<SlotType> caught_;  // What holds before every instruction of the current block.
  std::vector<uint8_t> is_pending_;
  std::vector<Task> pending_;  // A heap, with the earliest first.
  Task current_{};
  std::vector<Range> ranges_;
};

FrameTypes::FrameTypes(const CodeView& code) : code_(code) { Solver(*this).Run(); }

FrameTypes::FrameTypes(const CodeView& code, std::span<const uint8_t> stack_map, int bci)
    : code_(code),
      place_of_(code.max_locals + 1),
      tracked_locals_(code.max_locals),
      entry_types_(code.max_locals + code.max_stack) {
  std::iota(place_of_.begin(), place_of_.end(), 0);
  SlotType* const locals = entry_types_.data();
  SlotType* const stack = locals + code.max_locals;
  SlotType* locals_end = PushArguments(locals, code);
  SlotType* top = stack;
  ByteReader in(stack_map);
  int start = -1;
  for (int frames = in.U2(); frames > 0; --frames) {
    const FrameHeader header = FrameHeader::Read(in);
    if (start + header.advance > bci) break;
    start += header.advance;
    if (header.is_full) locals_end = locals;
    for (int i = 0; i < header.chopped; ++i) locals_end -= locals_end[-1] == kSecondHalf ? 2 : 1;
    for (int i = 0; i < header.new_locals; ++i) locals_end = PushDeclared(locals_end, in);
    top = stack;
    for (int i = header.ReadStackItems(in); i > 0; --i) top = PushDeclared(top, in);
  }
  std::fill(locals_end, stack, kUnusable);
  blocks_.push_back({std::max(start, 0), static_cast<int>(top - stack), 0});
}

std::vector<SlotType> FrameTypes::DeclaredAt(const CodeView& code,
                                             std::span<const uint8_t> stack_map, int bci) {
  return FrameTypes(code, stack_map, bci).At(bci);
}

// Applies one instruction and returns the new top of the stack. A second half may be left behind
// without its first; At() clears those.
SlotType* FrameTypes::Step(Instruction instruction, SlotType* locals, SlotType* top) const {
  const Op op = instruction.op();
  if (IsShuffle(op)) return Shuffle(op, top);
  if (IsStore(op)) {
    const int local = place_of_[instruction.local()];
    if (local > 0 && IsWide(locals[local - 1])) locals[local - 1] = kUnusable;
    Push(locals + local, BasicTypeOf("IJFDL"[op - Op::kIstore]));
    return top - InfoOf(op).pops;
  }
  const StackEffect effect = EffectOf(code_, instruction);
  return Push(top - effect.pops, effect.result);
}

size_t FrameTypes::BlockOf(int bci) const {
  const auto after = std::partition_point(blocks_.begin(), blocks_.end(),
                                          [=](const Block& b) { return b.start_bci <= bci; });
  return after - blocks_.begin() - 1;
}

std::vector<SlotType> FrameTypes::At(int bci) const {
  const Block& block = blocks_[BlockOf(bci)];
  if (block.stack_depth < 0) return {};
  std::vector<SlotType> tracked(tracked_locals_ + code_.max_stack);
  SlotType* top = std::copy_n(entry_types_.data() + block.first_type,
                              tracked_locals_ + block.stack_depth, tracked.data());
  for (int at = block.start_bci; at < bci;) {
    const Instruction instruction(code_.bytecode.data(), at);
    top = Step(instruction, tracked.data(), top);
    at = instruction.next_bci();
  }
  std::vector<SlotType> frame(code_.max_locals);
  for (size_t i = 0; i < frame.size(); ++i) {
    if (place_of_[i] != place_of_[i + 1]) frame[i] = tracked[place_of_[i]];
  }
  frame.insert(frame.end(), tracked.data() + tracked_locals_, top);
  for (size_t i = 0; i < frame.size(); ++i) {
    if (frame[i] == kSecondHalf && (i == 0 || !IsWide(frame[i - 1]))) frame[i] = kUnusable;
  }
  return frame;
}

bool FrameTypes::IsReachable(int bci) const { return blocks_[BlockOf(bci)].stack_depth >= 0; }

}  // namespace siphon
