// An image on disk: a header page, then each saved range of memory on pages of its own.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace siphon {

// At a safepoint, just after a full collection. Replaces `path` atomically. If `stamp_stem` is not
// empty, notes there that the checksum is right. Gives the checksum; nothing, with `errno` set, if
// it fails. No run that is given one of `absent_properties` will map it.
[[nodiscard]] std::optional<uint64_t> WriteImage(const std::string& path, uint64_t key,
                                                 std::span<const std::string> absent_properties,
                                                 const std::string& stamp_stem);

// Whether it is whole, and has that key.
bool FitsImageFile(const std::string& path, uint64_t key, const std::string& stamp_stem);
inline constexpr char kHasReadProperty[] = "its library has read a property that this run is given";
// Maps it over the empty areas. Returns why it did not, and then nothing has changed; or null.
const char* MapImageFile(const std::string& path, uint64_t key, const std::string& stamp_stem,
                         uint64_t& checksum);

}  // namespace siphon
