// Lists of attributes, and the attributes of fields, methods and code (JVMS 4.7).
#include <algorithm>
#include <utility>

#include "classfile/parser.h"

namespace siphon {
namespace {

// Bit i stands for the Place of value i.
enum Places : uint8_t { kC = 1, kF = 2, kM = 4, kO = 8, kCFM = kC | kF | kM, kCFMR = kCFM | 16 };

struct AttributeRule {
  std::string_view name;
  uint8_t first_version;
  Places places;
  bool may_repeat;
};

constexpr AttributeRule kRules[] = {
#define SIPHON_ATTRIBUTE(id, name, version, places, repeats) {name, version, places, repeats},
    SIPHON_ATTRIBUTES(SIPHON_ATTRIBUTE)
#undef SIPHON_ATTRIBUTE
};
constexpr int kFirstRuleKind = static_cast<int>(KnownAttribute::kCode);

const AttributeRule& RuleOf(KnownAttribute kind) {
  return kRules[static_cast<int>(kind) - kFirstRuleKind];
}

KnownAttribute KindNamed(std::string_view name) {
  for (const AttributeRule& rule : kRules) {
    if (rule.name == name) return static_cast<KnownAttribute>(kFirstRuleKind + (&rule - kRules));
  }
  return KnownAttribute::kUnknown;
}

}  // namespace

using enum KnownAttribute;

KnownAttribute ClassFileParser::KindOf(uint16_t name, Place place) {
  KnownAttribute& kind = facts_[name].attribute_kind;
  if (kind == kUnexamined) kind = KindNamed(file_.Utf8(name));
  if (kind == kUnknown) return kind;
  const AttributeRule& rule = RuleOf(kind);
  const bool applies =
      version() >= rule.first_version && (rule.places >> static_cast<int>(place) & 1) != 0;
  return applies ? kind : kIgnored;
}

bool ClassFileParser::ReadAttribute(Place place, Seen& seen, ClassFile::Attribute& attribute,
                                    KnownAttribute& kind) {
  attribute.name_index = in_.U2();
  const uint32_t length = in_.U4();
  if (!IsUtf8(attribute.name_index)) {
    static constexpr const char* kMessages[] = {
        "Attribute name has bad constant pool index {1} in class file {0}",
        "Invalid field attribute index {1} in class file {0}",
        "Invalid method attribute name index {1} in class file {0}",
        "Invalid code attribute name index {1} in class file {0}",
        "Invalid Record attribute name index {1} in class file {0}"};
    return Fail(kMessages[static_cast<int>(place)], attribute.name_index);
  }
  attribute.body = in_.Take(length);
  if (in_.truncated()) return false;
  kind = KindOf(attribute.name_index, place);
  if (kind < kCode) return true;
  if (seen.Has(kind) && !RuleOf(kind).may_repeat) {
    static constexpr const char* kOwners[] = {"", " for field", " for method", "",
                                              " for Record component"};
    const bool names_owner = kind == kSignature || kind >= kAnnotationDefault;
    return Fail("Multiple {1} attributes{2} in class file {0}", RuleOf(kind).name,
                names_owner ? kOwners[static_cast<int>(place)] : "");
  }
  seen.Add(kind);
  return true;
}

bool ClassFileParser::CheckCommonAttribute(KnownAttribute kind, Bytes body) {
  if (kind != kSignature && kind != kSynthetic && kind != kDeprecated) return true;
  if (body.size() != (kind == kSignature ? 2 : 0)) {
    return Fail("Invalid {1} attribute length {2} in class file {0}", RuleOf(kind).name,
                body.size());
  }
  return kind != kSignature || IsUtf8(ReadU2(body.data())) ||
         Fail("Invalid Signature attribute at constant pool index {1} in class file {0}",
              ReadU2(body.data()));
}

bool ClassFileParser::ParseFieldAttributes(ClassFile::Field& field) {
  Seen seen;
  return ParseAttributes(
      Place::kField, seen, field.attributes, [&](KnownAttribute kind, Bytes body) {
        if (kind != kConstantValue) return CheckCommonAttribute(kind, body);
        return (field.access_flags & kAccStatic) == 0 || CheckConstantValue(field, body);
      });
}

bool ClassFileParser::CheckConstantValue(ClassFile::Field& field, Bytes body) {
  if (field.constant_value_index != 0) {
    return Fail("Duplicate ConstantValue attribute in class file {0}");
  }
  if (body.size() != 2) {
    return Fail("Invalid ConstantValue field attribute length {1} in class file {0}", body.size());
  }
  const uint16_t index = field.constant_value_index = ReadU2(body.data());
  if (index == 0 || index >= file_.tags.size()) {
    return Fail("Bad initial value index {1} in ConstantValue attribute in class file {0}", index);
  }
  const std::string_view descriptor = file_.Utf8(field.descriptor_index);
  ConstantTag wanted = ConstantTag::kInteger;
  if (descriptor == "J") {
    wanted = ConstantTag::kLong;
  } else if (descriptor == "F") {
    wanted = ConstantTag::kFloat;
  } else if (descriptor == "D") {
    wanted = ConstantTag::kDouble;
  } else if (descriptor.size() != 1) {
    return (descriptor == "Ljava/lang/String;" && Is(index, ConstantTag::kString)) ||
           Fail("Bad string initial value in class file {0}");
  }
  return Is(index, wanted) || Fail("Inconsistent constant value type in class file {0}");
}

bool ClassFileParser::ParseMethodAttributes(ClassFile::Method& method) {
  const bool needs_code = (method.access_flags & (kAccNative | kAccAbstract)) == 0;
  Bytes code;
  Seen seen;
  const auto check = [&](KnownAttribute kind, Bytes body) {
    switch (kind) {
      case kCode:
        code = body;
        return needs_code || Fail("Code attribute in native or abstract methods in class file {0}");
      case kExceptions:
        return CheckExceptions(body);
      case kMethodParameters:
        return CheckMethodParameters(body);
      default:
        return CheckCommonAttribute(kind, body);
    }
  };
  if (!ParseAttributes(Place::kMethod, seen, method.attributes, check)) return false;
  // Code comes last, so that its own attributes do not split the method's range.
  if (seen.Has(kCode)) return ParseCode(method, code);
  return !needs_code ||
         Fail("Absent Code attribute in method that is not native or abstract in class file {0}");
}

bool ClassFileParser::CheckExceptions(Bytes body) {
  if (!IsTable(body, 2)) return Fail("Exceptions attribute has wrong length in class file {0}");
  for (size_t at = 2; at < body.size(); at += 2) {
    if (!IsClass(ReadU2(&body[at]))) {
      return Fail("Exception name has bad type at constant pool {1} in class file {0}",
                  ReadU2(&body[at]));
    }
  }
  return true;
}

// A bad name is not a format error: reflection reports it, as MalformedParametersException.
bool ClassFileParser::CheckMethodParameters(Bytes body) {
  return (!body.empty() && body.size() == 1 + 4 * size_t{body[0]}) ||
         Fail("Invalid MethodParameters method attribute length {1} in class file {0}",
              body.size());
}

bool ClassFileParser::ParseCode(ClassFile::Method& method, Bytes body) {
  // It reads on to the end of the file, so that a wrong length is told from a truncation.
  const Bytes rest(body.data(), file_.bytes.data() + file_.bytes.size());
  const ByteReader outer = std::exchange(in_, ByteReader(rest));
  method.max_stack = in_.U2();
  method.max_locals = in_.U2();
  const uint32_t length = in_.U4();
  if (checks_ && ArgumentSlots(method) > method.max_locals) {
    return Fail("Arguments can't fit into locals in class file {0}");
  }
  if (length == 0 || length > 0xffff) {
    return Fail("Invalid method Code length {1} in class file {0}", length);
  }
  method.bytecode = in_.Take(length);
  if (!ParseHandlers(method)) return false;

  variables_.clear();
  generic_variables_.clear();
  Seen seen;
  const auto check = [&](KnownAttribute kind, Bytes table) {
    if (kind == kLineNumberTable) return CheckLineNumbers(method, table);
    if (kind != kLocalVariableTable && kind != kLocalVariableTypeTable) return true;
    return CheckLocalVariables(method, table, kind == kLocalVariableTypeTable);
  };
  if (!ParseAttributes(Place::kCode, seen, method.code_attributes, check)) return false;
  if (in_.position() != body.data() + body.size()) {
    return Fail("Code segment has wrong length in class file {0}");
  }
  in_ = outer;
  return variables_.empty() || MatchLocalVariables();
}

bool ClassFileParser::ParseHandlers(ClassFile::Method& method) {
  const Bytes table = in_.Take(8 * size_t{in_.U2()});
  method.handlers.resize(table.size() / 8);
  const uint8_t* entry = table.data();
  for (ExceptionHandler& handler : method.handlers) {
    handler = {ReadU2(entry), ReadU2(entry + 2), ReadU2(entry + 4), ReadU2(entry + 6)};
    entry += 8;
    if (handler.start_pc >= handler.end_pc || handler.end_pc > method.bytecode.size()) {
      return Fail("Illegal exception table range in class file {0}");
    }
    if (handler.handler_pc >= method.bytecode.size()) {
      return Fail("Illegal exception table handler in class file {0}");
    }
    if (handler.catch_type != 0 && !IsClass(handler.catch_type)) {
      return Fail("Catch type in exception table has bad constant type in class file {0}");
    }
  }
  return true;
}

bool ClassFileParser::CheckLineNumbers(const ClassFile::Method& method, Bytes body) {
  if (!IsTable(body, 4))
    return Fail("LineNumberTable attribute has wrong length in class file {0}");
  for (size_t at = 2; checks_ && at < body.size(); at += 4) {
    if (ReadU2(&body[at]) >= method.bytecode.size()) {
      return Fail("Invalid pc in LineNumberTable in class file {0}");
    }
  }
  return true;
}

bool ClassFileParser::CheckLocalVariables(const ClassFile::Method& method, Bytes body,
                                          bool holds_signatures) {
  const char* table = holds_signatures ? "LocalVariableTypeTable" : "LocalVariableTable";
  if (!IsTable(body, 10)) return Fail("{1} has wrong length in class file {0}", table);
  for (size_t at = 2; checks_ && at < body.size(); at += 10) {
    const uint16_t start = ReadU2(&body[at]);
    const uint16_t length = ReadU2(&body[at + 2]);
    const uint16_t name = ReadU2(&body[at + 4]);
    const uint16_t type = ReadU2(&body[at + 6]);
    const uint16_t slot = ReadU2(&body[at + 8]);
    if (start >= method.bytecode.size()) {
      return Fail("Invalid start_pc {1} in {2} in class file {0}", start, table);
    }
    if (size_t{start} + length > method.bytecode.size()) {
      return Fail("Invalid length {1} in {2} in class file {0}", length, table);
    }
    if (!IsUtf8(name)) {
      return Fail("Name index {1} in {2} has bad constant type in class file {0}", name, table);
    }
    if (!IsUtf8(type)) {
      return Fail("Signature index {1} in {2} has bad constant type in class file {0}", type,
                  table);
    }
    if (!IsLegal(name, kFieldName)) {
      return Fail("Illegal field name \"{1}\" in class {0}", file_.Utf8(name));
    }
    if (!holds_signatures && !CheckField(name, type)) return false;
    const int slots = holds_signatures ? 1 : SlotCount(BasicTypeOf(file_.Utf8(type)[0]));
    if (slot + slots > method.max_locals) {
      return Fail("Invalid index {1} in {2} in class file {0}", slot, table);
    }
    (holds_signatures ? generic_variables_ : variables_)
        .push_back(uint64_t{start} << 48 | uint64_t{length} << 32 | uint64_t{slot} << 16 | name);
  }
  return true;
}

// No variable is listed twice, and each one with a generic signature also has a descriptor.
bool ClassFileParser::MatchLocalVariables() {
  const auto fail = [this](const char* format, uint64_t variable) {
    return Fail(format, file_.Utf8(variable & 0xffff));
  };
  std::sort(variables_.begin(), variables_.end());
  std::sort(generic_variables_.begin(), generic_variables_.end());
  auto twice = std::adjacent_find(variables_.begin(), variables_.end());
  if (twice != variables_.end() && version() >= 49) {
    return fail("Duplicated LocalVariableTable attribute entry '{1}' in class file {0}", *twice);
  }
  for (const uint64_t variable : generic_variables_) {
    if (!std::binary_search(variables_.begin(), variables_.end(), variable)) {
      return fail("LVTT entry for '{1}' in class file {0} does not match any LVT entry", variable);
    }
  }
  twice = std::adjacent_find(generic_variables_.begin(), generic_variables_.end());
  return twice == generic_variables_.end() ||
         fail("Duplicated LocalVariableTypeTable attribute entry '{1}' in class file {0}", *twice);
}

}  // namespace siphon
