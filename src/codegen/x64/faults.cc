// Signals that arise in generated code.
#include <ucontext.h>

#include <csignal>

#include "codegen/abandoned_code.h"
#include "codegen/code_cache.h"
#include "codegen/code_space.h"
#include "codegen/execution.h"
#include "codegen/stubs.h"
#include "codegen/tiers.h"
#include "codegen/x64/routines/memory_mismatch.h"

namespace siphon {
namespace {

greg_t* RegistersOf(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

bool IsInInterpreter(uintptr_t pc) {
  return pc >= stubs.interpreter_start && pc < stubs.interpreter_end;
}
bool IsInIntrinsic(uintptr_t pc) {
  return pc >= stubs.intrinsics_start && pc < stubs.intrinsics_end;
}

bool Redirect(greg_t* registers, uintptr_t pc) {
  registers[REG_RIP] = static_cast<greg_t>(pc);
  return true;
}

}  // namespace

bool HandleFaultInGeneratedCode(Thread& self, int signal, void* fault_address, void* context) {
  greg_t* registers = RegistersOf(context);
  const auto pc = static_cast<uintptr_t>(registers[REG_RIP]);
  const bool is_null_access =
      signal == SIGSEGV && reinterpret_cast<uintptr_t>(fault_address) < kNullGuardSize;
  if (CompiledCode* code = FindCode(pc)) {
    if (code->tier == Tier::kOptimized)
      return tiers->handle_optimized_fault(self, *code, signal, context);
    if (code->is_abandoned) return LeaveAbandonedCode(*code, context), true;
    if (!is_null_access) return false;
    // As if the instruction were a call of the stub.
    registers[REG_RSP] -= kSlotSize;
    *reinterpret_cast<uintptr_t*>(registers[REG_RSP]) = pc + 1;
    return Redirect(registers, stubs[RuntimeCall::kThrowNullPointer]);
  }
  if (IsInInterpreter(pc) && is_null_access)
    return Redirect(registers, stubs.interpreter_null_fault);
  if (signal != SIGBUS) return false;
  if (IsInIntrinsic(pc)) return Redirect(registers, stubs[RuntimeCall::kThrowUnsafeFault]);
  const uintptr_t exit = routines::ExitOfMemoryMismatch(pc);
  return exit != 0 && Redirect(registers, exit);
}

std::string DescribeGeneratedCode(uintptr_t pc) {
  if (const CompiledCode* code = FindCode(pc)) {
    return fmt::format("{} code of {}+{:#x}",
                       code->tier == Tier::kBaseline ? "baseline" : "optimized",
                       code->method->FullName(), pc - code->start());
  }
  if (IsInInterpreter(pc)) return "interpreter";
  return pc - bases.code_cache < kPermanentCodeBytes ? "stub" : "";
}

void AnchorInterruptedFrame(Thread& self, void* context) {
  const greg_t* registers = RegistersOf(context);
  const auto pc = static_cast<uintptr_t>(registers[REG_RIP]);
  const auto fp = static_cast<uintptr_t>(registers[REG_RBP]);
  const auto sp = static_cast<uintptr_t>(registers[REG_RSP]);
  if (IsInIntrinsic(pc)) {
    self.anchor = {fp, sp + kSlotSize, *reinterpret_cast<uintptr_t*>(sp)};
  } else if (IsInInterpreter(pc)) {
    *reinterpret_cast<uint32_t*>(fp + kBytecodePointerOffset) = registers[REG_R13];
    self.anchor = {fp, sp, pc};
  } else if (FindCode(pc) != nullptr) {
    self.anchor = {fp, sp, pc + 1};
  }
}

}  // namespace siphon
