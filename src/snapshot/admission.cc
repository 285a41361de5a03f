#include "snapshot/admission.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "jdk/boot.h"
#include "metaspace/attributes.h"
#include "runtime/loading/class_definition.h"
#include "snapshot/classes/class_content.h"
#include "snapshot/classes/library_classes.h"
#include "snapshot/code/initializer_analysis.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

constexpr std::string_view kCallSiteLinker = "java/lang/invoke/BootstrapMethodInvoker";
// The frames between a generator and the VM.
constexpr std::string_view kDefiners[] = {"java/lang/ClassLoader", "java/lang/System$",
                                          "java/lang/invoke/MethodHandles$Lookup"};

// What they link to is made from their arguments in the class file.
constexpr std::string_view kPureBootstraps[] = {
    "java/lang/invoke/StringConcatFactory", "java/lang/invoke/LambdaMetafactory",
    "java/lang/runtime/ObjectMethods", "java/lang/runtime/SwitchBootstraps"};

// The library's fields, by the start of their class's name, that hold offsets, counts and kinds.
// The first that matches decides, and an empty name matches every instance field, "*" any.
struct ListedField {
  std::string_view holder;
  std::string_view name;
  Storable storable = Storable::kValue;
};
constexpr ListedField kListedFields[] = {
    {"java/lang/invoke/BoundMethodHandle$Species", "", Storable::kIdentity},  // Bound arguments.
    {"java/lang/invoke/", ""},
    {"sun/invoke/", ""},
    {"jdk/internal/foreign/layout/", ""},
    {"jdk/incubator/vector/", "*"},  // Species and operators. The lanes are in another package.
    {"java/lang/Enum", "ordinal"},
    {"java/lang/String", "coder"},
    {"java/lang/Integer$IntegerCache", "cache"},
    {"java/lang/Integer$IntegerCache", "high"},
    {"java/lang/Long$LongCache", "cache"},
    {"java/lang/Short$ShortCache", "cache"},
    {"java/lang/Byte$ByteCache", "cache"},
    {"java/lang/Character$CharacterCache", "cache"},
    {"java/util/concurrent/atomic/Atomic", "offset"},
};

// Natives of Unsafe that tell how objects are laid out.
constexpr std::string_view kLayoutQuestions[] = {"objectFieldOffset", "staticFieldOffset",
                                                 "arrayBaseOffset", "arrayIndexScale"};
// Their natives are functions of their arguments.
constexpr std::string_view kArithmeticClasses[] = {"java/lang/StrictMath", "java/lang/Double",
                                                   "java/lang/Float"};

bool StartsWithAny(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool IsAmong(std::string_view text, std::span<const std::string_view> texts) {
  return std::ranges::find(texts, text) != texts.end();
}

// Whether a generated class is named after a class that is not the library's.
bool HasUnknownHost(Bytes bytes) {
  ClassFile file;
  if (ParseClassFile(bytes, OptionsToParseAgain(), file)) return true;
  const std::string_view name = file.ClassName(file.this_class);
  const size_t host_end = name.rfind("$$");
  return host_end != std::string_view::npos &&
         FindLibraryClass(name.substr(0, host_end)) == nullptr;
}

Storable StorableOfNative(const Method& method, bool has_storable_arguments) {
  const std::string_view holder = method.holder->name->view();
  const bool is_allowed = holder == "jdk/internal/misc/Unsafe"
                              ? StartsWithAny(method.name->view(), kLayoutQuestions)
                              : has_storable_arguments && IsAmong(holder, kArithmeticClasses);
  return is_allowed && method.holder->loader() == BootLoaderData() ? Storable::kValue
                                                                   : Storable::kIdentity;
}

}  // namespace

Generator FindGenerator(Thread& self, const Class* klass) {
  const GeneratorRule* rule = nullptr;
  bool is_linking = false;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    if (frame.method->holder->loader() != BootLoaderData()) return false;
    const std::string_view holder = frame.method->holder->name->view();
    if (rule != nullptr) {
      is_linking = holder == kCallSiteLinker;
      return !is_linking && (holder == rule->name || holder.starts_with("java/lang/invoke/"));
    }
    if (StartsWithAny(holder, kDefiners)) return true;
    for (const GeneratorRule& candidate : AllImageRules().generators) {
      if (holder == candidate.name) rule = &candidate;
    }
    return rule != nullptr && rule->generator == Generator::kOfCallSites;
  });
  if (rule == nullptr || (rule->generator == Generator::kOfCallSites && !is_linking) ||
      (rule->superclass[0] != '\0' && klass->super->name->view() != rule->superclass)) {
    return Generator::kNone;
  }
  return rule->generator;
}

ClassAdmission::ClassAdmission(std::span<const Record> records) {
  for (const Record& record : records) {
    if (record.kind == RecordKind::kSource) urls_.push_back(record.fields[0]);
  }
}

const ClassSource* ClassAdmission::Open(uint32_t source) {
  if (source < kFirstSource || source >= source_count()) return nullptr;
  const auto [place, is_new] = opened_.try_emplace(source);
  if (is_new) {
    place->second = ClassSource::Open(GetLibraryOptions().java_home, urls_[source - kFirstSource]);
  }
  return place->second ? &*place->second : nullptr;
}

std::string_view ClassAdmission::UrlOf(uint32_t source) {
  if (Open(source) == nullptr) return "";
  const std::string_view url = urls_[source - kFirstSource];
  const size_t steps = StepsOfSource(url).size();
  if (steps == 1 || fruitful_.contains(source)) return url;
  // Nothing shows that the module, or the folder in the jar, exists.
  return steps == 0 ? "" : url.substr(0, url.find_first_of(kSourceSeparators) + 1);
}

std::optional<ClassAdmission::Admitted> ClassAdmission::Admit(const Record& record) {
  const auto own = static_cast<uint32_t>(record.Number(kClassSource));
  const std::string_view content = record.fields[kClassContent];
  if (own == kGeneratedSource) {
    // A host that passes for the library's may be a class that the program defined there.
    if (record.Number(kClassHost) == 0 && HasUnknownHost(AsBytes(content))) return {};
    return Admitted{std::string(content), own};
  }
  const auto is_same = [&](std::string_view bytes) {
    return HashOfContent(AsBytes(bytes), OriginIn(record)) == record.Number(kClassHash);
  };
  if (const ClassSource* source = Open(own)) {
    std::optional<std::string> bytes = source->Find(content, is_same);
    if (!bytes) bytes = source->FindVersioned(content, is_same);
    if (bytes) return Admitted{std::move(*bytes), *fruitful_.insert(own).first};
  }
  // Its jar has moved, or its loader does not say where it reads.
  for (uint32_t other = kFirstSource; other < source_count(); ++other) {
    const ClassSource* source = other != own ? Open(other) : nullptr;
    std::optional<std::string> bytes =
        source != nullptr ? source->Find(content, is_same) : std::nullopt;
    if (bytes) return Admitted{std::move(*bytes), *fruitful_.insert(other).first};
  }
  return {};
}

Storable StorableOfField(const Field& field) {
  // It tells no more than the profile of a branch on it.
  if (field.type == BasicType::kBoolean) return Storable::kValue;
  if (field.holder->loader() == BootLoaderData()) {
    for (const ListedField& listed : kListedFields) {
      if (field.holder->name->view().starts_with(listed.holder) &&
          (listed.name.empty() ? !field.is_static()
                               : listed.name == "*" || listed.name == field.name->view())) {
        return listed.storable;
      }
    }
  }
  const std::string_view type = field.descriptor->view();
  if (!field.is_static() || (type[0] == 'L' && type != "Ljava/lang/String;")) {
    return Storable::kIdentity;
  }
  return AnalyzeInitializer(field, StorableOfNative);
}

Storable StorableOfConstant(const Class& from, uint16_t index) {
  return from.pool.tag(index) == ConstantTag::kString ? Storable::kContents : Storable::kIdentity;
}

Storable StorableOfAppendix(const Method& from, int bci) {
  const Instruction site(from.code->bytes(), bci);
  if (site.raw_op() != Op::kInvokedynamic) return Storable::kIdentity;
  const ConstantPool& pool = from.version()->pool;
  const uint8_t* entry =
      FindAttribute(from.version()->attributes, AttributeKind::kBootstrapMethods).data() + 2;
  for (int i = 0; i < pool.first_index(site.pool_index()); ++i) entry += 4 + 2 * ReadU2(entry + 2);
  for (int i = 0; i < ReadU2(entry + 2); ++i) {
    if (pool.tag(ReadU2(entry + 4 + 2 * i)) == ConstantTag::kDynamic) return Storable::kIdentity;
  }
  const Symbol* bootstrap = pool.text(pool.first_index(pool.second_index(ReadU2(entry))));
  return IsAmong(bootstrap->view(), kPureBootstraps) ? Storable::kContents : Storable::kIdentity;
}

}  // namespace siphon
