#include "snapshot/classes/class_recorder.h"

#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/log.h"
#include "runtime/linking/access.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "runtime/redefinition/class_files.h"
#include "snapshot/admission.h"
#include "snapshot/classes/class_content.h"
#include "snapshot/classes/class_shelf.h"
#include "snapshot/classes/library_classes.h"
#include "snapshot/files/spool.h"

namespace siphon {
namespace {

constexpr size_t kMostRecordedBytes = 32 * kMiB;
constexpr size_t kMostSources = 4096;
// A program that has let go of so many classes makes them as it goes. Its start is on record.
constexpr int64_t kMostUnloadedClasses = 4096;
// Of one hidden class's bytes, which differ in the data that they are defined with.
constexpr uint32_t kMostHiddenCopies = 64;

struct Recorder {
  Mutex<LockRank::kClassRecorder> lock;
  Spool records GUARDED_BY(lock){kMostRecordedBytes};
  bool has_ended GUARDED_BY(lock) = false;
  std::map<std::string, uint32_t, std::less<>> source_numbers GUARDED_BY(lock);
  std::vector<int64_t> missed GUARDED_BY(lock) = std::vector<int64_t>(kFirstSource);  // By source.
  std::unordered_set<uint64_t> ids GUARDED_BY(lock);
  std::unordered_map<uint64_t, uint32_t> hidden_copies GUARDED_BY(lock);  // By content hash.

  uint32_t NumberOf(std::string_view url) REQUIRES(lock) {
    if (const auto found = source_numbers.find(url); found != source_numbers.end()) {
      return found->second;
    }
    if (url.empty() || has_ended || missed.size() == kMostSources) return kUnknownSource;
    missed.push_back(0);
    return source_numbers[std::string(url)] = missed.size() - 1;
  }

  void Write(const Record& record) REQUIRES(lock) {
    std::string text;
    AppendRecord(text, record);
    has_ended |= records.Append(text).empty();
  }
};
constinit Recorder* recorder = nullptr;

std::string_view UrlOf(const Shelf::Source& source) {
  return {source.url.begin(), source.url.size()};
}

// The image has only the start of a URL at which its builder found no class.
const Shelf::Source* FindShelvedSource(std::string_view url) {
  const Array32<Shelf::Source> shelved = GetShelf().sources;
  const Shelf::Source* found = std::ranges::find(shelved, url, UrlOf);
  const size_t separator = url.find_first_of(kSourceSeparators);
  if (found != shelved.end() || separator == std::string_view::npos) return found;
  return std::ranges::find(shelved, url.substr(0, separator + 1), UrlOf);
}

std::vector<uint64_t> SupertypeIds(const Class* klass) {
  std::vector<uint64_t> ids;
  for (const Class* interface : klass->interfaces) ids.push_back(interface->details->cache_id);
  ids.push_back(klass->super->details->cache_id);
  return ids;
}

// What a kClass record says beside the class's ids.
struct Provenance {
  ClassOrigin origin;
  uint64_t source;
  uint64_t content_hash;
  std::string_view name;
  Bytes bytes;
  uint64_t host_id;
};

void DescribeClass(const Class* klass, const Provenance& from,
                   FunctionRef<void(const Record&)> write) {
  const std::vector<uint64_t> supertypes = SupertypeIds(klass);
  Record record{RecordKind::kClass,
                {AsField(klass->details->cache_id),
                 {reinterpret_cast<const char*>(&from.origin), sizeof from.origin},
                 AsField(from.source),
                 AsField(from.content_hash),
                 from.source == kGeneratedSource ? AsText(from.bytes) : from.name,
                 AsField(from.host_id)}};
  for (const uint64_t& id : supertypes) record.fields.push_back(AsField(id));
  write(record);
}

bool CanBeFound(const Class* klass) {
  return klass->details->cache_id != 0 || IsLibraryClass(klass);
}

// With those of the shelf and this one.
uint32_t CountHiddenCopy(uint64_t content_hash) REQUIRES(recorder->lock) {
  uint32_t copies = ++recorder->hidden_copies[content_hash];
  for (const auto* cached = ShelvedWithHash(content_hash); cached != nullptr; cached = cached->next)
    ++copies;
  return copies;
}

bool IsShelved(uint64_t content_hash, uint64_t id) {
  const CachedClass* cached = ShelvedWithHash(content_hash);
  while (cached != nullptr && cached->klass->details->cache_id != id) cached = cached->next;
  return cached != nullptr;
}

}  // namespace

void StartRecordingClasses() { recorder = new Recorder(); }

uint64_t ContentHash(Bytes bytes, ClassOrigin origin) {
  return recorder != nullptr ? HashOfContent(bytes, origin) : 0;
}

uint32_t NumberOfSource(const ClassDefinition& definition, ClassOrigin origin) {
  if (definition.source == nullptr || definition.lookup_class != nullptr) return kUnknownSource;
  std::string_view url = definition.source;
  std::string boot_url;
  if (origin.is_boot && url.find(":/") == std::string_view::npos) {
    std::error_code error;
    url = boot_url = "file:" + std::filesystem::absolute(url, error).string();
  }
  const MutexLock lock(recorder->lock);
  return recorder->NumberOf(url);
}

void RecordClass(Thread& self, Class* klass, const ClassDefinition& definition,
                 std::string_view declared_name, ClassOrigin origin, uint64_t content_hash) {
  // The boot loader's come here only if they were generated.
  if ((!origin.is_boot && !IsLibraryClosed() && IsLibraryClass(klass)) ||
      IsReflectionAccessor(klass))
    return;
  if (LoadWithoutLock(&recorder->has_ended) || !CanBeFound(klass->super) ||
      !std::all_of(klass->interfaces.begin(), klass->interfaces.end(), CanBeFound)) {
    return;
  }
  Provenance from{origin, kGeneratedSource, content_hash, declared_name, definition.bytes, 0};
  // A generator may also load a class that it uses.
  const Generator generator =
      IsLastingSource(definition.source) ? Generator::kNone : FindGenerator(self, klass);
  if (generator == Generator::kNone) from.source = NumberOfSource(definition, origin);
  if (generator == Generator::kOfCallSites) {
    if (!CanBeFound(definition.lookup_class) || WasRedefined(definition.lookup_class)) return;
    from.host_id = definition.lookup_class->details->cache_id;
  }
  const bool is_churning = GetClassCounts().unloaded > kMostUnloadedClasses;
  const MutexLock lock(recorder->lock);
  recorder->has_ended |= is_churning;
  const uint32_t copy = origin.is_hidden ? CountHiddenCopy(content_hash) : 0;
  if (copy > kMostHiddenCopies) return;
  const std::vector<uint64_t> supertypes = SupertypeIds(klass);
  const uint64_t id = XXH3_64bits_withSeed(supertypes.data(), supertypes.size() * sizeof(uint64_t),
                                           content_hash + copy) |
                      1;
  klass->details->cache_id = id;
  // A second loader's copy of a class would be a miss with the next image too.
  if (IsShelved(content_hash, id) || !recorder->ids.insert(id).second) return;
  ++recorder->missed[from.source];
  LOG(kCache, kDebug, "{} is not in the image", declared_name);
  DescribeClass(klass, from, [](const Record& record) {
    recorder->lock.AssertHeld();
    recorder->Write(record);
  });
}

void RecordVerification(const Class* klass, std::string_view transcript) {
  const MutexLock lock(recorder->lock);
  // The complement stands for the class's verification, as no id is even.
  if (recorder->has_ended || !recorder->ids.insert(~klass->details->cache_id).second) return;
  recorder->Write({RecordKind::kVerification, {AsField(klass->details->cache_id), transcript}});
}

MissedClasses CountMissedClasses() {
  if (recorder == nullptr) return {};
  const MutexLock lock(recorder->lock);
  const Array32<Shelf::Source> shelved = GetShelf().sources;
  // What a program generates varies, and would have its image rebuilt for nothing.
  const auto beyond_expected = [&](uint32_t source, const Shelf::Source* known) {
    recorder->lock.AssertHeld();
    const int64_t expected = known != shelved.end() ? 2 * int64_t{known->turned_away} : 0;
    return std::max<int64_t>(0, recorder->missed[source] - expected);
  };
  MissedClasses counts{
      0, beyond_expected(kGeneratedSource,
                         shelved.empty() ? shelved.end() : &shelved[kGeneratedSource])};
  for (const int64_t missed : recorder->missed) counts.all += missed;
  for (const auto& [url, source] : recorder->source_numbers) {
    if (recorder->missed[source] == 0 || !IsSourceOnDisk(url)) continue;
    counts.storable += beyond_expected(source, FindShelvedSource(url));
  }
  return counts;
}

void DescribeClasses(std::string& recipe) {
  const MutexLock lock(recorder->lock);
  const Shelf& shelf = GetShelf();
  for (const CachedClass* cached : shelf.in_order) {
    if (!cached->is_taken && shelf.files.size() > kMostShelvedBytes / 2) continue;
    const bool has_number = cached->is_taken || cached->source < kFirstSource;
    DescribeClass(
        cached->klass,
        {cached->origin,
         has_number ? cached->source : recorder->NumberOf(UrlOf(shelf.sources[cached->source])),
         cached->content_hash, cached->declared_name->view(), cached->bytes.span(),
         cached->host_id},
        [&](const Record& record) { AppendRecord(recipe, record); });
    if (!cached->is_verified) continue;
    AppendRecord(recipe, {RecordKind::kVerification,
                          {AsField(cached->klass->details->cache_id),
                           {cached->transcript.begin(), cached->transcript.size()}}});
  }
  std::vector<std::string_view> urls(recorder->source_numbers.size());
  for (const auto& [url, source] : recorder->source_numbers) urls[source - kFirstSource] = url;
  for (const std::string_view url : urls) AppendRecord(recipe, {RecordKind::kSource, {url}});
  recipe += recorder->records.contents();
  recorder->records.Evict();
}

}  // namespace siphon
