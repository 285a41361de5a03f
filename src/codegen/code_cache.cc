#include "codegen/code_cache.h"

#include <algorithm>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "base/placement.h"
#include "codegen/code_space.h"
#include "codegen/compile_commands.h"
#include "codegen/compiler_accounts.h"
#include "codegen/disassembly.h"
#include "codegen/execution.h"
#include "codegen/frame.h"
#include "codegen/frozen_frames.h"
#include "codegen/method_state.h"
#include "codegen/profile.h"
#include "heap/heap.h"
#include "heap/stack_chunk.h"
#include "runtime/objects/collection.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// Guards the blocks and each method's links to them. A safepoint needs no lock, since only running
// threads hold it.
Mutex<LockRank::kCodeCache> cache_lock;
SIPHON_STATE CodeCacheUsage totals{};
// Code that may embed young objects.
constinit std::vector<CompiledCode*>* young_code GUARDED_BY(cache_lock) = nullptr;

int64_t& LiveCount(Tier tier) {
  return tier == Tier::kBaseline ? totals.baseline_methods : totals.optimized_methods;
}

NarrowRef& ReferenceAt(const CompiledCode& code, uint32_t offset) {
  return *reinterpret_cast<NarrowRef*>(code.start() + offset);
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

void Unlink(CompiledCode& code) REQUIRES(cache_lock) {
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

// At a safepoint: frees the code that no frame uses, if it is retired or `is_unwanted`. That of
// frozen frames is already marked.
void Sweep(FunctionRef<bool(const CompiledCode&)> is_unwanted) {
  cache_lock.AssumeNoRivals();
  ForEachThread([](Thread& thread) {
    for (FrameWalker walker(thread, Frozen::kSkip); !walker.done(); walker.Next()) {
      if (walker.frame().code != nullptr) walker.frame().code->is_on_stack = true;
    }
  });
  const auto is_freed = [&](const CompiledCode* code) {
    return !code->is_on_stack && (code->is_retired || is_unwanted(*code));
  };
  std::erase_if(*young_code, is_freed);
  ForEachCode([&](CompiledCode& code) {
    if (!is_freed(&code)) {
      code.is_on_stack = false;
      return;
    }
    cache_lock.AssumeNoRivals();
    Unlink(code);
    vm_events.code_freed.Post(code);
    FreeCodeBlock(reinterpret_cast<uintptr_t>(&code), code.block_size);
  });
  TrimCodeSpace();
}

void ForgetDeadTypes(const Profile& profile) {
  const auto is_dead = [](const Class* type) {
    return type != nullptr && type->owner->is_marked == 0;
  };
  for (const Profile::Site& site : profile.sites) {
    if (site.second != Profile::kTypeSite) continue;
    auto& types = reinterpret_cast<TypeProfile&>(profile.words[site.first]);
    if (std::ranges::any_of(types.classes, is_dead)) types = {};
  }
}

void ForgetDeadTypesEverywhere() {
  bool any_dead = false;
  ForEachLoaderData([&](LoaderData& data) { any_dead |= data.is_marked == 0; });
  if (!any_dead) return;
  ForEachLoaderData([](LoaderData& data) {
    if (data.is_marked == 0) return;
    for (const Class* klass = data.classes; klass != nullptr; klass = klass->next_in_loader) {
      for (const Method& method : klass->methods) {
        if (method.state != nullptr && method.state->profile != nullptr) {
          ForgetDeadTypes(*method.state->profile);
        }
      }
    }
  });
}

class CodeRoots final : public CollectionClient {
 public:
  void VisitCodeRoots(bool young_only, SlotVisitor visit) override {
    cache_lock.AssumeNoRivals();
    const auto visit_code = [&](CompiledCode& code) {
      for (const uint32_t offset : code.references) visit(ReferenceAt(code, offset));
    };
    if (!young_only) return ForEachCode(visit_code);
    for (CompiledCode* code : *young_code) visit_code(*code);
  }

  void DropDeadCode(FunctionRef<bool(NarrowRef)> is_live) override {
    ForEachCode(
        [](CompiledCode& code) { code.is_on_stack = code.frozen_in_marking == marking_number; });
    Sweep([&](const CompiledCode& code) {
      return code.method->version()->owner->is_marked == 0 ||
             std::any_of(code.loaders.begin(), code.loaders.end(),
                         [](const LoaderData* data) { return data->is_marked == 0; }) ||
             std::any_of(code.references.begin(), code.references.end(),
                         [&](uint32_t offset) { return !is_live(ReferenceAt(code, offset)); });
    });
    ForgetDeadTypesEverywhere();
  }

  void AfterCollection(bool /*was_full*/) override {
    cache_lock.AssumeNoRivals();
    std::erase_if(*young_code, [](CompiledCode* code) {
      code->may_hold_young =
          std::any_of(code->references.begin(), code->references.end(),
                      [&](uint32_t offset) { return IsYoung(ReferenceAt(*code, offset)); });
      return !code->may_hold_young;
    });
  }
};
constinit CodeRoots code_roots;

}  // namespace

bool InitializeCodeCache() {
  cache_lock.AssumeNoRivals();
  young_code = new std::vector<CompiledCode*>();
  AddCollectionClient(&code_roots);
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
  code->may_hold_young = !draft.references.empty();
  if (code->may_hold_young) young_code->push_back(code);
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
  ForEachFrozenFrameInHeap([](const Frame& frame) {
    if (frame.code != nullptr) frame.code->is_on_stack = true;
  });
  Sweep([&](const CompiledCode& /*code*/) { return drop_idle; });
  LOG(kCodeCache, kInfo, "Swept {}K->{}K", before / kKiB, GetCodeSpaceUsage().used / kKiB);
}

CompiledCode* FindCode(uintptr_t pc) {
  auto* code = reinterpret_cast<CompiledCode*>(CodeBlockBefore(pc));
  const uint32_t size = code != nullptr ? LoadAcquire(code->code_size) : 0;
  return size != 0 && pc - code->start() <= size ? code : nullptr;
}

void ForEachCode(FunctionRef<void(CompiledCode&)> visit) {
  ForEachCodeBlock([&](uintptr_t block) { visit(*reinterpret_cast<CompiledCode*>(block)); });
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
