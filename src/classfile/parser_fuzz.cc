// Any bytes are parsed or refused, and what is parsed can be read without further checks.
#include "base/check.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"

using namespace siphon;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ClassFile trusted;
  const ClassError trusted_error = ParseClassFile({data, size}, {.trusted = true}, trusted);
  ClassFile file;
  if (const ClassError error = ParseClassFile({data, size}, {}, file)) {
    CHECK(!error.message.empty());
    return 0;
  }
  CHECK(!trusted_error && trusted.constants == file.constants);
  for (const ClassFile::Field& field : file.fields) {
    CHECK(!SourceTypeName(file.Utf8(field.descriptor_index)).empty());
  }
  for (const ClassFile::Method& method : file.methods) {
    const std::string_view descriptor = file.Utf8(method.descriptor_index);
    CHECK(ParameterSlots(descriptor) <= 255);
    CHECK(
        SourceMethodName(file.ClassName(file.this_class), file.Utf8(method.name_index), descriptor)
            .ends_with(')'));
  }
  for (const ClassFile::Attribute& attribute : file.all_attributes) {
    CHECK(file.tags[attribute.name_index] == ConstantTag::kUtf8);
    CHECK(attribute.body.data() + attribute.body.size() <= data + size);
  }
  return 0;
}
