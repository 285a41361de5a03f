// What the linker of Java 17 shares with the later ones.
#pragma once

#include "codegen/native_call.h"
#include "jdk/natives.h"

namespace siphon {

// Leaves Java, unless the call is critical, and calls the function in the first of the words.
ThrowOr<void> CallForeignFunction(Thread& self, uint64_t* words, size_t count, bool is_critical,
                                  bool saves_errno);

// A method handle that C may call. The library frees it with its stub.
struct Upcall : UpcallTarget {
  Upcall(decltype(run) function, Ref<> target)
      : UpcallTarget{function}, handle(NewGlobalHandle(target)) {}
  virtual ~Upcall() { DeleteGlobalHandle(handle); }
  Upcall(const Upcall&) = delete;

  NarrowRef* const handle;
};
// Takes `upcall`, and gives the address of its stub.
ThrowOr<int64_t> PublishUpcall(Thread& self, Upcall* upcall);

// The thread on which C has called a stub, in native mode. One that the VM has not seen is attached
// as a daemon, until it ends.
Thread& ThreadOfUpcall();
// C cannot take the pending exception, so the VM ends.
[[noreturn]] void EndAfterUpcallThrew(Thread& self);

// makeUpcallStub, and 17's allocateOptimizedUpcallStub: for a handle of primitives, and its
// CallRegs.
ThrowOr<int64_t> MakeUpcallStub(Thread& self, Handle<> handle, Unused abi, Handle<> registers);

}  // namespace siphon
