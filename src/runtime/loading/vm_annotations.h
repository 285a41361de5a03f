// The annotations by which the JDK's own classes speak to the VM.
#pragma once

#include "metaspace/method.h"

namespace siphon {

struct VmAnnotations {
  uint16_t method_flags = 0;  // Of Method::Flag.
  bool is_stable = false;
  bool is_contended = false;
};

// The format check does not cover annotations, so reading ends quietly at a malformed one.
VmAnnotations ReadVmAnnotations(const ConstantPool& pool, const AttributeList* attributes);

}  // namespace siphon
