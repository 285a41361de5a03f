#include "runtime/reflection/reflected_attributes.h"

#include <cstring>

#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace siphon {

bool EntryNames(const Class* from, uint16_t index, const Class* klass) {
  if (index == 0) return false;
  return from->pool.text(index) == klass->name || from->pool.resolved_class(index) == klass;
}

std::optional<InnerClassEntry> OwnInnerClassEntry(const Class* klass) {
  const InnerClassTable table(klass);
  for (int i = 0; i < table.size(); ++i) {
    if (EntryNames(klass, table[i].inner, klass)) return table[i];
  }
  return std::nullopt;
}

ThrowOr<Ref<Array>> NewAttributeBytes(Thread& self, std::span<const uint8_t> body) {
  if (body.empty()) return nullptr;
  Ref<Array> bytes =
      TRY(NewPrimitiveArray(self, BasicType::kByte, static_cast<int32_t>(body.size())));
  std::memcpy(bytes->data<uint8_t>(NoGcScope()), body.data(), body.size());
  return bytes;
}

ThrowOr<Ref<String>> NewSignatureString(Thread& self, const Class* holder,
                                        std::span<const uint8_t> body) {
  if (body.empty()) return nullptr;
  return NewString(self, holder->pool.utf8(ReadU2(body.data()))->view());
}

}  // namespace siphon
