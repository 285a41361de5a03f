// The names under which a library exports native methods. The input is modified UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace siphon {

// "Java_java_io_File_list"
std::string ShortJniName(std::string_view class_name, std::string_view method_name);
// "(I[J)V" gives "__I_3J".
std::string JniOverloadSuffix(std::string_view descriptor);

}  // namespace siphon
