// Under -Xcheck:jni, native code gets each copy of an array or a string between guard bytes, and
// each release is matched with what was handed out.
#pragma once

#include <cstddef>

#include "jni/call_check.h"

namespace siphon {

enum class CopyKind { kElements, kChars, kUtfChars };

// A second copy of the `bytes` at `plain`, which the unchecked function gave. Null for null.
void* GuardCopy(CopyKind kind, const void* plain, size_t bytes);
// Gives `plain` again, with the contents of `guarded`, which is freed unless `keep` is set.
void* UnguardCopy(const CallCheck& check, CopyKind kind, const void* guarded, size_t bytes,
                  bool keep);

}  // namespace siphon
