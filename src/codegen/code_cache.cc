#include "codegen/code_cache.h"

#include <algorithm>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "base/placement.h"
#include "codegen/code_lifetime.h"
#include "codegen/code_space.h"
#include "codegen/compile_commands.h"
#include "codegen/compiler_accounts.h"
#include "codegen/disassembly.h"
#include "codegen/execution.h"
#include "codegen/frame.h"
#include "codegen/frozen_frames.h"
#include "codegen/method_state.h"
#include "codegen/tiers.h"
#include "runtime/objects/collection.h"
#include "thread/resting_threads.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

SIPHON_STATE CodeCacheUsage totals{};

int64_t& LiveCount(Tier tier) {
  return tier == Tier::kBaseline ? totals.baseline_methods : totals.optimized_methods;
}

template <typename T>
size_t TableBytes(const std::vector<T>& table) {
  return AlignUp(table.size() * sizeof(T), 8);
}

template <typename T>
Array32<const T> CopyTable(const std::vector<T>& table, uintptr_t& next) {
  auto* copy = reinterpret_cast<T*>(next);
  std::copy(table.begin(), table.end(), copy);
  next += TableBytes(table);
  return {copy, static_cast<uint32_t>(table.size())};
}

void Link(CompiledCode& code) REQUIRES(cache_lock) {
  MethodState& state = StateOf(*code.method);
  ++LiveCount(code.tier);
  if (code.entry_bci != CompiledCode::kNormalEntry) {
    code.next = state.loop_entries;
    StoreRelease<Ptr32<CompiledCode>>(state.loop_entries, &code);
    return;
  }
  Ptr32<CompiledCode>& slot = code.tier == Tier::kBaseline ? state.baseline : state.optimized;
  if (slot != nullptr) Unlink(*slot);
  StoreRelease<Ptr32<CompiledCode>>(slot, &code);
  UpdateEntry(*code.method);
}

}  // namespace

void Unlink(CompiledCode& code) {
  if (code.is_retired) return;
  code.is_retired = true;
  --LiveCount(code.tier);
  MethodState& state = *code.method->state;
  if (state.baseline == &code) {
    state.baseline = nullptr;
    state.interpreter_countdown = InitialInterpreterCountdown();
  }
  if (state.optimized == &code) state.optimized = nullptr;
  for (Ptr32<CompiledCode>* link = &state.loop_entries; *link != nullptr; link = &(*link)->next) {
    if (*link == &code) {
      *link = code.next;
      break;
    }
  }
  UpdateEntry(*code.method);
}

void FreeCode(CompiledCode& code) {
  Unlink(code);
  if (code.tier == Tier::kOptimized) tiers->forget_optimized_code(code);
  vm_events.code_freed.Post(code);
  FreeCodeBlock(reinterpret_cast<uintptr_t>(&code), code.block_size);
}

bool InitializeCodeCache() {
  AddCodeToRoots();
  if (!ReserveCodeSpace(flags.reserved_code_cache_size)) return false;
  // Away from home it may have got less.
  if (!ReserveLowHomes()) flags.reserved_code_cache_size = GetCodeSpaceUsage().limit;
  return true;
}

CompiledCode* InstallCode(Thread& /*self*/, const CodeDraft& draft) {
  const size_t size =
      AlignUp(sizeof(CompiledCode) + TableBytes(draft.machine_code) + TableBytes(draft.positions) +
                  TableBytes(draft.references) + TableBytes(draft.loaders) +
                  TableBytes(draft.inlined) + TableBytes(draft.data) + TableBytes(draft.origins),
              kCodeBlockAlignment);
  const MutexLock lock(cache_lock);
  const uintptr_t block = AllocateCodeBlock(size);
  if (block == 0) return nullptr;
  auto* code = new (reinterpret_cast<void*>(block)) CompiledCode();
  code->method = draft.method;
  code->block_size = size;
  code->entry_bci = draft.entry_bci;
  code->tier = draft.tier;
  code->hides_throws = draft.hides_throws;
  code->register_entry = draft.register_entry;
  uintptr_t next = code->start();
  CopyTable(draft.machine_code, next);
  code->positions = CopyTable(draft.positions, next);
  code->references = CopyTable(draft.references, next);
  code->loaders = CopyTable(draft.loaders, next);
  code->inlined = CopyTable(draft.inlined, next);
  code->data = CopyTable(draft.data, next);
  code->origins = CopyTable(draft.origins, next);
  for (const uint32_t offset : draft.far_jumps) {
    *reinterpret_cast<uint32_t*>(code->start() + offset) -= code->start() + offset + 4;
  }
  StoreRelease<uint32_t>(code->code_size, draft.machine_code.size());  // For FindCode.
  NoteInstalled(*code);
  ++totals.compilations;
  AccountInstalled(*code);
  Link(*code);
  vm_events.code_installed.Post(*code);
  if (PrintsCodeOf(*code->method)) PrintDisassembly(*code);
  return code;
}

void RetireCode(CompiledCode& code) {
  const MutexLock lock(cache_lock);
  Unlink(code);
}

void SweepCodeCache(Thread& self, bool drop_idle) {
  const SafepointScope safepoint(self, "SweepCodeCache");
  const size_t before = GetCodeSpaceUsage().used;
  FinishUnloading();
  cache_lock.AssumeNoRivals();
  ForEachFrozenFrameInHeap([](const Frame& frame) {
    if (frame.code != nullptr) frame.code->is_on_stack = true;
  });
  ForEachCodeOnStacks([](CompiledCode& code) { code.is_on_stack = true; });
  const auto is_freed = [&](const CompiledCode& code) {
    return !code.is_on_stack && (code.is_retired || drop_idle);
  };
  ForgetCode(is_freed);
  ForEachCode([&](CompiledCode& code) {
    cache_lock.AssumeNoRivals();
    if (is_freed(code)) return FreeCode(code);
    code.is_on_stack = false;
  });
  TrimCodeSpace();
  LOG(kCodeCache, kInfo, "Swept {}K->{}K", before / kKiB, GetCodeSpaceUsage().used / kKiB);
}

CompiledCode* FindCode(uintptr_t pc) {
  auto* code = reinterpret_cast<CompiledCode*>(CodeBlockBefore(pc));
  const uint32_t size = code != nullptr ? LoadAcquire(code->code_size) : 0;
  return size != 0 && pc - code->start() <= size ? code : nullptr;
}

CompiledCode* CodeFrom(uintptr_t address) {
  return reinterpret_cast<CompiledCode*>(CodeBlockAfter(address == 0 ? 0 : address - 1));
}

void ForEachCode(FunctionRef<void(CompiledCode&)> visit) {
  for (CompiledCode* code = CodeFrom(0); code != nullptr; code = CodeFrom(code->start())) {
    if (!code->is_condemned) visit(*code);
  }
}

void CountCompileTime(int64_t nanos) { FetchAdd(totals.compile_nanos, nanos); }
void CountDeoptimization() { FetchAdd(totals.deoptimizations, int64_t{1}); }

CodeCacheUsage GetCodeCacheUsage() {
  const CodeSpaceUsage space = GetCodeSpaceUsage();
  CodeCacheUsage usage = totals;
  usage.used = space.used;
  usage.peak_used = space.peak_used;
  usage.committed = space.committed;
  usage.limit = space.limit;
  return usage;
}

}  // namespace siphon
