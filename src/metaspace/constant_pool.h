// The run-time constant pool (JVMS 5.1). The symbolic entries never change; what each one resolved
// to is kept in an array of its own.
#pragma once

#include "base/sync.h"
#include "classfile/constants.h"
#include "metaspace/symbol.h"

namespace siphon {

struct Class;
struct Field;
struct Method;

// What an invokedynamic instruction, or a call of a signature-polymorphic method, is linked to.
struct LinkedCall {
  Ptr32<Method> target;
  Ptr32<NarrowRef> appendix;  // The root slot of one more argument, or null.
};

struct ConstantPool {
  Ptr32<const ConstantTag> tags;
  // As ClassFile::constants, but a Utf8 entry is the address of its Symbol.
  Ptr32<const uint32_t> entries;
  // 0 until resolution succeeds. Then, by tag: a Class, a Field, a Method (a LinkedCall plus
  // kLinkedCallBit if it is signature-polymorphic), or the root slot of a loadable constant, which
  // holds a box if the constant is a primitive Dynamic.
  Ptr32<uint32_t> resolved;
  uint32_t size = 0;

  static constexpr uint32_t kLinkedCallBit = 1;

  ConstantTag tag(int index) const { return tags[index]; }
  uint16_t first_index(int index) const { return entries[index] >> 16; }
  uint16_t second_index(int index) const { return entries[index] & 0xffff; }
  uint32_t bits32(int index) const { return entries[index]; }
  uint64_t bits64(int index) const { return entries[index] | uint64_t{entries[index + 1]} << 32; }
  const Symbol* utf8(int index) const { return FromAddress32<const Symbol>(entries[index]); }
  // Of a Class, String or MethodType entry.
  const Symbol* text(int index) const { return utf8(second_index(index)); }
  // Of a reference to a member, or a Dynamic or InvokeDynamic entry.
  const Symbol* member_name(int index) const { return utf8(first_index(second_index(index))); }
  const Symbol* member_descriptor(int index) const {
    return utf8(second_index(second_index(index)));
  }

  // Each is null while the entry is unresolved.
  Class* resolved_class(int index) const { return FromAddress32<Class>(Resolved(index)); }
  Field* resolved_field(int index) const { return FromAddress32<Field>(Resolved(index)); }
  NarrowRef* resolved_constant(int index) const {
    return FromAddress32<NarrowRef>(Resolved(index));
  }
  Method* resolved_method(int index) const {
    const uint32_t entry = Resolved(index);
    return (entry & kLinkedCallBit) == 0 ? FromAddress32<Method>(entry) : nullptr;
  }
  LinkedCall* resolved_polymorphic_call(int index) const {
    const uint32_t entry = Resolved(index);
    return (entry & kLinkedCallBit) != 0 ? FromAddress32<LinkedCall>(entry - 1) : nullptr;
  }

 private:
  uint32_t Resolved(int index) const { return LoadAcquire(resolved[index]); }
};

// Attributes that only reflection and stack traces read stay as the class file had them, in one
// block of the arena.
struct AttributeList;
// The body of the first attribute of that name. Its data() is null if there is none.
std::span<const uint8_t> FindAttribute(const AttributeList* list, std::string_view name);

}  // namespace siphon
