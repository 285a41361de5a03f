// The hooks of heap/barrier.h in generated code. Every tier and stub emits its stores of references
// into the heap through this, and its loads that may be weak.
//
// A compiler never leaves a hook out. It says what it knows of the store, and the barrier decides
// what is left to do. Apart from the registers that are named as scratch, hooks keep the general
// registers and the whole of the vector ones, but not the flags. None faults, so a null object is
// left to the access.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "codegen/x64/assembler.h"

namespace siphon {

struct StoreFacts {
  bool value_is_null = false;
  // There has been no safepoint since it was made. The slot may have been written before.
  bool object_is_new = false;
  // Since the last safepoint, a store with neither of those facts went to the same aligned 8 bytes.
  bool follows_store_in_word = false;
};

class BarrierEmitter {
 public:
  using Emit = FunctionRef<void()>;

  explicit BarrierEmitter(Assembler& out) : out_(out) {}

  // `store` emits the write of `slot`, atomic or not, and keeps the slot's registers. `scratch` may
  // be one of those, and is clobbered only afterwards.
  void Store(const RegExp& slot, StoreFacts facts, Reg64 scratch, Emit store);
  // The same in shorter code.
  void StoreField(Reg64 object, int32_t offset, StoreFacts facts, Reg64 scratch, Emit store);

  // Around a copy to `count` elements: none, or less than a card's worth. `first` is called only if
  // the hook needs the address, and may emit code for it.
  void BeforeShortCopy(FunctionRef<RegExp()> first, Reg64 count);
  void AfterShortCopy(const RegExp& first, Reg64 count, Reg64 scratch1, Reg64 scratch2);

  // Before a load of a reference from a field that is a Reference's referent, or may be one.
  void BeforeWeakLoad(Reg64 object, const RegExp& slot);

  // Fills the stubs that the hooks call, in permanent code.
  void GenerateStubs();

 private:
  void CallHook(uintptr_t stub, const RegExp& slot, std::optional<Reg64> operand = {});
  uintptr_t GenerateStub(const void* hook);

  Assembler& out_;
};

}  // namespace siphon
