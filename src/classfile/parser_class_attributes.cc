// The attributes of a class (JVMS 4.7). The VM reads them later without any check of its own.
#include <algorithm>
#include <utility>

#include "classfile/parser.h"

namespace siphon {
namespace {

// JVMS table 4.4-C.
bool IsLoadable(ConstantTag tag) {
  return (tag >= ConstantTag::kInteger && tag <= ConstantTag::kString) ||
         (tag >= ConstantTag::kMethodHandle && tag <= ConstantTag::kDynamic);
}

}  // namespace

using enum KnownAttribute;

bool ClassFileParser::ParseClassAttributes() {
  Seen seen;
  const auto check = [this](KnownAttribute kind, Bytes body) {
    return CheckClassAttribute(kind, body);
  };
  if (!ParseAttributes(Place::kClass, seen, file_.attributes, check)) return false;
  if (seen.Has(kNestHost) && seen.Has(kNestMembers)) {
    return Fail("Conflicting NestHost and NestMembers attributes in class file {0}");
  }
  return bootstrap_methods_used_ == 0 || seen.Has(kBootstrapMethods) ||
         Fail("Missing BootstrapMethods attribute in class file {0}");
}

bool ClassFileParser::CheckClassAttribute(KnownAttribute kind, Bytes body) {
  switch (kind) {
    case kSourceFile:
      if (body.size() != 2) {
        return Fail("Wrong SourceFile attribute length in class file {0}");
      }
      return IsUtf8(ReadU2(body.data())) ||
             Fail("Invalid SourceFile attribute at constant pool index {1} in class file {0}",
                  ReadU2(body.data()));
    case kInnerClasses:
      return CheckInnerClasses(body);
    case kEnclosingMethod:
      return CheckEnclosingMethod(body);
    case kBootstrapMethods:
      return CheckBootstrapMethods(body);
    case kNestHost:
      if (body.size() != 2) {
        return Fail("Wrong NestHost attribute length in class file {0}");
      }
      return IsClass(ReadU2(body.data())) ||
             Fail("Nest-host class_info_index {1} has bad constant type in class file {0}",
                  ReadU2(body.data()));
    case kNestMembers:
      return CheckClassList(body, "NestMembers", "Nest member");
    case kPermittedSubclasses:
      if ((file_.access_flags & kAccFinal) != 0) {
        return Fail("PermittedSubclasses attribute in final class in class file {0}");
      }
      return CheckClassList(body, "PermittedSubclasses", "Permitted subclass");
    case kRecord:
      return CheckRecord(body);
    default:
      return CheckCommonAttribute(kind, body);
  }
}

bool ClassFileParser::CheckInnerClasses(Bytes body) {
  // Before version 49 the entries may be followed by spare bytes.
  const size_t size = body.size() < 2 ? 2 : 2 + 8 * size_t{ReadU2(body.data())};
  if (size > body.size() || (size < body.size() && version() >= 49)) {
    return Fail("Wrong InnerClasses attribute length in class file {0}");
  }
  std::vector<uint64_t> entries;
  for (size_t at = 2; at < size; at += 8) {
    const uint16_t inner = ReadU2(&body[at]);
    const uint16_t outer = ReadU2(&body[at + 2]);
    const uint16_t name = ReadU2(&body[at + 4]);
    if (!IsClass(inner)) {
      return Fail("inner_class_info_index {1} has bad constant type in class file {0}", inner);
    }
    if (outer != 0 && !IsClass(outer)) {
      return Fail("outer_class_info_index {1} has bad constant type in class file {0}", outer);
    }
    if (outer != 0 && file_.ClassName(outer).starts_with('[')) {
      return Fail("Outer class is an array class in InnerClasses attribute in class file {0}");
    }
    if (name != 0 && !IsUtf8(name)) {
      return Fail("inner_name_index {1} has bad constant type in class file {0}", name);
    }
    if (!checks_) continue;
    if (inner == outer) return Fail("Class is both outer and inner class in class file {0}");
    if (!CheckClassFlags(ReadU2(&body[at + 6]))) return false;
    entries.push_back(uint64_t{ReadU4(&body[at])} << 32 | ReadU4(&body[at + 4]));
  }
  std::sort(entries.begin(), entries.end());
  return version() < 49 || std::adjacent_find(entries.begin(), entries.end()) == entries.end() ||
         Fail("Duplicate entry in InnerClasses attribute in class file {0}");
}

bool ClassFileParser::CheckEnclosingMethod(Bytes body) {
  if (body.size() != 4) {
    return Fail("Wrong EnclosingMethod attribute length {1} in class file {0}", body.size());
  }
  const uint16_t holder = ReadU2(body.data());
  const uint16_t method = ReadU2(body.data() + 2);
  if (holder == 0)
    return Fail("Invalid class index in EnclosingMethod attribute in class file {0}");
  if (!IsClass(holder)) {
    return Fail(
        "Invalid or out-of-range class index in EnclosingMethod attribute in class file {0}");
  }
  return method == 0 || Is(method, ConstantTag::kNameAndType) ||
         Fail(
             "Invalid or out-of-range method index in EnclosingMethod attribute in class file {0}");
}

bool ClassFileParser::CheckBootstrapMethods(Bytes body) {
  if (body.size() < 2) {
    return Fail("Invalid BootstrapMethods attribute length {1} in class file {0}", body.size());
  }
  ByteReader in(body);
  const int count = in.U2();
  if (count < bootstrap_methods_used_) {
    return Fail("Short length on BootstrapMethods in class file {0}");
  }
  for (int i = 0; i < count; ++i) {
    const uint16_t method = in.U2();
    const Bytes arguments = in.Take(2 * size_t{in.U2()});
    if (in.truncated()) {
      return Fail(
          "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value in "
          "class file {0}");
    }
    if (!Is(method, ConstantTag::kMethodHandle)) {
      return Fail("bootstrap_method_index {1} has bad constant type in class file {0}", method);
    }
    for (size_t at = 0; at < arguments.size(); at += 2) {
      const uint16_t argument = ReadU2(&arguments[at]);
      if (argument >= file_.tags.size() || !IsLoadable(file_.tags[argument])) {
        return Fail("argument_index {1} has bad constant type in class file {0}", argument);
      }
    }
  }
  return in.remaining() == 0 || Fail("Bad length on BootstrapMethods in class file {0}");
}

bool ClassFileParser::CheckClassList(Bytes body, const char* attribute, const char* entry) {
  if (!IsTable(body, 2)) return Fail("Wrong {1} attribute length in class file {0}", attribute);
  for (size_t at = 2; at < body.size(); at += 2) {
    if (!IsClass(ReadU2(&body[at]))) {
      return Fail("{1} class_info_index {2} has bad constant type in class file {0}", entry,
                  ReadU2(&body[at]));
    }
  }
  return true;
}

bool ClassFileParser::CheckRecord(Bytes body) {
  const Bytes rest(body.data(), file_.bytes.data() + file_.bytes.size());
  const ByteReader outer = std::exchange(in_, ByteReader(rest));
  for (int count = in_.U2(); count > 0; --count) {
    const uint16_t name = in_.U2();
    const uint16_t descriptor = in_.U2();
    if (!IsUtf8(name)) {
      return Fail("Invalid constant pool index {1} for name in Record attribute in class file {0}",
                  name);
    }
    if (!IsUtf8(descriptor)) {
      return Fail(
          "Invalid constant pool index {1} for descriptor in Record attribute in class file {0}",
          descriptor);
    }
    if (checks_ && !CheckField(name, descriptor)) return false;
    Seen seen;
    for (int attributes = in_.U2(); attributes > 0; --attributes) {
      ClassFile::Attribute attribute;
      KnownAttribute kind;
      if (!ReadAttribute(Place::kRecordComponent, seen, attribute, kind) ||
          !CheckCommonAttribute(kind, attribute.body)) {
        return false;
      }
    }
  }
  if (in_.truncated() || in_.position() != body.data() + body.size()) {
    return Fail("Record attribute has wrong length in class file {0}");
  }
  in_ = outer;
  return true;
}

}  // namespace siphon
