// The numbers that JVMS chapter 4 gives names to.
#pragma once

#include <cstdint>

#include "base/narrow_ref.h"

namespace siphon {

// The values from kBoolean to kLong are the operands of `newarray`.
enum class BasicType : uint8_t {
  kBoolean = 4,
  kChar,
  kFloat,
  kDouble,
  kByte,
  kShort,
  kInt,
  kLong,
  kReference,
  kVoid
};

constexpr int SlotCount(BasicType type) {
  if (type == BasicType::kVoid) return 0;
  return type == BasicType::kLong || type == BasicType::kDouble ? 2 : 1;
}

// The base-2 logarithm of the bytes that a field or an array element takes.
constexpr int SizeShift(BasicType type) {
  return type == BasicType::kReference ? kRefSizeShift : static_cast<int>(type) & 3;
}

// The type of a descriptor that starts with `first`.
constexpr BasicType BasicTypeOf(char first) {
  switch (first) {
    case 'Z':
      return BasicType::kBoolean;
    case 'C':
      return BasicType::kChar;
    case 'F':
      return BasicType::kFloat;
    case 'D':
      return BasicType::kDouble;
    case 'B':
      return BasicType::kByte;
    case 'S':
      return BasicType::kShort;
    case 'I':
      return BasicType::kInt;
    case 'J':
      return BasicType::kLong;
    case 'V':
      return BasicType::kVoid;
    default:
      return BasicType::kReference;
  }
}

enum AccessFlag : uint16_t {
  kAccPublic = 0x1,
  kAccPrivate = 0x2,
  kAccProtected = 0x4,
  kAccStatic = 0x8,
  kAccFinal = 0x10,
  kAccSuper = 0x20,
  kAccSynchronized = 0x20,
  kAccVolatile = 0x40,
  kAccBridge = 0x40,
  kAccTransient = 0x80,
  kAccVarargs = 0x80,
  kAccNative = 0x100,
  kAccInterface = 0x200,
  kAccAbstract = 0x400,
  kAccStrict = 0x800,
  kAccSynthetic = 0x1000,
  kAccAnnotation = 0x2000,
  kAccEnum = 0x4000,
  kAccModule = 0x8000,
};

enum class ConstantTag : uint8_t {
  kUnused = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat,
  kLong,
  kDouble,
  kClass,
  kString,
  kFieldref,
  kMethodref,
  kInterfaceMethodref,
  kNameAndType,
  kMethodHandle = 15,
  kMethodType,
  kDynamic,
  kInvokeDynamic,
  kModule,
  kPackage,
};

enum class ReferenceKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

struct ExceptionHandler {
  uint16_t start_pc;
  uint16_t end_pc;
  uint16_t handler_pc;
  uint16_t catch_type;  // 0 catches everything.
};

constexpr uint16_t ReadU2(const uint8_t* bytes) { return bytes[0] << 8 | bytes[1]; }
constexpr uint32_t ReadU4(const uint8_t* bytes) {
  return uint32_t{ReadU2(bytes)} << 16 | ReadU2(bytes + 2);
}

}  // namespace siphon
