#include "service/probe/attribute_listing.h"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "metaspace/attributes.h"
#include "service/probe/listing.h"

namespace siphon::probe {
namespace {

// Nothing has checked the annotations, so an attribute may end anywhere and name any constant.
class Reader {
 public:
  Reader(const ConstantPool& pool, Bytes bytes) : pool_(pool), rest_(bytes) {}

  std::vector<std::string> Lines(AttributeKind kind) {
    switch (kind) {
      case AttributeKind::kSignature:
      case AttributeKind::kConstantValue:
      case AttributeKind::kSourceFile:
      case AttributeKind::kNestHost:
        return {Constant()};
      case AttributeKind::kExceptions:
      case AttributeKind::kNestMembers:
      case AttributeKind::kPermittedSubclasses:
        return Each(U2(), &Reader::Constant);
      case AttributeKind::kEnclosingMethod:
        return {Constant(), Constant()};
      case AttributeKind::kLineNumberTable:
        return Each(U2(), &Reader::LineNumber);
      case AttributeKind::kLocalVariableTypeTable:
        return Each(U2(), &Reader::Variable);
      case AttributeKind::kInnerClasses:
        return Each(U2(), &Reader::InnerClass);
      case AttributeKind::kBootstrapMethods:
        return Each(U2(), &Reader::BootstrapMethod);
      case AttributeKind::kMethodParameters:
        return Each(U1(), &Reader::Parameter);
      case AttributeKind::kRecord:
        return Each(U2(), &Reader::Component);
      case AttributeKind::kRuntimeVisibleAnnotations:
        return Each(U2(), &Reader::Annotation);
      case AttributeKind::kRuntimeVisibleParameterAnnotations:
        return Each(U1(), &Reader::Annotations);
      case AttributeKind::kAnnotationDefault:
        return {Element()};
      default:
        return {fmt::format("length = {}", rest_.size())};
    }
  }

 private:
  using Part = std::string (Reader::*)();
  static constexpr int kMostNesting = 32;

  uint32_t U1() {
    if (rest_.empty()) return 0;
    const uint8_t first = rest_.front();
    rest_ = rest_.subspan(1);
    return first;
  }
  uint32_t U2() {
    const uint32_t high = U1();
    return high << 8 | U1();
  }

  std::vector<std::string> Each(uint32_t count, Part part) {
    std::vector<std::string> parts;
    while (parts.size() < count && !rest_.empty()) parts.push_back((this->*part)());
    return parts;
  }
  std::string List(Part part) {
    std::string text;
    for (const std::string& next : Each(U2(), part)) text += (text.empty() ? "" : ", ") + next;
    return text;
  }

  std::string Constant() {
    const uint32_t index = U2();
    const bool exists = index != 0 && index < pool_.size;
    return exists && pool_.tag(index) != ConstantTag::kUnused ? SymbolicText(pool_, index) : "";
  }
  std::string LineNumber() {
    const uint32_t pc = U2();
    return fmt::format("line {}: {}", U2(), pc);
  }
  std::string Variable() {
    const uint32_t start = U2(), length = U2();
    const std::string name = Constant(), type = Constant();
    return fmt::format("{}: {} {} {}–{}", U2(), type, name, start, start + length);
  }
  std::string InnerClass() {
    const std::string inner = Constant(), outer = Constant(), name = Constant();
    return fmt::format("{:#06x} {}{}{}{}{}", U2(), name, name.empty() ? "" : " = ", inner,
                       outer.empty() ? "" : " of ", outer);
  }
  std::string BootstrapMethod() {
    const std::string method = Constant();
    return fmt::format("{}: {} [{}]", bootstrap_methods_++, method, List(&Reader::Constant));
  }
  std::string Parameter() {
    const std::string name = Constant();
    return fmt::format("{:#06x} {}", U2(), name);
  }
  std::string Component() {
    const std::string name = Constant(), type = Constant();
    for (uint32_t attributes = U2(); attributes > 0; --attributes) {
      U2();
      const size_t high = U2();
      const size_t length = high << 16 | U2();
      rest_ = rest_.subspan(std::min(length, rest_.size()));
    }
    return name + ':' + type;
  }
  std::string Annotations() { return List(&Reader::Annotation); }
  std::string Annotation() {
    const std::string type = Constant();
    return fmt::format("{}({})", type, List(&Reader::Pair));
  }
  std::string Pair() {
    const std::string name = Constant();
    return name + '=' + Element();
  }
  std::string Element() {
    if (++nesting_ > kMostNesting) rest_ = {};
    const uint32_t tag = U1();
    std::string text = tag == '@'   ? Annotation()
                       : tag == '[' ? '[' + List(&Reader::Element) + ']'
                                    : Constant();
    if (tag == 'e') text += '.' + Constant();
    --nesting_;
    return tag == 's' ? '"' + text + '"' : text;
  }

  const ConstantPool& pool_;
  Bytes rest_;
  int nesting_ = 0;
  int bootstrap_methods_ = 0;
};

// The table of variables has a place of its own in a listing.
constexpr char kListed[][36] = {"SourceFile",
                                "Signature",
                                "ConstantValue",
                                "Exceptions",
                                "MethodParameters",
                                "Record",
                                "PermittedSubclasses",
                                "NestHost",
                                "NestMembers",
                                "EnclosingMethod",
                                "InnerClasses",
                                "BootstrapMethods",
                                "RuntimeVisibleAnnotations",
                                "RuntimeVisibleParameterAnnotations",
                                "RuntimeVisibleTypeAnnotations",
                                "AnnotationDefault",
                                "LineNumberTable",
                                "LocalVariableTypeTable",
                                "SourceDebugExtension",
                                "Synthetic"};

}  // namespace

void WriteAttributes(Json& out, const ConstantPool& pool, const AttributeList* list) {
  if (list == nullptr) return;
  for (const char* name : kListed) {
    const AttributeKind kind = AttributeKindOf(name, UINT16_MAX);
    ForEachAttribute(list, kind, [&](Bytes body) {
      out.Object(nullptr, [&] {
        out.Text("name", name);
        out.Array("lines", [&] {
          for (const std::string& line : Reader(pool, body).Lines(kind)) out.Text(nullptr, line);
        });
      });
    });
  }
}

}  // namespace siphon::probe
