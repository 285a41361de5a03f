#include "optimizer/speculation/virtual_objects.h"

#include "codegen/frame.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/overdraft.h"

namespace siphon::optimizer {
namespace {

// The box that valueOf gives for that value, or null if it makes a new one.
Ref<> FindCachedBox(const Class* box, BasicType type, int64_t value) {
  const std::string_view name = box->name->view();
  const Symbol* cache_name =
      FindSymbol(fmt::format("{}${}Cache", name, name.substr(name.rfind('/') + 1)));
  const Class* cache =
      cache_name != nullptr ? FindLoadedClass(cache_name, BootLoaderData()) : nullptr;
  if (cache == nullptr) return nullptr;
  Ref<ObjectArray> boxes =
      MirrorOf(cache)->GetReference<ObjectArray>(cache->FindDeclaredField("cache")->offset);
  if (type != BasicType::kLong) value = static_cast<int32_t>(value);
  const int low = type == BasicType::kChar ? 0 : INT8_MIN;
  if (boxes == nullptr || value < low || value >= low + int64_t{boxes->length}) return nullptr;
  return boxes->Get(static_cast<int32_t>(value - low));
}

// The lanes of a mask may be of any width.
void FillFromVector(Ref<> array, const SiteObject& described, BasicType lane,
                    const uint8_t* lanes) {
  uint8_t* elements = &array->At<uint8_t>(Array::kDataOffset);
  if (described.klass->element_type != BasicType::kBoolean) {
    std::copy_n(lanes, described.length << SizeShift(lane), elements);
    return;
  }
  for (int i = 0; i < described.length; ++i) elements[i] = lanes[i << SizeShift(lane)] & 1;
}

}  // namespace

VirtualObjects::VirtualObjects(Thread& self, std::vector<SiteObject> objects)
    : self_(self), objects_(std::move(objects)), handles_(self.handle_top) {
  for (size_t i = 0; i < objects_.size(); ++i) NewHandle(self, Ref<>());
}

NarrowRef* VirtualObjects::Find(int64_t id) const {
  return handles_ + (std::ranges::find(objects_, id, &SiteObject::id) - objects_.begin());
}

bool VirtualObjects::Rebuild(uintptr_t fp, FunctionRef<SavedValue(Place)> read) {
  std::vector<std::vector<SavedValue>> fields(objects_.size());
  for (size_t i = 0; i < objects_.size(); ++i) {
    for (const SiteObject::Entry& entry : objects_[i].entries)
      fields[i].push_back(read(entry.place));
  }
  for (size_t i = 0; i < objects_.size(); ++i) {
    SiteObject& object = objects_[i];
    if (object.is_cached_box) {
      handles_[i] =
          Encode(FindCachedBox(object.klass, object.klass->FindDeclaredField("value")->type,
                               fields[i].empty() ? 0 : static_cast<int64_t>(fields[i][0].bits)));
      if (handles_[i] != kNullRef) fields[i].clear();
    }
    if (handles_[i] != kNullRef) continue;
    handles_[i] = Encode(AllocateWithOverdraft(self_, object.klass, object.length));
    if (handles_[i] == kNullRef) return false;
  }
  for (size_t i = 0; i < objects_.size(); ++i) {
    Ref<> object = Decode(handles_[i]);
    for (size_t j = 0; j < fields[i].size(); ++j) {
      const SiteObject::Entry& entry = objects_[i].entries[j];
      const uint64_t bits = fields[i][j].get();
      if (entry.offset == kOffsetOfVector) {
        FillFromVector(object, objects_[i], entry.type,
                       reinterpret_cast<const uint8_t*>(fp + entry.place.number * kSlotSize));
      } else if (entry.type == BasicType::kReference) {
        object->At<HeapSlot>(entry.offset).Store(RefFromBits(bits));
      } else {
        std::memcpy(&object->At<char>(entry.offset), &bits, size_t{1} << SizeShift(entry.type));
      }
    }
  }
  return true;
}

}  // namespace siphon::optimizer
