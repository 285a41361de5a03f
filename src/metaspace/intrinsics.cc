#include "metaspace/intrinsics.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/flags.h"
#include "classfile/descriptor.h"
#include "metaspace/class.h"
#include "releases/jdk_version.h"

namespace siphon {
namespace {

// Holds its characters, since each pointer in a table would be relocated at every start.
template <size_t kCapacity>
class Text {
 public:
  constexpr Text() = default;
  template <size_t kSize>
  consteval Text(const char (&literal)[kSize]) : length_(kSize - 1) {
    static_assert(kSize - 1 <= kCapacity);
    std::copy_n(literal, length_, characters_);
  }
  constexpr std::string_view view() const { return {characters_, length_}; }

 private:
  uint8_t length_ = 0;
  char characters_[kCapacity] = {};
};

struct Row {
  Text<31> name;
  Text<79> descriptor;
  JdkVersions versions;
  Text<7> entry, optimizer;
};

#define SIPHON_WORD_OWN "own"
#define SIPHON_WORD_STUB(call) "stub"
#define SIPHON_WORD_ROUTINE "routine"
#define SIPHON_WORD_CALL "call"
#define SIPHON_WORD_NODES(name) "nodes"
#define SIPHON_ROW(id, name, descriptor, versions, entry, optimizer) \
  {name, descriptor, versions, SIPHON_WORD_##entry, SIPHON_WORD_##optimizer},
// By id.
constexpr Row kRows[] = {{}, SIPHON_INTRINSICS(SIPHON_ANY_CLASS, SIPHON_ROW)};

struct Holder {
  Text<59> name;
  uint16_t first_id = 0, end_id = 0;
};

#define SIPHON_NO_ROW(...)
#define SIPHON_ONE_MORE(name) +1
#define SIPHON_OPEN(name) holders[count++] = {name, id, id};
#define SIPHON_EXTEND(...) holders[count - 1].end_id = ++id;
constexpr auto kHolders = []() consteval {
  std::array<Holder, 0 SIPHON_INTRINSICS(SIPHON_ONE_MORE, SIPHON_NO_ROW)> holders;
  size_t count = 0;
  uint16_t id = 1;
  SIPHON_INTRINSICS(SIPHON_OPEN, SIPHON_EXTEND)
  return holders;
}
();

constexpr const Holder* FindHolder(std::string_view name) {
  return std::ranges::find(kHolders, name, [](const Holder& known) { return known.name.view(); });
}
static_assert(std::ranges::all_of(kHolders,
                                  [](const Holder& holder) {
                                    return FindHolder(holder.name.view()) == &holder;
                                  }),
              "A class stands once in the table");

}  // namespace

Intrinsic FindLinker(std::string_view name) {
  for (auto id = static_cast<int>(Intrinsic::kInvokeBasic); IsLinker(Intrinsic(id)); ++id) {
    if (kRows[id].name.view() == name) return Intrinsic(id);
  }
  return Intrinsic::kNone;
}

void IdentifyIntrinsics(Class& klass) {
  const Holder* holder = FindHolder(klass.name->view());
  if (holder == kHolders.end()) return;
  for (int id = holder->first_id; id < holder->end_id; ++id) {
    const Row& row = kRows[id];
    if (!row.versions.Contains(linked_jdk)) continue;
    if (Method* method = klass.FindDeclaredMethod(row.name.view(), row.descriptor.view())) {
      method->intrinsic = Intrinsic(id);
    }
  }
}

Intrinsic IntrinsicToUse(const Method& method) {
  const bool has_own_code = !IsLinker(method.intrinsic) &&
                            method.intrinsic != Intrinsic::kEnterContinuation &&
                            method.intrinsic != Intrinsic::kYieldContinuation;
  const bool is_skipped = flags.skip_intrinsics != nullptr && has_own_code &&
                          method.FullName().find(flags.skip_intrinsics) != std::string::npos;
  return is_skipped ? Intrinsic::kNone : method.intrinsic;
}

std::string ListIntrinsics() {
  std::string list;
  for (const Holder& holder : kHolders) {
    for (int id = holder.first_id; id < holder.end_id; ++id) {
      const Row& row = kRows[id];
      if (!row.versions.Contains(linked_jdk)) continue;
      list += fmt::format("{:8}{:6}{}.{}{}\n", row.entry.view(), row.optimizer.view(),
                          DottedName(holder.name.view()), row.name.view(), row.descriptor.view());
    }
  }
  return list;
}

}  // namespace siphon
