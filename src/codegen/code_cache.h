// The code cache: the stubs and the interpreter, then one block for each compiled method.
//
// Calls between methods go through their entries, so code is never patched to link it. A block is
// freed only at a safepoint, when no frame uses it.
#pragma once

#include <vector>

#include "thread/stack_walk.h"

namespace siphon {

struct CodePosition {
  uint32_t pc_offset;
  // Baseline: the bci of the code from here to the next position. Optimized: the optimizer's own.
  int32_t info;
};

struct alignas(32) CompiledCode {
  static constexpr int kNormalEntry = -1;

  Ptr32<Method> method;
  Ptr32<CompiledCode> next;
  uint32_t block_size = 0;
  uint32_t code_size = 0;
  int32_t entry_bci = kNormalEntry;  // Else it is entered from a baseline frame at this loop.
  uint32_t frozen_in_marking = 0;    // The last marking that found it in a stack chunk.
  Tier tier = Tier::kBaseline;
  bool is_retired = false;  // Never entered again.
  bool is_on_stack = false;
  bool is_condemned = false;   // It waits to be freed, and what it embeds may be dead.
  bool hides_throws = false;   // An athrow in it may jump straight to its handler.
  bool is_abandoned = false;   // Its frames go on in the interpreter (debugging/control.h).
  uint8_t register_entry = 0;  // Of optimized code, from start().
  Array32<const CodePosition> positions;  // By ascending pc.
  Array32<const uint32_t> references;     // The offsets of the NarrowRefs in the machine code.
  Array32<const Ptr32<LoaderData>> loaders;
  Array32<const Ptr32<Method>> inlined;
  Array32<const uint8_t> data;     // Aligned to 8.
  Array32<const uint8_t> origins;  // Of optimized code: see codegen/origins.h.

  uintptr_t start() const { return reinterpret_cast<uintptr_t>(this + 1); }
};
static_assert(kIsPlainData<CompiledCode>);

// A compiler's result.
struct CodeDraft {
  Method* method = nullptr;
  Tier tier = Tier::kBaseline;
  int entry_bci = CompiledCode::kNormalEntry;
  std::vector<uint8_t> machine_code;
  // The offsets of the 32-bit displacements that lead out of it. Each holds its absolute target.
  std::vector<uint32_t> far_jumps;
  std::vector<CodePosition> positions;
  // Objects that it embeds. They are weak while no frame uses it: their death retires the code.
  std::vector<uint32_t> references;
  // The owners of all metadata that it embeds, which are weak in the same way.
  std::vector<Ptr32<LoaderData>> loaders;
  // Each other method whose bytecode it stands for, though it may have no frames of it.
  std::vector<Ptr32<Method>> inlined;
  bool hides_throws = false;
  uint8_t register_entry = 0;
  std::vector<uint8_t> data;
  std::vector<uint8_t> origins;
};

// False if its addresses are taken.
[[nodiscard]] bool InitializeCodeCache();

// Copies the draft in and makes it the method's code. `self` is running, and nothing collects. Null
// if the cache is full.
CompiledCode* InstallCode(Thread& self, const CodeDraft& draft);
// Sends new calls to the method's lesser code. Frames that use it go on. It does not collect.
void RetireCode(CompiledCode& code);
// Frees retired code that no frame uses, and if `drop_idle` all other such code too. It stops the
// world, so objects may move.
void SweepCodeCache(Thread& self, bool drop_idle);

// Null unless `pc` is inside a compiled method.
CompiledCode* FindCode(uintptr_t pc);
// Retired code too, unless it is condemned. Nothing inside may install or sweep.
void ForEachCode(FunctionRef<void(CompiledCode&)> visit);

// For the totals in CodeCacheUsage.
void CountCompileTime(int64_t nanos);
void CountDeoptimization();

}  // namespace siphon
