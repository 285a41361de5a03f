#pragma once

#include "metaspace/attributes.h"
#include "metaspace/class.h"

namespace siphon {

// Replaces each index into the pool of `klass` in an attribute of the class or of a member (JVMS
// 4.7). The format check passes over annotations, so this stops where one is malformed.
void RewriteIndices(const Class& klass, AttributeKind kind, std::span<uint8_t> body,
                    FunctionRef<uint16_t(uint16_t)> replacement);

}  // namespace siphon
