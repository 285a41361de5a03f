// Methods of the boot loader's classes that a tier may replace with code of its own.
#pragma once

#include <cstdint>

namespace siphon {

struct Method;

// enumerator, class, name, descriptor ("" matches any)
// clang-format off
#define SIPHON_INTRINSICS(V) \
  V(kObjectInit, "java/lang/Object", "<init>", "") \
  V(kGetClass, "java/lang/Object", "getClass", "") \
  V(kHashCode, "java/lang/Object", "hashCode", "") \
  V(kClone, "java/lang/Object", "clone", "") \
  V(kIdentityHashCode, "java/lang/System", "identityHashCode", "") \
  V(kArrayCopy, "java/lang/System", "arraycopy", "") \
  V(kNanoTime, "java/lang/System", "nanoTime", "") \
  V(kCurrentTimeMillis, "java/lang/System", "currentTimeMillis", "") \
  V(kCurrentThread, "java/lang/Thread", "currentThread", "") \
  V(kIsInstance, "java/lang/Class", "isInstance", "") \
  V(kIsAssignableFrom, "java/lang/Class", "isAssignableFrom", "") \
  V(kIsArray, "java/lang/Class", "isArray", "") \
  V(kIsPrimitive, "java/lang/Class", "isPrimitive", "") \
  V(kIsInterface, "java/lang/Class", "isInterface", "") \
  V(kGetModifiers, "java/lang/Class", "getModifiers", "") \
  V(kReflectNewArray, "java/lang/reflect/Array", "newArray", "") \
  V(kReflectArrayLength, "java/lang/reflect/Array", "getLength", "") \
  V(kReflectInvoke, "java/lang/reflect/Method", "invoke", "") \
  V(kGetCallerClass, "jdk/internal/reflect/Reflection", "getCallerClass", "") \
  V(kGetClassAccessFlags, "jdk/internal/reflect/Reflection", "getClassAccessFlags", "") \
  V(kReferenceGet, "java/lang/ref/Reference", "get", "") \
  V(kReferenceRefersTo, "java/lang/ref/Reference", "refersTo0", "") \
  V(kReachabilityFence, "java/lang/ref/Reference", "reachabilityFence", "") \
  V(kFloatToRawIntBits, "java/lang/Float", "floatToRawIntBits", "") \
  V(kIntBitsToFloat, "java/lang/Float", "intBitsToFloat", "") \
  V(kDoubleToRawLongBits, "java/lang/Double", "doubleToRawLongBits", "") \
  V(kLongBitsToDouble, "java/lang/Double", "longBitsToDouble", "") \
  V(kSqrt, "java/lang/StrictMath", "sqrt", "") \
  V(kAllocateInstance, "jdk/internal/misc/Unsafe", "allocateInstance", "") \
  V(kLoadFence, "jdk/internal/misc/Unsafe", "loadFence", "") \
  V(kStoreFence, "jdk/internal/misc/Unsafe", "storeFence", "") \
  V(kFullFence, "jdk/internal/misc/Unsafe", "fullFence", "")
// clang-format on

enum class Intrinsic : uint16_t {
  kNone,
  // The VM makes a native Method for each descriptor that one of these is called with. invokeBasic
  // takes the handle as its receiver; the others are static, with a MemberName as last argument.
  kInvokeBasic,
  kLinkToStatic,
  kLinkToSpecial,
  kLinkToVirtual,
  kLinkToInterface,
  // Unsafe's native accessors that take (Object, long, ...). The descriptor gives the type.
  kUnsafeGet,
  kUnsafePut,
  kUnsafeGetVolatile,
  kUnsafePutVolatile,
  kUnsafeCompareAndSet,
  kUnsafeCompareAndExchange,
#define SIPHON_INTRINSIC(id, holder, name, descriptor) id,
  SIPHON_INTRINSICS(SIPHON_INTRINSIC)
#undef SIPHON_INTRINSIC
};

// For a method of a boot class that is being defined.
Intrinsic IdentifyIntrinsic(const Method& method);

}  // namespace siphon
