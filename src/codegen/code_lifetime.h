// What the code cache and its client of the collector need of each other.
#pragma once

#include "codegen/code_cache.h"

namespace siphon {

// Guards the blocks and each method's links to them. A safepoint needs no lock, since only running
// threads hold it.
inline constinit Mutex<LockRank::kCodeCache> cache_lock;

// The first from `address` on, condemned or not, or null.
CompiledCode* CodeFrom(uintptr_t address);
void Unlink(CompiledCode& code) REQUIRES(cache_lock);
// At a safepoint. No frame may use it.
void FreeCode(CompiledCode& code) REQUIRES(cache_lock);

void AddCodeToRoots();
void NoteInstalled(CompiledCode& code) REQUIRES(cache_lock);
// At a safepoint, before code is freed other than by a collection.
void ForgetCode(FunctionRef<bool(const CompiledCode&)> is_freed) REQUIRES(cache_lock);

}  // namespace siphon
