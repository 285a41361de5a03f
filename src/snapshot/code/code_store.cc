#include "snapshot/code/code_store.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "base/flags.h"
#include "base/log.h"
#include "codegen/code_cache.h"
#include "codegen/compile_commands.h"
#include "codegen/exception_watch.h"
#include "snapshot/admission.h"
#include "snapshot/code/profiles.h"
#include "snapshot/files/spool.h"
#include "snapshot/saving.h"

namespace siphon {
namespace {

constexpr uint32_t kSpentMark = 2;  // This run has used the entry, or has found it useless.
constexpr size_t kMostSpooledBytes = 64 * kMiB;

struct Store {
  uint64_t image_checksum;
  CodeFile file;
  Mutex<LockRank::kCodeStore> lock;
  Spool spool GUARDED_BY(lock){kMostSpooledBytes};
  std::map<CodeFile::Key, std::string_view> changes GUARDED_BY(lock);  // Into the spool.
  std::set<const Field*> varying_fields GUARDED_BY(lock);  // Those that this run has found.
  bool takes_changes GUARDED_BY(lock) = true;
};
constinit Store* store = nullptr;
constinit bool offers_code = false;
constinit CodeCounts counts{};

bool HasUsualOptimizer() {
  const Flags usual;
  return flags.tiered_stop_at_level == usual.tiered_stop_at_level && flags.inline_calls &&
         flags.do_escape_analysis && flags.eliminate_allocations && flags.eliminate_locks &&
         flags.use_super_word && !flags.stress_deopt && flags.optimize_only == nullptr &&
         flags.optimize_limit < 0 && !flags.print_inlining && !flags.print_escape_analysis &&
         flags.print_graph == nullptr && !HasCompileRules() && !WatchesExceptions();
}

CodeFile::Entry* Find(const void* subject, int32_t tag) {
  return store != nullptr && IsInImage(subject) ? store->file.Find({Address32(subject), tag})
                                                : nullptr;
}

bool IsSpent(const CodeFile::Entry& entry) { return (LoadAcquire(entry.marks) & kSpentMark) != 0; }

// False if it was spent before.
bool Spend(CodeFile::Entry& entry) {
  uint32_t marks = entry.marks & ~kSpentMark;
  return CompareAndSwap(entry.marks, marks, marks | kSpentMark);
}

// With no bytes, the entry is removed.
void Change(const void* subject, int32_t tag, std::string_view bytes) {
  if (store == nullptr || !IsInImage(subject)) return;
  const MutexLock lock(store->lock);
  if (store->takes_changes) store->changes[{Address32(subject), tag}] = store->spool.Append(bytes);
}

}  // namespace

void OpenCodeStore(const std::string& path, uint64_t image_checksum) {
  if (!HasUsualOptimizer()) {
    LOG(kCache, kInfo, "{} is not used: the optimizer's flags are not the usual ones", path);
    return;
  }
  store = new Store{image_checksum};
  if (const char* fault = store->file.Open(path, image_checksum)) {
    LOG(kCache, kInfo, "{} is not used: {}", path, fault);
  }
}

void OfferStoredCode() { offers_code = true; }
static bool IsCodeStoreOpen() { return store != nullptr; }
CodeCounts GetCodeCounts() { return counts; }

static bool HasStoredCode(const Method& method) {
  return store != nullptr && IsInImage(&method) &&
         std::ranges::any_of(store->file.EntriesOf(Address32(&method)), [](const auto& entry) {
           return entry.key.tag >= CompiledCode::kNormalEntry && !IsSpent(entry);
         });
}

static void DropStoredCode(const Method& method, int entry_bci) {
  Spend(*Find(&method, entry_bci));
  Change(&method, entry_bci, {});
}

static std::string ReadStoredCode(const Method& method, int entry_bci) {
  const CodeFile::Entry* entry = Find(&method, entry_bci);
  if (entry == nullptr || IsSpent(*entry) || !offers_code) return {};
  std::string code = store->file.Read(*entry);
  if (code.empty()) {
    LOG(kCache, kInfo, "The code of {} is not used: it is damaged", method.FullName());
    DropStoredCode(method, entry_bci);
  }
  return code;
}

static void NoteReusedCode(const Method& method, int entry_bci) {
  Spend(*Find(&method, entry_bci));
  FetchAdd(counts.reused, int64_t{1});
  const MutexLock lock(store->lock);
  store->changes.erase({Address32(&method), entry_bci});
}

static void StoreCode(const Method& method, int entry_bci, std::string_view code) {
  FetchAdd(counts.stored, int64_t{1});
  NoteLearntCode();
  Change(&method, entry_bci, code);
}

static void NoteUnstorableCode(const Method& method, int entry_bci) {
  FetchAdd(counts.unstorable, int64_t{1});
  NoteLearntCode();
  Change(&method, entry_bci, {});
}

static void NoteDiscardedCode(const Method& method, int entry_bci) {
  Change(&method, entry_bci, {});
}

static bool WasHot(const Method& method) {
  const CodeFile::Entry* entry = Find(&method, kProfileTag);
  return entry != nullptr && (LoadAcquire(entry->marks) & kHotMark) != 0;
}

void RecallProfile(Method& method) {
  CodeFile::Entry* entry = Find(&method, kProfileTag);
  if (entry == nullptr || LoadAcquire(method.holder->state) == ClassState::kLoaded) return;
  if (!Spend(*entry)) return;
  if (const std::string bytes = store->file.Read(*entry); !bytes.empty()) AddProfile(method, bytes);
}

static void NoteVaryingField(const Field& field) {
  Change(&field, kVaryingFieldTag, field.name->view());
  const MutexLock lock(store->lock);
  store->varying_fields.insert(&field);
}

static bool IsVaryingField(const Field& field) {
  if (store == nullptr) return false;
  const MutexLock lock(store->lock);
  return Find(&field, kVaryingFieldTag) != nullptr || store->varying_fields.contains(&field);
}

constinit const CodeStore kCodeStore = {
    .is_open = IsCodeStoreOpen,
    .storable_of_field = StorableOfField,
    .storable_of_constant = StorableOfConstant,
    .storable_of_appendix = StorableOfAppendix,
    .has_stored_code = HasStoredCode,
    .read_stored_code = ReadStoredCode,
    .note_reused_code = NoteReusedCode,
    .drop_stored_code = DropStoredCode,
    .store_code = StoreCode,
    .note_unstorable_code = NoteUnstorableCode,
    .note_discarded_code = NoteDiscardedCode,
    .was_hot = WasHot,
    .recall_profile = RecallProfile,
    .note_varying_field = NoteVaryingField,
    .is_varying_field = IsVaryingField,
};

void ForEachStoredProfile(FunctionRef<void(const Method&, std::string_view)> visit) {
  if (store == nullptr) return;
  for (const CodeFile::Entry& entry : store->file.entries()) {
    if (entry.key.tag != kProfileTag || IsSpent(entry)) continue;
    if (const std::string bytes = store->file.Read(entry); !bytes.empty()) {
      visit(*FromAddress32<Method>(entry.key.subject), bytes);
    }
  }
}

void DescribeCodeChanges(RecipeFile& recipe) {
  const MutexLock lock(store->lock);
  const auto describe = [&](const CodeFile::Key& key, uint64_t marks, std::string_view bytes) {
    AppendRecord(recipe.text, {RecordKind::kCodeEntry,
                               {AsField(std::bit_cast<uint64_t>(key)), AsField(marks), bytes}});
    store->lock.AssertHeld();
    if (recipe.FlushIfLong()) store->spool.Evict();
  };
  AppendRecord(recipe.text, {RecordKind::kCodeOfImage, {AsField(store->image_checksum)}});
  ForEachProfile([&](Method& method) {
    if (!IsInImage(&method)) return;
    const CodeFile::Content content = ProfileContent(method);
    describe(content.key, content.marks, content.bytes);
  });
  for (const auto& [key, bytes] : store->changes) describe(key, 0, bytes);
  store->changes.clear();
  store->spool.Clear();
}

void StopStoringCode() {
  if (store == nullptr) return;
  const MutexLock lock(store->lock);
  store->takes_changes = false;
  store->changes.clear();
  store->spool.Clear();
}

bool AmendCodeFile(const std::string& path, std::span<const Record> records) {
  const uint64_t image_checksum =
      std::ranges::find(records, RecordKind::kCodeOfImage, &Record::kind)->Number(0);
  std::vector<CodeFile::Content> contents;
  std::set<CodeFile::Key> changed;
  for (const Record& record : records) {
    if (record.kind != RecordKind::kCodeEntry) continue;
    const auto key = std::bit_cast<CodeFile::Key>(record.Number(0));
    changed.insert(key);
    if (record.fields[2].empty()) continue;
    contents.push_back(
        {key, std::string(record.fields[2]), static_cast<uint32_t>(record.Number(1))});
  }
  CodeFile old;
  old.Open(path, image_checksum);  // Or it has no entries.
  for (const CodeFile::Entry& entry : old.entries()) {
    std::string bytes = changed.contains(entry.key) ? "" : old.Read(entry);
    if (!bytes.empty()) contents.push_back({entry.key, std::move(bytes), entry.marks});
  }
  return CodeFile::Write(path, image_checksum, std::move(contents));
}

}  // namespace siphon
