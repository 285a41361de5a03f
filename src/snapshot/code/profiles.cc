#include "snapshot/code/profiles.h"

#include <xxhash.h>

#include <algorithm>
#include <unordered_map>

#include "base/flags.h"
#include "base/packing.h"
#include "baseline/baseline.h"
#include "codegen/method_state.h"
#include "codegen/profile.h"
#include "runtime/loading/loading.h"
#include "snapshot/classes/class_keys.h"
#include "snapshot/code/code_store.h"

namespace siphon {
namespace {

// Its code is made once for many runs, so a method may be this much colder than in a single one.
constexpr uint32_t kHotDivisor = 5;
constexpr uint32_t kLargestCount = 1 << 28;

struct SavedTrap {
  uint16_t bci;
  uint16_t reason;
};

// A class in a TypeProfile: by its address in a code file, and by its key in a recipe.
struct SavedType {
  uint64_t word;  // The first of the TypeProfile.
  uint64_t count;
  uint64_t klass;
};

// In `words` each TypeProfile is zero but for its count of other classes.
struct SavedProfile {
  uint64_t bytecode_hash;  // One name may stand for other code, as with the classes of proxies.
  std::vector<uint32_t> words;
  std::vector<SavedType> types;
  std::vector<SavedTrap> traps;

  static SavedProfile From(std::string_view bytes) {
    Unpacker in(bytes);
    return {in.Next<uint64_t>().front(), in.Next<uint32_t>(), in.Next<SavedType>(),
            in.Next<SavedTrap>()};
  }
  CodeFile::Content ContentFor(const Method& method) const {
    // A loop's turns show in its branches.
    const uint32_t heat = words[0] + std::ranges::max(words) / MethodState::kCallWeight;
    return {{Address32(&method), kProfileTag},
            Pack(std::vector{bytecode_hash}, words, types, traps),
            heat >= Flags().optimizer_threshold / kHotDivisor ? kHotMark : 0};
  }
};

uint64_t HashOfBytecode(const Method& method) {
  return method.code != nullptr ? XXH3_64bits(method.code->bytes(), method.code->length) : 0;
}

SavedProfile Save(const Method& method, FunctionRef<uint64_t(const Class*)> name) {
  const Profile& profile = *method.state->profile;
  SavedProfile saved{HashOfBytecode(method), {profile.words.begin(), profile.words.end()}};
  for (const Profile::Site& site : profile.sites) {
    if (site.second != Profile::kTypeSite) continue;
    auto& seen = reinterpret_cast<TypeProfile&>(saved.words[site.first]);
    for (const auto& [klass, count] : seen.Ranked()) {
      const uint64_t known_as = klass != nullptr ? name(klass) : 0;
      if (known_as != 0) saved.types.push_back({site.first, count, known_as});
    }
    seen = {.counts = {seen.other_count}, .other_count = seen.other_count};
  }
  ForEachTrap(method, [&](uint16_t bci, TrapReason reason) {
    saved.traps.push_back({bci, static_cast<uint16_t>(reason)});
  });
  return saved;
}

}  // namespace

void ForEachProfile(FunctionRef<void(Method&)> visit) {
  ForEachClass([&](Class& klass) {
    for (Method& method : klass.methods) {
      if (method.state == nullptr || method.state->profile == nullptr) continue;
      if (std::ranges::max(method.state->profile->words.span()) == 0) continue;
      RecallProfile(method);
      visit(method);
    }
  });
}

CodeFile::Content ProfileContent(const Method& method) {
  return Save(method, [](const Class* klass) { return IsInImage(klass) ? Address32(klass) : 0; })
      .ContentFor(method);
}

void AddProfile(Method& method, std::string_view bytes) {
  const SavedProfile saved = SavedProfile::From(bytes);
  if (saved.bytecode_hash != HashOfBytecode(method)) return;
  const Profile* profile = EnsureProfile(method);
  if (profile == nullptr || profile->words.size() != saved.words.size()) return;
  for (const SavedTrap& trap : saved.traps) {
    RecordTrap(method, trap.bci, static_cast<TrapReason>(trap.reason));
  }
  if (std::ranges::max(saved.words) > kLargestCount) return;
  for (size_t i = 0; i < saved.words.size(); ++i) {
    if (saved.words[i] != 0) profile->words[i] += saved.words[i];
  }
  for (const SavedType& type : saved.types) {
    auto* klass = FromAddress32<Class>(type.klass);
    if (!klass->is_present()) continue;
    reinterpret_cast<TypeProfile&>(profile->words[type.word])
        .Add(klass, std::min<uint64_t>(type.count, kLargestCount));
  }
}

void DescribeProfiles(std::string& recipe) {
  const auto describe = [&](const Method& method, const SavedProfile& saved) {
    const uint64_t holder = KeyOfClass(method.holder);
    const uint64_t index = &method - method.holder->methods.begin();
    if (holder == 0) return;
    const std::string bytes = saved.ContentFor(method).bytes;
    AppendRecord(recipe, {RecordKind::kProfile, {AsField(holder), AsField(index), bytes}});
  };
  ForEachProfile([&](const Method& method) { describe(method, Save(method, &KeyOfClass)); });
  ForEachStoredProfile([&](const Method& method, std::string_view bytes) {
    SavedProfile saved = SavedProfile::From(bytes);
    for (SavedType& type : saved.types) type.klass = KeyOfClass(FromAddress32<Class>(type.klass));
    describe(method, saved);
  });
}

std::vector<CodeFile::Content> TranslateProfiles(std::span<const Record> records) {
  std::unordered_map<uint64_t, Class*> by_key = ClassesByKey();
  std::unordered_map<const Method*, SavedProfile> by_method;
  for (const Record& record : records) {
    const Class* holder = record.kind == RecordKind::kProfile ? by_key[record.Number(0)] : nullptr;
    if (holder == nullptr || record.Number(1) >= holder->methods.size()) continue;
    SavedProfile saved = SavedProfile::From(record.fields[2]);
    for (SavedType& type : saved.types) type.klass = Address32(by_key[type.klass]);
    std::erase_if(saved.types, [](const SavedType& type) { return type.klass == 0; });
    by_method[&holder->methods[record.Number(1)]] = std::move(saved);
  }
  std::vector<CodeFile::Content> contents;
  contents.reserve(by_method.size());
  for (const auto& [method, saved] : by_method) contents.push_back(saved.ContentFor(*method));
  return contents;
}

}  // namespace siphon
