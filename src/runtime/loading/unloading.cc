#include "runtime/loading/unloading.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/flags.h"
#include "base/log.h"
#include "metaspace/held_symbol.h"
#include "runtime/loading/class_cache.h"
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

class Unloader final : public CollectionClient {
  void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) override {
    const auto release_later = [&](const Symbol* symbol) {
      if (symbols_ == nullptr) symbols_ = new std::vector<Ptr32<const Symbol>>();
      symbols_->push_back(symbol);
    };
    bool any_died = false;
    ForEachLoaderData([&](LoaderData& data) {
      if (data.is_marked != 0) return;
      any_died = true;
      if (data.tables != nullptr) ForEachHeldSymbol(*data.tables, release_later);
      for (Class* klass = data.classes; klass != nullptr; klass = klass->next_in_loader) {
        klass->is_absent = true;
        ForEachHeldSymbol(*klass, release_later);
        if (!klass->is_array() && !klass->Has(Class::kVersion)) Unload(*klass);
      }
    });
    if (!any_died) return;
    RemoveDeadClassesFromHierarchy();
    DropConstraintsOfDeadLoaders();
  }

  void AfterUnloading() override {
    if (symbols_ != nullptr) {
      for (const Symbol* symbol : *symbols_) Release(symbol);
      delete std::exchange(symbols_, nullptr);
    }
    texts_after_collection = TextBytes();
  }

  // Other clients may still read the names of what dies.
  std::vector<Ptr32<const Symbol>>* symbols_ = nullptr;
};
constinit Unloader unloader;

}  // namespace

void WatchForUnloading() { AddCollectionClient(&unloader); }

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
