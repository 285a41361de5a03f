#include "optimizer/vectors/vector_class.h"

#include <fmt/core.h>

#include "metaspace/held_symbol.h"
#include "metaspace/vector_api.h"
#include "optimizer/reuse/premises.h"
#include "optimizer/vectors/machine.h"
#include "releases/vector_calls.h"

namespace siphon::optimizer {
namespace {

// As in "Int256Vector", or "Int256Vector$Int256Mask".
std::string_view NameInPackage(const Class* klass) {
  const std::string_view name = klass->name->view();
  return name.substr(name.rfind('/') + 1);
}

BasicType LaneOf(std::string_view name) {
  using enum BasicType;
  constexpr std::pair<std::string_view, BasicType> kLanes[] = {
      {"Byte", kByte}, {"Short", kShort}, {"Int", kInt},
      {"Long", kLong}, {"Float", kFloat}, {"Double", kDouble}};
  for (const auto& [prefix, lane] : kLanes) {
    if (name.starts_with(prefix)) return lane;
  }
  return kVoid;
}

}  // namespace

const Field* FindPayload(const Class* klass) {
  for (; klass != nullptr && IsOfVectorApi(*klass); klass = klass->super) {
    if (NameInPackage(klass) == "VectorSupport$VectorPayload")
      return klass->FindDeclaredField("payload");
  }
  return nullptr;
}

const VectorClass* DescribeVectorClass(Zone& zone, Premises& premises, Class* klass) {
  const Field* payload = FindPayload(klass);
  const Field* length = payload != nullptr ? klass->FindDeclaredField("VLENGTH") : nullptr;
  if (length == nullptr || !premises.IsInitialized(premises.Use(klass))) return nullptr;
  const std::string_view name = NameInPackage(klass);
  const uint64_t lanes = premises.StaticValue(*length, /*takes_zero=*/false).value_or(0);
  Shape shape{LaneOf(name), static_cast<uint8_t>(lanes)};
  if (shape.lane == BasicType::kVoid || !std::has_single_bit(lanes) || shape.lanes != lanes ||
      shape.bytes() > MachineVectorBytes()) {
    return nullptr;
  }
  const VectorClass::Role role = name.ends_with("Mask")      ? VectorClass::kMask
                                 : name.ends_with("Shuffle") ? VectorClass::kShuffle
                                                             : VectorClass::kVector;
  if (role != VectorClass::kVector) shape = shape.integral();
  if (role == VectorClass::kShuffle && HasShufflesOfBytes()) shape = shape.With(BasicType::kByte);
  return zone.New<VectorClass>(klass, payload, role, shape);
}

Class* FindKin(Premises& premises, Class* vectors, VectorClass::Role role) {
  constexpr std::string_view kSuffix = "Vector";
  std::string_view stem = NameInPackage(vectors);
  if (!stem.ends_with(kSuffix)) return nullptr;
  if (role == VectorClass::kVector) return vectors;
  stem.remove_suffix(kSuffix.size());
  const HeldSymbol name = HeldSymbol::Find(fmt::format(
      "{}${}{}", vectors->name->view(), stem, role == VectorClass::kMask ? "Mask" : "Shuffle"));
  return name != nullptr ? premises.ClassNamed(name, vectors) : nullptr;
}

}  // namespace siphon::optimizer
