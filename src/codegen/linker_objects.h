// From the objects of the library's linker to descriptions of calls. The library has classified the
// arguments, and taken structures apart, so each Java argument has one register or stack slot.
// Nothing here collects.
#pragma once

#include "codegen/native_call.h"
#include "heap/object.h"

namespace siphon {

// Of a VMStorage.
LinkerStorage ReadStorage(Ref<> storage);

// `type` is a MethodType, and the arrays hold VMStorages. The first argument is in `first_slot`.
NativeCall DescribeNativeCall(Ref<> type, int first_slot, Ref<ObjectArray> arguments,
                              Ref<ObjectArray> results);

// What a NativeEntryPoint has for the address of its stub. Null for one of Java 17, which has none.
const NativeCall* KeptDowncall(Ref<> entry_point);
// The call that linkToNative makes for it, in any version.
NativeCall DescribeDowncall(Ref<> entry_point);

// Java 17's entry point holds each storage as a long of our choosing.
inline int64_t PackStorage(LinkerStorage storage) {
  return int64_t{storage.type} << 32 | static_cast<uint32_t>(storage.index);
}

}  // namespace siphon
