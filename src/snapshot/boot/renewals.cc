#include "snapshot/boot/renewals.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "base/log.h"
#include "base/machine.h"
#include "classfile/bytecodes.h"
#include "codegen/code_cache.h"
#include "codegen/method_state.h"
#include "heap/inspection.h"
#include "interpreter/interpreter.h"
#include "metaspace/attributes.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

constexpr std::string_view kClassPathClass = "jdk/internal/loader/URLClassPath";
constexpr std::string_view kClassPathConstructor = "(Ljava/lang/String;Z)V";

struct RenewedField {
  Ptr32<const Field> static_field;
  Ptr32<const Field> inner_field;  // Or null.
  Renewal renewal;

  const Field& field() const { return inner_field != nullptr ? *inner_field : *static_field; }
  Ref<> owner() const {
    Ref<Mirror> statics = MirrorOf(static_field->holder);
    return inner_field != nullptr ? statics->GetReference(static_field->offset) : statics;
  }
  template <typename T>
  void Set(T value) const {
    owner()->At<T>(field().offset) = value;
  }
  void SetReference(Ref<> value) const { owner()->SetReference(field().offset, value); }
};

SIPHON_STATE Array32<RenewedField> renewed_fields;

// An object that belongs to the builder's process, known in a way that does not keep it alive.
struct OldValue {
  const Field* field;
  const Class* klass;
  int32_t identity_hash;
};
std::vector<OldValue>& OldValues() {
  static auto* values = new std::vector<OldValue>;
  return *values;
}

void NoteOldValue(Thread& self, const RenewedField& renewed) {
  const Field& field = renewed.field();
  const bool is_replaced =
      renewed.renewal == Renewal::kByPhase1 || renewed.renewal == Renewal::kClassPath;
  if (!is_replaced || field.type != BasicType::kReference) return;
  Ref<> value = renewed.owner()->GetReference(field.offset);
  if (value != nullptr && value->klass != ClassOf(CoreClass::kString))
    OldValues().push_back({&field, value->klass, IdentityHash(self, value)});
}

bool HasClassPathConstructor() {
  const Class* type = FindInitialized(kClassPathClass);
  return type != nullptr && type->FindDeclaredMethod("<init>", kClassPathConstructor) != nullptr;
}

// Whether RenewNumbers() or RenewCopies() can fill it.
bool Fits(Renewal renewal, const Field& field) {
  const std::string_view descriptor = field.descriptor->view();
  switch (renewal) {
    case Renewal::kOnDemand:
    case Renewal::kByPhase1:
      return true;
    case Renewal::kProcessorCount:
    case Renewal::kModuleSystemReady:
      return descriptor == "I";
    case Renewal::kSalt:
      return descriptor == "J";
    case Renewal::kSaltIsEven:
    case Renewal::kInputAppends:
    case Renewal::kOutputAppends:
    case Renewal::kErrorAppends:
      return descriptor == "Z";
    case Renewal::kJavaHome:
    case Renewal::kWorkingFolder:
      return descriptor == "Ljava/lang/String;";
    case Renewal::kDefaultLocale:
      return descriptor == "Ljava/util/Locale;" &&
             field.holder->FindDeclaredMethod("initDefault", "()Ljava/util/Locale;") != nullptr;
    case Renewal::kClassPath:
      return descriptor == "Ljdk/internal/loader/URLClassPath;" && HasClassPathConstructor();
  }
  UNREACHABLE();
}

std::optional<RenewedField> FindField(const Class* holder, const RenewalRule& rule) {
  const Field* outer = holder->FindDeclaredField(rule.static_field);
  if (outer == nullptr || !outer->is_static()) return {};
  RenewedField found{outer, nullptr, rule.renewal};
  if (rule.inner_field[0] != '\0') {
    if (outer->type != BasicType::kReference) return {};
    Ref<> object = MirrorOf(holder)->GetReference(outer->offset);
    if (object == nullptr) return {};
    for (const Class* type = object->klass; type != nullptr && found.inner_field == nullptr;
         type = type->super) {
      found.inner_field = type->FindDeclaredField(rule.inner_field);
    }
    if (found.inner_field == nullptr || found.inner_field->is_static()) return {};
  }
  if (!Fits(rule.renewal, found.field())) return {};
  return found;
}

void Empty(Ref<> owner, const Field& field) {
  if (field.type == BasicType::kReference) return owner->SetReference(field.offset, nullptr);
  std::memset(&owner->At<uint8_t>(field.offset), 0, size_t{1} << SizeShift(field.type));
}

bool HasInitializedSubclass(const Class* klass) {
  bool has_one = false;
  ForEachClass(
      [&](const Class& other) { has_one |= other.super == klass && other.is_initialized(); });
  return has_one;
}

// Whether an instruction of the method initialises `klass` (JVMS 5.5), and has been resolved.
bool Initializes(Method& method, const Class* klass) {
  for (int bci = 0; bci < method.code->length;) {
    const Instruction instruction(method.code->bytes(), bci);
    bci = instruction.next_bci();
    const Op op = instruction.raw_op();
    const bool names_member =
        op == Op::kGetstatic || op == Op::kPutstatic || op == Op::kInvokestatic;
    if (op != Op::kNew && !names_member) continue;
    const ConstantPool& pool = method.holder->pool;
    const uint16_t index = instruction.pool_index();
    if (pool.resolved_class(names_member ? pool.first_index(index) : index) == klass) return true;
  }
  return false;
}

// Code leaves out the check for a class that it has found initialised. The class's own code can
// stay as it is, since it is reached only through that of others.
void RestoreInitializationChecks(const Class* klass) {
  ForEachClass([&](const Class& user) {
    if (&user == klass) return;
    for (Method& method : user.methods) {
      if (method.state == nullptr || method.code == nullptr || !Initializes(method, klass))
        continue;
      if (method.state->baseline != nullptr) RetireCode(*method.state->baseline);
      TranslateBytecode(*method.state);
    }
  });
}

ThrowOr<Ref<String>> Property(Thread& self, std::string_view key) {
  Ref<String> name = TRY(NewString(self, key));
  return TRY(CallStatic(self, CoreClass::kSystem, "getProperty",
                        "(Ljava/lang/String;)Ljava/lang/String;", {name}))
      .as_object<String>();
}

// By the rule of ClassLoaders.<clinit>: an empty path is the working folder, unless a module runs.
ThrowOr<Ref<>> NewClassPath(Thread& self) {
  Handle<String> path = NewHandle(self, TRY(Property(self, "java.class.path")));
  if (path->length() == 0 && TRY(Property(self, "jdk.module.main")) != nullptr) path.Set(nullptr);
  return Construct(self, FindInitialized(kClassPathClass), kClassPathConstructor, {path, false});
}

bool Appends(int file) {
  const int mode = fcntl(file, F_GETFL);
  return mode != -1 && (mode & O_APPEND) != 0;
}

}  // namespace

Class* FindInitialized(std::string_view name) {
  const Symbol* symbol = FindSymbol(name);
  Class* klass = symbol != nullptr ? FindLoadedClass(symbol, BootLoaderData()) : nullptr;
  return klass != nullptr && klass->is_initialized() ? klass : nullptr;
}

std::string EmptyRenewedFields(Thread& self) {
  std::vector<RenewedField> fields;
  for (const RenewalRule& rule : AllImageRules().renewals) {
    const Class* holder = FindInitialized(rule.holder);
    if (holder == nullptr || !Applies(rule)) continue;
    const std::optional<RenewedField> found = FindField(holder, rule);
    if (!found) return fmt::format("{}.{} is not as expected", rule.holder, rule.static_field);
    NoteOldValue(self, *found);
    Empty(found->owner(), found->field());
    fields.push_back(*found);
  }
  std::ranges::stable_sort(fields, {}, &RenewedField::renewal);
  renewed_fields = BootLoaderData()->arena.NewArray<RenewedField>(fields.size());
  std::ranges::copy(fields, renewed_fields.begin());
  return {};
}

std::string FindRenewedObjects(Thread& self) {
  std::string fault;
  ForEachObject([&](Ref<> object) {
    for (const OldValue& old : OldValues()) {
      if (object->klass != old.klass || IdentityHash(self, object) != old.identity_hash) continue;
      fault = fmt::format("the library keeps what was in {}.{}", old.field->holder->name->view(),
                          old.field->name->view());
    }
  });
  return fault;
}

std::string UninitializeClasses(ImageKind kind) {
  for (const ClassRule& rule : AllImageRules().classes) {
    const bool is_again =
        rule.safety == ClassSafety::kInitializedAgain ||
        (rule.safety == ClassSafety::kOfBootLayer && kind == ImageKind::kLayerless);
    Class* klass = is_again && Applies(rule) ? FindInitialized(rule.name) : nullptr;
    if (klass == nullptr) continue;
    if (HasInitializedSubclass(klass)) return fmt::format("{} has a subclass in use", rule.name);
    for (const Field& field : klass->fields) {
      // A constant was set when the class was prepared, and the initialiser does not set it again.
      if (field.is_static() &&
          FindAttribute(field.attributes, AttributeKind::kConstantValue).empty()) {
        Empty(MirrorOf(klass), field);
      }
    }
    klass->state = ClassState::kLinked;
    RestoreInitializationChecks(klass);
    LOG(kCache, kDebug, "{} will be initialised again", rule.name);
  }
  return {};
}

void RenewNumbers() {
  const auto salt = static_cast<uint32_t>(MonotonicNanos() * 0x9e37'79b9'7f4a'7c15U >> 32);
  for (const RenewedField& field : renewed_fields) {
    if (field.renewal == Renewal::kProcessorCount) field.Set<int32_t>(AvailableProcessors());
    if (field.renewal == Renewal::kSalt) field.Set<int64_t>(salt);
    if (field.renewal == Renewal::kSaltIsEven) field.Set((salt & 1) == 0);
  }
}

ThrowOr<void> RenewCopies(Thread& self, ImageKind kind) {
  constexpr int32_t kModuleSystemReady = 2;
  const Handle<> java_home = NewHandle(self, TRY(Property(self, "java.home")));
  const Handle<> working_folder = NewHandle(self, TRY(Property(self, "user.dir")));
  for (const RenewedField& field : renewed_fields) {
    switch (field.renewal) {
      case Renewal::kModuleSystemReady:
        if (kind == ImageKind::kWhole) field.Set(kModuleSystemReady);
        break;
      case Renewal::kJavaHome:
        field.SetReference(java_home.get());
        break;
      case Renewal::kWorkingFolder:
        field.SetReference(working_folder.get());
        break;
      case Renewal::kInputAppends:
        field.Set(Appends(STDIN_FILENO));
        break;
      case Renewal::kOutputAppends:
        field.Set(Appends(STDOUT_FILENO));
        break;
      case Renewal::kErrorAppends:
        field.Set(Appends(STDERR_FILENO));
        break;
      case Renewal::kDefaultLocale:
        field.SetReference(
            TRY(CallStatic(self, field.field().holder, "initDefault", "()Ljava/util/Locale;", {}))
                .as_object());
        break;
      case Renewal::kClassPath:
        field.SetReference(TRY(NewClassPath(self)));
        break;
      default:
        break;
    }
  }
  return {};
}

}  // namespace siphon
