// The constant pool (JVMS 4.4): its entries, the links between them, and the text they name.
#include <algorithm>

#include "classfile/grammar.h"
#include "classfile/parser.h"

namespace siphon {

using enum ConstantTag;

bool ClassFileParser::ParsePool() {
  if (!ReadConstants()) return false;
  const int size = file_.tags.size();
  facts_.resize(size);
  for (int index = 1; index < size; ++index) {
    if (file_.tags[index] >= kClass && !CheckLinks(index)) return false;
  }
  for (int index = 1; checks_ && index < size; ++index) {
    if (file_.tags[index] >= kClass && !CheckTexts(index)) return false;
  }
  return true;
}

bool ClassFileParser::ReadConstants() {
  const int size = in_.U2();
  if (size == 0) return Fail("Illegal constant pool size 0 in class file {0}");
  file_.tags.resize(size);
  file_.constants.resize(size);
  ConstantTag* const tags = file_.tags.data();
  uint32_t* const constants = file_.constants.data();
  ByteReader in = in_;  // A local copy stays in registers.
  const auto fail = [this](ByteReader at, const char* format, int number) {
    in_ = at;
    return Fail(format, number);
  };
  for (int index = 1; index < size; ++index) {
    const int tag = in.U1();
    tags[index] = static_cast<ConstantTag>(tag);
    int first_version = 0;
    switch (static_cast<ConstantTag>(tag)) {
      case kUtf8: {
        constants[index] = in.position() - file_.bytes.data();
        const Bytes text = in.Take(in.U2());
        if (checks_ &&
            !IsModifiedUtf8({reinterpret_cast<const char*>(text.data()), text.size()}, version())) {
          return fail(in, "Illegal UTF8 string in constant pool in class file {0}", index);
        }
        continue;
      }
      case kClass:
      case kString:
        constants[index] = in.U2();
        continue;
      case kInteger:
      case kFloat:
      case kFieldref:
      case kMethodref:
      case kInterfaceMethodref:
      case kNameAndType:
        constants[index] = in.U4();
        continue;
      case kLong:
      case kDouble:
        if (index + 1 == size) {
          return fail(in, "Invalid constant pool entry {1} in class file {0}", index);
        }
        constants[index + 1] = in.U4();
        constants[index++] = in.U4();
        continue;
      case kMethodHandle:
        first_version = 51;
        constants[index] = in.U1() << 16;
        constants[index] |= in.U2();
        break;
      case kMethodType:
        first_version = 51;
        constants[index] = in.U2();
        break;
      case kDynamic:
      case kInvokeDynamic:
        first_version = tags[index] == kDynamic ? 55 : 51;
        constants[index] = in.U4();
        bootstrap_methods_used_ = std::max(bootstrap_methods_used_, First(index) + 1);
        break;
      case kModule:
      case kPackage:
        if (version() >= 53) {
          module_tag_ = tag;
          constants[index] = in.U2();
          continue;
        }
        [[fallthrough]];
      default:
        return fail(in, "Unknown constant tag {1} in class file {0}", tag);
    }
    if (version() < first_version) {
      return fail(in, "Class file version does not support constant tag {1} in class file {0}",
                  tag);
    }
  }
  in_ = in;
  return !in.truncated();
}

bool ClassFileParser::CheckLinks(int index) {
  const auto expect = [this](uint16_t link, ConstantTag tag) {
    return Is(link, tag) || Fail("Invalid constant pool index {1} in class file {0}", link);
  };
  switch (file_.tags[index]) {
    case kFieldref:
    case kMethodref:
    case kInterfaceMethodref:
      return expect(First(index), kClass) && expect(Second(index), kNameAndType);
    case kNameAndType:
      return expect(First(index), kUtf8) && expect(Second(index), kUtf8);
    case kDynamic:
    case kInvokeDynamic:
      return expect(Second(index), kNameAndType);
    case kMethodHandle:
      return CheckHandleLink(index);
    default:
      return expect(Second(index), kUtf8);
  }
}

bool ClassFileParser::CheckHandleLink(int index) {
  const uint16_t member = Second(index);
  if (member == 0 || member >= file_.tags.size()) {
    return Fail("Invalid constant pool index {1} in class file {0}", member);
  }
  const auto expect = [&](bool fits, const char* what) {
    return fits ||
           Fail("Invalid constant pool index {1} in class file {0} (not {2})", member, what);
  };
  switch (static_cast<ReferenceKind>(First(index))) {
    case ReferenceKind::kGetField:
    case ReferenceKind::kGetStatic:
    case ReferenceKind::kPutField:
    case ReferenceKind::kPutStatic:
      return expect(Is(member, kFieldref), "a field");
    case ReferenceKind::kInvokeVirtual:
    case ReferenceKind::kNewInvokeSpecial:
      return expect(Is(member, kMethodref), "a method");
    case ReferenceKind::kInvokeStatic:
    case ReferenceKind::kInvokeSpecial:
      return expect(Is(member, kMethodref) || (version() >= 52 && Is(member, kInterfaceMethodref)),
                    "a method");
    case ReferenceKind::kInvokeInterface:
      return expect(Is(member, kInterfaceMethodref), "an interface method");
  }
  return Fail("Bad method handle kind at constant pool index {1} in class file {0}", index);
}

bool ClassFileParser::CheckTexts(int index) {
  const uint16_t link = Second(index);
  switch (file_.tags[index]) {
    case kClass:
      return CheckClassName(link);
    case kNameAndType:
      for (const uint16_t part : {link, First(index)}) {
        if (file_.Utf8(part).empty()) {
          return Fail("Illegal zero length constant pool entry at {1} in class {0}", part);
        }
      }
      return file_.Utf8(link)[0] == '(' ? CheckMethod(First(index), link)
                                        : CheckField(First(index), link);
    case kFieldref:
    case kDynamic:
      return CheckField(First(link), Second(link));
    case kInvokeDynamic:
      return CheckMethod(First(link), Second(link));
    case kMethodref:
      if (file_.Utf8(First(link)) == "<clinit>") {
        return Fail("Bad method name at constant pool index {1} in class file {0}", First(link));
      }
      return CheckMethod(First(link), Second(link)) &&
             CheckSpecialMethod(First(link), Second(link));
    case kInterfaceMethodref:
      return CheckMethod(First(link), Second(link));
    case kMethodType:
      return IsLegal(link, kMethodDescriptor) || FailDescriptor("Method", "", link);
    case kMethodHandle: {
      const auto kind = static_cast<ReferenceKind>(First(index));
      if (kind < ReferenceKind::kInvokeVirtual) return true;
      const uint16_t name = First(Second(link));
      if (kind == ReferenceKind::kNewInvokeSpecial) {
        return file_.Utf8(name) == "<init>" ||
               Fail("Bad constructor name at constant pool index {1} in class file {0}", name);
      }
      return file_.Utf8(name) != "<init>" ||
             Fail("Bad method name at constant pool index {1} in class file {0}", name);
    }
    default:
      return true;
  }
}

bool ClassFileParser::CheckClassName(uint16_t name) {
  if (IsLegal(name, kClassName)) return true;
  if (HasTooManyDimensions(file_.Utf8(name))) return FailDescriptor("", "", name);
  return Fail("Illegal class name \"{1}\" in class file {0}", file_.Utf8(name));
}

bool ClassFileParser::CheckField(uint16_t name, uint16_t descriptor) {
  if (!IsLegal(name, kFieldName)) {
    return Fail("Illegal field name \"{1}\" in class {0}", file_.Utf8(name));
  }
  return IsLegal(descriptor, kFieldDescriptor) ||
         FailDescriptor("Field", file_.Utf8(name), descriptor);
}

bool ClassFileParser::CheckMethod(uint16_t name, uint16_t descriptor) {
  if (!IsLegal(name, kMethodName)) {
    return Fail("Illegal method name \"{1}\" in class {0}", file_.Utf8(name));
  }
  return IsLegal(descriptor, kMethodDescriptor) ||
         FailDescriptor("Method", file_.Utf8(name), descriptor);
}

// JVMS 2.9: initialisers return nothing, and since version 51 a class's takes nothing.
bool ClassFileParser::CheckSpecialMethod(uint16_t name, uint16_t descriptor) {
  const std::string_view text = file_.Utf8(name);
  if (text[0] != '<') return true;
  const bool fits = text == "<clinit>" && version() >= 51 ? file_.Utf8(descriptor) == "()V"
                                                          : file_.Utf8(descriptor).ends_with('V');
  return fits || FailDescriptor("Method", text, descriptor);
}

bool ClassFileParser::FailDescriptor(const char* what, std::string_view name, uint16_t descriptor) {
  const std::string_view text = file_.Utf8(descriptor);
  if (HasTooManyDimensions(text)) {
    return Fail("Array type descriptor has more than 255 dimensions in class file {0}");
  }
  return Fail("{1} \"{2}\" in class {0} has illegal signature \"{3}\"", what, name, text);
}

bool ClassFileParser::ExamineText(uint16_t index, Role role) {
  const std::string_view text = file_.Utf8(index);
  bool is_legal = false;
  switch (role) {
    case kClassName:
      is_legal = IsClassName(text, version());
      break;
    case kFieldName:
      is_legal = IsFieldName(text, version());
      break;
    case kMethodName:
      is_legal = IsMethodName(text, version());
      break;
    case kFieldDescriptor:
      is_legal = IsFieldDescriptor(text, version());
      break;
    case kMethodDescriptor: {
      const int slots = CheckMethodDescriptor(text, version());
      is_legal = slots >= 0;
      facts_[index].parameter_slots = std::clamp(slots, 0, 0xffff);
      break;
    }
  }
  if (is_legal) facts_[index].legal_roles |= role;
  return is_legal;
}

uint32_t ClassFileParser::TextId(uint16_t index) {
  uint32_t& id_plus_one = facts_[index].id_plus_one;
  if (id_plus_one == 0) id_plus_one = texts_.IdOf(file_.Utf8(index)) + 1;
  return id_plus_one - 1;
}

}  // namespace siphon
