#pragma once

#include "heap/object.h"

namespace siphon {

// Generated code leaves a longer copy to CopyArray, which polls between pieces of it.
inline constexpr size_t kMostCopiedWithoutPoll = 32 * kMiB;

// Between arrays of references, within their bounds. False at an element that does not fit, once
// those before it are copied. It neither collects nor throws.
bool CopyReferences(Ref<Array> source, int32_t source_index, Ref<Array> target,
                    int32_t target_index, int32_t length);

}  // namespace siphon
