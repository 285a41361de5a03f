// The instructions for memory, allocation, locks and calls.
#include "codegen/x64/native_words.h"
#include "optimizer/x64/selector.h"

namespace siphon::optimizer {

using enum Opcode;

bool IsDisplacement(const Node* offset, int shift) {
  constexpr int64_t kLargestDisplacement = 1 << 30;
  return offset->Is(kConstant) && offset->value >= 0 &&
         offset->value < kLargestDisplacement >> shift;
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

void Selector::SelectStore(Node* node) {
  Begin(Form::kStore, node);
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
  const bool has_operands = form == kRuntime || form == kFunction;
  for (int i = 0; !has_operands && i < call->input_count(); ++i) {
    Begin(Form::kPush, call);
    UseAnywhere(call->input(i));
  }
  Begin(Form::kCall, call).site_kind = SiteKind::kAfterCall;
  constexpr int kOperandRegisters[] = {kRsi, kRdx, kRcx};
  for (int i = 0; has_operands && i < call->input_count(); ++i)
    UseFixed(call->input(i), kOperandRegisters[i]);
  if (form == kVirtual || form == kInterface) UseFixed(call->input(0), kRsi);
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
