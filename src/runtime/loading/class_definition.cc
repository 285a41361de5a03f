#include "runtime/loading/class_definition.h"

#include <algorithm>

#include "base/flag_table.h"
#include "base/flags.h"
#include "base/log.h"
#include "classfile/descriptor.h"
#include "metaspace/held_symbol.h"
#include "releases/release.h"
#include "runtime/linking/access.h"
#include "runtime/loading/class_builder.h"
#include "runtime/loading/class_cache.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/class_list.h"
#include "runtime/loading/core_layout.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/modules.h"
#include "runtime/loading/supertype_checks.h"
#include "runtime/loading/unloading.h"
#include "runtime/objects/collection.h"
#include "runtime/redefinition/class_files.h"
#include "runtime/redefinition/load_hooks.h"
#include "runtime/runtime_support.h"
#include "thread/monitors.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

constexpr size_t kHiddenSuffixLength = std::string_view("+0x0123456789abcdef").size();

bool preview_is_enabled = false;

// A class whose supertypes this thread is loading.
class Derivation {
 public:
  Derivation(const Symbol* name, const LoaderData* loader) : name_(name), loader_(loader) {
    innermost = this;
  }
  ~Derivation() { innermost = outer_; }
  Derivation(const Derivation&) = delete;

  bool IsCircular() const {
    for (const Derivation* other = outer_; other != nullptr; other = other->outer_) {
      if (other->name_ == name_ && other->loader_ == loader_) return true;
    }
    return false;
  }

 private:
  static inline constinit thread_local const Derivation* innermost = nullptr;
  const Symbol* name_;
  const LoaderData* loader_;
  const Derivation* outer_ = innermost;
};

// The sole right to define a name in a loader, which other threads wait for. It is taken after the
// supertypes are loaded, so no loader's code runs while it is held.
class NameClaim {
 public:
  NameClaim(Thread& self, const Symbol* name, const LoaderData* loader)
      : thread_(&self), name_(name), loader_(loader) {
    while (!TryToClaim()) {
      const BlockedScope blocked(self);
      const MutexLock guard(lock);
      while (IsTaken()) released.Wait(lock);
    }
  }
  ~NameClaim() {
    const MutexLock guard(lock);
    NameClaim** link = &first;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    released.NotifyAll();
  }
  NameClaim(const NameClaim&) = delete;

 private:
  bool IsTaken() const REQUIRES(lock) {
    for (const NameClaim* other = first; other != nullptr; other = other->next_) {
      if (other->name_ == name_ && other->loader_ == loader_) return other->thread_ != thread_;
    }
    return false;
  }
  bool TryToClaim() {
    const MutexLock guard(lock);
    if (IsTaken()) return false;
    next_ = first;
    first = this;
    return true;
  }

  static inline constinit Mutex<LockRank::kNameClaims> lock;
  static inline constinit Condition released;
  static inline constinit NameClaim* first GUARDED_BY(lock) = nullptr;
  const Thread* thread_;
  const Symbol* name_;
  const LoaderData* loader_;
  NameClaim* next_ GUARDED_BY(lock) = nullptr;
};

class Definer {
 public:
  Definer(Thread& self, const ClassDefinition& definition)
      : self_(self), definition_(definition), loader_(DataOfLoader(definition.loader.get())) {}

  ThrowOr<Class*> Define(bool is_from_boot_path) {
    Class* klass = TRY(DefineOrFind(is_from_boot_path));
    if (klass == created_) vm_events.class_loaded.Post(self_, klass);
    return klass;
  }

 private:
  ThrowOr<Class*> DefineOrFind(bool is_from_boot_path) {
    const bool has_content_key = is_from_boot_path
                                     ? !class_cache->is_library_source(definition_.source)
                                     : definition_.name != nullptr || !definition_.is_hidden;
    if (has_content_key && !definition_.is_transformed) {
      content_hash_ = class_cache->content_hash(definition_.bytes, origin());
    }
    cached_ = class_cache->find_cached_class(content_hash_, definition_.bytes, origin());
    if (cached_ == nullptr) TRY(Parse());
    TRY(CheckName());
    TRY(LoadSupertypes());
    // The metadata of a class takes about as much room as its file. The library's own classes may
    // pass the limit: they are finite, and a program needs some of them to recover.
    if (!is_from_boot_path) UnloadIfTextsPileUp(self_);
    if (!is_from_boot_path) TRY(EnsureMetaspace(self_, definition_.bytes.size()));
    if (definition_.is_hidden) return DefineHidden();

    const NameClaim claim(self_, plan_.name, loader_);
    if (Class* existing = FindLoadedClass(plan_.name, loader_)) {
      if (is_from_boot_path || MayDefineTwice()) return existing;
      return ThrowDuplicateDefinition(self_, loader_, existing);
    }
    if (is_boot()) plan_.core_id = IdentifyCoreClass(plan_.name->view());
    Class* klass = TRY(Create(loader_));
    if (plan_.core_id) {
      NoteCoreFields(*plan_.core_id, klass);
      StoreRelease(core.classes[static_cast<int>(*plan_.core_id)], Ptr32(klass));
    }
    if (!RecordLoadedClass(self_, loader_, klass).threw()) return klass;
    NoteRefusal();
    return Thrown{};
  }

  bool is_boot() const { return loader_ == BootLoaderData(); }
  bool MayDefineTwice() const {
    return IsInertFlagOn("AllowParallelDefineClass") && LockOfLoader(definition_.loader).is_null();
  }
  bool is_untrusted() const { return is_boot() ? flags.verify_local : flags.verify_remote; }

  ClassOrigin origin() const {
    return {is_boot(), definition_.is_hidden,
            definition_.may_use_vm_annotations || IsPrivilegedLoader(loader_), is_untrusted(),
            preview_is_enabled};
  }

  ThrowOr<void> Parse() {
    const Symbol* expected = definition_.name;
    const ParseOptions options = {.expected_name = expected != nullptr ? expected->view() : "",
                                  .trusted = !is_untrusted(),
                                  .enable_preview = preview_is_enabled,
                                  .newest_version = LinkedRelease().newest_class_file};
    return ThrowIfRefused(self_, ParseClassFile(definition_.bytes, options, file_));
  }

  ThrowOr<void> CheckName() {
    const Symbol* expected = definition_.name;
    const std::string_view declared =
        cached_ != nullptr ? cached_->declared_name->view() : file_.ClassName(file_.this_class);
    if (expected != nullptr && expected->view() != declared && !definition_.is_hidden) {
      return self_.Throw(CoreClass::kNoClassDefFoundError, "{} (wrong name: {})", expected->view(),
                         declared);
    }
    if (expected == nullptr) declared_name_ = HeldSymbol(declared);
    plan_.name = expected != nullptr ? expected : declared_name_;
    const std::string_view name = plan_.name->view();
    if (definition_.is_hidden && name.size() + kHiddenSuffixLength > UINT16_MAX) {
      return self_.Throw(CoreClass::kNoClassDefFoundError,
                         "Class name exceeds maximum length of {}: {}", UINT16_MAX, name);
    }
    if (name.starts_with("java/") && !IsPrivilegedLoader(loader_)) {
      return self_.Throw(CoreClass::kSecurityException,
                         "Class loader (instance of): {} tried to load prohibited package name: {}",
                         DescribeLoader(loader_), DottedName(PackageNameOf(name)));
    }
    return {};
  }

  // The direct superinterfaces, and then the superclass or null.
  std::vector<HeldSymbol> SupertypeNames() const {
    std::vector<HeldSymbol> names;
    if (cached_ != nullptr) {
      for (const Class* interface : cached_->klass->interfaces)
        names.emplace_back(interface->name.get());
      names.emplace_back(cached_->klass->super->name.get());
      return names;
    }
    for (const uint16_t index : file_.interfaces) names.emplace_back(file_.ClassName(index));
    names.push_back(file_.super_class != 0 ? HeldSymbol(file_.ClassName(file_.super_class))
                                           : HeldSymbol());
    return names;
  }

  ThrowOr<Class*> LoadSupertype(const Symbol* name) {
    if (Class* loaded = FindLoadedClass(name, loader_)) return loaded;
    TRY(self_.CheckStack());
    return LoadClass(self_, name, loader_);
  }

  ThrowOr<void> LoadSupertypes() {
    const int64_t start = MonotonicNanos();
    const Derivation derivation(plan_.name, loader_);
    if (!definition_.is_hidden && derivation.IsCircular()) {
      return self_.Throw(CoreClass::kClassCircularityError, "{}", plan_.name->view());
    }
    const std::vector<HeldSymbol> names = SupertypeNames();
    for (const Symbol* name : std::span(names).first(names.size() - 1)) {
      Class* interface = plan_.interfaces.emplace_back(TRY(LoadSupertype(name)));
      if (!interface->is_interface()) {
        return self_.Throw(CoreClass::kIncompatibleClassChangeError,
                           "class {} can not implement {}, because it is not an interface ({})",
                           DottedName(plan_.name->view()), interface->ExternalName(),
                           DescribeOrigin(interface));
      }
    }
    if (names.back() != nullptr) {
      plan_.super = TRY(LoadSupertype(names.back()));
      if (plan_.super->is_interface()) {
        return self_.Throw(CoreClass::kIncompatibleClassChangeError,
                           "class {} has interface {} as super class",
                           DottedName(plan_.name->view()), plan_.super->ExternalName());
      }
    }
    start_nanos_ += MonotonicNanos() - start;  // The supertypes count their own time.
    return {};
  }

  ThrowOr<Class*> DefineHidden() {
    Class* host = nullptr;
    if (definition_.is_nestmate) host = TRY(NestHost(self_, definition_.lookup_class));
    const bool has_own_data = !definition_.lives_with_loader;
    LoaderData* owner = has_own_data ? NewLoaderData(loader_) : loader_;
    const ThrowOr<Class*> created = Create(owner);
    if (Class* klass = created.value()) {
      NewHandle(self_, MirrorOf(klass));
      klass->details->nest_host = host != nullptr ? host : klass;
      if (host != nullptr) KeepAlive(owner, host);
    }
    if (has_own_data) FetchAdd(owner->pins, -1U);
    return created;
  }

  uint32_t RefusalKey() const { return plan_.name->hash | 1; }

  void NoteRefusal() const {
    const MutexLock lock(DictionaryLock());
    loader_->tables->refused.Put(loader_->arena, RefusalKey(), RefusalKey());
    FetchAdd(loader_->tables->refusals, 1U);
  }

  bool MayBeRefused() const {
    constexpr uint32_t kRefusalsBeforeDoubtingAll = 256;
    return LoadAcquire(loader_->tables->refusals) >= kRefusalsBeforeDoubtingAll ||
           loader_->tables->refused.Get(RefusalKey()) != 0;
  }

  // A refused class stays in its loader's arena, and a program may try again without end. So later
  // attempts are first built in an arena that the next full collection frees.
  ThrowOr<void> Rehearse() {
    if (cached_ != nullptr) TRY(Parse());
    cached_ = nullptr;
    plan_.owner = NewLoaderData(loader_);
    const HeldSymbol package(PackageNameOf(plan_.name->view()));
    plan_.package = FindPackage(loader_, package->view());
    if (plan_.package == nullptr) {  // A new one would stay with the loader too.
      plan_.package = plan_.owner->arena.New<Package>();
      plan_.package->name = static_cast<const Symbol*>(package);
      plan_.package->module = loader_->tables->unnamed_module;
    }
    const Class* klass = BuildClass(plan_);
    ThrowOr<void> checked = CheckSupertypes(self_, klass);
    if (!checked.threw() && !definition_.is_hidden) checked = CheckMayRecord(self_, loader_, klass);
    ReleaseSymbolsOf(*klass);
    FetchAdd(plan_.owner->pins, -1U);
    return checked;
  }

  ThrowOr<Class*> Create(LoaderData* owner) {
    plan_.is_hidden = definition_.is_hidden;
    plan_.may_use_vm_annotations = origin().may_use_vm_annotations;
    plan_.keeps_stack_maps = is_untrusted() && !definition_.is_hidden &&
                             definition_.file_to_keep.empty() &&
                             !IsLastingSource(definition_.source);
    if (owner == loader_ && MayBeRefused()) TRY(Rehearse());
    plan_.package = PackageForClass(loader_, plan_.name->view());
    plan_.owner = owner;
    Class* klass = cached_ != nullptr && !plan_.core_id
                       ? class_cache->revive_class(*cached_, plan_, definition_)
                       : nullptr;
    if (klass == nullptr) {
      if (cached_ != nullptr) TRY(Parse());
      klass = BuildClass(plan_);
      if (content_hash_ != 0) {
        class_cache->record_class(self_, klass, definition_, file_.ClassName(file_.this_class),
                                  origin(), content_hash_);
      }
    }
    if (CheckSupertypes(self_, klass).threw() ||
        CreateMirror(self_, klass, definition_.protection_domain, definition_.class_data).threw()) {
      ReleaseSymbolsOf(*klass);
      if (owner == loader_) NoteRefusal();
      return Thrown{};
    }
    if (is_untrusted() && !IsReflectionAccessor(klass))
      KeepBytesForVerification(*klass, definition_.bytes);
    if (definition_.is_transformed) klass->details->is_never_preloaded = true;
    if (!definition_.file_to_keep.empty()) KeepClassFile(klass, definition_.file_to_keep);
    if (definition_.is_transformed) HistoryOf(klass).was_transformed = true;
    AddToHierarchy(klass);
    class_cache->note_definition(klass);
    runtime_support->hierarchy_changed(self_, klass);
    CountLoadedClass(MetadataSize(*klass), MonotonicNanos() - start_nanos_);
    AddToClassList(*klass);
    LOG(kClassLoad, kInfo, "{} source: {}", klass->ExternalName(), Source());
    return created_ = klass;
  }

  std::string Source() const {
    if (definition_.source != nullptr) return definition_.source;
    if (definition_.lookup_class != nullptr) return definition_.lookup_class->ExternalName();
    return "__JVM_DefineClass__";
  }

  Thread& self_;
  const ClassDefinition& definition_;
  LoaderData* loader_;
  int64_t start_nanos_ = MonotonicNanos();
  uint64_t content_hash_ = 0;
  CachedClass* cached_ = nullptr;  // While there is one, `file_` may be empty.
  Class* created_ = nullptr;
  HeldSymbol declared_name_;
  ClassFile file_;
  ClassPlan plan_{file_};
};

ThrowOr<Class*> TransformAndDefine(Thread& self, const ClassDefinition& given,
                                   bool is_from_boot_path) {
  if (!HasLoadHooks() || given.is_hidden) return Definer(self, given).Define(is_from_boot_path);
  Transformation transformation(given.name, given.loader, given.protection_domain, given.bytes);
  transformation.Run(self);
  ClassDefinition definition = given;
  definition.bytes = transformation.bytes();
  definition.is_transformed = transformation.has_changed();
  const bool may_be_lost =
      load_hooks.each_time.has_listeners() && !is_from_boot_path && !IsLastingSource(given.source);
  if (definition.is_transformed || may_be_lost)
    definition.file_to_keep = transformation.repeatable_start();
  return Definer(self, definition).Define(is_from_boot_path);
}

}  // namespace

void EnablePreviewClasses() { preview_is_enabled = true; }
bool ArePreviewClassesEnabled() { return preview_is_enabled; }

ParseOptions OptionsToParseAgain() {
  return {
      .trusted = true, .enable_preview = true, .newest_version = LinkedRelease().newest_class_file};
}

ThrowOr<void> ThrowIfRefused(Thread& self, const ClassError& error) {
  switch (error.kind) {
    case ClassError::kNone:
      return {};
    case ClassError::kClassFormat:
      return self.Throw(CoreClass::kClassFormatError, "{}", error.message);
    case ClassError::kUnsupportedClassVersion:
      return self.Throw(CoreClass::kUnsupportedClassVersionError, "{}", error.message);
    case ClassError::kNoClassDefFound:
      return self.Throw(CoreClass::kNoClassDefFoundError, "{}", error.message);
    case ClassError::kVerify:
      return self.Throw(CoreClass::kVerifyError, "{}", error.message);
    case ClassError::kPending:
      return Thrown{};
  }
  UNREACHABLE();
}

Handle<> LockOfLoader(Handle<> loader) {
  if (loader.is_null()) return {};
  static const bool always_locks = IsInertFlagOn("AlwaysLockClassLoader");
  const bool is_parallel = loader->GetReference(core.offsets.loader_parallel_lock_map) != nullptr;
  return is_parallel && !always_locks ? Handle<>() : loader;
}

ThrowOr<Class*> DefineBootClass(Thread& self, const ClassDefinition& definition) {
  return TransformAndDefine(self, definition, /*is_from_boot_path=*/true);
}

ThrowOr<Class*> DefineClass(Thread& self, const ClassDefinition& definition) {
  std::optional<ObjectLock> lock;
  const Handle<> monitor = LockOfLoader(definition.loader);
  if (!monitor.is_null() && !definition.is_hidden) lock.emplace(self, monitor);
  return TransformAndDefine(self, definition, /*is_from_boot_path=*/false);
}

}  // namespace siphon
