#include "classfile/testing/class_builder.h"

namespace siphon {

void Append(ByteString& bytes, uint32_t value, int size) {
  while (size-- > 0) bytes.push_back(value >> 8 * size);
}

void Append(ByteString& bytes, const ByteString& more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

ByteString Shorts(std::initializer_list<int> values) {
  ByteString bytes;
  for (const int value : values) Append(bytes, value, 2);
  return bytes;
}

int ClassBuilder::Constant(ConstantTag tag, const ByteString& body) {
  ByteString entry{static_cast<uint8_t>(tag)};
  Append(entry, body);
  const auto [known, is_new] = indices_.try_emplace(entry, pool_size_);
  if (is_new) {
    Append(pool_, entry);
    pool_size_ += tag == ConstantTag::kLong || tag == ConstantTag::kDouble ? 2 : 1;
  }
  return known->second;
}

int ClassBuilder::Utf8(std::string_view text) {
  ByteString body = Shorts({static_cast<int>(text.size())});
  body.insert(body.end(), text.begin(), text.end());
  return Constant(ConstantTag::kUtf8, body);
}

int ClassBuilder::Class(std::string_view class_name) {
  return Constant(ConstantTag::kClass, Shorts({Utf8(class_name)}));
}

int ClassBuilder::NameAndType(std::string_view text) {
  const size_t colon = text.find(':');
  return Constant(ConstantTag::kNameAndType,
                  Shorts({Utf8(text.substr(0, colon)), Utf8(text.substr(colon + 1))}));
}

int ClassBuilder::Member(ConstantTag tag, std::string_view text) {
  const size_t dot = text.find('.');
  return Constant(tag, Shorts({Class(text.substr(0, dot)), NameAndType(text.substr(dot + 1))}));
}

int ClassBuilder::MethodHandle(ReferenceKind kind, int member) {
  ByteString body{static_cast<uint8_t>(kind)};
  Append(body, member, 2);
  return Constant(ConstantTag::kMethodHandle, body);
}

void ClassBuilder::AppendAttributes(ByteString& bytes, const std::vector<RawAttribute>& list) {
  Append(bytes, list.size(), 2);
  for (const RawAttribute& attribute : list) {
    Append(bytes, Utf8(attribute.name), 2);
    Append(bytes, attribute.body.size(), 4);
    Append(bytes, attribute.body);
  }
}

void ClassBuilder::AddField(int field_flags, std::string_view field_name,
                            std::string_view descriptor,
                            const std::vector<RawAttribute>& field_attributes) {
  Append(fields_, Shorts({field_flags, Utf8(field_name), Utf8(descriptor)}));
  AppendAttributes(fields_, field_attributes);
  ++field_count_;
}

void ClassBuilder::AddMethod(const MethodSpec& method) {
  std::vector<RawAttribute> list = method.attributes;
  if (!method.code.empty()) list.push_back({"Code", Assemble(method, *this)});
  Append(methods_, Shorts({method.flags, Utf8(method.name), Utf8(method.descriptor)}));
  AppendAttributes(methods_, list);
  ++method_count_;
}

ByteString ClassBuilder::Build() {
  ByteString rest = Shorts({flags, Class(name), super_name.empty() ? 0 : Class(super_name),
                            static_cast<int>(interfaces.size())});
  for (const std::string& interface : interfaces) Append(rest, Class(interface), 2);
  Append(rest, field_count_, 2);
  Append(rest, fields_);
  Append(rest, method_count_, 2);
  Append(rest, methods_);
  AppendAttributes(rest, attributes);

  ByteString bytes = Shorts({0xcafe, 0xbabe, minor_version, major_version, pool_size_});
  Append(bytes, pool_);
  Append(bytes, rest);
  return bytes;
}

}  // namespace siphon
