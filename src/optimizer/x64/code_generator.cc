// Frames, control flow, calls and slow paths.
#include "optimizer/x64/code_generator.h"

#include <utility>

#include "codegen/frame.h"
#include "optimizer/compilation.h"
#include "optimizer/passes/layout.h"

namespace siphon::optimizer {

using enum Opcode;

bool GenerateCode(Graph& graph, std::span<const Assumption> assumptions, CodeDraft& draft) {
  const std::vector<Block*> layout = LayOutBlocks(graph);
  GetOptimizerStubs();  // Assemblers do not nest.
  return CodeGenerator(graph, layout, assumptions).Run(draft);
}

CodeGenerator::CodeGenerator(Graph& graph, const std::vector<Block*>& layout,
                             std::span<const Assumption> assumptions)
    : RegisterAllocator(graph, layout),
      layout_(layout),
      own_stubs_(GetOptimizerStubs()),
      site_writer_(assumptions),
      labels_(layout.size()),
      loop_tests_(layout.size()) {
  sites_ = &site_writer_;
}

bool CodeGenerator::Run(CodeDraft& draft) {
  constexpr int kLargeFrame = 1 << 20;  // So that the instruction has room for any size.
  if (graph_.is_loop_entry()) {
    lea(rsp, ptr[rbp - kLargeFrame]);
  } else {
    push(rbp);
    mov(rbp, rsp);
    add(rsp, -kLargeFrame);
  }
  const int size_field = offset() - 4;
  for (size_t i = 0; i < layout_.size() && Xbyak::GetError() == 0; ++i) {
    EmitBlock(layout_[i], i + 1 < layout_.size() ? layout_[i + 1] : nullptr);
  }
  for (SlowPath* path : slow_paths_) EmitSlowPath(*path);
  int3();  // A trap may be planted after the last call.
  if (Xbyak::GetError() == 0) EmitPool();
  const int objects_offset = offset();
  for (const Node* object : site_writer_.objects()) {
    references_.push_back(offset());
    dd(object->id);
  }
  if (!Finish(draft)) return false;
  const int32_t negated_size = -frame_size();
  std::memcpy(&draft.machine_code[size_field], &negated_size, sizeof(negated_size));
  for (const auto& [site, block] : landings_)
    site_writer_.SetLanding(site, LabelOf(block).position);
  draft.positions = std::move(positions_);
  draft.references = std::move(references_);
  draft.origins = origins_.Finish(graph_.activations());
  draft.data = site_writer_.Finish(frame_size(), objects_offset);
  return true;
}

void CodeGenerator::BindAt(Target& target, int position) {
  const size_t end = getSize();
  setSize(position);
  Bind(target);
  setSize(end);
}

void CodeGenerator::UndoJump(Target& target, int length) {
  std::memcpy(&target.last_use, getCode() + target.last_use, sizeof(int32_t));
  setSize(getSize() - length);
  last_jump_.end = -1;
}

void CodeGenerator::JumpTo(Block* target) {
  falls_through_ = target == next_block_;
  if (falls_through_) return;
  const bool can_be_undone = !LabelOf(target).is_bound();
  Jump(LabelOf(target));
  last_jump_ = {can_be_undone ? offset() : -1, target, {}};
}

void CodeGenerator::JumpToIf(Cond condition, Block* target) {
  const bool can_be_undone = !LabelOf(target).is_bound();
  JumpIf(condition, LabelOf(target));
  last_jump_ = {can_be_undone ? offset() : -1, target, condition};
}

void CodeGenerator::EmitBlock(Block* block, Block* next) {
  next_block_ = next;
  if (last_jump_.end == offset() && last_jump_.target == block && !last_jump_.condition) {
    UndoJump(LabelOf(block), 5);
    falls_through_ = true;
  }
  if (block->is_loop_header() && block->loop->is_innermost && block->frequency > 2) {
    nop(-offset() & 15);
  }
  const int start = offset();
  const bool is_fallen_into = falls_through_;
  const bool may_vanish = block->first->Is(kGoto) && block->predecessors.size() == 1 &&
                          !block->predecessors[0]->last->Is(kInvoke);
  if (!may_vanish) {
    Bind(LabelOf(block));
    last_jump_.end = -1;
  }
  BeginBlock(block);
  falls_through_ = false;
  for (Node* node : block->nodes()) {
    if (node->Has(Node::kFolded)) continue;
    origins_.Note(offset(), node->origin);
    if (node->Is(kGoto)) return EmitGoto(block, start, is_fallen_into);
    if (node->Is(kBranch)) return EmitBranch(node, start);
    EmitNode(node);
    EndNode(node);
  }
}

void CodeGenerator::EmitGoto(Block* block, int start, bool is_fallen_into) {
  Block* target = block->successors[0];
  Target& own = LabelOf(block);
  Target& theirs = LabelOf(target);
  MoveInto(target);
  if (Xbyak::GetError() != 0) return;
  const LoopTest& test = loop_tests_[target->order];
  const bool repeats_test = test.start >= 0 && !IsCold(block);
  if (!own.is_bound() && offset() == start && !(repeats_test && is_fallen_into)) {
    // The block has no code, so what jumps to it can go straight on.
    if (theirs.is_bound()) {
      BindAt(own, theirs.position);
    } else if (own.is_used()) {
      int32_t* oldest = &own.last_use;
      while (*oldest >= 0)
        oldest = reinterpret_cast<int32_t*>(const_cast<uint8_t*>(getCode()) + *oldest);
      *oldest = std::exchange(theirs.last_use, own.last_use);
      own.position = start;
      last_jump_.end = -1;
    }
    if (!is_fallen_into) return;
    if (last_jump_.end == offset() && last_jump_.condition && target != next_block_ &&
        last_jump_.target != block) {
      const auto jump = last_jump_;
      UndoJump(LabelOf(jump.target), 6);
      JumpToIf(siphon::Negate(*jump.condition), target);
      return JumpTo(jump.target);
    }
  } else if (!own.is_bound()) {
    BindAt(own, start);
  }
  if (!repeats_test || !LabelOf(test.body).is_bound() || test.body->first->Is(kGoto))
    return JumpTo(target);
  for (int i = test.start; i < test.end; ++i) db(getCode()[i]);
  JumpToIf(siphon::Negate(test.leaves), test.body);
  JumpTo(test.exit);
}

void CodeGenerator::EmitBranch(Node* branch, int start) {
  Block* block = branch->block;
  Cond condition = EmitTest(branch);
  Block* taken = block->successors[0];
  Block* other = block->successors[1];
  PassTo(taken);
  PassTo(other);
  if (taken == next_block_) {
    std::swap(taken, other);
    condition = siphon::Negate(condition);
  }
  constexpr int kLongestRepeatedTest = 32;
  if (block->is_loop_header() && other == next_block_ && offset() - start <= kLongestRepeatedTest &&
      !taken->first->Is(kGoto) && IsRelocatable(block, start)) {
    loop_tests_[block->order] = {start, offset(), condition, taken, other};
  }
  JumpToIf(condition, taken);
  JumpTo(other);
}

// Whether its code so far means the same anywhere else.
bool CodeGenerator::IsRelocatable(const Block* block, int start) const {
  for (const Node* node : block->nodes()) {
    const bool is_plain = node->Is(kAdd) || node->Is(kSub) || node->Is(kAnd) || node->Is(kShl) ||
                          node->Is(kArrayLength) || node->HasProperty(kReads) ||
                          (node->Is(kBranch) && node->condition < Condition::kSubtype);
    if (!is_plain || node->state != nullptr || IsFloating(node->kind) ||
        (!node->inputs.empty() && IsFloating(node->input(0)->kind))) {
      return false;
    }
  }
  return references_.empty() || static_cast<int>(references_.back()) < start;
}

void CodeGenerator::EmitSwitch(Node* node) {
  const Reg64 index = Use(node->input(0));
  const Reg64 distance = Temp();
  Target table;
  LoadAddress(rax, table);
  lea(rax, ptr[rax + index * 4 + 4]);
  movsxd(distance, dword[rax - 4]);
  add(rax, distance);
  jmp(rax);
  Bind(table);
  for (int i = 0; i < node->value; ++i)
    Displacement(LabelOf(node->block->successors[node->table[i]]));
  for (const Block* successor : node->block->successors) PassTo(successor);
}

void CodeGenerator::NoteCall(const Node* node) {
  positions_.push_back({static_cast<uint32_t>(offset()), WriteSite(SiteKind::kAfterCall, node)});
}

void CodeGenerator::NoteAccess(const Node* node) {
  if (!node->Has(Node::kMayFault)) return;
  positions_.push_back({static_cast<uint32_t>(offset() + 1), WriteSite(SiteKind::kFault, node)});
}

void CodeGenerator::EmitCall(Node* call) {
  using Form = CallInfo::Form;
  const Form form = call->Is(kThrow) ? Form::kRuntime : call->call->form;
  SaveAcross(~0U);
  if (form == Form::kRuntime || form == Form::kFunction) {
    std::pair<int, Node*> operands[] = {{rsi.getIdx(), {}}, {rdx.getIdx(), {}}, {rcx.getIdx(), {}}};
    for (int i = 0; i < call->input_count(); ++i) operands[i].second = call->input(i);
    CopyAllTo(std::span(operands).first(call->input_count()));
  } else if (form == Form::kNative) {
    EmitNativeCall(call);
  } else {
    for (Node* argument : call->inputs) {
      if (IsWide(argument->kind)) push(rax);
      PushValue(argument);
    }
  }
  if (form == Form::kVirtual || form == Form::kInterface) {
    const Reg64 receiver = IsInRegister(call->input(0)) ? Use(call->input(0)) : rax;
    CopyTo(receiver.getIdx(), call->input(0));
    mov(eax, dword[InObject(receiver, 0)]);
  }
  Forget(~0U);
  switch (form) {
    case Form::kDirect:
      CallMethod(call->call->method);
      break;
    case Form::kVirtual:
      CallVirtual(call->call->method);
      break;
    case Form::kInterface:
      CallInterface(call->call->method);
      break;
    case Form::kRuntime:
      CallRuntime(call->Is(kThrow) ? RuntimeCall::kThrow : static_cast<RuntimeCall>(call->value));
      break;
    case Form::kFunction:
      mov(r11, call->value);
      CallFar(stubs.call_runtime);
      break;
    case Form::kMultiArray:
      mov(esi, call->value);
      mov(rdx, rsp);
      mov(ecx, call->input_count());
      CallRuntime(RuntimeCall::kNewMultiArray);
      break;
    case Form::kNative:
      break;
  }
  NoteCall(call);
  if (form == Form::kMultiArray) add(rsp, call->input_count() * kSlotSize);
  if (call->Is(kThrow)) int3();
  if (call->kind != Kind::kVoid)
    MoveRegister(call->kind, DefineRegister(call, false), rax.getIdx());
  if (!call->Is(kInvoke)) return;
  landings_.emplace_back(positions_.back().info, call->block->successors[1]);
  for (const Block* successor : call->block->successors) PassTo(successor);

  JumpTo(call->block->successors[0]);
  last_jump_.end = -1;
}

void CodeGenerator::EmitLeafCall(Node* call) {
  constexpr int kIntegerArguments[] = {7, 6, 2, 1, 8, 9};
  std::vector<std::pair<int, Node*>> operands;
  int integers = 0;
  int reals = 0;
  for (Node* input : call->inputs) {
    operands.emplace_back(
        IsFloating(input->kind) ? kFirstXmm + reals++ : kIntegerArguments[integers++], input);
  }
  SaveAcross(kClobberedByC);
  CopyAllTo(operands);
  Forget(kClobberedByC);
  call->Is(kRem) ? FloatRemainder(call->kind == Kind::kDouble) : CallFar(call->value);
  if (call->kind == Kind::kVoid) return;
  MoveRegister(call->kind, DefineRegister(call, false),
               IsFloating(call->kind) ? kFirstXmm : rax.getIdx());
}

CodeGenerator::SlowPath& CodeGenerator::Defer(const Node* node, int site, int operand, int result) {
  slow_paths_.push_back(
      graph_.zone().New<SlowPath>(Target{}, Target{}, node, site, operand, result));
  return *slow_paths_.back();
}

void CodeGenerator::ExitIf(Cond condition, const Node* check) {
  JumpIf(condition, Defer(check, WriteSite(SiteKind::kExit, check)).entry);
}

void CodeGenerator::EmitSlowPath(SlowPath& path) {
  const Node* node = path.node;
  Bind(path.entry);
  origins_.Note(offset(), node->origin);
  uintptr_t stub = own_stubs_.deoptimize;
  switch (node->op) {
    case kNew:
      mov(eax, Address32(node->klass));
      stub = own_stubs_.new_instance;
      break;
    case kNewArray:
      path.operand >= 0 ? mov(eax, Reg32(path.operand)) : mov(eax, node->input(0)->value);
      shl(rax, 32);
      or_(rax, Address32(node->klass));
      stub = own_stubs_.new_array;
      break;
    case kPoll:
      xor_(eax, eax);
      stub = node->state->bci == kEntryBci ? own_stubs_.poll_at_entry : own_stubs_.poll;
      break;
    case kMonitorEnter:
    case kMonitorExit:
      mov(eax, Reg32(path.operand));
      stub = node->Is(kMonitorEnter) ? own_stubs_.monitor_enter : own_stubs_.monitor_exit;
      break;
    case kCall:
    case kInvoke:
      stub = own_stubs_.return_from_native;
      break;
    default:
      break;
  }
  CallFar(stub);
  if (path.site >= 0) positions_.push_back({static_cast<uint32_t>(offset()), path.site});
  if (path.result >= 0) mov(Reg32(path.result), eax);
  if (path.resume.is_bound()) Jump(path.resume);
}

void CodeGenerator::EmitNode(Node* node) {
  const bool is_real = IsFloating(node->kind);
  switch (node->op) {
    case kParameter:
    case kKeepAlive:
      return;
    case kBlackhole:
      if (IsFloating(node->input(0)->kind)) {
        UseXmm(node->input(0));
      } else {
        Use(node->input(0));
      }
      return;
    case kAdd:
    case kSub:
    case kMul:
    case kAnd:
    case kOr:
    case kXor:
      return is_real ? EmitRealBinary(node) : EmitIntegerBinary(node);
    case kMin:
    case kMax:
      return is_real ? EmitRealExtreme(node) : EmitIntegerBinary(node);
    case kDiv:
      return is_real ? EmitRealBinary(node) : EmitDivision(node);
    case kMultiplyAdd:
      return EmitMultiplyAdd(node);
    case kRem:
    case kMulHigh:
      return is_real ? EmitLeafCall(node) : EmitDivision(node);
    case kShl:
    case kShr:
    case kUshr:
    case kRotateRight:
      return EmitShift(node);
    case kNeg:
    case kAbs:
    case kSqrt:
    case kRound:
    case kReverseBytes:
    case kBitCount:
    case kLeadingZeros:
    case kTrailingZeros:
    case kNarrow:
    case kAddress:
      return is_real ? EmitRealUnary(node) : EmitIntegerUnary(node);
    case kConvert:
    case kReinterpret:
      return EmitConversion(node);
    case kCompare:
      return EmitThreeWayCompare(node);
    case kSelect:
      return EmitSelect(node);
    case kArrayLength:
    case kLoadClass:
    case kLoadMetadata:
    case kLoadMirror:
    case kLoadThreadRoot:
    case kLoadField:
    case kLoadElement:
    case kLoadRaw:
      return EmitLoad(node);
    case kStoreThreadRoot:
      return mov(dword[AddressOf(node)], Use(node->input(0)).cvt32());
    case kStoreField:
    case kStoreElement:
    case kStoreRaw:
      return EmitStore(node);
    case kCompareAndSet:
    case kCompareAndExchange:
    case kGetAndAdd:
    case kGetAndSet:
      return EmitAtomic(node);
    case kFence:
      if (node->value == static_cast<int>(FenceKind::kFull)) StoreLoadFence();
      if (node->value == static_cast<int>(FenceKind::kSpinWait)) pause();
      return;
    case kNullCheck:
      return ExitIf(CompareIntegers(Condition::kEqual, node->input(0), graph_.Null()), node);
    case kBoundsCheck:
      return ExitIf(CompareIntegers(Condition::kAboveOrEqual, node->input(0), node->input(1)),
                    node);
    case kGuard:
      return ExitIf(siphon::Negate(EmitTest(node)), node);
    case kNew:
    case kNewArray:
      return EmitAllocation(node);
    case kMonitorEnter:
    case kMonitorExit:
      return EmitMonitor(node);
    case kPoll: {
      SlowPath& path = Defer(node, WriteSite(SiteKind::kAfterCall, node));
      cmp(rsp, THREAD_FIELD(qword, poll_limit));
      JumpIf(Cond::kBelowOrEqual, path.entry);
      return Bind(path.resume);
    }
    case kCall:
    case kInvoke:
    case kThrow:
      return EmitCall(node);
    case kCallLeaf:
      return EmitLeafCall(node);
    case kVectorLoop:
      return EmitVectorLoop(node);
    case kCopyShort:
      return EmitShortCopy(node);
    case kResult:
      return MoveRegister(node->kind, DefineRegister(node, false), rax.getIdx());
    case kSwitch:
      return EmitSwitch(node);
    case kReturn: {
      if (node->input_count() > 0) CopyTo(rax.getIdx(), node->input(0));
      leave();
      return ret(graph_.method()->argument_slots * kSlotSize);
    }
    case kDeoptimize:
      CallFar(own_stubs_.deoptimize);
      return positions_.push_back(
          {static_cast<uint32_t>(offset()), WriteSite(SiteKind::kExit, node)});
    case kUnreachable:
      return int3();
    default:
      Fatal("no machine code for {}", NameOf(node->op));
  }
}

}  // namespace siphon::optimizer
