#pragma once

#include <cstdint>
#include <string>

namespace siphon {

// "[libjvm.so+0x1a2b]  siphon::Collect(bool)+0x1c". It reads the library's own symbol table, which
// has the names that are not exported. Nothing if `pc` is in no library.
std::string DescribeNativeCode(uintptr_t pc);

}  // namespace siphon
