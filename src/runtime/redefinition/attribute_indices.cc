#include "runtime/redefinition/attribute_indices.h"

#include <algorithm>

namespace siphon {
namespace {

constexpr int kDeepestValue = 256;

class Rewriter {
 public:
  Rewriter(const Class& klass, std::span<uint8_t> body, FunctionRef<uint16_t(uint16_t)> replacement)
      : klass_(klass), rest_(body), replacement_(replacement) {}

  void Attribute(AttributeKind kind) {
    using enum AttributeKind;
    switch (kind) {
      case kSignature:
      case kConstantValue:
      case kSourceFile:
      case kNestHost:
        return Indices(1);
      case kEnclosingMethod:
        return Indices(2);
      case kExceptions:
      case kNestMembers:
      case kPermittedSubclasses:
        return Indices(Number(2));
      case kInnerClasses:
        return Table(2, [&] { Indices(3), Take(2); });
      case kMethodParameters:
        return Table(1, [&] { Indices(1), Take(2); });
      case kAnnotationDefault:
        return Value(0);
      case kRuntimeVisibleAnnotations:
        return Table(2, [&] { Annotation(0); });
      case kRuntimeVisibleParameterAnnotations:
        return Table(1, [&] { Attribute(kRuntimeVisibleAnnotations); });
      case kRuntimeVisibleTypeAnnotations:
        return Table(2, [&] { TypeAnnotation(); });
      case kRecord:
        return Table(2, [&] { Indices(2), Table(2, [&] { AttributeOfComponent(); }); });
      default:
        return;
    }
  }

 private:
  std::span<uint8_t> Take(size_t size) {
    const std::span<uint8_t> taken = rest_.first(std::min(size, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }
  uint32_t Number(size_t size) {
    uint32_t number = 0;
    for (const uint8_t byte : Take(size)) number = number << 8 | byte;
    return number;
  }
  void Table(size_t size_of_count, FunctionRef<void()> entry) {
    for (uint32_t count = Number(size_of_count); count > 0 && !rest_.empty(); --count) entry();
  }
  void Indices(uint32_t count) {
    for (; count > 0 && rest_.size() >= 2; --count) {
      const std::span<uint8_t> place = Take(2);
      const uint16_t index = replacement_(ReadU2(place.data()));
      place[0] = index >> 8;
      place[1] = index;
    }
  }

  void Annotation(int depth) {
    Indices(1);
    Table(2, [&] { Indices(1), Value(depth + 1); });
  }

  void Value(int depth) {
    if (depth > kDeepestValue) rest_ = {};
    switch (Number(1)) {
      case '@':
        return Annotation(depth);
      case '[':
        return Table(2, [&] { Value(depth + 1); });
      case 'e':
        return Indices(2);
      default:
        return Indices(1);
    }
  }

  // Outside code, a target_info has one of three sizes.
  void TypeAnnotation() {
    const uint32_t target = Number(1);
    const bool is_parameter = target <= 0x01 || target == 0x16;
    const bool is_empty = 0x13 <= target && target <= 0x15;
    Take(is_empty ? 0 : is_parameter ? 1 : 2);
    Take(2 * size_t{Number(1)});
    Annotation(0);
  }

  void AttributeOfComponent() {
    const ConstantPool& pool = klass_.pool;
    const uint16_t name = rest_.size() >= 2 ? ReadU2(rest_.data()) : 0;
    Indices(1);
    Rewriter inner(klass_, Take(Number(4)), replacement_);
    if (name >= pool.size || pool.tag(name) != ConstantTag::kUtf8) return;
    const AttributeKind kind = AttributeKindOf(pool.utf8(name)->view(), klass_.major_version);
    if (kind != AttributeKind::kRecord) inner.Attribute(kind);
  }

  const Class& klass_;
  std::span<uint8_t> rest_;
  FunctionRef<uint16_t(uint16_t)> replacement_;
};

}  // namespace

void RewriteIndices(const Class& klass, AttributeKind kind, std::span<uint8_t> body,
                    FunctionRef<uint16_t(uint16_t)> replacement) {
  Rewriter(klass, body, replacement).Attribute(kind);
}

}  // namespace siphon
