// The list of what the cache may hold. The rule is that it follows from class files on disk and the
// JDK: nothing that a program has only in memory, which may be a secret.
//
//   classes     one whose very bytes the builder finds on disk, as the run sends only its name; or
//               one that a generator of image_rules.h made from such classes
//   values      in stored code, those that StorableOfField() and its kin allow (code_store.h)
//   properties  the switches that IsBakedProperty() allows (image_rules.h)
//   profiles    of stored classes: how often their code ran, which way it went, and on what classes
//
// The builder is another process, which has nothing of the run but the recipe.
#pragma once

#include <map>
#include <set>
#include <span>

#include "optimizer/reuse/code_store.h"
#include "releases/image_rules.h"
#include "snapshot/classes/class_source.h"
#include "snapshot/files/recipe.h"
#include "thread/thread.h"

namespace siphon {

// In a run, as `self` defines the class: the kind of the library's generator that made it.
Generator FindGenerator(Thread& self, const Class* klass);

// What ends the file in the URL of something inside it.
inline constexpr std::string_view kSourceSeparators = "!*";

// In the builder: the only way to the bytes of a class.
class ClassAdmission {
 public:
  explicit ClassAdmission(std::span<const Record> records);

  struct Admitted {
    std::string bytes;
    uint32_t source;  // Where they were found.
  };
  // For a kClass record whose supertypes and host were admitted. Nothing if it may not be stored.
  std::optional<Admitted> Admit(const Record& record);

  uint32_t source_count() const { return kFirstSource + urls_.size(); }
  // As much of it as is known to be on disk. One that is cut short ends with its separator.
  std::string_view UrlOf(uint32_t source);

 private:
  const ClassSource* Open(uint32_t source);

  std::vector<std::string_view> urls_;
  std::map<uint32_t, std::optional<ClassSource>> opened_;
  std::set<uint32_t> fruitful_;  // The sources in which a class was found.
};

// For CodeStore, which describes them.
Storable StorableOfField(const Field& field);
Storable StorableOfConstant(const Class& from, uint16_t index);
Storable StorableOfAppendix(const Method& from, int bci);

}  // namespace siphon
