#include "optimizer/frames.h"
#include "optimizer/speculation/deoptimization.h"

namespace siphon {
namespace {

using optimizer::Place;
using optimizer::SiteTableHeader;

InspectedSlot Read(const Frame& frame, std::span<const optimizer::SiteObject> objects,
                   Place place) {
  const auto number = static_cast<int>(place.number);
  switch (place.tag) {
    case Place::kRegister:
      return {.bits = place.WithAddend(
                  *reinterpret_cast<uint64_t*>(frame.sp + optimizer::SavedRegisterOffset(number)))};
    case Place::kSlot:
      return {.bits = place.WithAddend(frame.At<uint64_t>(number * kSlotSize))};
    case Place::kConstant:
      return {.bits = static_cast<uint64_t>(place.number)};
    case Place::kObject: {
      const uintptr_t table = frame.code->start() + SiteTableHeader::Of(*frame.code).objects_offset;
      return {.bits = reinterpret_cast<NarrowBits*>(table)[number]};
    }
    case Place::kVirtual: {
      const auto object = std::ranges::find(objects, place.number, &optimizer::SiteObject::id);
      return {.bits = static_cast<uint64_t>(object - objects.begin()), .replaced = object->klass};
    }
    default:
      return {.is_dead = true};
  }
}

}  // namespace

void ReadOptimizedFrame(const Frame& frame,
                        FunctionRef<void(Method&, int bci, std::span<const InspectedSlot>)> visit) {
  const optimizer::Site site = *optimizer::Site::At(*frame.code, frame.pc);
  const std::vector<optimizer::SiteObject> objects = site.ReadObjects();
  site.ForEachFrame([&](optimizer::SiteFrame& inlined) {
    std::vector<InspectedSlot> slots(inlined.slot_count);
    for (InspectedSlot& slot : slots) slot = Read(frame, objects, inlined.places.ReadPlace());
    visit(*inlined.method, inlined.bci, slots);
    return true;
  });
}

std::vector<InspectedSlot> ReadOptimizedLocks(const Frame& frame, int depth) {
  const optimizer::Site site = *optimizer::Site::At(*frame.code, frame.pc);
  const std::vector<optimizer::SiteObject> objects = site.ReadObjects();
  std::vector<std::vector<InspectedSlot>> of_each;
  site.ForEachFrame([&](optimizer::SiteFrame& inlined) {
    std::vector<InspectedSlot>& locks = of_each.emplace_back();
    for (int i = 0; i < inlined.slot_count + inlined.lock_count; ++i) {
      const Place place = inlined.places.ReadPlace();
      if (i >= inlined.slot_count) locks.push_back(Read(frame, objects, place));
    }
    return true;
  });
  return of_each.rbegin()[depth];
}

void DeoptimizeForTool(CompiledCode& code) {
  if (SiteTableHeader::Of(code).is_invalid != 0) return;
  RetireCode(code);  // First, so that it does not count against the method.
  optimizer::Invalidate(code);
}

}  // namespace siphon
