// The instructions for memory, allocation, locks and calls.
#include "codegen/x64/native_words.h"
#include "optimizer/passes/simplify.h"
#include "optimizer/x64/selector.h"

namespace siphon::optimizer {

using enum Opcode;

bool IsDisplacement(const Node* offset, int shift) {
  constexpr int64_t kLargestDisplacement = 1 << 30;
  return offset->Is(kConstant) && offset->value >= 0 &&
         offset->value < kLargestDisplacement >> shift;
}

// An int that is not negative is in its register as that long.
Node* Selector::WithoutWidening(Node* term) {
  if (!term->Is(kConvert) || term->block != current().node->block ||
      term->input(0)->kind != Kind::kInt || RangeOf(term->input(0)).low < 0) {
    return term;
  }
  Bypass(term);
  return term->input(0);
}

Selector::Sum Selector::RawAddressOf(Node* access) {
  constexpr int64_t kLargestAddend = 1 << 20;
  Node* object = access->input(0);
  Node* offset = access->input(1);
  if (!object->is_null() && IsDisplacement(offset))
    return {.base = object, .displacement = access->value + offset->value};
  Sum sum{.displacement = access->value};
  if (offset->Is(kAdd) && offset->block == access->block && offset->input(1)->is_constant() &&
      offset->input(1)->value > -kLargestAddend && offset->input(1)->value < kLargestAddend) {
    Bypass(offset);
    sum.displacement += offset->input(1)->value;
    offset = offset->input(0);
  }
  if (!object->is_null()) {
    sum.base = object;
    sum.index = offset;
  } else if (!offset->Is(kAdd) || !CanCover(offset)) {
    sum.base = offset;
  } else {
    Bypass(offset);
    const bool is_first_scaled = TakeScaledIndex(offset->input(0), sum);
    sum.base = offset->input(is_first_scaled ? 1 : 0);
    if (!is_first_scaled && !TakeScaledIndex(offset->input(1), sum)) sum.index = offset->input(1);
  }
  sum.base = WithoutWidening(sum.base);
  if (sum.index != nullptr) sum.index = WithoutWidening(sum.index);
  return sum;
}

Selector::Sum Selector::AddressOf(Node* access) {
  if (access->Is(kLoadThreadRoot) || access->Is(kStoreThreadRoot))
    return {.displacement = access->value};
  Node* base = access->input(0);
  switch (access->op) {
    case kArrayLength:
      return {.base = base, .displacement = Array::kLengthOffset};
    case kLoadClass:
      return {.base = base};
    case kLoadMirror:
      return {.base = base, .displacement = offsetof(Class, mirror)};
    case kLoadMetadata:
    case kLoadField:
    case kStoreField:
      return {.base = base, .displacement = access->value};
    case kLoadElement:
    case kStoreElement: {
      Node* index = access->input(1);
      const int shift = SizeShift(access->memory_type);
      if (!IsDisplacement(index, shift)) return {base, index, shift, access->value};
      return {.base = base, .displacement = access->value + (index->value << shift)};
    }
    default:
      return RawAddressOf(access);
  }
}

bool Selector::SelectUpdate(Node* store) {
  const int last = store->input_count() - 1;
  Node* value = store->input(last);
  const bool has_form =
      value->Is(kAdd) || value->Is(kSub) || value->Is(kAnd) || value->Is(kOr) || value->Is(kXor);
  if (!has_form || !CanCover(value) || IsFloating(value->kind) || store->state != nullptr ||
      SizeShift(MemoryTypeOf(store)) < 2 || store->Has(Node::kVolatile)) {
    return false;
  }
  const auto reads_same_place = [&](const Node* load) {
    return ((store->Is(kStoreField) && load->Is(kLoadField)) ||
            (store->Is(kStoreElement) && load->Is(kLoadElement))) &&
           load->input(0) == store->input(0) && load->input(last - 1) == store->input(last - 1) &&
           load->value == store->value && load->memory_type == store->memory_type && CanFold(load);
  };
  const int side = reads_same_place(value->input(0)) ? 0 : 1;
  if (side == 1 && (value->Is(kSub) || !reads_same_place(value->input(1)))) return false;
  current().form = static_cast<uint8_t>(Form::kUpdate);
  Bypass(value);
  Fold(value->input(side));
  UseRegisterOrImmediate(value->input(1 - side));
  return true;
}

void Selector::SelectStore(Node* node) {
  Begin(Form::kStore, node);
  if (SelectUpdate(node)) return;
  UseMemory(node);
  UseRegisterOrImmediate(node->input(node->input_count() - 1));
}

void Selector::SelectAtomic(Node* node) {
  Begin(Form::kAtomic, node);
  UseMemory(node);
  UseAnywhere(node->input(2));
  if (node->Is(kCompareAndSet) || node->Is(kCompareAndExchange)) Use(node->input(3));
  DefineDistinct();
}

void Selector::SelectAllocation(Node* node) {
  Begin(Form::kAllocate, node);
  if (node->Is(kNewArray)) {
    constexpr int kRoomForSize = 8;
    Node* length = node->input(0);
    IsDisplacement(length, kRoomForSize) ? UseImmediate(length) : Use(length);
  }
  AddSlowPath();
  DefineDistinct();
}

void Selector::SelectMonitor(Node* node) {
  Begin(Form::kMonitor, node).has_slow_path = true;
  Use(node->input(0));
  Temp();
  Temp();
  if (node->Is(kMonitorEnter)) AddSlowPath();
}

void Selector::SelectCall(Node* call) {
  using enum CallInfo::Form;
  const CallInfo::Form form = call->Is(kThrow) ? kRuntime : call->call->form;
  if (form == kNative) return SelectNativeCall(call);
  // What has no bytecode is never optimized, and wants its arguments on the stack.
  if (form == kVirtual || form == kInterface ||
      (form == kDirect && call->call->method->code != nullptr)) {
    return SelectJavaCall(call);
  }
  const bool has_operands = form == kRuntime || form == kFunction;
  for (int i = 0; !has_operands && i < call->input_count(); ++i) {
    Begin(Form::kPush, call);
    UseAnywhere(call->input(i));
  }
  Begin(Form::kCall, call).site_kind = SiteKind::kAfterCall;
  constexpr int kOperandRegisters[] = {kRsi, kRdx, kRcx};
  for (int i = 0; has_operands && i < call->input_count(); ++i)
    UseFixed(call->input(i), kOperandRegisters[i]);
  Clobber(kClobberedByJava);
  Define();
}

void Selector::SelectJavaCall(Node* call) {
  int in_registers = 0;
  int slots = 0;
  for (; in_registers < call->input_count(); ++in_registers) {
    const int next = slots + (IsWide(call->input(in_registers)->kind) ? 2 : 1);
    if (next > kRegisterArgumentSlots) break;
    slots = next;
  }
  if (slots != 0) {
    Begin(Form::kReserveSlots, call);
    UseImmediate(graph_.Int(slots));
  }
  for (int i = in_registers; i < call->input_count(); ++i) {
    Begin(Form::kPush, call);
    UseAnywhere(call->input(i));
  }
  Begin(Form::kCallJava, call).site_kind = SiteKind::kAfterCall;
  for (int i = 0, slot = 0; i < in_registers; ++i) {
    Node* argument = call->input(i);
    slot += IsWide(argument->kind);
    UseFixed(argument, ArgumentRegister(argument->kind, slot++));
  }
  Clobber(kClobberedByJava);
  Define();
}

void Selector::SelectLeafCall(Node* call) {
  Begin(Form::kCallLeaf, call);
  int integers = 0;
  int reals = 0;
  for (Node* input : call->inputs) {
    UseFixed(input,
             IsFloating(input->kind) ? kFirstXmm + reals++ : kIntegerArgumentRegisters[integers++]);
  }
  Clobber(kClobberedByC);
  Define();
}

}  // namespace siphon::optimizer
