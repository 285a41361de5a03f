#include "runtime/unloading.h"

#include "base/log.h"
#include "runtime/class_details.h"
#include "runtime/collection.h"
#include "runtime/dictionary.h"
#include "runtime/hierarchy.h"
#include "runtime/loading.h"

namespace siphon {
namespace {

SIPHON_STATE ClassCounts counts{};

void Unload(const Class& klass) {
  LOG(kClassUnload, kInfo, "unloading class {} {:#018x}", klass.ExternalName(), Address32(&klass));
  ++counts.unloaded;
  counts.unloaded_bytes += MetadataSize(klass);
  if (klass.details->cached != nullptr) return;
  const Array32<uint8_t> bytes = klass.details->unverified_bytes;
  FreeTable(bytes.begin(), bytes.size());
}

class Unloader final : public CollectionClient {
  void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) override {
    bool any_died = false;
    ForEachLoaderData([&](LoaderData& data) {
      if (data.is_marked != 0) return;
      any_died = true;
      for (Class* klass = data.classes; klass != nullptr; klass = klass->next_in_loader) {
        klass->is_absent = true;
        if (!klass->is_array()) Unload(*klass);
      }
    });
    if (!any_died) return;
    RemoveDeadClassesFromHierarchy();
    DropConstraintsOfDeadLoaders();
  }
};
constinit Unloader unloader;

}  // namespace

void WatchForUnloading() { AddCollectionClient(&unloader); }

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
