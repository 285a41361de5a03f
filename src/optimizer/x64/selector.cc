#include "optimizer/x64/selector.h"

#include <fmt/core.h>

#include "base/check.h"
#include "codegen/frame.h"
#include "codegen/x64/cpu.h"
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kCovered = -1;

std::string NameOfRegister(int reg) {
  constexpr char kNames[][4] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"};
  if (reg < kR8) return kNames[reg];
  return reg < kFirstXmm ? fmt::format("r{}", reg) : fmt::format("xmm{}", reg - kFirstXmm);
}

const char* NameOfForm(int form) {
#define SIPHON_FORM(name) #name,
  static constexpr char kNames[][16] = {SIPHON_FORMS(SIPHON_FORM)};
#undef SIPHON_FORM
  return kNames[form];
}

constexpr MachineDescription kMachine = {.allocatable = {kGeneralRegisters, kXmmRegisters},
                                         .scratch = {kRax, kScratchXmm},
                                         .name_of_register = NameOfRegister,
                                         .name_of_form = NameOfForm};
constexpr MachineDescription kMachineWithAvx512 = [] {
  MachineDescription machine = kMachine;
  machine.allocatable[kVectorClass] |= machine.only_for_vectors = kAvx512Registers;
  return machine;
}();

bool IsPlainLoad(const Node* node) {
  switch (node->op) {
    case kArrayLength:
    case kLoadClass:
    case kLoadMetadata:
    case kLoadThreadRoot:
    case kLoadField:
    case kLoadElement:
      return true;
    default:
      return node->Is(kLoadRaw) && node->kind != Kind::kReference;
  }
}

bool IsArithmetic(const Node* node) { return node->op >= kAdd && node->op <= kSelect; }

}  // namespace

LowCode SelectInstructions(Graph& graph) {
  LowCode code(graph,
               graph.has_vectors && CpuHas(CpuFeature::kAvx512) ? kMachineWithAvx512 : kMachine);
  Selector(code).Run();
  return code;
}

Selector::Selector(LowCode& code)
    : code_(code),
      graph_(code.graph),
      has_avx_(CpuHas(CpuFeature::kAvx2)),
      uses_(CountUses(graph_)) {}

void Selector::Run() {
  for (auto block = graph_.blocks().rbegin(); block != graph_.blocks().rend(); ++block)
    SelectBlock(*block);
  for (Node* node : graph_.entry()->nodes()) {
    if (!node->Is(kParameter)) continue;
    const auto slot = static_cast<int>(node->value);
    code_.parameters.push_back(
        {node, SlotOffset(slot, graph_.method()->argument_slots),
         graph_.is_loop_entry() ? kNoRegister : ArgumentRegister(node->kind, slot)});
  }
}

void Selector::SelectBlock(Block* block) {
  instructions_.clear();
  for (Node* node = block->last; node != nullptr; node = node->previous) {
    if (uses_[node->id] == kCovered) continue;
    const auto first = std::ssize(instructions_);
    Select(node);
    EndInstruction();
    std::reverse(instructions_.begin() + first, instructions_.end());
    if (node->kind == Kind::kVector)
      code_.widest_slot = std::max(code_.widest_slot, SlotBytesOf(node));
  }
  std::ranges::reverse(instructions_);
  code_.of(block) = {block, graph_.zone().Copy(std::span(instructions_))};
}

LowInstruction& Selector::Begin(Form form, Node* node) {
  EndInstruction();
  is_open_ = true;
  return instructions_.emplace_back(
      LowInstruction{.form = static_cast<uint8_t>(form), .node = node});
}

void Selector::EndInstruction() {
  if (!std::exchange(is_open_, false)) return;
  const Sum address = std::exchange(address_, {});
  Memory& memory = current().memory;
  memory.displacement = static_cast<int32_t>(address.displacement);
  memory.shift = address.shift;
  if (address.base != nullptr) {
    memory.base = static_cast<int8_t>(operands_.size());
    Use(address.base);
  }
  if (address.index != nullptr) {
    memory.index = static_cast<int8_t>(operands_.size());
    Use(address.index);
  }
  current().operands = graph_.zone().Copy(std::span(operands_));
  operands_.clear();
}

void Selector::AddOperand(Node* value, Operand::Demand demand) {
  operands_.push_back({value, {}, demand});
}

void Selector::UseFixed(Node* value, int reg) {
  operands_.push_back({value, Storage::Register(reg), Operand::kFixed});
}

void Selector::UseAny(Node* value) {
  AddOperand(value,
             value->is_constant() && IsFloating(value->kind) ? Operand::kImmediate : Operand::kAny);
}

void Selector::UseAnywhere(Node* value) {
  AddOperand(value, value->is_constant() ? Operand::kImmediate : Operand::kAny);
}

void Selector::UseRegisterOrImmediate(Node* value) {
  IsImmediate(value) || value->Is(kObjectConstant) ? UseImmediate(value) : Use(value);
}

void Selector::UseAnyOrLoad(Node* value) {
  CanFold(value) && SizeShift(MemoryTypeOf(value)) >= 2 ? Fold(value) : UseAny(value);
}

void Selector::UseMemory(Node* access) {
  UseMemory(access, AddressOf(access));
  if (access->Has(Node::kMayFault)) current().access = access;
}

void Selector::UseMemory(Node* value, const Sum& sum) {
  AddOperand(value, Operand::kMemory);
  address_ = sum;
}

void Selector::Define(Operand::Demand demand) {
  if (current().node->kind != Kind::kVoid) current().result = {current().node, {}, demand};
}

void Selector::AddSlowPath() {
  current().has_slow_path = true;
  current().site_kind = SiteKind::kAfterCall;
}

bool Selector::CanCover(const Node* node) const {
  return node->block == instructions_.back().node->block && uses_[node->id] == 1;
}

// A load that may fault is a null check, which nothing that relies on it may pass.
bool Selector::CanFold(const Node* load) const {
  constexpr int kFarthest = 12;
  if (!IsPlainLoad(load) || !CanCover(load) || load->Has(Node::kVolatile | Node::kOrdered))
    return false;
  const Node* between = load->next;
  for (int i = 0; between != instructions_.back().node; between = between->next) {
    if (++i > kFarthest || between->HasProperty(kWrites | kCollects) || between->kills() != 0 ||
        (load->state != nullptr && !IsArithmetic(between))) {
      return false;
    }
  }
  return true;
}

void Selector::Bypass(Node* node) {
  if (--uses_[node->id] == 0) {
    uses_[node->id] = kCovered;
    return;
  }
  for (const Node* input : node->inputs) ++uses_[input->id];
}

void Selector::Fold(Node* load) {
  Bypass(load);
  UseMemory(load);
}

void Selector::Select(Node* node) {
  const bool is_real = IsFloating(node->kind);
  switch (node->op) {
    case kParameter:
      return;
    case kKeepAlive:
      Begin(Form::kNothing, node);
      return UseAnywhere(node->input(0));
    case kBlackhole:
      Begin(Form::kNothing, node);
      return Use(node->input(0));
    case kAdd:
    case kSub:
    case kMul:
    case kAnd:
    case kOr:
    case kXor:
    case kMin:
    case kMax:
      return is_real ? SelectRealBinary(node) : SelectIntegerBinary(node);
    case kDiv:
      return is_real ? SelectRealBinary(node) : SelectDivision(node);
    case kMultiplyAdd:
      Begin(Form::kMultiplyAdd, node);
      UseAny(node->input(2));
      Use(node->input(0));
      UseAnyOrLoad(node->input(1));
      return DefineAsFirst();
    case kRem:
    case kMulHigh:
      return is_real ? SelectLeafCall(node) : SelectDivision(node);
    case kShl:
    case kShr:
    case kUshr:
    case kRotateRight:
      return SelectShift(node);
    case kCompressBits:
    case kExpandBits:
      Begin(Form::kUnary, node);
      Use(node->input(0));
      Use(node->input(1));
      return Define();
    case kNeg:
    case kAbs:
    case kSqrt:
    case kRound:
    case kToHalf:
    case kFromHalf:
    case kReverseBytes:
    case kBitCount:
    case kLeadingZeros:
    case kTrailingZeros:
    case kNarrow:
    case kAddress:
      return SelectUnary(node);
    case kConvert:
    case kReinterpret:
      return SelectConversion(node);
    case kCompare:
      Begin(Form::kCompare, node);
      Use(node->input(0));
      UseAnyOrLoad(node->input(1));
      return Define();
    case kSelect:
      Begin(Form::kSelect, node);
      AddTest(node->condition, node->input(0), node->input(1));
      UseAnywhere(node->input(2));
      UseAnywhere(node->input(3));
      return Define();
    case kArrayLength:
    case kLoadClass:
    case kLoadMetadata:
    case kLoadMirror:
    case kLoadThreadRoot:
    case kLoadField:
    case kLoadElement:
    case kLoadRaw:
      Begin(Form::kLoad, node);
      UseMemory(node);
      return Define();
    case kStoreThreadRoot:
    case kStoreField:
    case kStoreElement:
    case kStoreRaw:
      return SelectStore(node);
    case kCompareAndSet:
    case kCompareAndExchange:
    case kGetAndAdd:
    case kGetAndSet:
      return SelectAtomic(node);
    case kFence:
      if (node->value != static_cast<int>(FenceKind::kCompiler)) Begin(Form::kFence, node);
      return;
    case kNullCheck:
      Begin(Form::kCheck, node).site_kind = SiteKind::kExit;
      return AddTest(Condition::kNotEqual, node->input(0), graph_.Null());
    case kBoundsCheck:
      Begin(Form::kCheck, node).site_kind = SiteKind::kExit;
      return AddTest(Condition::kBelow, node->input(0), node->input(1));
    case kGuard:
      Begin(Form::kCheck, node).site_kind = SiteKind::kExit;
      return AddTest(node->condition, node->input(0), node->input(1));
    case kNew:
    case kNewArray:
      return SelectAllocation(node);
    case kMonitorEnter:
    case kMonitorExit:
      return SelectMonitor(node);
    case kPoll:
      Begin(Form::kPoll, node);
      return AddSlowPath();
    case kCall:
    case kInvoke:
    case kThrow:
      return SelectCall(node);
    case kCallLeaf:
      return SelectLeafCall(node);
    case kVector:
    case kVectorLoad:
    case kVectorStore:
      return SelectVector(node);
    case kCopyShort:
      return SelectShortCopy(node);
    case kResult:
      Begin(Form::kResult, node);
      return Define();
    case kGoto:
      return void(Begin(Form::kGoto, node));
    case kBranch:
      Begin(Form::kBranch, node);
      return AddTest(node->condition, node->input(0), node->input(1));
    case kSwitch:
      Begin(Form::kSwitch, node);
      Use(node->input(0));
      return Temp();
    case kReturn:
      Begin(Form::kReturn, node);
      if (node->input_count() > 0) UseAnywhere(node->input(0));
      return;
    case kDeoptimize:
      Begin(Form::kDeoptimize, node).site_kind = SiteKind::kExit;
      return;
    case kUnreachable:
      return void(Begin(Form::kUnreachable, node));
    default:
      Fatal("no instruction for {}", NameOf(node->op));
  }
}

}  // namespace siphon::optimizer
