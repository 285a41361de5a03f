#include "snapshot/class_shelf.h"

#include <xxhash.h>

#include <algorithm>
#include <unordered_map>

#include "metaspace/map32.h"
#include "runtime/access.h"
#include "runtime/class_cache.h"
#include "runtime/class_definition.h"
#include "runtime/class_details.h"
#include "runtime/dictionary.h"
#include "runtime/modules.h"
#include "snapshot/library_classes.h"
#include "snapshot/spool.h"

namespace siphon {
namespace {

// Of class files in one image. Past half of it, those that a run did not use are dropped.
constexpr size_t kMostBytes = 96 * kMiB;
constexpr int kDeepestHierarchy = 64;
// Of one hidden class's bytes, which differ in the data that they are defined with.
constexpr uint32_t kMostHiddenCopies = 64;
// Where the first constant's text starts, if it is a Utf8.
constexpr size_t kFirstTextOffset = 13;

struct Shelf {
  Map32 by_hash;
  Array32<Ptr32<CachedClass>> in_order;
  size_t bytes = 0;
};
SIPHON_STATE Shelf shelf;

struct Recorder {
  Mutex lock;
  bool is_on = false;
  Spool records{2 * kMostBytes};
  ShelfCounts counts{};
  std::unordered_map<uint64_t, uint32_t>* hidden_copies = nullptr;  // By content hash.
};
constinit Recorder recorder;

std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

uint32_t KeyOf(uint64_t content_hash) { return static_cast<uint32_t>(content_hash) | 1; }

// The library names a lambda's class in the first constant, with a serial number. Else empty.
std::string_view LambdaNameIn(Bytes bytes) {
  if (bytes.size() < kFirstTextOffset ||
      bytes[kFirstTextOffset - 3] != static_cast<uint8_t>(ConstantTag::kUtf8)) {
    return {};
  }
  const std::string_view name =
      AsText(bytes.subspan(kFirstTextOffset)).substr(0, ReadU2(&bytes[kFirstTextOffset - 2]));
  return name.substr(0, name.find_last_not_of("0123456789") + 1).ends_with("$$Lambda$") ? name : "";
}

// Revival replaces the first constant and the class's name, but nothing else that came from them.
bool CanBeRenamed(const ClassFile& file) {
  const auto has_first_name = [](const ClassFile::Member& member) {
    return member.name_index == 1;
  };
  return file.ClassName(file.this_class) == file.Utf8(1) &&
         std::ranges::none_of(file.fields, has_first_name) &&
         std::ranges::none_of(file.methods, has_first_name);
}

uint64_t HashOf(Bytes bytes, ClassOrigin origin) {
  uint64_t hash = XXH3_64bits(&origin, sizeof origin);
  const auto add = [&](std::string_view part) {
    hash = XXH3_64bits_withSeed(part.data(), part.size(), hash);
  };
  std::string_view rest = AsText(bytes);
  if (const std::string_view name = origin.is_hidden ? LambdaNameIn(bytes) : ""; !name.empty()) {
    add(rest.substr(0, kFirstTextOffset - 2));
    add(name.substr(0, name.rfind('$')));
    rest.remove_prefix(kFirstTextOffset + name.size());
  }
  add(rest);
  return hash | 1;
}

void Write(const Record& record) {
  std::string text;
  AppendRecord(text, record);
  const MutexLock lock(recorder.lock);
  recorder.records.Append(text);
}

std::vector<uint64_t> SupertypeIds(const Class* klass) {
  std::vector<uint64_t> ids;
  for (const Class* interface : klass->interfaces) ids.push_back(interface->details->cache_id);
  ids.push_back(klass->super->details->cache_id);
  return ids;
}

void WriteClass(const Class* klass, Bytes bytes, ClassOrigin origin) {
  const std::vector<uint64_t> supertypes = SupertypeIds(klass);
  Record record{RecordKind::kClass,
                {AsField(klass->details->cache_id),
                 AsText(bytes),
                 {reinterpret_cast<const char*>(&origin), sizeof origin}}};
  for (const uint64_t& id : supertypes) record.fields.push_back(AsField(id));
  Write(record);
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

// With those of the shelf and this one.
uint32_t CountHiddenCopy(uint64_t content_hash) {
  const MutexLock lock(recorder.lock);
  if (recorder.hidden_copies == nullptr)
    recorder.hidden_copies = new std::unordered_map<uint64_t, uint32_t>();
  if (recorder.records.contents().size() > kMostBytes) return UINT32_MAX;
  uint32_t copies = ++(*recorder.hidden_copies)[content_hash];
  for (const auto* cached = FromAddress32<CachedClass>(shelf.by_hash.Get(KeyOf(content_hash)));
       cached != nullptr; cached = cached->next) {
    ++copies;
  }
  return copies;
}

class Shelver {
 public:
  void Add(const Record& record) {
    if (by_id_.contains(record.Number(0)) || shelf.bytes > kMostBytes) return;
    const Bytes bytes(reinterpret_cast<const uint8_t*>(record.fields[1].data()),
                      record.fields[1].size());
    ClassFile file;
    if (ParseClassFile(bytes, kParseAgain, file) || file.super_class == 0) return;
    ClassPlan plan{file, Intern(file.ClassName(file.this_class)), &owner_};
    ClassOrigin origin{};
    record.fields[2].copy(reinterpret_cast<char*>(&origin), sizeof origin);
    plan.is_hidden = origin.is_hidden;
    plan.may_use_vm_annotations = origin.may_use_vm_annotations;
    if (origin.is_hidden && !LambdaNameIn(bytes).empty() && !CanBeRenamed(file)) return;
    for (size_t i = 0; i < file.interfaces.size(); ++i) {
      plan.interfaces.push_back(
          Supertype(record.Number(3 + i), file.ClassName(file.interfaces[i])));
    }
    plan.super =
        Supertype(record.Number(3 + file.interfaces.size()), file.ClassName(file.super_class));
    if (plan.super == nullptr ||
        std::count(plan.interfaces.begin(), plan.interfaces.end(), nullptr) != 0)
      return;
    plan.package = PackageOf(plan.name, origin);
    const std::optional<uint64_t> peers = PackagePeers(plan.super, plan.package);
    if (!peers) return;

    auto* cached = owner_.arena.New<CachedClass>();
    cached->content_hash = HashOf(bytes, origin);
    cached->declared_name = plan.name;
    cached->origin = origin;
    cached->package_peers = *peers;
    cached->bytes = cold_arena_.NewArray<uint8_t>(bytes.size());
    std::copy(bytes.begin(), bytes.end(), cached->bytes.begin());
    cached->klass = BuildClass(plan);
    cached->klass->is_absent = true;
    cached->klass->details->cached = cached;
    cached->klass->details->cache_id = record.Number(0);
    cached->next = FromAddress32<CachedClass>(shelf.by_hash.Get(KeyOf(cached->content_hash)));
    shelf.by_hash.Put(owner_.arena, KeyOf(cached->content_hash), Address32(cached));
    shelf.bytes += bytes.size();
    by_id_[record.Number(0)] = cached;
    in_order_.emplace_back(cached);
  }

  void AddVerification(const Record& record) {
    const auto found = by_id_.find(record.Number(0));
    if (found == by_id_.end() || found->second->is_verified) return;
    CachedClass& cached = *found->second;
    cached.transcript = owner_.arena.NewArray<char>(record.fields[1].size());
    std::copy(record.fields[1].begin(), record.fields[1].end(), cached.transcript.begin());
    cached.is_verified = true;
  }

  void Finish() {
    shelf.in_order = cold_arena_.NewArray<Ptr32<CachedClass>>(in_order_.size());
    std::copy(in_order_.begin(), in_order_.end(), shelf.in_order.begin());
    owner_.arena.Disown();
    cold_arena_.Disown();
  }

 private:
  Class* Supertype(uint64_t id, std::string_view name) const {
    if (id == 0) return FindLibraryClass(Intern(name));
    const auto found = by_id_.find(id);
    return found != by_id_.end() ? found->second->klass.get() : nullptr;
  }

  // It supposes that one loader has the whole package. Revival checks that.
  Package* PackageOf(const Symbol* class_name, ClassOrigin origin) {
    const std::string_view name = PackageNameOf(class_name->view());
    if (Package* real = origin.is_boot ? FindPackage(BootLoaderData(), name) : nullptr) return real;
    Package*& package = packages_[Intern(name)];
    if (package == nullptr) package = cold_arena_.New<Package>();
    return package;
  }

  // On no list, so that nothing finds its classes.
  LoaderData& owner_ = *new (AllocateTable(sizeof(LoaderData))) LoaderData();
  Arena cold_arena_;
  std::unordered_map<uint64_t, CachedClass*> by_id_;
  std::unordered_map<const Symbol*, Package*> packages_;
  std::vector<Ptr32<CachedClass>> in_order_;
};

}  // namespace

void ShelveClasses(std::span<const Record> records) {
  Shelver shelver;
  // A class of the run may be on file before a supertype that came from the old shelf.
  for (size_t before = SIZE_MAX; before != shelf.bytes;) {
    before = shelf.bytes;
    for (const Record& record : records) {
      if (record.kind == RecordKind::kClass) shelver.Add(record);
    }
  }
  for (const Record& record : records) {
    if (record.kind == RecordKind::kVerification) shelver.AddVerification(record);
  }
  shelver.Finish();
}

void ForEachShelvedClass(FunctionRef<void(Class&)> visit) {
  for (const CachedClass* cached : shelf.in_order) visit(*cached->klass);
}

void StartRecordingClasses() { recorder.is_on = true; }
ShelfCounts GetShelfCounts() { return recorder.counts; }

uint64_t ContentHash(Bytes bytes, ClassOrigin origin) {
  return recorder.is_on ? HashOf(bytes, origin) : 0;
}

CachedClass* FindCachedClass(uint64_t content_hash) {
  if (content_hash == 0) return nullptr;
  auto* cached = FromAddress32<CachedClass>(shelf.by_hash.Get(KeyOf(content_hash)));
  while (cached != nullptr &&
         (cached->content_hash != content_hash || LoadAcquire(cached->is_taken))) {
    cached = cached->next;
  }
  return cached;
}

Class* ReviveClass(CachedClass& cached, const ClassPlan& plan, Bytes bytes) {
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
  if (const std::string_view name = plan.is_hidden ? LambdaNameIn(bytes) : ""; !name.empty()) {
    const_cast<uint32_t&>(klass->pool.entries[1]) = Address32(Intern(name));
  }
  FetchAdd(recorder.counts.revived, int64_t{1});
  return klass;
}

void RecordClass(Class* klass, Bytes bytes, ClassOrigin origin, uint64_t content_hash) {
  // The boot loader's come here only if they were generated.
  if ((!origin.is_boot && IsLibraryClass(klass)) || IsReflectionAccessor(klass)) return;
  const auto can_be_found = [](const Class* super) {
    return super->details->cache_id != 0 || IsLibraryClass(super);
  };
  if (!can_be_found(klass->super) ||
      !std::all_of(klass->interfaces.begin(), klass->interfaces.end(), can_be_found))
    return;
  const std::vector<uint64_t> supertypes = SupertypeIds(klass);
  const uint32_t copy = origin.is_hidden ? CountHiddenCopy(content_hash) : 0;
  if (copy > kMostHiddenCopies) return;
  const uint64_t id = XXH3_64bits_withSeed(supertypes.data(), supertypes.size() * sizeof(uint64_t),
                                           content_hash + copy) |
                      1;
  klass->details->cache_id = id;
  // A second loader's copy of a class would be a miss with the next image too.
  for (const auto* cached = FromAddress32<CachedClass>(shelf.by_hash.Get(KeyOf(content_hash)));
       cached != nullptr; cached = cached->next) {
    if (cached->klass->details->cache_id == id) return;
  }
  FetchAdd(recorder.counts.missed, int64_t{1});
  WriteClass(klass, bytes, origin);
}

void RecordVerification(const Class* klass, std::string_view transcript) {
  Write({RecordKind::kVerification, {AsField(klass->details->cache_id), transcript}});
}

std::string_view FinishClassRecords() {
  for (const CachedClass* cached : shelf.in_order) {
    if (!cached->is_taken && shelf.bytes > kMostBytes / 2) continue;
    WriteClass(cached->klass, cached->bytes.span(), cached->origin);
    if (cached->is_verified) {
      RecordVerification(cached->klass, {cached->transcript.begin(), cached->transcript.size()});
    }
  }
  return recorder.records.contents();
}

}  // namespace siphon
