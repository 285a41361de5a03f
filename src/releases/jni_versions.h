// The versions of the JNI under the linked JDK, whichever jni.h Siphon was built with.
#pragma once

#include <cstdint>

namespace siphon {

// From 1.2 on, since 1.1 has another way to create a VM.
bool IsJniVersion(int32_t version);
int32_t NewestJniVersion();

}  // namespace siphon
