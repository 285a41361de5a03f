// The outline of a class file (JVMS 4.1), and its fields and methods (4.5, 4.6).
#include "classfile/class_file.h"

#include <algorithm>
#include <bit>

#include "classfile/parser.h"

namespace siphon {
namespace {

constexpr uint32_t kMagic = 0xcafebabe;
constexpr int kOldestVersion = 45;
constexpr int kPreviewMinorVersion = 0xffff;
constexpr int kMaxArgumentSlots = 255;

constexpr uint16_t kVisibility = kAccPublic | kAccPrivate | kAccProtected;
constexpr uint16_t kClassFlags = kAccPublic | kAccFinal | kAccSuper | kAccInterface | kAccAbstract |
                                 kAccSynthetic | kAccAnnotation | kAccEnum;
constexpr uint16_t kFieldFlags =
    kVisibility | kAccStatic | kAccFinal | kAccVolatile | kAccTransient | kAccSynthetic | kAccEnum;
constexpr uint16_t kMethodFlags = kVisibility | kAccStatic | kAccFinal | kAccSynchronized |
                                  kAccBridge | kAccVarargs | kAccNative | kAccAbstract |
                                  kAccStrict | kAccSynthetic;

bool HasAll(int flags, int wanted) { return (flags & wanted) == wanted; }
bool HasAny(int flags, int wanted) { return (flags & wanted) != 0; }
bool HasTwoVisibilities(int flags) { return std::popcount<unsigned>(flags & kVisibility) > 1; }

bool AreClassFlagsLegal(int flags, int version) {
  if (HasAll(flags, kAccAbstract | kAccFinal)) return false;
  if (!HasAny(flags, kAccInterface)) return version < 49 || !HasAny(flags, kAccAnnotation);
  return HasAny(flags, kAccAbstract) && (version < 49 || !HasAny(flags, kAccSuper | kAccEnum));
}

bool AreFieldFlagsLegal(int flags, bool in_interface, int version) {
  if (HasTwoVisibilities(flags) || HasAll(flags, kAccFinal | kAccVolatile)) return false;
  return !in_interface || (HasAll(flags, kAccPublic | kAccStatic | kAccFinal) &&
                           !HasAny(flags, kAccTransient | (version >= 49 ? kAccEnum : 0)));
}

bool AreMethodFlagsLegal(int flags, bool in_interface, bool is_constructor, int version) {
  const bool is_abstract = HasAny(flags, kAccAbstract);
  int not_when_abstract = kAccFinal | kAccNative | kAccPrivate | kAccStatic;
  if (version >= 49) not_when_abstract |= kAccSynchronized | (version < 61 ? kAccStrict : 0);
  if (in_interface && version < 49) {
    return HasAll(flags, kAccPublic | kAccAbstract) &&
           !HasAny(flags, kAccStatic | kAccFinal | kAccNative);
  }
  if (HasTwoVisibilities(flags) || (is_abstract && HasAny(flags, not_when_abstract))) return false;
  if (in_interface) {
    if (version < 52) return HasAll(flags, kAccPublic | kAccAbstract);
    return HasAny(flags, kAccPublic | kAccPrivate) &&
           !HasAny(flags, kAccNative | kAccFinal | kAccSynchronized);
  }
  return !is_constructor || !HasAny(flags, kAccStatic | kAccFinal | kAccSynchronized | kAccNative |
                                               kAccAbstract | (version >= 49 ? kAccBridge : 0));
}

// Sorts `keys`. Returns null if all differ.
const uint64_t* FindDuplicate(std::vector<uint64_t>& keys) {
  std::sort(keys.begin(), keys.end());
  const auto found = std::adjacent_find(keys.begin(), keys.end());
  return found != keys.end() ? &*found : nullptr;
}

}  // namespace

ClassError ParseClassFile(Bytes bytes, const ParseOptions& options, ClassFile& result) {
  result = {};
  return ClassFileParser(bytes, options, result).Run();
}

ClassFileParser::ClassFileParser(Bytes bytes, const ParseOptions& options, ClassFile& file)
    : in_(bytes),
      options_(options),
      checks_(!options.trusted),
      file_(file),
      name_(options.expected_name.empty() ? "<Unknown>" : options.expected_name) {
  file.bytes = bytes;
}

ClassError ClassFileParser::Run() {
  const bool parsed = ParseVersion() && ParsePool() && ParseNames() && ParseInterfaces() &&
                      ParseMembers(file_.fields, &ClassFileParser::ParseField, "field") &&
                      ParseMembers(file_.methods, &ClassFileParser::ParseMethod, "method") &&
                      ParseClassAttributes();
  if (in_.truncated()) return {ClassError::kClassFormat, "Truncated class file"};
  if (parsed && in_.remaining() != 0) Fail("Extra bytes at the end of class file {0}");
  return std::move(error_);
}

bool ClassFileParser::Record(ClassError::Kind kind, const char* format,
                             fmt::format_args arguments) {
  error_ = {kind, fmt::vformat(format, arguments)};
  return false;
}

bool ClassFileParser::ParseVersion() {
  const uint32_t magic = in_.U4();
  const int minor = file_.minor_version = in_.U2();
  const int major = file_.major_version = in_.U2();
  if (magic != kMagic) return Fail("Incompatible magic value {1} in class file {0}", magic);
  const char* refusal;
  if (major < kOldestVersion) {
    refusal = "{0} (class file version {1}.{2}) was compiled with an invalid major version";
  } else if (major > options_.newest_version) {
    refusal =
        "{0} has been compiled by a more recent version of the Java Runtime (class file version "
        "{1}.{2}), this version of the Java Runtime only recognizes class file versions up to "
        "{3}.0";
  } else if (major < 56 || minor == 0) {
    return true;
  } else if (minor != kPreviewMinorVersion) {
    refusal =
        "{0} (class file version {1}.{2}) was compiled with an invalid non-zero minor version";
  } else if (major != options_.newest_version) {
    refusal =
        "{0} (class file version {1}.{2}) was compiled with preview features that are unsupported. "
        "This version of the Java Runtime only recognizes preview features for class file version "
        "{3}.{2}";
  } else if (!options_.enable_preview) {
    refusal =
        "Preview features are not enabled for {0} (class file version {1}.{2}). Try running with "
        "'--enable-preview'";
  } else {
    return true;
  }
  return FailAs(ClassError::kUnsupportedClassVersion, refusal, major, minor,
                options_.newest_version);
}

bool ClassFileParser::CheckClassFlags(uint16_t flags) {
  if (version() >= 53 && HasAny(flags, kAccModule)) {
    return FailAs(ClassError::kNoClassDefFound,
                  "{0} is not a class because access_flag ACC_MODULE is set");
  }
  flags &= kClassFlags | kVisibility | kAccStatic;
  if (version() < 50 && HasAny(flags, kAccInterface)) flags |= kAccAbstract;
  return !checks_ || AreClassFlagsLegal(flags, version()) ||
         Fail("Illegal class modifiers in class {0}: 0x{1:X}", flags);
}

bool ClassFileParser::ParseNames() {
  const uint16_t flags = in_.U2();
  file_.this_class = in_.U2();
  file_.super_class = in_.U2();
  if (!CheckClassFlags(flags & (kClassFlags | kAccModule))) return false;
  file_.access_flags = flags & kClassFlags;
  // Old compilers left the flag out.
  if (version() < 50 && is_interface()) file_.access_flags |= kAccAbstract;
  if (module_tag_ != 0) return Fail("Unknown constant tag {1} in class file {0}", module_tag_);

  if (!IsClass(file_.this_class)) {
    return Fail("Invalid this class index {1} in constant pool in class file {0}",
                file_.this_class);
  }
  const std::string_view name = file_.ClassName(file_.this_class);
  if (name.starts_with('[')) return Fail("Bad class name in class file {0}");
  if (options_.expected_name.empty()) name_ = name;

  if (file_.super_class == 0 && name == "java/lang/Object") return true;
  if (!IsClass(file_.super_class)) {
    return Fail("Invalid superclass index {1} in class file {0}", file_.super_class);
  }
  const std::string_view super_name = file_.ClassName(file_.super_class);
  if (super_name.starts_with('[')) return Fail("Bad superclass name in class file {0}");
  return !is_interface() || super_name == "java/lang/Object" ||
         Fail("Interfaces must have java.lang.Object as superclass in class file {0}");
}

bool ClassFileParser::ParseInterfaces() {
  file_.interfaces.resize(in_.U2());
  for (uint16_t& index : file_.interfaces) {
    index = in_.U2();
    if (!IsClass(index)) {
      return Fail("Interface name has bad constant pool index {1} in class file {0}", index);
    }
    if (file_.ClassName(index).starts_with('['))
      return Fail("Bad interface name in class file {0}");
  }
  if (!checks_ || file_.interfaces.size() < 2) return true;
  std::vector<uint64_t> names;
  for (const uint16_t index : file_.interfaces) names.push_back(TextId(Second(index)));
  const uint64_t* duplicate = FindDuplicate(names);
  return duplicate == nullptr ||
         Fail("Duplicate interface name \"{1}\" in class file {0}", texts_[*duplicate]);
}

template <typename Member>
bool ClassFileParser::ParseMembers(std::vector<Member>& members,
                                   bool (ClassFileParser::*parse)(Member&), const char* what) {
  constexpr size_t kSmallestMember = 8;
  const size_t count = in_.U2();
  if (count * kSmallestMember > in_.remaining()) return in_.Skip(count * kSmallestMember);
  members.resize(count);
  file_.all_attributes.reserve(file_.all_attributes.size() + 4 * count + 8);
  for (Member& member : members) {
    member.access_flags = in_.U2();
    member.name_index = in_.U2();
    member.descriptor_index = in_.U2();
    if (!(this->*parse)(member)) return false;
  }
  if (!checks_ || count < 2) return true;
  std::vector<uint64_t> keys;
  keys.reserve(count);
  for (const Member& member : members) {
    keys.push_back(uint64_t{TextId(member.name_index)} << 32 | TextId(member.descriptor_index));
  }
  const uint64_t* duplicate = FindDuplicate(keys);
  return duplicate == nullptr ||
         Fail("Duplicate {1} name \"{2}\" with signature \"{3}\" in class file {0}", what,
              texts_[*duplicate >> 32], texts_[static_cast<uint32_t>(*duplicate)]);
}

bool ClassFileParser::ParseField(ClassFile::Field& field) {
  field.access_flags &= kFieldFlags;
  if (checks_ && !AreFieldFlagsLegal(field.access_flags, is_interface(), version())) {
    return Fail("Illegal field modifiers in class {0}: 0x{1:X}", field.access_flags);
  }
  if (!IsUtf8(field.name_index)) {
    return Fail("Invalid constant pool index {1} for field name in class file {0}",
                field.name_index);
  }
  if (!IsUtf8(field.descriptor_index)) {
    return Fail("Invalid constant pool index {1} for field signature in class file {0}",
                field.descriptor_index);
  }
  if (checks_ && !CheckField(field.name_index, field.descriptor_index)) return false;
  return ParseFieldAttributes(field);
}

bool ClassFileParser::ParseMethod(ClassFile::Method& method) {
  if (!IsUtf8(method.name_index)) {
    return Fail("Illegal constant pool index {1} for method name in class file {0}",
                method.name_index);
  }
  if (!IsUtf8(method.descriptor_index)) {
    return Fail("Illegal constant pool index {1} for method signature in class file {0}",
                method.descriptor_index);
  }
  if (file_.Utf8(method.name_index) == "<clinit>") {
    if (version() >= 51 && !HasAny(method.access_flags, kAccStatic)) {
      return Fail("Method <clinit> is not static in class file {0}");
    }
    method.access_flags = kAccStatic;  // The others mean nothing here (JVMS 4.6).
  } else if (checks_ && !CheckMethodFlags(method)) {
    return false;
  }
  method.access_flags &= kMethodFlags;
  if (checks_) {
    if (!CheckMethod(method.name_index, method.descriptor_index) ||
        !CheckSpecialMethod(method.name_index, method.descriptor_index)) {
      return false;
    }
    if (ArgumentSlots(method) > kMaxArgumentSlots) {
      return Fail("Too many arguments in method signature in class file {0}");
    }
  }
  return ParseMethodAttributes(method);
}

bool ClassFileParser::CheckMethodFlags(const ClassFile::Method& method) {
  const std::string_view name = file_.Utf8(method.name_index);
  const bool is_constructor = name == "<init>";
  if (!AreMethodFlagsLegal(method.access_flags, is_interface(), is_constructor, version())) {
    return Fail("Method {1} in class {0} has illegal modifiers: 0x{2:X}", name,
                method.access_flags);
  }
  return !is_constructor || !is_interface() ||
         Fail("Interface cannot have a method named <init> in class file {0}");
}

int ClassFileParser::ArgumentSlots(const ClassFile::Method& method) const {
  return facts_[method.descriptor_index].parameter_slots + !HasAny(method.access_flags, kAccStatic);
}

}  // namespace siphon
