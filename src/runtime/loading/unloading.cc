#include "runtime/loading/unloading.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/flags.h"
#include "base/log.h"
#include "metaspace/held_symbol.h"
#include "runtime/loading/class_cache.h"
#include "runtime/loading/class_cursor.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/collection.h"
#include "runtime/objects/cycles.h"

namespace siphon {
namespace {

SIPHON_STATE ClassCounts counts{};

// Of the classes that may be unloaded.
SIPHON_STATE size_t unverified_bytes = 0;
size_t texts_after_collection = 0;

size_t TextBytes() { return HeldSymbolBytes() + LoadAcquire(unverified_bytes); }

// An ordinary class's name is in its pool.
void ForEachHeldSymbol(const Class& klass, FunctionRef<void(const Symbol*)> visit) {
  if (klass.is_array() || klass.Has(Class::kHidden)) visit(klass.name);
  for (uint32_t i = 0; i < klass.pool.size; ++i) {
    if (klass.pool.tag(i) == ConstantTag::kUtf8) visit(klass.pool.utf8(i));
  }
}

void ForEachHeldSymbol(const LoaderTables& tables, FunctionRef<void(const Symbol*)> visit) {
  tables.packages.ForEachValue(
      [&](uint32_t package) { visit(FromAddress32<Package>(package)->name); });
  tables.modules.ForEachValue([&](uint32_t address) {
    const Module* module = FromAddress32<Module>(address);
    for (const Symbol* text : {module->name, module->version, module->location}) visit(text);
  });
}

void Unload(Class& klass) {
  LOG(kClassUnload, kInfo, "unloading class {} {:#018x}", klass.ExternalName(), Address32(&klass));
  ++counts.unloaded;
  counts.unloaded_bytes += MetadataSize(klass);
  DropUnverifiedBytes(klass);
}

// Takes the classes of the dead loaders out of all that the runtime has, a few at a time.
class Unloading {
 public:
  // True once it is through.
  bool Advance(FunctionRef<bool()> goes_on) {
    // An old version of a class may still need the names that the class itself holds.
    return to_count_.Advance(goes_on, [&](Class& klass) { Count(klass); }) &&
           PruneHierarchy(goes_on) && DropConstraints(goes_on) &&
           to_release_.Advance(
               goes_on, [](Class& klass) { ReleaseSymbolsOf(klass); },
               [](LoaderData& data) {
                 if (data.tables != nullptr)
                   ForEachHeldSymbol(*data.tables, [](const Symbol* symbol) { Release(symbol); });
               });
  }

 private:
  void Count(Class& klass) {
    klass.is_absent = true;
    if (klass.is_array() || klass.Has(Class::kVersion)) return;
    Unload(klass);
    if (!klass.is_interface() && !klass.super->is_dead()) parents_.insert(klass.super);
  }

  bool PruneHierarchy(FunctionRef<bool()> goes_on) {
    while (!parents_.empty()) {
      link_ = RemoveDeadSubclasses(**parents_.begin(), link_);
      if (link_ == nullptr) parents_.erase(parents_.begin());
      if (!goes_on()) return false;
    }
    return true;
  }

  bool DropConstraints(FunctionRef<bool()> goes_on) {
    while (has_constraints_left_) {
      constraint_position_ = DropConstraintsOfDeadLoaders(constraint_position_);
      has_constraints_left_ = constraint_position_ != 0;
      if (!goes_on()) return false;
    }
    return true;
  }

  ClassCursor to_count_{FirstDeadLoader()};
  std::set<Class*> parents_;
  Ptr32<Class>* link_ = nullptr;  // Among the first parent's subclasses.
  uint32_t constraint_position_ = 0;
  bool has_constraints_left_ = true;
  ClassCursor to_release_{FirstDeadLoader()};
};
constinit Unloading* unloading = nullptr;

class TextWatcher final : public CollectionClient {
  void AfterUnloading() override { texts_after_collection = TextBytes(); }
};
constinit TextWatcher text_watcher;

}  // namespace

void WatchForUnloading() { AddCollectionClient(&text_watcher); }

bool UnloadSomeClasses(FunctionRef<bool()> goes_on) {
  if (FirstDeadLoader() == nullptr) return true;
  if (unloading == nullptr) unloading = new Unloading;
  if (!unloading->Advance(goes_on) || !ReleaseDeadLoaders(goes_on)) return false;
  delete std::exchange(unloading, nullptr);
  return true;
}

const Symbol* SymbolFor(const LoaderData* owner, const Symbol* alive) {
  if (alive == nullptr) return nullptr;
  return MayBeUnloaded(owner) ? Hold(alive) : Intern(alive->view());
}

void ReleaseSymbolsOf(const Class& klass) {
  ForEachHeldSymbol(klass, [](const Symbol* symbol) { Release(symbol); });
}

void KeepBytesForVerification(Class& klass, std::span<const uint8_t> bytes) {
  if (const CachedClass* cached = klass.details->cached) {
    klass.details->unverified_bytes = cached->bytes;
    return;
  }
  auto* copy = static_cast<uint8_t*>(AllocateTable(bytes.size()));
  std::copy(bytes.begin(), bytes.end(), copy);
  klass.details->unverified_bytes = {copy, static_cast<uint32_t>(bytes.size())};
  if (MayBeUnloaded(klass.owner)) FetchAdd(unverified_bytes, bytes.size());
}

void DropUnverifiedBytes(Class& klass) {
  const Array32<uint8_t> bytes = std::exchange(klass.details->unverified_bytes, {});
  if (klass.details->cached != nullptr) return;
  FreeTable(bytes.begin(), bytes.size());
  if (MayBeUnloaded(klass.owner)) FetchAdd(unverified_bytes, -size_t{bytes.size()});
}

void UnloadIfTextsPileUp(Thread& self) {
  const size_t threshold = std::max<size_t>(texts_after_collection / 3 * 5, flags.metaspace_size);
  if (flags.class_unloading && TextBytes() > threshold) CollectForMetadata(self);
}

void CountLoadedClass(size_t bytes, int64_t nanos) {
  FetchAdd<int64_t>(counts.loaded, 1);
  FetchAdd<int64_t>(counts.loaded_bytes, bytes);
  FetchAdd(counts.load_nanos, nanos);
}

size_t MetadataSize(const Class& klass) {
  constexpr size_t kBytesPerConstant = sizeof(ConstantTag) + 2 * sizeof(uint32_t);
  size_t size = sizeof(Class) + klass.vtable_length * sizeof(Ptr32<Method>) +
                klass.fields.span().size_bytes() + klass.methods.span().size_bytes() +
                klass.pool.size * kBytesPerConstant;
  for (const Method& method : klass.methods) {
    if (method.code != nullptr) size += sizeof(Code) + method.code->length;
  }
  return size;
}

ClassCounts GetClassCounts() { return counts; }

}  // namespace siphon
