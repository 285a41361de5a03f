#include "baseline/x64/compiler.h"

#include <algorithm>

#include "baseline/baseline.h"

namespace siphon {
namespace {

// Far more than is ever written; only what is used is touched.
constexpr size_t kBufferBytesPerByte = 160;
// A larger frame is checked against the limit before it is made, or it could skip the guard page.
constexpr uint32_t kSmallFrameBytes = 2 * kKiB;

bool TakesResultInRax(Op op) {
  return IsReturn(op) || IsConditionalBranch(op) || IsGoto(op) || op == Op::kPop ||
         op == Op::kPop2 || IsBetween(op, Op::kIstore, Op::kAstore) || IsInvoke(op);
}

}  // namespace

bool CompileBaseline(Method& method, bool profiles, CodeDraft& draft) {
  return BaselineCompiler(method, profiles, draft).Compile();
}

BaselineCompiler::BaselineCompiler(Method& method, bool profiles, CodeDraft& draft)
    : Assembler(kKiB + method.code->length * kBufferBytesPerByte),
      method_(method),
      state_(StateOf(method)),
      pool_(method.version()->pool),
      draft_(draft),
      outline_(OutlineOf(method)),
      stack_(*this),
      block_of_(method.code->length) {
  if (profiles) profile_ = EnsureProfile(method, outline_);
  int blocks = 0;
  for (size_t bci = 0; bci < block_of_.size(); ++bci) {
    if (outline_.marks[bci] != 0) block_of_[bci] = blocks++;
  }
  blocks_.resize(blocks);
  draft.method = &method;
  draft.positions.reserve(method.code->length / 2 + 2);
}

bool BaselineCompiler::Compile() {
  stack_.Reset(1);
  for (const ExceptionHandler& handler : method_.code->handlers()) Edge(handler.handler_pc);
  stack_.Reset(0);
  Prologue();
  CompileFrom(0);
  while (!pending_.empty()) {
    std::pop_heap(pending_.begin(), pending_.end(), std::greater());
    const int bci = pending_.back();
    pending_.pop_back();
    const Block& block = blocks_[block_of_[bci]];
    if (block.start.is_bound()) continue;
    stack_.Reset(block.depth);
    CompileFrom(bci);
  }
  for (SlowPath& path : slow_paths_) EmitSlowPath(path);
  EmitCells();
  const auto* entries = reinterpret_cast<const uint8_t*>(entries_.data());
  draft_.data.assign(entries, entries + entries_.size() * sizeof(BaselineEntry));
  return Finish(draft_);
}

void BaselineCompiler::Prologue() {
  NotePosition(kEntryBci);
  push(rbp);
  mov(rbp, rsp);
  const bool is_small = state_.frame_bytes <= kSmallFrameBytes;
  const uint32_t fixed_bytes = kSlotSize + state_.locals_bytes;
  is_small ? sub(rsp, fixed_bytes) : lea(rax, ptr[rsp - state_.frame_bytes]);
  cmp(is_small ? rsp : rax, THREAD_FIELD(qword, poll_limit));
  SlowPath& poll = Defer(SlowPath::kEntryPoll, {}, is_small ? 0 : state_.frame_bytes);
  JumpIf(Cond::kBelowOrEqual, poll.entry);
  Bind(poll.resume);
  if (!is_small) sub(rsp, fixed_bytes);
  if (profile_ != nullptr) {
    SlowPath& hot = Defer(SlowPath::kEntryHot);
    inc(ProfileWord(0));
    sub(dword[Absolute(&state_.baseline_countdown)], MethodState::kCallWeight);
    JumpIf(Cond::kSign, hot.entry);
    Bind(hot.resume);
  }
  if (method_.Is(kAccSynchronized)) {
    SlowPath& contended = Defer(SlowPath::kCall, RuntimeCall::kMonitorEnter);
    mov(esi, method_.is_static() ? dword[Absolute(method_.holder->mirror)]
                                 : stack_.LocalOf(Local(0, 1)));
    TryLock(rsi, rcx, rdx, contended.entry);
    Bind(contended.resume);
  }
}

void BaselineCompiler::CompileFrom(int bci) {
  for (;;) {
    if (outline_.marks[bci] != 0) {
      Target& start = Edge(bci);
      if (start.is_bound()) return Jump(start);
      BeginBlock(bci);
    }
    const Instruction instruction(method_.code->bytes(), bci);
    bci_ = bci;
    if (!TakesResultInRax(instruction.op())) stack_.MoveOutOfRax();
    if (stack_.depth() == 0) NotePosition(bci);  // A statement, whose line a profiler wants.
    stack_.BeginInstruction();
    Visit(instruction);
    if (!FallsThrough(instruction.op())) return;
    bci = instruction.next_bci();
  }
}

void BaselineCompiler::BeginBlock(int bci) {
  bci_ = bci;
  const uint8_t marks = outline_.marks[bci];
  Bind(blocks_[block_of_[bci]].start);
  if (marks != Outline::kBlockStart) entries_.push_back({bci, static_cast<uint32_t>(offset())});
  if ((marks & Outline::kLoopHead) == 0) return;
  SlowPath& loop = Defer(SlowPath::kLoop);
  cmp(rsp, THREAD_FIELD(qword, poll_limit));
  JumpIf(Cond::kBelowOrEqual, loop.entry);
  if (profile_ != nullptr) {
    dec(dword[Absolute(&state_.baseline_countdown)]);
    JumpIf(Cond::kSign, loop.entry);
  }
  Bind(loop.resume);
}

Target& BaselineCompiler::Edge(int bci) {
  stack_.Spill();
  Block& block = blocks_[block_of_[bci]];
  if (block.depth < 0) {
    block.depth = stack_.depth();
    pending_.push_back(bci);
    std::push_heap(pending_.begin(), pending_.end(), std::greater());
  }
  return block.start;
}

void BaselineCompiler::NotePosition(int bci) {
  std::vector<CodePosition>& positions = draft_.positions;
  const auto pc_offset = static_cast<uint32_t>(offset());
  if (!positions.empty() && positions.back().pc_offset == pc_offset) positions.pop_back();
  if (positions.empty() || positions.back().info != bci) positions.push_back({pc_offset, bci});
}

void BaselineCompiler::Visit(const Instruction& instruction) {
  constexpr BasicType kElements[] = {BasicType::kInt,    BasicType::kLong,      BasicType::kFloat,
                                     BasicType::kDouble, BasicType::kReference, BasicType::kByte,
                                     BasicType::kChar,   BasicType::kShort};
  const Op op = instruction.op();
  const OpInfo& info = InfoOf(op);
  if (op == Op::kNop) return;
  if (op <= Op::kLdc2W) return LoadConstant(instruction);
  if (op <= Op::kAload) return stack_.Push(Local(instruction.local(), info.pushes));
  if (IsBetween(op, Op::kIstore, Op::kAstore)) return StoreLocal(instruction.local(), info.pops);
  if (IsBetween(op, Op::kPop, Op::kSwap)) return Shuffle(op);
  if (IsBetween(op, Op::kIadd, Op::kDrem)) {
    if ((op - Op::kIadd) % 4 >= 2) return FloatOperation(op);
    return op >= Op::kIdiv ? Division(op) : IntegerOperation(op);
  }
  if (IsBetween(op, Op::kIneg, Op::kDneg)) return Negation(op);
  if (IsBetween(op, Op::kIshl, Op::kLushr)) return Shift(op);
  if (IsBetween(op, Op::kIand, Op::kLxor)) return IntegerOperation(op);
  if (IsBetween(op, Op::kI2l, Op::kI2s)) return Conversion(op);
  if (IsBetween(op, Op::kLcmp, Op::kDcmpg)) return Comparison(op);
  if (IsConditionalBranch(op)) return Branch(instruction);
  if (IsGoto(op)) return Jump(Edge(instruction.target()));
  if (IsSwitch(op)) return Switch(instruction);
  if (IsReturn(op)) return Return();
  if (op == Op::kIinc) {
    const StackValue local = Local(instruction.local(), 1);
    stack_.DetachFromLocal(static_cast<int>(local.number));
    return add(stack_.LocalOf(local), instruction.increment());
  }

  NotePosition(bci_);  // The rest may fault or call.
  if (op <= Op::kSaload) return LoadElement(kElements[op - Op::kIaload]);
  if (op <= Op::kSastore) return StoreElement(kElements[op - Op::kIastore]);
  if (op <= Op::kPutfield) return AccessField(instruction);
  if (IsInvoke(op)) return Invoke(instruction);
  switch (op) {
    case Op::kNew:
      return New(instruction);
    case Op::kNewarray:
    case Op::kAnewarray:
      return NewArray(instruction);
    case Op::kMultianewarray:
      return NewMultiArray(instruction);
    case Op::kArraylength:
      return GetField(BasicType::kInt,
                      InObject(stack_.InRegister(stack_.Pop()), Array::kLengthOffset));
    case Op::kAthrow:
      stack_.MoveTo(rsi, stack_.Pop());
      return CallRuntime(RuntimeCall::kThrow);
    case Op::kCheckcast:
    case Op::kInstanceof:
      return TypeCheck(instruction);
    case Op::kMonitorenter:
    case Op::kMonitorexit:
      return Monitor(op);
    default:
      UNREACHABLE();
  }
}

BaselineCompiler::SlowPath& BaselineCompiler::Defer(SlowPath::Kind kind, RuntimeCall call,
                                                    uint32_t first) {
  return slow_paths_.emplace_back(SlowPath{kind, call, bci_, first, {}, {}});
}

void BaselineCompiler::EmitSlowPath(SlowPath& path) {
  Bind(path.entry);
  NotePosition(path.bci);
  const auto report_hot = [&] {
    mov(esi, Address32(&method_));
    mov(edx, path.bci);
    CallFar(stubs.baseline_is_hot);
  };
  switch (path.kind) {
    case SlowPath::kCall:
      if (path.first != 0) mov(esi, path.first);
      CallRuntime(path.call);
      break;
    case SlowPath::kEntryPoll:
      mov(esi, path.first);
      CallRuntime(RuntimeCall::kPollAtEntry);
      break;
    case SlowPath::kEntryHot:
      report_hot();
      break;
    case SlowPath::kLoop:
      CallRuntime(RuntimeCall::kPoll);
      if (profile_ == nullptr) break;
      cmp(dword[Absolute(&state_.baseline_countdown)], 0);
      JumpIf(Cond::kGreaterOrEqual, path.resume);
      report_hot();
      test(rax, rax);
      JumpIf(Cond::kEqual, path.resume);
      return jmp(rax);
    case SlowPath::kOutOfBounds:
      mov(edx, dword[InObject(Reg64(static_cast<int>(path.first)), Array::kLengthOffset)]);
      mov(esi, ecx);
      return CallRuntime(RuntimeCall::kThrowIndexOutOfBounds);
    case SlowPath::kMisfit:
      mov(esi, eax);
      path.first != 0 ? mov(edx, path.first) : mov(edx, ecx);
      return CallRuntime(path.call);
    case SlowPath::kMethodLocks:
      mov(rbx, rax);  // If it collects, it throws.
      mov(esi, method_.Is(kAccSynchronized) ? 1 : 0);
      CallRuntime(RuntimeCall::kExitMethodLocks);
      mov(rax, rbx);
      break;
  }
  if (path.resume.is_bound()) Jump(path.resume);
}

const Profile::Site* BaselineCompiler::Site() const {
  return profile_ != nullptr ? profile_->SiteAt(bci_) : nullptr;
}

void BaselineCompiler::ProfileType() {
  const TypeProfile* types = profile_ != nullptr ? profile_->TypesAt(bci_) : nullptr;
  if (types == nullptr) return;
  Target is_first;
  mov(ecx, Address32(types));
  inc(dword[rcx + offsetof(TypeProfile, counts)]);
  cmp(eax, dword[rcx + offsetof(TypeProfile, classes)]);
  JumpIf(Cond::kEqual, is_first, Reach::kNear);
  CallFar(stubs.record_type);
  Bind(is_first);
}

void BaselineCompiler::ResolveLate(uintptr_t stub, size_t cell_bytes) {
  stack_.Spill();
  LoadAddress(rsi, cells_.emplace_back(Cell{cell_bytes, {}}).place);
  CallFar(stub);
}

// They lie in the code, so that compiling a method again and again uses up no metaspace.
void BaselineCompiler::EmitCells() {
  for (size_t padding = -getSize() % sizeof(uint32_t); padding > 0; --padding) db(0);
  for (Cell& cell : cells_) {
    Bind(cell.place);
    for (size_t done = 0; done < cell.bytes; done += sizeof(uint32_t)) dd(0);
  }
}

void BaselineCompiler::PushResult(int slots) {
  if (slots != 0) stack_.PushRegister(rax, slots);
}

}  // namespace siphon
