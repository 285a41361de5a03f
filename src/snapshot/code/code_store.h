// This run's use of its image's code file.
#pragma once

#include "base/function_ref.h"
#include "metaspace/class.h"
#include "optimizer/reuse/code_store.h"
#include "snapshot/code/code_file.h"
#include "snapshot/files/writer.h"

namespace siphon {

// The tags of a code file's entries. Any other is the entry bci of optimized code.
inline constexpr int32_t kProfileTag = -2;
inline constexpr int32_t kVaryingFieldTag = -3;
inline constexpr uint32_t kHotMark = 1;

// Once an application's image is mapped. It stays shut under flags that change the optimizer's
// work.
void OpenCodeStore(const std::string& path, uint64_t image_checksum);
// Once the library has resumed: until then, some static finals still hold the builder's values.
void OfferStoredCode();

extern const CodeStore kCodeStore;
// As CodeStore::recall_profile.
void RecallProfile(Method& method);

// Of compilations.
struct CodeCounts {
  int64_t reused, stored, unstorable;
};
CodeCounts GetCodeCounts();

// The rest is for a stopped world.

// The profiles of earlier runs that this one has not recalled.
void ForEachStoredProfile(FunctionRef<void(const Method&, std::string_view)> visit);
// Writes the records that amend the code file by what is new since the last call.
void DescribeCodeChanges(RecipeFile& recipe);
// A new image is on its way, which the code of this one will not fit.
void StopStoringCode();

// In the writer: follows those records.
bool AmendCodeFile(const std::string& path, std::span<const Record> records);

}  // namespace siphon
