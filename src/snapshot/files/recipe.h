// What a run tells the VM that writes its cache: a stream of records, each a kind and some fields.
// It never touches the disk, since not all in it may be stored (admission.h).
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace siphon {

enum class RecordKind : char {
  kProperty,      // key, value: one that the library's boot may read.
  kImageKind,     // An ImageKind, and 1 if the image is for agents. Without it it is whole.
  kLibraryClass,  // name, whether it was linked. Supertypes come first.
  kCallSite,      // class name, method index, bci: a linked invokedynamic of the library.
  kHotMethod,     // class name, method index.
  kSource,        // url: where classes came from. They are numbered from kFirstSource.
  kClass,         // The fields of ClassField.
  kVerification,  // id, transcript.
  kArrayClass,    // The key of its element class, its dimensions.
  kProfile,       // The key of a class, method index, the profile.
  kCacheLimit,    // bytes: the file is for the cache, which is then trimmed to that.
  kCodeOfImage,   // checksum: in place of an image, amend that one's code file.
  kCodeEntry,     // key, marks, bytes. With no bytes, the entry is removed.
  kRecorder,      // The image is for runs that start with a flight recording.
  kCalledMethod,  // class name, method index: of the library, and only for such an image.
};

enum ClassField : size_t {
  kClassId,
  kClassOrigin,
  kClassSource,
  kClassHash,
  kClassContent,  // If the library generated it, its bytes. Else only its name.
  kClassHost,     // Of a lambda's class, the id of the class that has the lambda. Else 0.
  // The id of each supertype, superclass last. Here as with the host, 0 is a class of the library.
  kClassSupertypes,
};

// The numbers of a class's source, beside those of the kSource records.
inline constexpr uint32_t kUnknownSource = 0;
inline constexpr uint32_t kGeneratedSource = 1;
inline constexpr uint32_t kFirstSource = 2;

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
