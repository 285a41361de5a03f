// What text, names and descriptors may look like (JVMS 4.2, 4.3, 4.4.7). Before version 49, names
// had to be Java identifiers.
#pragma once

#include <string_view>

namespace siphon {

inline constexpr size_t kMaxArrayDimensions = 255;

bool IsModifiedUtf8(std::string_view text, int major_version);
bool IsFieldName(std::string_view text, int major_version);
bool IsMethodName(std::string_view text, int major_version);
// The name in a Class entry, which may be an array's descriptor.
bool IsClassName(std::string_view text, int major_version);
bool IsFieldDescriptor(std::string_view text, int major_version);
// The slots that the parameters take, or -1 if `text` is not a method descriptor.
int CheckMethodDescriptor(std::string_view text, int major_version);
bool HasTooManyDimensions(std::string_view descriptor);

}  // namespace siphon
