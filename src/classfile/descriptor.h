// Reading descriptors (JVMS 4.3) that have passed the format check.
#pragma once

#include <string>
#include <string_view>

#include "classfile/constants.h"

namespace siphon {

// for (ParameterReader in(descriptor); !in.done();) { std::string_view type = in.Next(); }
class ParameterReader {
 public:
  explicit ParameterReader(std::string_view method_descriptor)
      : next_(method_descriptor.data() + 1), end_(method_descriptor.end()) {}
  bool done() const { return *next_ == ')'; }
  std::string_view Next() {
    const char* start = next_;
    while (*next_ == '[') ++next_;
    if (*next_ == 'L') {
      while (*next_ != ';') ++next_;
    }
    return {start, ++next_};
  }
  BasicType NextType() { return BasicTypeOf(Next()[0]); }
  // Only once done().
  std::string_view result() const { return {next_ + 1, end_}; }

 private:
  const char* next_;
  const char* end_;
};

// Without the receiver.
int ParameterSlots(std::string_view method_descriptor);
std::string_view ResultDescriptor(std::string_view method_descriptor);

// "java/lang/String" gives "java.lang.String".
std::string DottedName(std::string_view internal_name);
// "[Ljava/lang/String;" gives "java.lang.String[]", and "I" gives "int".
std::string SourceTypeName(std::string_view field_descriptor);
// As error messages show a method: "int java.util.List.indexOf(java.lang.Object)".
std::string SourceMethodName(std::string_view class_name, std::string_view name,
                             std::string_view method_descriptor);

}  // namespace siphon
