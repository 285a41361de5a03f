// A class file after parsing and the format checks of JVMS 4.8. It borrows the file's bytes.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/constants.h"

namespace siphon {

using Bytes = std::span<const uint8_t>;

// Why a class is refused.
struct ClassError {
  enum Kind {
    kNone,
    kClassFormat,
    kUnsupportedClassVersion,
    kNoClassDefFound,
    kVerify,
    kPending
  };  // A callback failed, and its caller knows why.
  Kind kind = kNone;
  std::string message;
  explicit operator bool() const { return kind != kNone; }
};

struct ClassFile {
  struct Attribute {
    uint16_t name_index;
    Bytes body;
  };
  // A range of `all_attributes`.
  struct AttributeRange {
    uint32_t first = 0;
    uint32_t count = 0;
  };
  struct Member {
    uint16_t access_flags = 0;
    uint16_t name_index = 0;
    uint16_t descriptor_index = 0;
    AttributeRange attributes;  // Without Code.
  };
  struct Field : Member {
    uint16_t constant_value_index = 0;  // Only for a static field.
  };
  struct Method : Member {
    uint16_t max_stack = 0;
    uint16_t max_locals = 0;
    Bytes bytecode;  // Empty for an abstract or native method.
    std::vector<ExceptionHandler> handlers;
    AttributeRange code_attributes;
  };

  Bytes bytes;
  uint16_t minor_version = 0;
  uint16_t major_version = 0;
  std::vector<ConstantTag> tags;
  // Utf8: the offset of its length in `bytes`. Integer, Float: the bits. Long, Double: the low
  // half, with the high half in the next entry. One index: that index. Two indices, or a reference
  // kind and an index: the first in the high 16 bits.
  std::vector<uint32_t> constants;
  uint16_t access_flags = 0;
  uint16_t this_class = 0;
  uint16_t super_class = 0;
  std::vector<uint16_t> interfaces;
  std::vector<Field> fields;
  std::vector<Method> methods;
  AttributeRange attributes;
  std::vector<Attribute> all_attributes;

  std::string_view Utf8(uint16_t index) const {
    const uint8_t* length = bytes.data() + constants[index];
    return {reinterpret_cast<const char*>(length + 2), ReadU2(length)};
  }
  std::string_view ClassName(uint16_t index) const { return Utf8(constants[index]); }
  std::span<const Attribute> Attributes(AttributeRange range) const {
    return {all_attributes.data() + range.first, range.count};
  }
};

struct ParseOptions {
  std::string_view expected_name;  // For messages; the caller compares it with this_class.
  bool trusted = false;            // Skips the checks of names, descriptors and flags.
  bool enable_preview = false;
  int newest_version = 61;  // The major one.
};

[[nodiscard]] ClassError ParseClassFile(Bytes bytes, const ParseOptions& options,
                                        ClassFile& result);

}  // namespace siphon
