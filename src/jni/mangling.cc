#include "jni/mangling.h"

#include <fmt/core.h>

#include <cstdint>

#include "classfile/descriptor.h"

namespace siphon {
namespace {

std::string Mangle(std::string_view text) {
  std::string mangled;
  for (size_t i = 0; i < text.size();) {
    unsigned unit = static_cast<uint8_t>(text[i++]);
    if (unit >= 0xc0) {
      const int following = unit >= 0xe0 ? 2 : 1;
      unit &= 0x3f >> following;
      for (int n = 0; n < following; ++n) unit = unit << 6 | (text[i++] & 0x3f);
    }
    const unsigned lower = unit | 0x20;
    if ((lower >= 'a' && lower <= 'z') || (unit >= '0' && unit <= '9')) {
      mangled += static_cast<char>(unit);
    } else if (unit == '/') {
      mangled += '_';
    } else if (unit == '_') {
      mangled += "_1";
    } else if (unit == ';') {
      mangled += "_2";
    } else if (unit == '[') {
      mangled += "_3";
    } else {
      mangled += fmt::format("_0{:04x}", unit);
    }
  }
  return mangled;
}

}  // namespace

std::string ShortJniName(std::string_view class_name, std::string_view method_name) {
  return "Java_" + Mangle(class_name) + "_" + Mangle(method_name);
}

std::string JniOverloadSuffix(std::string_view descriptor) {
  return "__" +
         Mangle(descriptor.substr(1, descriptor.size() - ResultDescriptor(descriptor).size() - 2));
}

}  // namespace siphon
