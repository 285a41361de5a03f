#include "runtime/loading/event_classes.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "runtime/loading/class_definition.h"

namespace siphon {
namespace {

constexpr std::string_view kPublicRoot = "jdk/jfr/Event";
constexpr std::string_view kInstanceMethods[] = {"begin", "end", "commit", "isEnabled",
                                                 "shouldCommit"};
constexpr std::string_view kStaticMethods[] = {"commit", "enabled", "timestamp", "shouldCommit",
                                               "shouldThrottleCommit"};
constexpr size_t kLongestEmptyBody = 2;  // A zero, and its return.
constexpr size_t kPoolStart = 10;

void AddU2(std::string& out, size_t number) {
  out += static_cast<char>(number >> 8);
  out += static_cast<char>(number);
}

std::string Utf8Constant(std::string_view text) {
  std::string constant(1, static_cast<char>(ConstantTag::kUtf8));
  AddU2(constant, text.size());
  return constant.append(text);
}

void AddOp(std::string& out, Op op) { out += static_cast<char>(op); }
void AddOp(std::string& out, Op op, uint16_t operand) {
  AddOp(out, op);
  AddU2(out, operand);
}

Op LoadOf(BasicType type) {
  switch (type) {
    case BasicType::kReference:
      return Op::kAload;
    case BasicType::kLong:
      return Op::kLload;
    case BasicType::kFloat:
      return Op::kFload;
    case BasicType::kDouble:
      return Op::kDload;
    default:
      return Op::kIload;
  }
}

size_t SizeOfConstant(ConstantTag tag, const uint8_t* entry) {
  switch (tag) {
    case ConstantTag::kUnused:
      return 0;
    case ConstantTag::kUtf8:
      return 3 + ReadU2(entry + 1);
    case ConstantTag::kLong:
    case ConstantTag::kDouble:
      return 9;
    case ConstantTag::kClass:
    case ConstantTag::kString:
    case ConstantTag::kMethodType:
      return 3;
    case ConstantTag::kMethodHandle:
      return 4;
    default:
      return 5;
  }
}

class Filler {
 public:
  explicit Filler(const ClassFile& file) : file_(file), pool_size_(file.tags.size()) {}

  std::string Rewrite() {
    size_t pool_end = kPoolStart;
    for (const ConstantTag tag : file_.tags) pool_end += SizeOfConstant(tag, At(pool_end));
    size_t place = pool_end + 8 + 2 * file_.interfaces.size();
    std::string rest(Text(pool_end, place));

    size_t count = file_.fields.size();
    std::string members;
    place += 2;
    for (size_t i = 0; i < file_.fields.size(); ++i) members += TakeMember(place);
    if (name() == kEventRoot) {
      members += Member(kAccProtected | kAccStatic, kIsRecordingField, "Z");
      members += Member(kAccTransient, kEventStartField, "J");
      members += Member(kAccTransient, kEventDurationField, "J");
      count += 3;
    }
    AddU2(rest, count);
    rest += members;

    count = file_.methods.size();
    members.clear();
    place += 2;
    for (const ClassFile::Method& method : file_.methods) {
      std::string original(TakeMember(place));
      if (IsToBeFilled(method)) {
        members += FilledAndNative(method);
        ++count;
        continue;
      }
      const std::string_view method_name = file_.Utf8(method.name_index);
      if ((name() == kEventHandler && method_name == "write") ||
          (name() == kEventHandlerCreator && method_name == "buildWriteMethod")) {
        original = Member(method.access_flags | kAccNative, method_name,
                          file_.Utf8(method.descriptor_index));
      }
      // EventFactory's classes override it, which no program's source may.
      if (name() == kPublicRoot && method_name == "set") {
        original[1] = static_cast<char>(method.access_flags & ~kAccFinal);
      }
      members += original;
    }
    AddU2(rest, count);
    rest += members;

    std::string out(Text(0, kPoolStart - 2));
    AddU2(out, pool_size_);
    return out.append(Text(kPoolStart, pool_end))
        .append(new_constants_)
        .append(rest)
        .append(Text(place, file_.bytes.size()));
  }

 private:
  std::string_view name() const { return file_.ClassName(file_.this_class); }
  const uint8_t* At(size_t place) const { return file_.bytes.data() + place; }
  std::string_view Text(size_t start, size_t end) const {
    return {reinterpret_cast<const char*>(At(start)), end - start};
  }

  std::string_view TakeMember(size_t& place) const {
    const size_t start = place;
    place += 8;
    for (int left = ReadU2(At(start + 6)); left > 0; --left) {
      place += 6 + (size_t{ReadU2(At(place + 2))} << 16) + ReadU2(At(place + 4));
    }
    return Text(start, place);
  }

  bool IsToBeFilled(const ClassFile::Method& method) const {
    if (method.bytecode.empty() || method.bytecode.size() > kLongestEmptyBody) return false;
    const std::string_view method_name = file_.Utf8(method.name_index);
    if ((method.access_flags & kAccStatic) != 0) {
      return std::ranges::count(kStaticMethods, method_name) != 0;
    }
    return (name() == kEventRoot || name() == kPublicRoot) &&
           std::ranges::count(kInstanceMethods, method_name) != 0;
  }

  uint16_t Utf8(std::string_view text) {
    new_constants_ += Utf8Constant(text);
    return pool_size_++;
  }

  uint16_t Constant(ConstantTag tag, std::initializer_list<uint16_t> indices) {
    new_constants_ += static_cast<char>(tag);
    for (const uint16_t index : indices) AddU2(new_constants_, index);
    return pool_size_++;
  }

  uint16_t Reference(ConstantTag tag, uint16_t holder, std::string_view member,
                     std::string_view descriptor) {
    return Constant(
        tag, {holder, Constant(ConstantTag::kNameAndType, {Utf8(member), Utf8(descriptor)})});
  }

  std::string Attribute(std::string_view attribute_name, std::string_view body) {
    std::string out;
    for (const size_t part : {size_t{Utf8(attribute_name)}, body.size() >> 16, body.size()}) {
      AddU2(out, part);
    }
    return out.append(body);
  }

  std::string Member(int access, std::string_view member, std::string_view descriptor) {
    std::string out;
    for (const int part : {access | kAccSynthetic, +Utf8(member), +Utf8(descriptor), 0}) {
      AddU2(out, part);
    }
    return out;
  }

  std::string FilledAndNative(const ClassFile::Method& method) {
    const bool is_static = (method.access_flags & kAccStatic) != 0;
    const std::string_view descriptor = file_.Utf8(method.descriptor_index);
    const std::string native_name = "vm$" + std::string(file_.Utf8(method.name_index));
    std::string native_descriptor(descriptor);
    if (is_static) native_descriptor.insert(1, "Ljava/lang/Class;");

    std::string code;
    const uint16_t root = Constant(ConstantTag::kClass, {Utf8(kEventRoot)});
    AddOp(code, Op::kGetstatic, Reference(ConstantTag::kFieldref, root, kIsRecordingField, "Z"));
    AddOp(code, Op::kIfne, 3 + method.bytecode.size());
    code.append(method.bytecode.begin(), method.bytecode.end());
    const size_t recording_start = code.size();
    if (is_static) {
      AddOp(code, Op::kLdcW, file_.this_class);
    } else {
      AddOp(code, Op::kAload0);
    }
    int slots = is_static ? 0 : 1;
    for (ParameterReader parameters(descriptor); !parameters.done();) {
      const BasicType type = parameters.NextType();
      AddOp(code, LoadOf(type));
      code += static_cast<char>(slots);
      slots += SlotCount(type);
    }
    AddOp(code, is_static ? Op::kInvokestatic : Op::kInvokespecial,
          Reference(ConstantTag::kMethodref, file_.this_class, native_name, native_descriptor));
    code += static_cast<char>(method.bytecode.back());

    std::string body, frames, out;
    for (const size_t part : {slots + size_t{2}, size_t(slots), size_t{0}, code.size()}) {
      AddU2(body, part);
    }
    body += code;
    AddU2(body, 0);  // Handlers.
    AddU2(body, 1);  // Attributes.
    AddU2(frames, 1);
    frames += static_cast<char>(recording_start);  // A same_frame.
    body += Attribute("StackMapTable", frames);
    for (const int part : {+method.access_flags, +method.name_index, +method.descriptor_index, 1}) {
      AddU2(out, part);
    }
    out += Attribute("Code", body);
    return out + Member(kAccPrivate | kAccNative | (is_static ? kAccStatic : 0), native_name,
                        native_descriptor);
  }

  const ClassFile& file_;
  uint16_t pool_size_;
  std::string new_constants_;
};

void ReplaceConstant(std::string& file, std::string_view text, std::string_view new_text) {
  const std::string constant = Utf8Constant(text);
  const size_t place = file.find(constant);
  if (place != std::string::npos) file.replace(place, constant.size(), Utf8Constant(new_text));
}

}  // namespace

void FillInEventMethods(std::string_view class_name, std::string& file) {
  // Java 17 makes sure that an event has its two times, and looks for them up to the class that
  // this constant names. They are in the root here, so the search has to go on to Object.
  if (class_name == kEventHandlerCreator) ReplaceConstant(file, kPublicRoot, "java/lang/Object");
  const bool is_event =
      class_name.ends_with("Event") &&
      (class_name == kPublicRoot || class_name.starts_with("jdk/internal/event/") ||
       class_name.starts_with("jdk/jfr/events/"));
  if (!is_event && class_name != kEventHandler && class_name != kEventHandlerCreator) return;
  ClassFile parsed;
  const Bytes bytes(reinterpret_cast<const uint8_t*>(file.data()), file.size());
  if (ParseClassFile(bytes, OptionsToParseAgain(), parsed)) return;  // Its definition will say why.
  file = Filler(parsed).Rewrite();
}

}  // namespace siphon
