#include "snapshot/classes/library_classes.h"

#include <algorithm>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "classfile/descriptor.h"
#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/tiers.h"
#include "jdk/library_objects.h"
#include "metaspace/attributes.h"
#include "runtime/calls.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/boot_class_path.h"
#include "runtime/loading/class_cache.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "snapshot/boot/optional_steps.h"
#include "snapshot/saving.h"

namespace siphon {
namespace {

SIPHON_STATE int64_t library_class_count = 0;
constinit bool is_java_base_only = false;
constinit bool is_library_closed = false;

// Of the built-in loader that has the package in a named module. Null if none has.
const Package* FindLibraryPackage(std::string_view class_name) {
  static constinit LoaderData* loaders[3] = {};
  if (loaders[0] == nullptr) {
    LoaderData** next = loaders;
    ForEachLoaderData([&](LoaderData& data) {
      if (data.is_builtin && data.loader == &data && next != std::end(loaders)) *next++ = &data;
    });
  }
  for (const LoaderData* loader : loaders) {
    const Package* package =
        loader != nullptr ? FindPackage(loader, PackageNameOf(class_name)) : nullptr;
    if (package != nullptr && package->module->is_named()) return package;
  }
  return nullptr;
}

// As BuiltinClassLoader would, but without its reader of the module image, which maps a file.
ThrowOr<void> DefineInModule(Thread& self, const Symbol* name, const Module* module) {
  const std::optional<std::string> file = ReadImageClass(module->name->view(), name->view());
  if (!file) return {};
  HandleScope scope(self);
  const Handle<Array> bytes =
      scope.New(TRY(NewPrimitiveArray(self, BasicType::kByte, static_cast<int32_t>(file->size()))));
  std::copy(file->begin(), file->end(), bytes->data<char>(NoGcScope()));
  const Handle<> dotted = scope.New(TRY(NewString(self, DottedName(name->view()))));
  const Handle<> loader = scope.New(LoaderOf(module->loader));
  const Value loaded_module =
      TRY(CallVirtual(self, "findLoadedModule",
                      "(Ljava/lang/String;)Ljdk/internal/loader/BuiltinClassLoader$LoadedModule;",
                      {loader, dotted}));
  if (loaded_module.as_object() == nullptr) return {};
  const Handle<> url = scope.New(
      TRY(CallVirtual(self, "codeSourceURL", "()Ljava/net/URL;", {loaded_module})).as_object());
  Class* source_type = TRY(LoadBootClass(self, "java/security/CodeSource"));
  Ref<> source = TRY(
      Construct(self, source_type, "(Ljava/net/URL;[Ljava/security/CodeSigner;)V", {url, nullptr}));
  TRY(CallVirtual(self, "defineClass",
                  "(Ljava/lang/String;[BIILjava/security/CodeSource;)Ljava/lang/Class;",
                  {loader, dotted, bytes, 0, bytes->length, source}));
  return {};
}

ThrowOr<void> Load(Thread& self, std::string_view text) {
  const Package* package = is_java_base_only ? nullptr : FindLibraryPackage(text);
  if (!is_java_base_only && package == nullptr) return {};
  // A program can define a class in a package of the library's, and its name may not be stored.
  const std::string_view module = package != nullptr ? package->module->name->view() : "java.base";
  if (FindSymbol(text) == nullptr && !ReadImageClass(module, text)) return {};
  const Symbol* name = Intern(text);
  if (package != nullptr) {
    if (FindLibraryClass(name) != nullptr) return {};
    if (package->module->loader != BootLoaderData())
      return DefineInModule(self, name, package->module);
  }
  TRY(LoadClassOrNull(self, name, BootLoaderData()));
  return {};
}

// Lambdas and string concatenation, whose linking runs nothing but java.lang.invoke.
bool HasInertBootstrap(const ConstantPool& pool, const Class* klass, uint16_t index) {
  const uint8_t* entry =
      FindAttribute(klass->attributes, AttributeKind::kBootstrapMethods).data() + 2;
  for (int i = 0; i < pool.first_index(index); ++i) entry += 4 + 2 * ReadU2(entry + 2);
  const std::string_view factory =
      pool.text(pool.first_index(pool.second_index(ReadU2(entry))))->view();
  if (factory == "java/lang/invoke/StringConcatFactory") return true;
  if (factory != "java/lang/invoke/LambdaMetafactory") return false;
  // A lambda's class is initialised, and with it the interfaces that have default methods.
  const std::string_view result = ResultDescriptor(pool.member_descriptor(index)->view());
  const Class* interface = FindLibraryClass(Intern(result.substr(1, result.size() - 2)));
  if (interface == nullptr) return false;
  bool is_inert = interface->FindDeclaredMethod("<clinit>", "()V") == nullptr;
  ForEachSuperinterface(interface, [&](const Class* super) {
    is_inert &= super->FindDeclaredMethod("<clinit>", "()V") == nullptr;
  });
  return is_inert;
}

// Resolves the references to classes that are loaded, so that code is compiled against them.
void ResolveKnownClasses(Thread& self, Class* klass) {
  const ConstantPool& pool = klass->pool;
  for (uint32_t i = 1; i < pool.size; ++i) {
    if (pool.tag(i) != ConstantTag::kClass || pool.resolved_class(i) != nullptr) continue;
    const Class* target = FindLibraryClass(pool.text(i));
    if (target == nullptr ||
        (target->loader() != BootLoaderData() && target->loader() != klass->loader()))
      continue;
    // A failure would be kept, though an export that is added later might have prevented it.
    const bool is_open_to_it =
        ModuleOf(target) == ModuleOf(klass) || (Reads(ModuleOf(klass), ModuleOf(target)) &&
                                                IsExportedTo(target->package, ModuleOf(klass)));
    if (is_open_to_it && (target->Is(kAccPublic) || target->package == klass->package) &&
        ResolveClass(self, klass, i).threw()) {
      self.TakeException();
    }
  }
}

void DescribeMethods(std::string& recipe, const Class& klass) {
  const bool has_sites = !FindAttribute(klass.attributes, AttributeKind::kBootstrapMethods).empty();
  for (uint64_t index = 0; index < klass.methods.size(); ++index) {
    Method& method = klass.methods[index];
    if (method.state == nullptr || method.code == nullptr) continue;
    if (method.state->baseline != nullptr || method.state->optimized != nullptr) {
      AppendRecord(recipe, {RecordKind::kHotMethod, {klass.name->view(), AsField(index)}});
    }
    // The program's exit waits for this, and few methods are worth decoding.
    const auto opcode = static_cast<uint8_t>(Op::kInvokedynamic);
    if (!has_sites || std::memchr(method.code->bytes(), opcode, method.code->length) == nullptr) {
      continue;
    }
    for (uint64_t bci = 0; bci < method.code->length;) {
      const Instruction instruction(method.code->bytes(), static_cast<int>(bci));
      if (instruction.raw_op() == Op::kInvokedynamic &&
          PeekCall(&method, instruction.bci()).method != nullptr) {
        AppendRecord(recipe,
                     {RecordKind::kCallSite, {klass.name->view(), AsField(index), AsField(bci)}});
      }
      bci = instruction.next_bci();
    }
  }
}

void ForEachRecord(Thread& self, std::span<const Record> records, RecordKind kind,
                   FunctionRef<ThrowOr<void>(const Record&, Class*)> step) {
  for (const Record& record : records) {
    if (record.kind != kind) continue;
    RunOptionalStep(kind == RecordKind::kCallSite ? Stage::kCallSites : Stage::kLoading, [&] {
      const HandleScope scope(self);
      Class* klass = FindLibraryClass(record.fields[0]);
      if (klass != nullptr && step(record, klass).threw()) self.TakeException();
    });
  }
}

// A class that the library generated may have other methods here than it had in the run.
Method* MethodOf(const Record& record, const Class* klass) {
  const uint64_t index = record.Number(1);
  const bool exists = klass->state != ClassState::kLoaded && index < klass->methods.size();
  return exists && klass->methods[index].code != nullptr ? &klass->methods[index] : nullptr;
}

}  // namespace

void LimitLibraryToJavaBase() { is_java_base_only = true; }

void CloseLibrary() { StoreRelease(is_library_closed, true); }
bool IsLibraryClosed() { return LoadAcquire(is_library_closed); }

bool IsLibrarySource(std::string_view source) {
  return !IsLibraryClosed() && (!is_java_base_only || source == "jrt:/java.base");
}

bool IsLibraryClass(const Class* klass) {
  if (!klass->loader()->is_builtin || klass->is_array() || klass->Has(Class::kHidden) ||
      klass->details->cache_id != 0 || klass->details->is_never_preloaded) {
    return false;
  }
  const Module* module = ModuleOf(klass);
  if (is_java_base_only) return module == JavaBase();
  return module->is_named() && (klass->loader() == BootLoaderData() || module->location != nullptr);
}

void NoteDefinition(Class* klass) {
  StoreRelease(klass->is_absent, false);
  if (IsLibraryClosed()) klass->details->is_never_preloaded = true;
  NoteLearntClass();
  if (!IsLibraryClass(klass)) return;
  FetchAdd(library_class_count, int64_t{1});
  if (flags.build_image == nullptr)
    LOG(kCache, kDebug, "{} is not in the image", klass->name->view());
}

int64_t LibraryClassCount() { return LoadAcquire(library_class_count); }

Class* FindLibraryClass(const Symbol* name) {
  const Package* package = FindLibraryPackage(name->view());
  return package != nullptr ? FindLoadedClass(name, package->module->loader) : nullptr;
}

Class* FindLibraryClass(std::string_view name) {
  const Symbol* known = FindSymbol(name);
  return known != nullptr ? FindLibraryClass(known) : nullptr;
}

void DescribeLibraryClasses(std::string& recipe) {
  std::vector<const Class*> classes;
  ForEachClass([&](const Class& klass) {
    if (IsLibraryClass(&klass)) classes.push_back(&klass);
  });
  const auto supertype_count = [](const Class* klass) {
    int count = 0;
    for (const Class* super = klass; super != nullptr; super = super->super) ++count;
    ForEachSuperinterface(klass, [&](const Class* /*interface*/) { ++count; });
    return count;
  };
  std::vector<std::pair<int, const Class*>> ordered;
  for (const Class* klass : classes) ordered.emplace_back(supertype_count(klass), klass);
  std::sort(ordered.begin(), ordered.end());
  for (const auto& [count, klass] : ordered) {
    const uint64_t is_linked = klass->state != ClassState::kLoaded ? 1 : 0;
    AppendRecord(recipe, {RecordKind::kLibraryClass, {klass->name->view(), AsField(is_linked)}});
    DescribeMethods(recipe, *klass);
  }
}

void DescribeCalledMethods(std::string& recipe) {
  ForEachClass([&](const Class& klass) {
    if (!IsLibraryClass(&klass)) return;
    for (uint64_t index = 0; index < klass.methods.size(); ++index) {
      if (klass.methods[index].state == nullptr) continue;
      AppendRecord(recipe, {RecordKind::kCalledMethod, {klass.name->view(), AsField(index)}});
    }
  });
}

void PrepareLibraryClasses(Thread& self, std::span<const Record> records) {
  for (const Record& record : records) {
    if (record.kind != RecordKind::kLibraryClass) continue;
    RunOptionalStep(Stage::kLoading, [&] {
      if (Load(self, record.fields[0]).threw()) self.TakeException();
    });
  }
  ForEachRecord(self, records, RecordKind::kLibraryClass,
                [&](const Record& record, Class* klass) -> ThrowOr<void> {
                  if (record.Number(1) == 0) return {};
                  TRY(LinkClass(self, klass));
                  ResolveKnownClasses(self, klass);
                  return {};
                });
}

void LinkLibraryCallSites(Thread& self, std::span<const Record> records) {
  ForEachRecord(self, records, RecordKind::kCallSite,
                [&](const Record& record, Class* klass) -> ThrowOr<void> {
                  Method* method = MethodOf(record, klass);
                  if (method == nullptr) return {};
                  const Instruction site(method->code->bytes(), static_cast<int>(record.Number(2)));
                  if (HasInertBootstrap(klass->pool, klass, site.pool_index()))
                    TRY(ResolveCall(self, method, site.bci()));
                  return {};
                });
}

void PrepareCalledMethods(std::span<const Record> records) {
  for (const Record& record : records) {
    if (record.kind != RecordKind::kCalledMethod) continue;
    const Class* klass = FindLibraryClass(record.fields[0]);
    Method* method = klass != nullptr ? MethodOf(record, klass) : nullptr;
    if (method == nullptr) continue;
    StateOf(*method);
    for (int bci = 0; bci < method->code->length;) {
      const Instruction instruction(method->code->bytes(), bci);
      const Op op = instruction.raw_op();
      if (op >= Op::kGetstatic && op <= Op::kPutfield)
        PeekField(method, instruction.pool_index(), op);
      if (op >= Op::kInvokevirtual && op <= Op::kInvokeinterface) PeekCall(method, bci);
      bci = instruction.next_bci();
    }
  }
}

void CompileHotMethods(Thread& self, std::span<const Record> records) {
  ForEachRecord(self, records, RecordKind::kHotMethod,
                [&](const Record& record, Class* klass) -> ThrowOr<void> {
                  if (Method* method = MethodOf(record, klass)) {
                    StateOf(*method);
                    tiers->interpreted_code_is_hot(self, *method, kEntryBci);
                  }
                  return {};
                });
}

}  // namespace siphon
