// The message of a NullPointerException that the VM raised: what failed, and what was null.
#pragma once

#include <string>

#include "classfile/code_view.h"

namespace siphon {

// `local_variables` is the body of the LocalVariableTable, or empty. The result is empty if the
// instruction at `bci` raises no such exception itself.
std::string DescribeNullAccess(const CodeView& code, std::span<const uint8_t> local_variables,
                               int bci);

}  // namespace siphon
