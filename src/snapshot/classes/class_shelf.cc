#include "snapshot/classes/class_shelf.h"

#include <algorithm>
#include <unordered_map>

#include "base/virtual_memory.h"
#include "metaspace/intrinsics.h"
#include "runtime/loading/class_definition.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "snapshot/admission.h"
#include "snapshot/classes/class_content.h"
#include "snapshot/classes/class_recorder.h"
#include "snapshot/classes/library_classes.h"

namespace siphon {
namespace {

constexpr int kDeepestHierarchy = 64;
// The class files are read once, to compare them, so no more of them than this stays resident.
constexpr size_t kMostResidentFiles = 256 * kKiB;

SIPHON_STATE Shelf shelf;
constinit int64_t revived_count = 0;
constinit size_t compared_bytes = 0;

uint32_t KeyOf(uint64_t content_hash) { return static_cast<uint32_t>(content_hash) | 1; }

// Revival replaces the first constant and the class's name, but nothing else that came from them.
bool CanBeRenamed(const ClassFile& file) {
  const auto has_first_name = [](const ClassFile::Member& member) {
    return member.name_index == 1;
  };
  return file.ClassName(file.this_class) == file.Utf8(1) &&
         std::ranges::none_of(file.fields, has_first_name) &&
         std::ranges::none_of(file.methods, has_first_name);
}

// Which methods it overrides depends on these. Empty if the hierarchy is too deep to say.
std::optional<uint64_t> PackagePeers(const Class* super, const Package* package) {
  uint64_t peers = 0;
  for (int depth = 0; super != nullptr; super = super->super, ++depth) {
    if (depth == kDeepestHierarchy) return {};
    if (super->package == package) peers |= uint64_t{1} << depth;
  }
  return peers;
}

bool HasContent(const CachedClass& cached, Bytes bytes, ClassOrigin origin) {
  const bool is_same = cached.origin == origin && IsSameContent(cached.bytes.span(), bytes, origin);
  const size_t before = FetchAdd(compared_bytes, bytes.size());
  if (before % kMostResidentFiles + bytes.size() >= kMostResidentFiles) {
    UnloadFilePages(reinterpret_cast<uintptr_t>(shelf.files.begin()), shelf.files.size());
  }
  return is_same;
}

class Shelver {
 public:
  explicit Shelver(std::span<const Record> records) : admission_(records) {}

  // False if it has to wait for a supertype or its host.
  bool TryToAdd(const Record& record) {
    for (size_t field = kClassHost; field < record.fields.size(); ++field) {
      if (record.Number(field) != 0 && !by_id_.contains(record.Number(field))) return false;
    }
    if (!by_id_.contains(record.Number(kClassId)) && !Add(record)) TurnAway(record);
    return true;
  }

  void TurnAway(const Record& record) { ++turned_away_[record.Number(kClassSource)]; }

  void AddVerification(const Record& record) {
    const auto found = by_id_.find(record.Number(0));
    if (found == by_id_.end() || found->second->is_verified) return;
    found->second->transcript = Copy<char>(owner_.arena, record.fields[1]);
    found->second->is_verified = true;
  }

  void Finish() {
    shelf.in_order = Copy<Ptr32<CachedClass>>(cold_arena_, in_order_);
    shelf.files = Copy<uint8_t>(cold_arena_, files_);
    uint8_t* next = shelf.files.begin();
    for (CachedClass* cached : in_order_) {
      cached->bytes.items = next;
      next += cached->bytes.size();
    }
    shelf.sources = cold_arena_.NewArray<Shelf::Source>(admission_.source_count());
    for (uint32_t source = 0; source < shelf.sources.size(); ++source) {
      shelf.sources[source] = {Copy<char>(cold_arena_, admission_.UrlOf(source)),
                               turned_away_[source]};
    }
    owner_.arena.Disown();
    cold_arena_.Disown();
  }

 private:
  template <typename T>
  static Array32<T> Copy(Arena& arena, const auto& items) {
    const Array32<T> copy = arena.NewArray<T>(items.size());
    std::copy(items.begin(), items.end(), copy.begin());
    return copy;
  }

  bool Add(const Record& record) {
    if (files_.size() > kMostShelvedBytes) return false;
    // Nothing of a class may be interned before this.
    const std::optional<ClassAdmission::Admitted> admitted = admission_.Admit(record);
    if (!admitted) return false;
    const Bytes bytes = AsBytes(admitted->bytes);
    const ClassOrigin origin = OriginIn(record);
    ClassFile file;
    if (ParseClassFile(bytes, OptionsToParseAgain(), file) || file.super_class == 0 ||
        (!LambdaNameIn(bytes, origin).empty() && !CanBeRenamed(file))) {
      return false;
    }
    ClassPlan plan{file, Intern(file.ClassName(file.this_class)), &owner_};
    plan.is_hidden = origin.is_hidden;
    plan.may_use_vm_annotations = origin.may_use_vm_annotations;
    size_t field = kClassSupertypes;
    for (const uint16_t index : file.interfaces) {
      plan.interfaces.push_back(Supertype(record.Number(field++), file.ClassName(index)));
      if (plan.interfaces.back() == nullptr) return false;
    }
    plan.super = Supertype(record.Number(field), file.ClassName(file.super_class));
    plan.package = PackageOf(plan.name, origin);
    const std::optional<uint64_t> peers = PackagePeers(plan.super, plan.package);
    if (plan.super == nullptr || !peers) return false;

    auto* cached = owner_.arena.New<CachedClass>();
    cached->content_hash = HashOfContent(bytes, origin);
    cached->declared_name = plan.name;
    cached->origin = origin;
    cached->host_id = record.Number(kClassHost);
    cached->source = admitted->source;
    cached->package_peers = *peers;
    cached->bytes.count = bytes.size();
    cached->klass = BuildClass(plan);
    if (origin.is_boot && !origin.is_hidden) IdentifyIntrinsics(*cached->klass);
    cached->klass->is_absent = true;
    cached->klass->details->cached = cached;
    cached->klass->details->cache_id = record.Number(kClassId);
    cached->next = ShelvedWithHash(cached->content_hash);
    shelf.by_hash.Put(owner_.arena, KeyOf(cached->content_hash), Address32(cached));
    files_ += admitted->bytes;
    by_id_[record.Number(kClassId)] = cached;
    in_order_.push_back(cached);
    return true;
  }

  Class* Supertype(uint64_t id, std::string_view name) const {
    return id == 0 ? FindLibraryClass(name) : by_id_.at(id)->klass.get();
  }

  // It supposes that one loader has the whole package. Revival checks that.
  Package* PackageOf(const Symbol* class_name, ClassOrigin origin) {
    const std::string_view name = PackageNameOf(class_name->view());
    if (Package* real = origin.is_boot ? FindPackage(BootLoaderData(), name) : nullptr) return real;
    Package*& package = packages_[Intern(name)];
    if (package == nullptr) package = cold_arena_.New<Package>();
    return package;
  }

  ClassAdmission admission_;
  // On no list, so that nothing finds its classes.
  LoaderData& owner_ = *new (AllocateTable(sizeof(LoaderData))) LoaderData();
  Arena cold_arena_;
  std::string files_;
  std::unordered_map<uint64_t, CachedClass*> by_id_;
  std::unordered_map<uint64_t, uint32_t> turned_away_;  // By source.
  std::unordered_map<const Symbol*, Package*> packages_;
  std::vector<CachedClass*> in_order_;
};

}  // namespace

const Shelf& GetShelf() { return shelf; }
int64_t RevivedClassCount() { return LoadAcquire(revived_count); }

void ShelveClasses(std::span<const Record> records) {
  Shelver shelver(records);
  std::vector<const Record*> waiting;
  for (const Record& record : records) {
    if (record.kind == RecordKind::kClass) waiting.push_back(&record);
  }
  while (std::erase_if(waiting, [&](const Record* record) { return shelver.TryToAdd(*record); })) {
  }
  for (const Record* record : waiting) shelver.TurnAway(*record);
  for (const Record& record : records) {
    if (record.kind == RecordKind::kVerification) shelver.AddVerification(record);
  }
  shelver.Finish();
}

void ForEachShelvedClass(FunctionRef<void(Class&)> visit) {
  for (const CachedClass* cached : shelf.in_order) visit(*cached->klass);
}

CachedClass* ShelvedWithHash(uint64_t content_hash) {
  return FromAddress32<CachedClass>(shelf.by_hash.Get(KeyOf(content_hash)));
}

CachedClass* FindCachedClass(uint64_t content_hash, Bytes bytes, ClassOrigin origin) {
  if (content_hash == 0) return nullptr;
  for (CachedClass* cached = ShelvedWithHash(content_hash); cached != nullptr;
       cached = cached->next) {
    if (cached->content_hash == content_hash && !LoadAcquire(cached->is_taken) &&
        HasContent(*cached, bytes, origin)) {
      return cached;
    }
  }
  return nullptr;
}

Class* ReviveClass(CachedClass& cached, const ClassPlan& plan, const ClassDefinition& definition) {
  Class* klass = cached.klass;
  bool is_taken = false;
  if (klass->super != plan.super ||
      !std::equal(plan.interfaces.begin(), plan.interfaces.end(), klass->interfaces.begin()) ||
      PackagePeers(plan.super, plan.package) != cached.package_peers ||
      !CompareAndSwap(cached.is_taken, is_taken, true)) {
    return nullptr;
  }
  klass->owner = plan.owner;
  klass->package = plan.package;
  if (plan.is_hidden && plan.name != cached.declared_name) {
    klass->name = NameInPlan(plan, klass);
  }
  if (const std::string_view name = LambdaNameIn(definition.bytes, cached.origin); !name.empty()) {
    const_cast<uint32_t&>(klass->pool.entries[1]) = Address32(Intern(name));
  }
  if (cached.source != kGeneratedSource) cached.source = NumberOfSource(definition, cached.origin);
  FetchAdd(revived_count, int64_t{1});
  return klass;
}

}  // namespace siphon
