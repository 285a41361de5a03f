#include "snapshot/classes/class_content.h"

#include <xxhash.h>

#include <array>

namespace siphon {
namespace {

// Where the first constant's text starts, if it is a Utf8.
constexpr size_t kFirstTextOffset = 13;

std::array<std::string_view, 3> PartsThatCount(Bytes bytes, ClassOrigin origin) {
  const std::string_view all = AsText(bytes);
  const std::string_view name = LambdaNameIn(bytes, origin);
  if (name.empty()) return {all};
  return {all.substr(0, kFirstTextOffset - 2), name.substr(0, name.rfind('$')),
          all.substr(kFirstTextOffset + name.size())};
}

}  // namespace

ClassOrigin OriginIn(const Record& record) {
  ClassOrigin origin{};
  record.fields[kClassOrigin].copy(reinterpret_cast<char*>(&origin), sizeof origin);
  return origin;
}

std::string_view LambdaNameIn(Bytes bytes, ClassOrigin origin) {
  if (!origin.is_hidden || bytes.size() < kFirstTextOffset ||
      bytes[kFirstTextOffset - 3] != static_cast<uint8_t>(ConstantTag::kUtf8)) {
    return {};
  }
  const std::string_view name =
      AsText(bytes.subspan(kFirstTextOffset)).substr(0, ReadU2(&bytes[kFirstTextOffset - 2]));
  return name.substr(0, name.find_last_not_of("0123456789") + 1).ends_with("$$Lambda$") ? name : "";
}

uint64_t HashOfContent(Bytes bytes, ClassOrigin origin) {
  uint64_t hash = XXH3_64bits(&origin, sizeof origin);
  for (const std::string_view part : PartsThatCount(bytes, origin)) {
    if (!part.empty()) hash = XXH3_64bits_withSeed(part.data(), part.size(), hash);
  }
  return hash | 1;
}

bool IsSameContent(Bytes first, Bytes second, ClassOrigin origin) {
  return PartsThatCount(first, origin) == PartsThatCount(second, origin);
}

}  // namespace siphon
