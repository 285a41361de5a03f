// The part of runtime/reflection/reflection.h that is about values.
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

// A box has one instance field, which therefore follows the header.
constexpr size_t kBoxValueOffset = sizeof(Object);

// The boxes are listed among the core classes in the order of BasicType.
constexpr CoreClass BoxClassFor(BasicType type) {
  return static_cast<CoreClass>(static_cast<int>(CoreClass::kBoolean) + static_cast<int>(type) -
                                static_cast<int>(BasicType::kBoolean));
}
static_assert(BoxClassFor(BasicType::kChar) == CoreClass::kCharacter &&
              BoxClassFor(BasicType::kDouble) == CoreClass::kDouble &&
              BoxClassFor(BasicType::kLong) == CoreClass::kLong);

// A number widens to each type of a higher rank. Nothing widens to char.
constexpr int WideningRank(BasicType type) {
  switch (type) {
    case BasicType::kByte:
      return 1;
    case BasicType::kShort:
    case BasicType::kChar:
      return 2;
    case BasicType::kInt:
      return 3;
    case BasicType::kLong:
      return 4;
    case BasicType::kFloat:
      return 5;
    case BasicType::kDouble:
      return 6;
    default:
      return 0;
  }
}

}  // namespace

Value LoadValue(const void* address, BasicType type) {
  switch (type) {
    case BasicType::kBoolean:
      return *static_cast<const uint8_t*>(address) != 0;
    case BasicType::kByte:
      return *static_cast<const int8_t*>(address);
    case BasicType::kChar:
      return *static_cast<const uint16_t*>(address);
    case BasicType::kShort:
      return *static_cast<const int16_t*>(address);
    case BasicType::kLong:
    case BasicType::kDouble:
      return *static_cast<const int64_t*>(address);
    case BasicType::kInt:
      return *static_cast<const int32_t*>(address);
    default:
      return *static_cast<const uint32_t*>(address);
  }
}

void StoreValue(void* address, BasicType type, Value value) {
  switch (type) {
    case BasicType::kReference:
      return static_cast<HeapSlot*>(address)->Store(Encode(value.as_object()));
    case BasicType::kBoolean:
      *static_cast<uint8_t*>(address) = value.bits & 1;
      return;
    case BasicType::kByte:
      *static_cast<uint8_t*>(address) = static_cast<uint8_t>(value.bits);
      return;
    case BasicType::kChar:
    case BasicType::kShort:
      *static_cast<uint16_t*>(address) = static_cast<uint16_t>(value.bits);
      return;
    case BasicType::kLong:
    case BasicType::kDouble:
      *static_cast<uint64_t*>(address) = value.bits;
      return;
    default:
      *static_cast<int32_t*>(address) = value.as_int();
  }
}

ThrowOr<Ref<>> Box(Thread& self, BasicType type, Value value) {
  if (type == BasicType::kVoid) return nullptr;
  if (type == BasicType::kReference) return value.as_object();
  Class* klass = TRY(LoadCoreClass(self, BoxClassFor(type)));
  TRY(EnsureInitialized(self, klass));
  Ref<> box = TRY(NewInstance(self, klass));
  StoreValue(&box->At<char>(kBoxValueOffset), type, value);
  return box;
}

BasicType BoxedType(Ref<> object) {
  if (object == nullptr) return BasicType::kReference;
  for (auto type = BasicType::kBoolean; type != BasicType::kReference;
       type = static_cast<BasicType>(static_cast<int>(type) + 1)) {
    if (object->klass == ClassOf(BoxClassFor(type))) return type;
  }
  return BasicType::kReference;
}

Value Unbox(Ref<> box) { return LoadValue(&box->At<char>(kBoxValueOffset), BoxedType(box)); }

bool Widen(Value& value, BasicType from, BasicType to) {
  if (from == to) return true;
  const int rank = WideningRank(from);
  if (rank == 0 || to == BasicType::kChar || WideningRank(to) <= rank) return false;
  if (from == BasicType::kFloat) {
    value = static_cast<double>(value.as_float());
    return true;
  }
  const int64_t number = from == BasicType::kLong ? value.as_long() : value.as_int();
  if (to == BasicType::kFloat) {
    value = static_cast<float>(number);
  } else if (to == BasicType::kDouble) {
    value = static_cast<double>(number);
  } else {
    value = number;
  }
  return true;
}

}  // namespace siphon
