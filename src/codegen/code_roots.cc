// Compiled code and profiles as the collector sees them.
//
// Near the end of a concurrent marking a review finds the code that may die. The pause that ends
// the marking looks only at those suspects, and what it condemns is freed a little at a time.
#include <algorithm>
#include <utility>

#include "codegen/code_lifetime.h"
#include "codegen/code_space.h"
#include "codegen/method_state.h"
#include "codegen/profile.h"
#include "heap/heap.h"
#include "heap/stack_chunk.h"
#include "runtime/loading/class_cursor.h"
#include "runtime/objects/collection.h"
#include "thread/resting_threads.h"

namespace siphon {
namespace {

constexpr int kReviewedAtOnce = 256;
constexpr size_t kFreedAtOnce = 32;

NarrowRef& ReferenceAt(const CompiledCode& code, uint32_t offset) {
  return *reinterpret_cast<NarrowRef*>(code.start() + offset);
}

bool IsMarked(const LoaderData* data) { return LoadAcquire(data->is_marked) != 0; }

const LoaderData* OwnerOf(const CompiledCode& code) { return code.method->version()->owner; }

bool IsWanted(const CompiledCode& code, FunctionRef<bool(NarrowRef)> is_live) {
  return !code.is_retired && IsMarked(OwnerOf(code)) &&
         std::all_of(code.loaders.begin(), code.loaders.end(), IsMarked) &&
         std::all_of(code.references.begin(), code.references.end(),
                     [&](uint32_t offset) { return is_live(ReferenceAt(code, offset)); });
}

void ForgetDeadTypes(const Class& klass) {
  const auto is_dead = [](const Class* type) { return type != nullptr && type->is_dead(); };
  for (const Method& method : klass.methods) {
    if (method.state == nullptr || method.state->profile == nullptr) continue;
    const Profile& profile = *method.state->profile;
    for (const Profile::Site& site : profile.sites) {
      if (site.second != Profile::kTypeSite) continue;
      auto& types = reinterpret_cast<TypeProfile&>(profile.words[site.first]);
      if (std::ranges::any_of(types.classes, is_dead)) types = {};
    }
  }
}

class CodeRoots final : public CollectionClient {
 public:
  void VisitCodeRoots(bool young_only, SlotVisitor visit) override {
    cache_lock.AssumeNoRivals();
    const auto visit_code = [&](CompiledCode& code) {
      for (const uint32_t offset : code.references) visit(ReferenceAt(code, offset));
    };
    if (!young_only) return ForEachCode(visit_code);
    for (CompiledCode* code : young_) visit_code(*code);
  }

  bool ReviewSomeCode(FunctionRef<bool(NarrowRef)> is_live) override {
    const MutexLock lock(cache_lock);
    return ReviewSome(is_live);
  }

  void DropDeadCode(FunctionRef<bool(NarrowRef)> is_live) override {
    cache_lock.AssumeNoRivals();
    while (ReviewSome(is_live)) continue;
    std::vector<CompiledCode*> on_stacks;
    if (!suspects_.empty()) {
      ForEachCodeOnStacks([&](CompiledCode& code) {
        if (!std::exchange(code.is_on_stack, true)) on_stacks.push_back(&code);
      });
    }
    for (const auto& [code, owner] : suspects_) {
      // Nothing can call the code of a dead class, so it stays linked until it is freed.
      if (IsMarked(owner)) {
        const bool has_frame = code->is_on_stack || code->frozen_in_marking == marking_number;
        if (has_frame || IsWanted(*code, is_live)) continue;
        Unlink(*code);
      }
      code->is_condemned = true;
      condemned_.push_back(code);
    }
    for (CompiledCode* code : on_stacks) code->is_on_stack = false;
    suspects_.clear();
    reviewed_marking_ = 0;
    std::erase_if(young_, [](const CompiledCode* code) { return code->is_condemned; });
    has_new_dead_ = true;
  }

  bool UnloadSome(FunctionRef<bool()> goes_on) override {
    cache_lock.AssumeNoRivals();
    if (std::exchange(has_new_dead_, false) && FirstDeadLoader() != nullptr)
      profiled_classes_ = ClassCursor(NewestLoaderData());
    while (!condemned_.empty()) {
      FreeCode(*condemned_.back());
      condemned_.pop_back();
      if (condemned_.empty()) TrimCodeSpace();
      if (condemned_.size() % kFreedAtOnce == 0 && !goes_on()) return false;
    }
    return profiled_classes_.Advance(goes_on, [](Class& klass) { ForgetDeadTypes(klass); });
  }

  void AfterCollection(bool /*was_full*/) override {
    cache_lock.AssumeNoRivals();
    std::erase_if(young_, [](CompiledCode* code) {
      return std::none_of(code->references.begin(), code->references.end(),
                          [&](uint32_t offset) { return IsYoung(ReferenceAt(*code, offset)); });
    });
  }

  void NoteInstalled(CompiledCode& code) REQUIRES(cache_lock) {
    if (!code.references.empty()) young_.push_back(&code);
    const auto address = reinterpret_cast<uintptr_t>(&code);
    if (reviewed_marking_ == marking_number && address < reviewed_end_) Suspect(code);
  }

  void Forget(FunctionRef<bool(const CompiledCode&)> is_freed) REQUIRES(cache_lock) {
    std::erase_if(young_, [&](const CompiledCode* code) { return is_freed(*code); });
    std::erase_if(suspects_, [&](const auto& suspect) { return is_freed(*suspect.first); });
  }

 private:
  void Suspect(CompiledCode& code) REQUIRES(cache_lock) {
    suspects_.emplace_back(&code, OwnerOf(code));
  }

  // Marks only ever come during a marking, so code that is wanted now will be at its end.
  bool ReviewSome(FunctionRef<bool(NarrowRef)> is_live) REQUIRES(cache_lock) {
    if (std::exchange(reviewed_marking_, marking_number) != marking_number) {
      suspects_.clear();
      reviewed_end_ = 0;
    }
    if (reviewed_end_ == UINTPTR_MAX) return false;
    for (int i = 0; i < kReviewedAtOnce && reviewed_end_ != UINTPTR_MAX; ++i) {
      CompiledCode* code = CodeFrom(reviewed_end_);
      if (code != nullptr && !IsWanted(*code, is_live)) Suspect(*code);
      reviewed_end_ = code != nullptr ? code->start() : UINTPTR_MAX;
    }
    return true;
  }

  std::vector<CompiledCode*> young_ GUARDED_BY(cache_lock);  // It may embed young objects.
  uint32_t reviewed_marking_ GUARDED_BY(cache_lock) = 0;
  uintptr_t reviewed_end_ GUARDED_BY(cache_lock) = 0;
  std::vector<std::pair<CompiledCode*, const LoaderData*>> suspects_ GUARDED_BY(cache_lock);
  std::vector<CompiledCode*> condemned_ GUARDED_BY(cache_lock);
  bool has_new_dead_ = false;
  ClassCursor profiled_classes_;  // Those that may still name a dead one.
};
constinit CodeRoots* code_roots = nullptr;

}  // namespace

void AddCodeToRoots() {
  code_roots = new CodeRoots();
  AddCollectionClient(code_roots);
}

void NoteInstalled(CompiledCode& code) { code_roots->NoteInstalled(code); }

void ForgetCode(FunctionRef<bool(const CompiledCode&)> is_freed) { code_roots->Forget(is_freed); }

}  // namespace siphon
