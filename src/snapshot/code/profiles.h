// Profiles and traps on their way from one run to the next: as entries of a code file, or, when the
// image is rebuilt and every address changes, as records of the recipe.
#pragma once

#include "metaspace/class.h"
#include "snapshot/code/code_file.h"
#include "snapshot/files/recipe.h"

namespace siphon {

// With the world stopped: each method that has counted anything in this run. It adds what earlier
// runs counted.
void ForEachProfile(FunctionRef<void(Method&)> visit);

CodeFile::Content ProfileContent(const Method& method);
// From the bytes of such an entry.
void AddProfile(Method& method, std::string_view bytes);

// Appends a kProfile record for each.
void DescribeProfiles(std::string& recipe);
// In the builder, once it has all classes.
std::vector<CodeFile::Content> TranslateProfiles(std::span<const Record> records);

}  // namespace siphon
