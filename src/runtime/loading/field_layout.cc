#include "runtime/loading/field_layout.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/flags.h"
#include "heap/object.h"
#include "runtime/loading/class_details.h"

namespace siphon {
namespace {

constexpr int kWordShift = 3;

// Hands out aligned ranges by halving words, which leaves at most one hole of each size.
struct Space {
  uint32_t size;
  uint32_t holes[kWordShift] = {};

  uint32_t Take(int shift) {
    if (shift == kWordShift) return std::exchange(size, size + (1 << kWordShift));
    if (holes[shift] != 0) return std::exchange(holes[shift], 0);
    const uint32_t offset = Take(shift + 1);
    holes[shift] = offset + (1 << shift);
    return offset;
  }
  void Pad() { *this = {size + static_cast<uint32_t>(flags.contended_padding_width)}; }
};

template <typename Predicate>
void Place(Space& space, std::span<Field> fields, Predicate is_chosen) {
  for (Field& field : fields) {
    if (field.type == BasicType::kReference && is_chosen(field)) {
      field.offset = space.Take(SizeShift(field.type));
    }
  }
  for (int shift = kWordShift; shift >= 0; --shift) {
    for (Field& field : fields) {
      if (field.type != BasicType::kReference && SizeShift(field.type) == shift &&
          is_chosen(field)) {
        field.offset = space.Take(shift);
      }
    }
  }
}

void DescribeReferences(Class* klass) {
  std::vector<ReferenceRun> runs;
  for (const Field& field : klass->fields) {
    if (!field.is_static() && field.type == BasicType::kReference) {
      runs.push_back({field.offset, 1});
    }
  }
  const Class* super = klass->super;
  if (super == nullptr) return;
  if (runs.empty()) {
    klass->reference_runs = super->reference_runs;
    klass->reference_bits = super->reference_bits;
    return;
  }
  runs.insert(runs.end(), super->reference_runs.begin(), super->reference_runs.end());
  std::sort(runs.begin(), runs.end(), [](auto a, auto b) { return a.offset < b.offset; });
  const auto end_of = [](ReferenceRun run) { return run.offset + run.count * sizeof(NarrowRef); };
  size_t last = 0;
  for (size_t i = 1; i < runs.size(); ++i) {
    if (end_of(runs[last]) == runs[i].offset) {
      runs[last].count += runs[i].count;
    } else {
      runs[++last] = runs[i];
    }
  }
  runs.resize(last + 1);

  const Array32<ReferenceRun> stored = klass->owner->arena.NewArray<ReferenceRun>(runs.size());
  std::copy(runs.begin(), runs.end(), stored.begin());
  klass->reference_runs = {stored.begin(), stored.size()};
  if (end_of(runs.back()) > sizeof(Object) + 64 * sizeof(NarrowRef)) return;
  for (const ReferenceRun run : runs) {
    const uint64_t ones = ~uint64_t{0} >> (64 - run.count);
    klass->reference_bits |= ones << (run.offset - sizeof(Object)) / sizeof(NarrowRef);
  }
}

}  // namespace

void LayOutInstanceFields(Class* klass, int reserved_words, const Contention& contention) {
  Space space{sizeof(Object)};
  if (const Class* super = klass->super) {
    space.size = super->instance_size;
    std::copy_n(super->details->holes, kWordShift, space.holes);
  }
  for (int i = 0; i < reserved_words; ++i) space.Take(SizeShift(BasicType::kInt));

  const auto is_contended = [&](const Field& field) {
    return std::count(contention.fields.begin(), contention.fields.end(), &field) != 0;
  };
  if (contention.whole_class) space.Pad();
  Place(space, klass->fields.span(),
        [&](const Field& field) { return !field.is_static() && !is_contended(field); });
  if (!contention.fields.empty()) {
    space.Pad();
    Place(space, klass->fields.span(), is_contended);
  }
  if (contention.whole_class || !contention.fields.empty()) space.Pad();

  klass->instance_size = space.size;
  std::copy_n(space.holes, kWordShift, klass->details->holes);
  DescribeReferences(klass);
}

StaticLayout LayOutStaticFields(Class* klass, uint32_t first_offset) {
  Space space{first_offset};
  Place(space, klass->fields.span(), [](const Field& field) { return field.is_static(); });
  const auto references = std::count_if(
      klass->fields.begin(), klass->fields.end(),
      [](const Field& field) { return field.is_static() && field.type == BasicType::kReference; });
  return {space.size, static_cast<uint32_t>(references)};
}

}  // namespace siphon
