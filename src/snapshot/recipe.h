// What a run tells the VM that builds its image: a stream of records, each a kind and some fields.
#pragma once

#include <cstring>
#include <string>
#include <vector>

namespace siphon {

enum class RecordKind : char {
  kProperty,      // key, value: one that the library's boot may read.
  kBare,          // No fields.
  kLibraryClass,  // name, whether it was linked. Supertypes come first.
  kCallSite,      // class name, method index, bci: a linked invokedynamic of the library.
  kHotMethod,     // class name, method index.
  // id, bytes, ClassOrigin, then the id (0 if the library's) of each supertype, superclass last.
  kClass,
  kVerification,  // id, transcript.
  kArrayClass,    // The key of its element class, its dimensions.
  kProfile,       // The key of a class, method index, the profile.
};

struct Record {
  RecordKind kind;
  std::vector<std::string_view> fields;

  uint64_t Number(size_t field) const {
    uint64_t number = 0;
    std::memcpy(&number, fields[field].data(), sizeof number);
    return number;
  }
};

inline std::string_view AsField(const uint64_t& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

void AppendRecord(std::string& recipe, const Record& record);
// The fields point into `recipe`. A record that was cut short is dropped.
std::vector<Record> ParseRecipe(std::string_view recipe);

}  // namespace siphon
