#include "codegen/method_state.h"

#include "base/flags.h"
#include "codegen/code_cache.h"
#include "codegen/frame.h"
#include "codegen/routines.h"
#include "codegen/stub_generator.h"
#include "codegen/stubs.h"
#include "codegen/tiers.h"
#include "metaspace/intrinsics.h"
#include "runtime/calls.h"
#include "thread/vm_events.h"

namespace siphon {

struct Trap {
  Ptr32<Trap> next;
  uint16_t bci;
  TrapReason reason;
};

bool UsesBaseline() { return flags.use_compiler && flags.tiered_stop_at_level > 0; }

int32_t InitialInterpreterCountdown() {
  if (!UsesBaseline()) return INT32_MAX;
  return flags.use_interpreter ? static_cast<int32_t>(flags.baseline_threshold) : 0;
}

MethodState& StateOf(Method& method) {
  Ptr32<MethodState> existing = LoadAcquire(method.state);
  if (existing != nullptr) return *existing;
  const Code* code = method.code;
  auto* state = method.version()->owner->arena.New<MethodState>(
      code != nullptr ? code->length : sizeof(uintptr_t));
  state->method = &method;
  state->resolved = method.version()->pool.resolved;
  state->locals_offset = (method.argument_slots + 1) * kSlotSize;
  if (code != nullptr) {
    state->interpreter_countdown = InitialInterpreterCountdown();
    state->locals_bytes = (code->max_locals - method.argument_slots) * kSlotSize;
    state->frame_bytes = state->locals_bytes + code->max_stack * kSlotSize;
    tiers->translate_bytecode(*state);
  }
  return CompareAndSwap<Ptr32<MethodState>>(method.state, existing, state) ? *state : *existing;
}

uintptr_t InterpretedEntry(Method& method) {
  if (method.Has(Method::kReplaced)) return stubs.replaced_entry;
  StateOf(method);
  if (method.code == nullptr) return LoadAcquire(method.entry);
  return method.Is(kAccSynchronized) ? stubs.interpreter_synchronized_entry
                                     : stubs.interpreter_entry;
}

uintptr_t OwnEntry(Method& method) {
  if (method.Has(Method::kReplaced)) return stubs.replaced_entry;
  const MethodState& state = StateOf(method);
  if (const CompiledCode* optimized = LoadAcquire(state.optimized)) return optimized->start();
  if (const CompiledCode* baseline = LoadAcquire(state.baseline)) return baseline->start();
  if (method.code == nullptr)
    return method.Is(kAccNative) ? stubs.native_entry : stubs.abstract_entry;
  return InterpretedEntry(method);
}

static uintptr_t BestEntry(Method& method) {
  const uintptr_t own = OwnEntry(method);
  if (method.intrinsic == Intrinsic::kNone || IsHeldInInterpreter(method)) return own;
  if (method.Has(Method::kReplaced)) return own;
  const Intrinsic id = IntrinsicToUse(method);
  // A stub leaves the rare cases to the native entry, which a patched class may not have.
  if (const uintptr_t stub = IntrinsicStub(id)) return method.Is(kAccNative) ? stub : own;
  const std::optional<RoutineCode> routine = FindRoutine(id);
  return routine ? routine->entry : own;
}

static uint32_t RegisterEntry(const Method& method, uintptr_t entry) {
  const CompiledCode* optimized =
      LoadAcquire(method.state) != nullptr ? LoadAcquire(method.state->optimized).get() : nullptr;
  return optimized != nullptr && optimized->start() == entry ? entry + optimized->register_entry
                                                             : AdapterFor(method);
}

void UpdateEntry(Method& method) {
  const uintptr_t entry = BestEntry(method);
  StoreRelease(method.entry, static_cast<uint32_t>(entry));
  StoreRelease(method.register_entry, RegisterEntry(method, entry));
}

void SetFirstEntry(Method& method) {
  vm_events.first_call.Post(method);
  // Another thread may have installed or retired code meanwhile, and then it knows better.
  const auto set = [](uint32_t& entry, uint32_t unset, uint32_t code) {
    CompareAndSwap(entry, unset, code);
  };
  set(method.entry, FirstCallEntry(), BestEntry(method));
  set(method.register_entry, FirstRegisterEntry(), AdapterFor(method));
}

uintptr_t& NativeBinding(Method& method) {
  MethodState* state = LoadAcquire(method.state);  // Every native call comes this way.
  return *reinterpret_cast<uintptr_t*>((state != nullptr ? *state : StateOf(method)).quick_code());
}

void RecordTrap(Method& method, int bci, TrapReason reason) {
  if (HasTrapped(method, bci, reason)) return;
  Ptr32<Trap>& traps = StateOf(method).traps;
  auto* trap = method.version()->owner->arena.New<Trap>();
  *trap = {LoadAcquire(traps), static_cast<uint16_t>(bci), reason};
  while (!CompareAndSwap<Ptr32<Trap>>(traps, trap->next, trap)) {
  }
}

void ForEachTrap(const Method& method, FunctionRef<void(uint16_t bci, TrapReason)> visit) {
  const MethodState* state = LoadAcquire(method.state);
  if (state == nullptr) return;
  for (const Trap* trap = LoadAcquire(state->traps); trap != nullptr; trap = trap->next) {
    visit(trap->bci, trap->reason);
  }
}

bool HasTrapped(const Method& method, int bci, TrapReason reason) {
  const MethodState* state = LoadAcquire(method.state);
  if (state == nullptr) return false;
  for (const Trap* trap = LoadAcquire(state->traps); trap != nullptr; trap = trap->next) {
    if (trap->bci == static_cast<uint16_t>(bci) && trap->reason == reason) return true;
  }
  return false;
}

}  // namespace siphon
