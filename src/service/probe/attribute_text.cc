#include "service/probe/attribute_text.h"

#include <fmt/format.h>

#include <charconv>

#include "classfile/byte_reader.h"
#include "classfile/frame_header.h"
#include "service/probe/listing.h"

namespace siphon::probe {
namespace {

std::string CharacterText(std::string_view number) {
  uint16_t unit = 0;
  std::from_chars(number.begin(), number.end(), unit);
  const bool is_plain = unit >= ' ' && unit <= '~';
  return is_plain ? fmt::format("'{:c}'", unit) : fmt::format("'\\u{:04x}'", unit);
}

class Reader {
 public:
  Reader(const ConstantPool& pool, Bytes bytes) : pool_(pool), in_(bytes) {}

  std::vector<std::string> Lines(std::string_view name) {
    const auto is = [&](auto... names) { return ((name == names) || ...); };
    if (is("Deprecated", "Synthetic")) return {};
    if (is("Signature", "ConstantValue", "SourceFile", "NestHost")) return {Constant()};
    if (is("Exceptions", "NestMembers", "PermittedSubclasses"))
      return Each(U2(), &Reader::Constant);
    if (is("EnclosingMethod")) return {Constant(), Constant()};
    if (is("LineNumberTable")) return Each(U2(), &Reader::LineNumber);
    if (is("LocalVariableTypeTable")) return Each(U2(), &Reader::Variable);
    if (is("StackMapTable")) return Each(U2(), &Reader::Frame);
    if (is("InnerClasses")) return Each(U2(), &Reader::InnerClass);
    if (is("BootstrapMethods")) return Each(U2(), &Reader::BootstrapMethod);
    if (is("MethodParameters")) return Each(U1(), &Reader::Parameter);
    if (is("Record")) return Each(U2(), &Reader::Component);
    if (is("SourceDebugExtension")) return LinesOfText();
    if (is("AnnotationDefault")) return {Element()};
    if (is("RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"))
      return Each(U2(), &Reader::Annotation);
    if (is("RuntimeVisibleParameterAnnotations", "RuntimeInvisibleParameterAnnotations"))
      return Each(U1(), &Reader::Annotations);
    if (is("RuntimeVisibleTypeAnnotations", "RuntimeInvisibleTypeAnnotations"))
      return Each(U2(), &Reader::TypeAnnotation);
    return {fmt::format("length = {}", in_.remaining())};
  }

 private:
  using Part = std::string (Reader::*)();
  static constexpr int kMostNesting = 32;

  uint32_t U1() { return in_.U1(); }
  uint32_t U2() { return in_.U2(); }

  std::vector<std::string> Each(uint32_t count, Part part) {
    std::vector<std::string> parts;
    while (parts.size() < count && in_.remaining() != 0) parts.push_back((this->*part)());
    return parts;
  }
  std::string List(Part part) { return Joined(U2(), part); }
  std::string Joined(uint32_t count, Part part) {
    std::string text;
    for (const std::string& next : Each(count, part)) text += (text.empty() ? "" : ", ") + next;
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
    const std::string attributes = List(&Reader::AttributeOfComponent);
    return name + ':' + type + (attributes.empty() ? "" : ", " + attributes);
  }
  std::string AttributeOfComponent() {
    const std::string name = Constant();
    Reader body(pool_, in_.Take(in_.U4()));
    if (name == "Record") return "Record";  // It has no meaning here, and could nest without end.
    return fmt::format("{} {}", name, fmt::join(body.Lines(name), " "));
  }
  std::vector<std::string> LinesOfText() {
    std::vector<std::string> lines;
    while (in_.remaining() != 0) {
      std::string& line = lines.emplace_back();
      for (uint32_t next; in_.remaining() != 0 && (next = U1()) != '\n';) {
        if (next != '\r') line += static_cast<char>(next);
      }
    }
    return lines;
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
    if (++nesting_ > kMostNesting) in_.Skip(in_.remaining());
    const uint32_t tag = U1();
    std::string text = tag == '@'   ? Annotation()
                       : tag == '[' ? '[' + List(&Reader::Element) + ']'
                                    : Constant();
    if (tag == 'e') text += '.' + Constant();
    --nesting_;
    if (tag == 'Z') return text == "0" ? "false" : "true";
    if (tag == 'C') return CharacterText(text);
    return tag == 's' ? '"' + text + '"' : text;
  }

  // JVMS 4.7.20. The place within the target is left out.
  std::string TypeAnnotation() {
    struct Target {
      uint8_t last_type;
      uint8_t bytes;
      char name[20];
    };
    static constexpr Target kTargets[] = {{0x01, 1, "type parameter"},
                                          {0x10, 2, "supertype"},
                                          {0x12, 2, "bound"},
                                          {0x13, 0, "field"},
                                          {0x14, 0, "result"},
                                          {0x15, 0, "receiver"},
                                          {0x16, 1, "parameter"},
                                          {0x17, 2, "throws"},
                                          {0x41, 0, "local variable"},
                                          {0x42, 2, "catch"},
                                          {0x43, 2, "instanceof"},
                                          {0x44, 2, "new"},
                                          {0x46, 2, "method reference"},
                                          {0x47, 3, "cast"},
                                          {0xFF, 3, "type argument"}};
    constexpr size_t kRangeBytes = 6, kPathStepBytes = 2;
    const uint32_t type = U1();
    const Target* target = kTargets;
    while (type > target->last_type) ++target;
    in_.Skip(type == 0x40 || type == 0x41 ? U2() * kRangeBytes : target->bytes);
    in_.Skip(U1() * kPathStepBytes);
    return fmt::format("{}: {}", Annotation(), target->name);
  }

  // JVMS 4.7.4.
  std::string Frame() {
    const FrameHeader header = FrameHeader::Read(in_);
    const std::string locals = Joined(header.new_locals, &Reader::Type);
    const std::string stack = Joined(header.ReadStackItems(in_), &Reader::Type);
    const std::string change = header.is_full           ? "locals [" + locals + ']'
                               : header.new_locals != 0 ? "append [" + locals + ']'
                               : header.chopped != 0    ? fmt::format("chop {}", header.chopped)
                                                        : "same";
    return fmt::format("{}: {}{}", frame_pc_ += header.advance, change,
                       stack.empty() ? "" : ", stack [" + stack + ']');
  }
  std::string Type() {
    static constexpr char kPlain[][8] = {"top", "int", "float", "double", "long", "null", "this"};
    const uint32_t tag = U1();
    if (tag < std::size(kPlain)) return kPlain[tag];
    return tag == std::size(kPlain) ? Constant() : fmt::format("uninitialized {}", U2());
  }

  const ConstantPool& pool_;
  ByteReader in_;
  int nesting_ = 0;
  int bootstrap_methods_ = 0;
  int64_t frame_pc_ = -1;
};

}  // namespace

std::vector<std::string> LinesOfAttribute(const ConstantPool& pool, std::string_view name,
                                          Bytes body) {
  return Reader(pool, body).Lines(name);
}

}  // namespace siphon::probe
