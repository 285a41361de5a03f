#include "base/flag_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "base/address_map.h"
#include "base/flags.h"
#include "base/function_ref.h"
#include "base/inert_flags.h"
#include "base/sync.h"
#include "base/text.h"

namespace siphon {
namespace {

// Names are arrays and not pointers, so that these tables need no relocation at start-up.
constexpr size_t kNameSize = 40;

template <typename T>
constexpr FlagType kTypeOf = std::is_same_v<T, bool>       ? FlagType::kBool
                             : std::is_same_v<T, int64_t>  ? FlagType::kInteger
                             : std::is_same_v<T, FlagSize> ? FlagType::kSize
                             : std::is_same_v<T, double>   ? FlagType::kDouble
                                                           : FlagType::kText;

struct Definition {
  char name[kNameSize];
  FlagType type;
  uint16_t offset;

  template <typename T>
  T& In(Flags& values) const {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(&values) + offset);
  }
};

constexpr Definition kDefinitions[] = {
#define SIPHON_FLAG_DEFINITION(type, member, name, initial, help) \
  {#name, kTypeOf<type>, offsetof(Flags, member)},
    SIPHON_FLAGS(SIPHON_FLAG_DEFINITION)
#undef SIPHON_FLAG_DEFINITION
};

struct Range {
  char name[kNameSize];
  int64_t min, max;
};

constexpr Range kRanges[] = {
#define SIPHON_FLAG_RANGE(name, min, max) {#name, min, max},
    SIPHON_FLAG_RANGES(SIPHON_FLAG_RANGE)
#undef SIPHON_FLAG_RANGE
};

// Inert flags that programs read to learn about the VM. They keep their defaults whatever is given.
constexpr std::string_view kFacts =
    " ObjectAlignmentInBytes UseCompressedClassPointers UseCompressedOops TieredCompilation"
    " UseSerialGC UseG1GC UseParallelGC UseShenandoahGC UseZGC UseEpsilonGC"
    " UseCompactObjectHeaders ";
// Those that are read by name, and that tools may set.
constexpr std::string_view kManageableByName = " FullGCHeapDumpLimit ";

constinit Mutex<LockRank::kFlags> table_lock;
constinit FlagOrigin origins[std::size(kDefinitions)] GUARDED_BY(table_lock);

struct GivenInertFlag {
  GivenInertFlag* next;
  FlagState state;
};
constinit GivenInertFlag* given_inert_flags GUARDED_BY(table_lock) = nullptr;  // Newest first.

template <typename Entry, size_t kCount>
const Entry* FindNamed(const Entry (&table)[kCount], std::string_view name) {
  for (const Entry& entry : table) {
    if (name == entry.name) return &entry;
  }
  return nullptr;
}

bool ListHas(std::string_view names, std::string_view name) {
  return name.find(' ') == std::string_view::npos &&
         names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

std::string ValueText(const Definition& flag, Flags& values) {
  switch (flag.type) {
    case FlagType::kBool:
      return flag.In<bool>(values) ? "true" : "false";
    case FlagType::kInteger:
      return std::to_string(flag.In<int64_t>(values));
    case FlagType::kSize:
      return std::to_string(flag.In<FlagSize>(values));
    case FlagType::kDouble:
      return std::to_string(flag.In<double>(values));
    case FlagType::kText:
      break;
  }
  const FlagText text = flag.In<FlagText>(values);
  return text != nullptr ? text : "";
}

FlagState StateOf(const Definition& flag) REQUIRES(table_lock) {
  FlagState state{.name = flag.name,
                  .value = ValueText(flag, flags),
                  .type = flag.type,
                  .origin = origins[&flag - kDefinitions],
                  .is_manageable = ListHas(kManageableFlags, flag.name)};
  Flags defaults;
  if (state.origin == FlagOrigin::kDefault && state.value != ValueText(flag, defaults)) {
    state.origin = FlagOrigin::kErgonomic;
  }
  return state;
}

const FlagState* FindGivenInert(std::string_view name) REQUIRES(table_lock) {
  for (const GivenInertFlag* given = given_inert_flags; given != nullptr; given = given->next) {
    if (given->state.name == name) return &given->state;
  }
  return nullptr;
}

FlagType TypeOfDefault(std::string_view value) {
  if (value == "true" || value == "false") return FlagType::kBool;
  if (value.find_first_of("-0123456789") != 0) return FlagType::kText;
  return value.find('.') != std::string_view::npos ? FlagType::kDouble : FlagType::kInteger;
}

// `entry` is "Name=default".
FlagState StateOf(const InertFlagGroup& group, std::string_view entry) REQUIRES(table_lock) {
  const std::string_view name = TakeUntil(entry, '=');
  if (const FlagState* given = FindGivenInert(name)) return *given;
  return {.name = std::string(name),
          .value = std::string(entry),
          .type = TypeOfDefault(entry),
          .lock = group.lock,
          .why_inert = group.why_inert,
          .is_manageable = ListHas(kManageableByName, name)};
}

std::optional<FlagState> InertState(std::string_view name) REQUIRES(table_lock) {
  if (name.find_first_of(" =") != std::string_view::npos) return {};
  const std::string key = fmt::format(" {}=", name);
  for (const InertFlagGroup& group : stock_options->flag_groups()) {
    const size_t at = group.entries.find(key);
    if (at == std::string_view::npos) continue;
    std::string_view rest = group.entries.substr(at + 1);
    return StateOf(group, TakeUntil(rest, ' '));
  }
  return {};
}

void ForEachInertEntry(FunctionRef<void(const InertFlagGroup&, std::string_view entry)> visit) {
  for (const InertFlagGroup& group : stock_options->flag_groups()) {
    for (std::string_view rest = group.entries.substr(1); !rest.empty();) {
      const std::string_view entry = TakeUntil(rest, ' ');
      const bool has_effect = FindNamed(kDefinitions, entry.substr(0, entry.find('='))) != nullptr;
      if (!has_effect) visit(group, entry);
    }
  }
}

// A value of any type but kText, in the member that its type picks.
struct Parsed {
  uint64_t bits = 0;
  double real = 0;  // Set for every number, to check its range.
};

std::optional<Parsed> ParseValue(FlagType type, std::string_view text) {
  if (type == FlagType::kText) return Parsed{};
  if (type == FlagType::kBool) {
    if (text == "true" || text == "1") return Parsed{.bits = 1};
    if (text == "false" || text == "0") return Parsed{};
    return {};
  }
  if (type == FlagType::kDouble) {
    // In the process's own locale the point may be a comma.
    const std::string digits(text);
    char* end = nullptr;
    const double real = strtod_l(digits.c_str(), &end, newlocale(LC_ALL_MASK, "C", nullptr));
    if (text.empty() || *end != '\0' || !std::isfinite(real)) return {};
    return Parsed{.real = real};
  }
  const bool is_negative = type == FlagType::kInteger && SkipPrefix(text, "-");
  const std::optional<uint64_t> size = ParseSize(text);
  if (!size) return {};
  const auto real = static_cast<double>(*size);
  return is_negative ? Parsed{-*size, -real} : Parsed{*size, real};
}

void Store(const Definition& flag, const Parsed& parsed, std::string_view text) {
  switch (flag.type) {
    case FlagType::kBool:
      flag.In<bool>(flags) = parsed.bits != 0;
      break;
    case FlagType::kInteger:
    case FlagType::kSize:
      flag.In<uint64_t>(flags) = parsed.bits;
      break;
    case FlagType::kDouble:
      flag.In<double>(flags) = parsed.real;
      break;
    case FlagType::kText:
      // The old text is never freed, since another thread may be reading it.
      flag.In<FlagText>(flags) = text.empty() ? nullptr : strndup(text.data(), text.size());
      break;
  }
}

void ForEachName(FunctionRef<void(std::string_view)> visit) {
  for (const Definition& flag : kDefinitions) visit(flag.name);
  ForEachInertEntry(
      [&](const InertFlagGroup&, std::string_view entry) { visit(TakeUntil(entry, '=')); });
}

// Insertions, deletions and replacements; case does not count.
size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[j - 1]));
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string FlagState::AsOption() const {
  if (type == FlagType::kBool) return fmt::format("-XX:{}{}", value == "true" ? '+' : '-', name);
  return fmt::format("-XX:{}={}", name, value);
}

std::string FlagState::AsTableRow() const {
  static constexpr char kTypeNames[][8] = {"bool", "intx", "size_t", "double", "ccstr"};
  static constexpr char kOriginNames[][16] = {
      "default", "ergonomic", "command line", "environment", "config file", "management", "attach"};
  const char* kind = is_inert() ? "{inert}" : is_manageable ? "{manageable}" : "{product}";
  return fmt::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", kTypeNames[static_cast<int>(type)],
                     name, value, kind, kOriginNames[static_cast<int>(origin)]);
}

bool WasGiven(const void* flag) {
  for (const Definition& definition : kDefinitions) {
    if (&definition.In<char>(flags) != flag) continue;
    return LoadWithoutLock(&origins[&definition - kDefinitions]) > FlagOrigin::kErgonomic;
  }
  return false;
}

std::optional<FlagState> ReadFlag(std::string_view name) {
  const MutexLock lock(table_lock);
  if (const Definition* flag = FindNamed(kDefinitions, name)) return StateOf(*flag);
  return InertState(name);
}

bool IsInertFlagOn(std::string_view name) {
  const MutexLock lock(table_lock);
  const FlagState* given = FindGivenInert(name);
  return given != nullptr && given->value == "true";
}

std::vector<FlagState> ListFlags() {
  const bool is_unlocked[] = {true, IsInertFlagOn("UnlockDiagnosticVMOptions"),
                              IsInertFlagOn("UnlockExperimentalVMOptions")};
  const MutexLock lock(table_lock);
  std::vector<FlagState> states;
  for (const Definition& flag : kDefinitions) states.push_back(StateOf(flag));
  ForEachInertEntry([&](const InertFlagGroup& group, std::string_view entry) {
    table_lock.AssertHeld();
    if (is_unlocked[static_cast<int>(group.lock)]) states.push_back(StateOf(group, entry));
  });
  std::ranges::sort(states, {}, &FlagState::name);
  return states;
}

std::vector<FlagState> ListFlagsWithEffect() {
  const MutexLock lock(table_lock);
  std::vector<FlagState> states;
  for (const Definition& flag : kDefinitions) states.push_back(StateOf(flag));
  return states;
}

std::string FlagRangeTable() {
  std::string table = "[Global flags ranges]\n";
  for (const Range& range : kRanges) {
    table += fmt::format("{:<40} [ {} ... {} ]\n", range.name, range.min, range.max);
  }
  return table;
}

std::string SetFlag(std::string_view name, std::string_view value, FlagOrigin origin) {
  std::optional<FlagState> state = ReadFlag(name);
  if (!state) return fmt::format("Unrecognized VM option '{}'", name);
  if (origin >= FlagOrigin::kManagement && !state->is_manageable) {
    return fmt::format("Flag '{}' cannot be changed while the program runs", name);
  }
  const std::optional<Parsed> parsed = ParseValue(state->type, value);
  const bool overflows = parsed && FindNamed(kDefinitions, name) != nullptr &&
                         state->type == FlagType::kInteger && std::abs(parsed->real) >= 0x1p63;
  if (!parsed || overflows)
    return fmt::format("Improperly specified VM option '{}={}'", name, value);
  const Range* range = FindNamed(kRanges, name);
  if (range != nullptr && (parsed->real < static_cast<double>(range->min) ||
                           parsed->real > static_cast<double>(range->max))) {
    return fmt::format("{}={} is outside the allowed range [ {} ... {} ]", name, value, range->min,
                       range->max);
  }

  const MutexLock lock(table_lock);
  if (const Definition* flag = FindNamed(kDefinitions, name)) {
    Store(*flag, *parsed, value);
    origins[flag - kDefinitions] = origin;
  } else if (!ListHas(kFacts, name)) {
    state->value = value;
    if (state->type == FlagType::kInteger && parsed->real > 0) {
      state->value = std::to_string(parsed->bits);
    }
    state->origin = origin;
    given_inert_flags = new GivenInertFlag{given_inert_flags, *state};
  }
  return {};
}

std::string NearestFlagName(std::string_view name) {
  std::string_view nearest;
  size_t least = std::min(name.size() / 3, kNameSize) + 1;
  ForEachName([&](std::string_view candidate) {
    if (name.size() >= candidate.size() + least) return;
    const size_t distance = EditDistance(name, candidate);
    if (distance >= least) return;
    least = distance;
    nearest = candidate;
  });
  return std::string(nearest);
}

}  // namespace siphon
