#include "snapshot/classes/array_records.h"

#include <utility>

#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "snapshot/classes/class_keys.h"
#include "snapshot/classes/class_shelf.h"

namespace siphon {

void DescribeArrayClasses(std::string& recipe) {
  ForEachClass([&](const Class& klass) {
    if (!klass.is_array() || klass.array_class != nullptr) return;
    // The primitive types are on no list, so their arrays count as elements.
    const Class* element = &klass;
    uint64_t dimensions = 0;
    for (; element->kind == ObjectKind::kReferenceArray; ++dimensions) element = element->component;
    // A hidden class may have another name in the next run.
    const uint64_t key = element->Has(Class::kHidden) ? 0 : KeyOfClass(element);
    if (key != 0)
      AppendRecord(recipe, {RecordKind::kArrayClass, {AsField(key), AsField(dimensions)}});
  });
}

void PrepareArrayClasses(Thread& self, std::span<const Record> records) {
  std::unordered_map<uint64_t, Class*> by_key = ClassesByKey();
  for (const Record& record : records) {
    Class* klass = record.kind == RecordKind::kArrayClass ? by_key[record.Number(0)] : nullptr;
    for (uint64_t i = 0; klass != nullptr && i < record.Number(1); ++i) {
      klass = ArrayClassOf(self, klass).value();
    }
    self.TakeException();
  }
  ForEachShelvedClass([](Class& klass) {
    for (Class* next = &klass; next->array_class != nullptr; next = next->details->shelved_array) {
      next->details->shelved_array = std::exchange(next->array_class, nullptr);
      next->details->shelved_array->is_absent = true;
    }
  });
  ForEachShelvedClass([](Class& klass) { klass.owner->arena.Disown(); });
}

}  // namespace siphon
