#include "codegen/reference_map.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "classfile/frame_types.h"
#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "metaspace/attributes.h"
#include "runtime/loading/class_details.h"

namespace siphon {

struct ReferenceMap {
  Ptr32<ReferenceMap> next;
  int32_t bci;
  uint32_t count;

  uint32_t* slots() { return reinterpret_cast<uint32_t*>(this + 1); }
};

namespace {

std::vector<SlotType> ArgumentTypes(const Method& method) {
  std::vector<SlotType> types;
  if (!method.is_static()) types.push_back(SlotType::kReference);
  for (ParameterReader in(method.descriptor->view()); !in.done();) {
    const BasicType type = in.NextType();
    types.push_back(SlotTypeOf(type));
    if (SlotCount(type) == 2) types.push_back(SlotType::kSecondHalf);
  }
  return types;
}

std::vector<uint32_t> ReferencesBefore(const Method& method, int bci) {
  const std::vector<SlotType> types = SlotTypesAt(method, bci);
  std::vector<uint32_t> slots;
  for (uint32_t slot = 0; slot < types.size(); ++slot) {
    if (types[slot] == SlotType::kReference) slots.push_back(slot);
  }
  return slots;
}

}  // namespace

SlotType SlotTypeOf(BasicType type) {
  switch (type) {
    case BasicType::kReference:
      return SlotType::kReference;
    case BasicType::kFloat:
      return SlotType::kFloat;
    case BasicType::kLong:
      return SlotType::kLong;
    case BasicType::kDouble:
      return SlotType::kDouble;
    default:
      return SlotType::kInt;
  }
}

std::vector<SlotType> SlotTypesAt(const Method& method, int bci) {
  if (bci == kEntryBci) return ArgumentTypes(method);
  const MethodView view(method);
  const Bytes stack_map = FindAttribute(method.code->attributes, AttributeKind::kStackMapTable);
  if (stack_map.empty() || !method.version()->details->is_type_checked ||
      !FrameTypes::NeedsStackMap(method.code->max_locals, method.code->max_stack)) {
    return FrameTypes(view).At(bci);
  }
  return FrameTypes::DeclaredAt(view, stack_map, bci);
}

std::span<const uint32_t> ReferenceSlots(Method& method, int bci) {
  Ptr32<ReferenceMap>& maps = method.state->reference_maps;
  for (ReferenceMap* map = LoadAcquire(maps); map != nullptr; map = map->next) {
    if (map->bci == bci) return {map->slots(), map->count};
  }
  const std::vector<uint32_t> slots = ReferencesBefore(method, bci);
  auto* map = method.version()->owner->arena.New<ReferenceMap>(slots.size() * sizeof(uint32_t));
  map->bci = bci;
  map->count = slots.size();
  std::copy(slots.begin(), slots.end(), map->slots());
  map->next = LoadAcquire(maps);
  while (!CompareAndSwap<Ptr32<ReferenceMap>>(maps, map->next, map)) {
  }
  return {map->slots(), map->count};
}

}  // namespace siphon
