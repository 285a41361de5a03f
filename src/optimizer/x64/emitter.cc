// Frames, control flow, calls and slow paths.
#include "optimizer/x64/emitter.h"

#include "codegen/frame.h"
#include "codegen/x64/cpu.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kXmmBytes = 16;

size_t CodeCapacity(const Graph& graph) {
  return 16 * kKiB + 160 * static_cast<size_t>(graph.node_count());
}

bool IsWideVector(const Node* value) {
  return value != nullptr && value->kind == Kind::kVector && SlotBytesOf(value) > kXmmBytes;
}

bool MovesWideVector(const LowInstruction& instruction) {
  return std::ranges::any_of(instruction.moves, IsWideVector, &Move::value) ||
         std::ranges::any_of(instruction.operands, IsWideVector, &Operand::value) ||
         IsWideVector(instruction.result.value);
}

}  // namespace

bool EmitCode(const LowCode& code, SiteWriter& sites, CodeDraft& draft) {
  GetOptimizerStubs();  // Assemblers do not nest.
  return Emitter(code, sites).Run(draft);
}

Emitter::Emitter(const LowCode& code, SiteWriter& sites)
    : Assembler(CodeCapacity(code.graph)),
      code_(code),
      sites_(sites),
      own_stubs_(GetOptimizerStubs()),
      has_avx_(CpuHas(CpuFeature::kAvx2)),
      labels_(code.blocks.size()) {}

bool Emitter::Run(CodeDraft& draft) {
  if (code_.widest_slot > kXmmBytes) FindWideVectors();
  EmitPrologue();
  for (size_t i = 0; i < code_.order.size() && Xbyak::GetError() == 0; ++i) {
    next_block_ = i + 1 < code_.order.size() ? code_.order[i + 1] : nullptr;
    EmitBlock(*code_.order[i]);
  }
  for (SlowPath& path : slow_paths_) EmitSlowPath(path);
  int3();  // A trap may be planted after the last call.
  if (Xbyak::GetError() == 0) EmitPool();
  if (Xbyak::GetError() == 0) vectors_.EmitConstants();
  const int objects_offset = offset();
  for (const Node* object : sites_.objects()) {
    references_.push_back(offset());
    dd(object->id);
  }
  if (!Finish(draft)) return false;
  for (const LowInstruction* invoke : invokes_)
    sites_.SetLanding(invoke->site, LabelOf(invoke->node->block->successors[1]).position);
  draft.register_entry = register_entry_;
  draft.positions = std::move(positions_);
  draft.references = std::move(references_);
  draft.origins = origins_.Finish(code_.graph.activations());
  draft.data = sites_.Finish(code_.frame_size, objects_offset);
  return true;
}

void Emitter::EmitPrologue() {
  if (code_.graph.is_loop_entry()) return lea(rsp, ptr[rbp - code_.frame_size]);
  // The other tiers come in first.
  for (const auto& [value, slot, reg] : code_.parameters) {
    if (reg == kNoRegister) continue;
    const Address place = ptr[rsp + slot - kSlotSize];
    if (reg < kFirstXmm) {
      mov(Sized(value->kind, Reg64(reg)), place);
    } else {
      has_avx_ ? vmovsd(Xmm(reg - kFirstXmm), place) : movsd(Xmm(reg - kFirstXmm), place);
    }
  }
  nop(-offset() & 15);
  register_entry_ = offset();
  push(rbp);
  mov(rbp, rsp);
  if (code_.frame_size != 0) sub(rsp, code_.frame_size);
}

void Emitter::FindWideVectors() {
  starts_with_wide_vectors_.resize(code_.blocks.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (const LowBlock& low : code_.blocks) {
      bool has_some = starts_with_wide_vectors_[low.block->order];
      for (const LowInstruction& instruction : low.instructions) {
        has_some = (has_some || MovesWideVector(instruction)) &&
                   (instruction.clobbers & kXmmRegisters) != kXmmRegisters;
      }
      for (const Block* successor : low.block->successors) {
        if (!has_some || starts_with_wide_vectors_[successor->order]) continue;
        starts_with_wide_vectors_[successor->order] = true;
        changed |= successor->is_loop_header();
      }
    }
  }
}

void Emitter::LeaveWideVectors() {
  if (std::exchange(has_wide_vectors_, false)) vzeroupper();
}

void Emitter::EmitBlock(const LowBlock& low) {
  if (low.is_aligned) {
    constexpr float kBusy = 16;
    nop(-offset() & (low.block->frequency > kBusy ? 31 : 15));
  }
  Bind(LabelOf(low.block));
  has_wide_vectors_ =
      !starts_with_wide_vectors_.empty() && starts_with_wide_vectors_[low.block->order];
  for (const LowInstruction& instruction : low.instructions) EmitInstruction(instruction);
  if (low.tail == nullptr) return;
  for (const LowInstruction& instruction : low.tail->instructions) EmitInstruction(instruction);
}

void Emitter::EmitInstruction(const LowInstruction& instruction) {
  instruction_ = &instruction;
  node_ = instruction.node;
  origins_.Note(offset(), node_->origin);
  if (code_.widest_slot > kXmmBytes) has_wide_vectors_ |= MovesWideVector(instruction);
  for (const Move& move : instruction.moves) EmitMove(move);
  switch (static_cast<Form>(instruction.form)) {
#define SIPHON_FORM(name) \
  case Form::k##name:     \
    return Emit##name();
    SIPHON_FORMS(SIPHON_FORM)
#undef SIPHON_FORM
  }
}

void Emitter::EmitNothing() {}

void Emitter::JumpTo(const Block* target) {
  if (!IsNext(target)) Jump(LabelOf(target));
}

void Emitter::EmitGoto() {
  if (code_.of(node_->block).tail == nullptr) JumpTo(node_->block->successors[0]);
}

void Emitter::EmitBranch() {
  Cond condition = EmitTest();
  const Block* taken = node_->block->successors[0];
  const Block* other = node_->block->successors[1];
  if (IsNext(taken) || (!IsNext(other) && other->frequency > taken->frequency)) {
    std::swap(taken, other);
    condition = siphon::Negate(condition);
  }
  JumpOnTest(condition, LabelOf(taken));
  JumpTo(other);
}

void Emitter::EmitSwitch() {
  const Reg64 distance = Register(1);
  Target table;
  LoadAddress(rax, table);
  lea(rax, ptr[rax + Register(0) * 4 + 4]);
  movsxd(distance, dword[rax - 4]);
  add(rax, distance);
  jmp(rax);
  Bind(table);
  for (int i = 0; i < node_->value; ++i)
    Displacement(LabelOf(node_->block->successors[node_->table[i]]));
}

void Emitter::EmitReturn() {
  if (node_->input_count() > 0) CopyTo(kRax, operand(0));
  LeaveWideVectors();
  code_.frame_size != 0 ? leave() : pop(rbp);
  ret(code_.graph.method()->argument_slots * kSlotSize);
}

void Emitter::EmitUnreachable() { int3(); }

void Emitter::NoteAccess() {
  if (instruction_->access == nullptr) return;
  positions_.push_back({static_cast<uint32_t>(offset() + 1), instruction_->fault_site});
}

void Emitter::EmitReserveSlots() { sub(rsp, operand(0).value->value * kSlotSize); }

void Emitter::EmitPush() {
  const Operand& source = operand(0);
  if (IsWide(source.value->kind)) push(rax);
  if (IsImmediate(source.value)) return push(qword, static_cast<uint32_t>(source.value->value));
  if (source.storage.is_register() && source.storage.reg() < kFirstXmm) return push(Register(0));
  CopyTo(kRax, source);
  push(rax);
}

void Emitter::EmitCall() {
  using enum CallInfo::Form;
  const CallInfo::Form form = node_->Is(kThrow) ? kRuntime : node_->call->form;
  LeaveWideVectors();
  switch (form) {
    case kDirect:
      CallMethod(node_->call->method);
      break;
    case kRuntime:
      CallRuntime(node_->Is(kThrow) ? RuntimeCall::kThrow : static_cast<RuntimeCall>(node_->value));
      break;
    case kFunction:
      mov(r11, node_->value);
      CallFar(stubs.call_runtime);
      break;
    default:
      mov(esi, node_->value);
      mov(rdx, rsp);
      mov(ecx, node_->input_count());
      CallRuntime(RuntimeCall::kNewMultiArray);
  }
  NoteSite(instruction_->site);
  if (form == kMultiArray) add(rsp, node_->input_count() * kSlotSize);
  node_->Is(kThrow) ? int3() : EndCall();
}

// Both ways end in one call instruction, so the site has one return address and one prediction.
void Emitter::FindInItable(const Method* resolved) {
  const auto entry = [&](size_t field) { return dword[r10 + r11 + sizeof(Itable) + field]; };
  SlowPath& miss = Defer();
  mov(r10d, dword[rax + offsetof(Class, itable)]);
  mov(r11d, resolved->dispatch_key);
  and_(r11d, dword[r10 + offsetof(Itable, mask)]);
  mov(ebx, Address32(resolved));
  cmp(ebx, entry(offsetof(Itable::Entry, resolved)));
  JumpIf(Cond::kNotEqual, miss.entry);
  mov(ebx, entry(offsetof(Itable::Entry, selected)));
  Bind(miss.resume);
}

void Emitter::EmitCallJava() {
  const CallInfo::Form form = node_->call->form;
  const Method* method = node_->call->method;
  LeaveWideVectors();
  // An adapter knows only the general registers.
  for (const Operand& argument : instruction_->operands) {
    const int reg = argument.storage.reg();
    if (reg >= kFirstXmm)
      MoveRegister(argument.value->kind, kArgumentRegisters[reg - kFirstXmm], reg);
  }
  if (form == CallInfo::Form::kDirect) {
    mov(ebx, Address32(method));
  } else {
    mov(eax, dword[InObject(Register(0), 0)]);
    form == CallInfo::Form::kVirtual
        ? mov(ebx, dword[rax + sizeof(Class) + method->dispatch_key * sizeof(uint32_t)])
        : FindInItable(method);
  }
  mov(eax, dword[rbx + offsetof(Method, register_entry)]);
  call(rax);
  NoteSite(instruction_->site);
  EndCall();
}

void Emitter::EndCall() {
  if (node_->kind != Kind::kVoid) EmitResult();
  if (!node_->Is(kInvoke)) return;
  invokes_.push_back(instruction_);
  JumpTo(node_->block->successors[0]);
}

void Emitter::EmitResult() { MoveRegister(node_->kind, result_number(), kRax); }

void Emitter::EmitCallLeaf() {
  LeaveWideVectors();
  node_->Is(kRem) ? FloatRemainder(node_->kind == Kind::kDouble) : CallFar(node_->value);
  if (node_->kind == Kind::kVoid) return;
  MoveRegister(node_->kind, result_number(), IsFloating(node_->kind) ? kFirstXmm : kRax);
}

Emitter::SlowPath& Emitter::Defer() {
  return slow_paths_.emplace_back(SlowPath{{}, {}, instruction_, has_wide_vectors_});
}

void Emitter::EmitCheck() {
  const Cond holds = EmitTest();
  JumpOnTest(siphon::Negate(holds), Defer().entry);
}

void Emitter::EmitDeoptimize() {
  for (const Move& save : instruction_->saves) EmitMove(save);
  CallFar(own_stubs_.deoptimize);
  NoteSite(instruction_->site);
}

void Emitter::EmitPoll() {
  SlowPath& path = Defer();
  cmp(rsp, THREAD_FIELD(qword, poll_limit));
  JumpIf(Cond::kBelowOrEqual, path.entry);
  Bind(path.resume);
}

void Emitter::EmitSlowPath(SlowPath& path) {
  instruction_ = path.instruction;
  node_ = instruction_->node;
  Bind(path.entry);
  origins_.Note(offset(), node_->origin);
  switch (static_cast<Form>(instruction_->form)) {
    case Form::kRealExtreme:
      EmitRareExtreme(path.resume);
      break;
    case Form::kConvert:
      EmitRareTruncation();
      break;
    case Form::kCallJava:
      CallFar(own_stubs_.search_itable);
      break;
    default:
      path.is_for_cast ? SearchSupers(path.resume) : EmitStubCall(path);
  }
  if (path.resume.is_bound()) Jump(path.resume);
}

void Emitter::EmitStubCall(SlowPath& path) {
  for (const Move& save : instruction_->saves) EmitMove(save);
  if (path.has_wide_vectors) vzeroupper();
  uintptr_t stub = own_stubs_.deoptimize;
  switch (node_->op) {
    case kNew:
      mov(eax, Address32(node_->klass));
      stub = own_stubs_.new_instance;
      break;
    case kNewArray:
      CopyTo(kRax, operand(0));
      shl(rax, 32);
      or_(rax, Address32(node_->klass));
      stub = own_stubs_.new_array;
      break;
    case kPoll:
      xor_(eax, eax);
      stub = node_->state->bci == kEntryBci ? own_stubs_.poll_at_entry : own_stubs_.poll;
      break;
    case kMonitorEnter:
    case kMonitorExit:
      CopyTo(kRax, operand(0));
      stub = node_->Is(kMonitorEnter) ? own_stubs_.monitor_enter : own_stubs_.monitor_exit;
      break;
    case kCall:
    case kInvoke:
      stub = own_stubs_.return_from_native;
      break;
    default:
      break;
  }
  CallFar(stub);
  // The site of a native call is where this resumes.
  if (!node_->is_call() && instruction_->site_kind) NoteSite(instruction_->site);
  if (!path.resume.is_bound()) return;
  if (!node_->is_call() && node_->kind != Kind::kVoid) EmitResult();
  for (const Move& save : instruction_->saves) EmitMove({save.value, save.from, save.to});
}

}  // namespace siphon::optimizer
