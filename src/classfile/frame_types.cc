#include "classfile/frame_types.h"

#include <algorithm>

#include "base/check.h"
#include "classfile/descriptor.h"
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

// Applies one instruction and returns the new top of the stack. A second half may be left behind
// without its first; At() clears those.
SlotType* Step(const CodeView& code, Instruction instruction, SlotType* locals, SlotType* top) {
  const Op op = instruction.op();
  if (IsShuffle(op)) return Shuffle(op, top);
  if (IsStore(op)) {
    const int local = instruction.local();
    if (local > 0 && IsWide(locals[local - 1])) locals[local - 1] = kUnusable;
    Push(locals + local, BasicTypeOf("IJFDL"[op - Op::kIstore]));
    return top - InfoOf(op).pops;
  }
  const StackEffect effect = EffectOf(code, instruction);
  return Push(top - effect.pops, effect.result);
}

// Returns whether `into` changed.
bool Merge(SlotType* into, const SlotType* from, int count) {
  bool changed = false;
  for (int i = 0; i < count; ++i) {
    const SlotType merged = into[i] == from[i] ? into[i] : kUnusable;
    changed |= merged != into[i];
    into[i] = merged;
  }
  return changed;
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
    SlotType* next = frame_.data();
    if (!code_.is_static) *next++ = kReference;
    for (ParameterReader in(code_.descriptor); !in.done();) next = Push(next, in.NextType());
    is_pending_.resize(result_.blocks_.size());
    FlowTo(0, frame_.data(), 0);
    while (cursor_ < is_pending_.size()) {
      const size_t block = cursor_++;
      if (!is_pending_[block]) continue;
      is_pending_[block] = false;
      Visit(block);
    }
  }

 private:
  // Blocks also end where a handler's range does, so a handler covers all of a block or none.
  void FindBlocks() {
    const int length = code_.bytecode.size();
    std::vector<uint8_t> starts_block(length + 1);
    starts_block[0] = true;
    int locals = ParameterSlots(code_.descriptor) + (code_.is_static ? 0 : 1);
    for (int bci = 0; bci < length;) {
      const Instruction instruction(code_.bytecode.data(), bci);
      const Op op = instruction.op();
      bci = instruction.next_bci();
      if (IsStore(op)) locals = std::max(locals, instruction.local() + InfoOf(op).pops);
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
    result_.tracked_locals_ = locals;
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
      top = Step(code_, instruction, frame, top);
      const int depth = top - frame - locals;
      ForEachJumpTarget(instruction, [&](int target) { FlowTo(target, frame, depth); });
      bci = instruction.next_bci();
      if (bci == end) {
        if (FallsThrough(instruction.op())) FlowTo(end, frame, depth);
      } else if (may_catch && IsStore(instruction.op())) {
        const int first = std::max(instruction.local() - 1, 0);
        Merge(&caught_[first], frame + first, std::min(3, locals - first));
      }
    }

    if (!may_catch) return;
    caught_.push_back(kReference);
    for (const ExceptionHandler& handler : code_.handlers) {
      if (handler.start_pc <= block.start_bci && block.start_bci < handler.end_pc) {
        FlowTo(handler.handler_pc, caught_.data(), 1);
      }
    }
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
    is_pending_[index] = true;
    cursor_ = std::min(cursor_, index);
  }

  static constexpr int kMaxBlockBytes = 128;

  FrameTypes& result_;
  const CodeView& code_;
  std::vector<SlotType> frame_;
  std::vector<SlotType> caught_;  // What holds before every instruction of the current block.
  std::vector<uint8_t> is_pending_;
  size_t cursor_ = 0;  // No block before it is pending.
};

FrameTypes::FrameTypes(const CodeView& code) : code_(code) { Solver(*this).Run(); }

size_t FrameTypes::BlockOf(int bci) const {
  const auto after = std::partition_point(blocks_.begin(), blocks_.end(),
                                          [=](const Block& b) { return b.start_bci <= bci; });
  return after - blocks_.begin() - 1;
}

std::vector<SlotType> FrameTypes::At(int bci) const {
  const Block& block = blocks_[BlockOf(bci)];
  if (block.stack_depth < 0) return {};
  std::vector<SlotType> frame(code_.max_locals + code_.max_stack);
  const SlotType* entry = entry_types_.data() + block.first_type;
  std::copy_n(entry, tracked_locals_, frame.data());
  SlotType* top =
      std::copy_n(entry + tracked_locals_, block.stack_depth, frame.data() + code_.max_locals);
  for (int at = block.start_bci; at < bci;) {
    const Instruction instruction(code_.bytecode.data(), at);
    top = Step(code_, instruction, frame.data(), top);
    at = instruction.next_bci();
  }
  frame.resize(top - frame.data());
  for (size_t i = 0; i < frame.size(); ++i) {
    if (frame[i] == kSecondHalf && (i == 0 || !IsWide(frame[i - 1]))) frame[i] = kUnusable;
  }
  return frame;
}

bool FrameTypes::IsReachable(int bci) const { return blocks_[BlockOf(bci)].stack_depth >= 0; }

}  // namespace siphon
