// The record of the classes that this run had to build itself, for the next image.
#pragma once

#include <string>

#include "runtime/loading/class_cache.h"

namespace siphon {

// Until then no class is revived either.
void StartRecordingClasses();

// As in the recipe.
uint32_t NumberOfSource(const ClassDefinition& definition, ClassOrigin origin);

struct MissedClasses {
  int64_t all;
  int64_t storable;  // An estimate, from what the image's builder turned away.
};
MissedClasses CountMissedClasses();

// With the world stopped. Appends the records of the shelf's classes and of this run's.
void DescribeClasses(std::string& recipe);

// For ClassCache, which describes them.
uint64_t ContentHash(Bytes bytes, ClassOrigin origin);
void RecordClass(Thread& self, Class* klass, const ClassDefinition& definition,
                 std::string_view declared_name, ClassOrigin origin, uint64_t content_hash);
void RecordVerification(const Class* klass, std::string_view transcript);

}  // namespace siphon
