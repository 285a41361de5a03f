#include "metaspace/attributes.h"

#include <algorithm>

namespace siphon {
namespace {

struct KeptAttribute {
  std::string_view name;
  int first_version;
};
// In the order of AttributeKind.
constexpr KeptAttribute kKept[] = {
    {"", 0},
    {"LineNumberTable", 45},
    {"LocalVariableTable", 45},
    {"Signature", 49},
    {"Exceptions", 45},
    {"RuntimeVisibleAnnotations", 49},
    {"ConstantValue", 45},
    {"SourceFile", 45},
    {"InnerClasses", 45},
    {"EnclosingMethod", 49},
    {"BootstrapMethods", 51},
    {"NestHost", 55},
    {"NestMembers", 55},
    {"MethodParameters", 45},
    {"AnnotationDefault", 49},
    {"RuntimeVisibleParameterAnnotations", 49},
    {"RuntimeVisibleTypeAnnotations", 49},
    {"Record", 60},
    {"PermittedSubclasses", 61},
    {"LocalVariableTypeTable", 49},
    {"SourceDebugExtension", 45},
    {"Synthetic", 45},
    {"StackMapTable", 50},
};
static_assert(std::size(kKept) == static_cast<size_t>(AttributeKind::kStackMapTable) + 1);

constexpr uint8_t kMoreLength = 0x80;

// Moves `next` past the first attribute of that kind, and returns its body.
Bytes ReadNext(const uint8_t*& next, AttributeKind kind) {
  while (next != nullptr && *next != 0) {
    const auto found = static_cast<AttributeKind>(*next++);
    size_t length = 0;
    int shift = 0;
    do {
      length |= size_t{*next & 0x7fU} << shift;
      shift += 7;
    } while ((*next++ & kMoreLength) != 0);
    next += length;
    if (found == kind) return {next - length, length};
  }
  return {};
}

}  // namespace

AttributeKind AttributeKindOf(std::string_view name, int major_version) {
  for (const KeptAttribute& kept : kKept) {
    if (kept.name == name && major_version >= kept.first_version) {
      return static_cast<AttributeKind>(&kept - kKept);
    }
  }
  return AttributeKind::kDropped;
}

size_t AttributeWriter::SizeOf(Bytes body) {
  size_t size = 2 + body.size();
  for (size_t length = body.size(); length >= kMoreLength; length >>= 7) ++size;
  return size;
}

void AttributeWriter::Add(AttributeKind kind, Bytes body) {
  *next_++ = static_cast<uint8_t>(kind);
  size_t length = body.size();
  for (; length >= kMoreLength; length >>= 7) *next_++ = length | kMoreLength;
  *next_++ = length;
  next_ = std::copy(body.begin(), body.end(), next_);
}

const AttributeList* AttributeWriter::EndList() {
  if (next_ == list_) return nullptr;
  const uint8_t* list = list_;
  list_ = ++next_;
  return reinterpret_cast<const AttributeList*>(list);
}

Bytes FindAttribute(const AttributeList* list, AttributeKind kind) {
  const auto* next = reinterpret_cast<const uint8_t*>(list);
  return ReadNext(next, kind);
}

Bytes FindAttribute(const AttributeList* list, std::string_view name) {
  return list != nullptr ? FindAttribute(list, AttributeKindOf(name, UINT16_MAX)) : Bytes();
}

void ForEachAttribute(const AttributeList* list, AttributeKind kind,
                      FunctionRef<void(Bytes)> visit) {
  const auto* next = reinterpret_cast<const uint8_t*>(list);
  for (Bytes body; (body = ReadNext(next, kind)).data() != nullptr;) visit(body);
}

bool IsKeptFrom(const AttributeList* list, const ClassFile& file, ClassFile::AttributeRange range) {
  const auto* next = reinterpret_cast<const uint8_t*>(list);
  for (const ClassFile::Attribute& attribute : file.Attributes(range)) {
    const AttributeKind kind = AttributeKindOf(file.Utf8(attribute.name_index), file.major_version);
    const bool is_next = next != nullptr && *next == static_cast<uint8_t>(kind);
    if (kind == AttributeKind::kDropped || (IsOptional(kind) && !is_next)) continue;
    if (!is_next || !std::ranges::equal(ReadNext(next, kind), attribute.body)) return false;
  }
  return next == nullptr || *next == 0;
}

}  // namespace siphon
