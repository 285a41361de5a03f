#include "optimizer/speculation/assumptions.h"

#include <unordered_map>

#include "optimizer/optimizer.h"
#include "optimizer/speculation/deoptimization.h"
#include "runtime/loading/loading.h"
#include "thread/monitors.h"
#include "thread/resting_threads.h"
#include "thread/threads.h"

namespace siphon::optimizer {
namespace {

constexpr int kMostClassesSearched = 64;

// What some code has assumed, or once did. The metadata may be gone, so it is only compared.
struct Watch {
  Assumption assumption;
  uint32_t vtable_index;
};

Mutex<LockRank::kAssumptions> watch_lock;
// By the context's address, or by the odd key of a call site.
constinit std::unordered_multimap<uint32_t, Watch>* watches GUARDED_BY(watch_lock) = nullptr;
// How many assumptions of existing code have each key. The watches go with the last.
constinit std::unordered_map<uint32_t, uint32_t>* users GUARDED_BY(watch_lock) = nullptr;

uint32_t KeyOf(const Assumption& assumption) {
  return assumption.context != nullptr ? Address32(assumption.context.get())
                                       : 2 * assumption.call_site_hash + 1;
}

// False if the concrete classes disagree, or are too many.
bool AgreeOnTarget(Class* klass, uint32_t index, Method*& target, int& budget)
    REQUIRES(HierarchyLock()) {
  if (--budget < 0) return false;
  if (!klass->Is(kAccAbstract)) {
    Method* selected = klass->vtable()[index];
    if (target != nullptr && selected != target) return false;
    target = selected;
  }
  for (Class* sub = klass->first_subclass; sub != nullptr; sub = sub->next_sibling) {
    if (!sub->is_dead() && !AgreeOnTarget(sub, index, target, budget)) return false;
  }
  return true;
}

bool Holds(const Assumption& assumption) {
  Class* context = assumption.context;
  Method* target = assumption.target;
  if (context == nullptr) return true;
  const MutexLock lock(HierarchyLock());
  if (target == nullptr) return context->first_subclass == nullptr;
  if (!target->is_overridden && context->vtable()[target->dispatch_key] == target) return true;
  int budget = INT32_MAX;
  return AgreeOnTarget(context, target->dispatch_key, target, budget);
}

// Forgets the watches of `key` that are broken, and adds them to `broken`.
template <typename Predicate>
void TakeBroken(uint32_t key, Predicate is_broken, std::vector<Assumption>& broken) {
  watch_lock.AssertHeld();
  for (auto [next, end] = watches->equal_range(key); next != end;) {
    if (!is_broken(next->second)) {
      ++next;
      continue;
    }
    broken.push_back(next->second.assumption);
    next = watches->erase(next);
  }
}

void InvalidateDependents(Thread& self, const std::vector<Assumption>& broken) {
  const SafepointScope safepoint(self, "Deoptimize");
  LetThreadsRestOn();
  ForEachCode([&](CompiledCode& code) {
    if (code.tier != Tier::kOptimized) return;
    const SiteTableHeader& header = SiteTableHeader::Of(code);
    const std::span<const Assumption> made = header.assumptions();
    if (header.is_invalid == 0 && std::ranges::find_first_of(made, broken) != made.end())
      Invalidate(code);
  });
}

// A second thread that breaks the same assumption finds no watch, and must not go on before the
// first has dealt with the code.
uint32_t invalidations_in_progress = 0;

template <typename Collect>
void Check(Thread& self, Collect collect) {
  if (LoadWithoutLock(&watches) == nullptr) return;
  std::vector<Assumption> broken;
  {
    const MutexLock lock(watch_lock);
    collect(broken);
    if (!broken.empty()) FetchAdd(invalidations_in_progress, 1U);
  }
  if (!broken.empty()) {
    InvalidateDependents(self, broken);
    FetchAdd(invalidations_in_progress, -1U);
    FutexWake(invalidations_in_progress);
  }
  while (const uint32_t count = LoadAcquire(invalidations_in_progress)) {
    const BlockedScope blocked(self);
    FutexWait(invalidations_in_progress, count);
  }
}

}  // namespace

Method* FindOnlyTarget(Class* context, Method* resolved) {
  const MutexLock lock(HierarchyLock());
  Method* target = context->vtable()[resolved->dispatch_key];
  if (target->is_overridden) {
    target = nullptr;
    int budget = kMostClassesSearched;
    if (!AgreeOnTarget(context, resolved->dispatch_key, target, budget)) return nullptr;
  }
  return target != nullptr && !target->Is(kAccAbstract) &&
                 target->dispatch_key == resolved->dispatch_key
             ? target
             : nullptr;
}

void InstallUnderAssumptions(std::span<const Assumption> assumptions, FunctionRef<bool()> install) {
  const MutexLock lock(watch_lock);
  if (watches == nullptr) {
    StoreRelease(watches, new std::unordered_multimap<uint32_t, Watch>());
    users = new std::unordered_map<uint32_t, uint32_t>();
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  }
  if (!std::ranges::all_of(assumptions, Holds) || !install()) return;
  for (const Assumption& assumption : assumptions) {
    ++(*users)[KeyOf(assumption)];
    const auto [first, end] = watches->equal_range(KeyOf(assumption));
    const Watch watch{assumption,
                      assumption.target != nullptr ? assumption.target->dispatch_key : 0};
    if (std::none_of(first, end, [&](const auto& entry) {
          return entry.second.assumption == assumption &&
                 entry.second.vtable_index == watch.vtable_index;
        })) {
      watches->emplace(KeyOf(assumption), watch);
    }
  }
}

}  // namespace siphon::optimizer

namespace siphon {

using optimizer::Assumption;
using optimizer::Watch;

void DropAssumptionsOf(const CompiledCode& code) {
  const MutexLock lock(optimizer::watch_lock);
  for (const Assumption& made : optimizer::SiteTableHeader::Of(code).assumptions()) {
    const uint32_t key = optimizer::KeyOf(made);
    if (--optimizer::users->at(key) != 0) continue;
    optimizer::users->erase(key);
    optimizer::watches->erase(key);
  }
}

void HierarchyChanged(Thread& self, Class* added) {
  if (added->is_interface()) return;
  const auto is_broken = [&](const Watch& watch) {
    const Method* target = watch.assumption.target;
    if (target == nullptr || watch.vtable_index >= added->vtable_length) return true;
    return !added->Is(kAccAbstract) && added->vtable()[watch.vtable_index] != target;
  };
  optimizer::Check(self, [&](std::vector<Assumption>& broken) {
    for (const Class* super = added->super; super != nullptr; super = super->super) {
      optimizer::TakeBroken(Address32(super), is_broken, broken);
    }
  });
}

void CallSiteChanged(Thread& self, Handle<> call_site) {
  const Assumption assumption{.call_site_hash = IdentityHash(self, call_site.get())};
  optimizer::Check(self, [&](std::vector<Assumption>& broken) {
    optimizer::TakeBroken(
        optimizer::KeyOf(assumption), [](const Watch&) { return true; }, broken);
  });
}

}  // namespace siphon
