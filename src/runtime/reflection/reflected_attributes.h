// Reading the attributes that reflection shows. They have passed the format check.
#pragma once

#include <optional>

#include "metaspace/attributes.h"
#include "thread/thread.h"

namespace siphon {

// An attribute that is a count and then that many rows of `width` 16-bit numbers.
class AttributeTable {
 public:
  AttributeTable(const AttributeList* list, AttributeKind kind, int width = 1)
      : body_(FindAttribute(list, kind).data()), width_(width) {}

  bool exists() const { return body_ != nullptr; }
  int size() const { return exists() ? ReadU2(body_) : 0; }
  uint16_t At(int row, int column = 0) const {
    return ReadU2(body_ + 2 * static_cast<size_t>(1 + row * width_ + column));
  }

 private:
  const uint8_t* body_;
  int width_;
};

// JVMS 4.7.6. All but the flags are indices into the constant pool, and may be 0.
struct InnerClassEntry {
  uint16_t inner, outer, simple_name, access_flags;
};

class InnerClassTable : public AttributeTable {
 public:
  explicit InnerClassTable(const Class* klass)
      : AttributeTable(klass->attributes, AttributeKind::kInnerClasses, 4) {}
  InnerClassEntry operator[](int row) const {
    return {At(row, 0), At(row, 1), At(row, 2), At(row, 3)};
  }
};

// Whether the Class entry at `index` of `from` has the name of `klass`. It loads nothing.
bool EntryNames(const Class* from, uint16_t index, const Class* klass);
// The entry in which a nested class describes itself.
std::optional<InnerClassEntry> OwnInnerClassEntry(const Class* klass);

// These take an attribute's body, and give null if its data() is null.
ThrowOr<Ref<Array>> NewAttributeBytes(Thread& self, std::span<const uint8_t> body);
ThrowOr<Ref<String>> NewSignatureString(Thread& self, const Class* holder,
                                        std::span<const uint8_t> body);

}  // namespace siphon
