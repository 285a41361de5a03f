// Starting the VM that writes a file of the cache. It is a new program, so it holds none of this
// one's memory, and no descriptor but its recipe and its claim.
#pragma once

#include <sys/types.h>

#include <string>

#include "snapshot/files/recipe.h"

namespace siphon {

// Where the writer finds the claim of ClaimWriting(), if the file is for the cache.
inline constexpr int kClaimDescriptor = 3;

// A recipe on its way to the writer, in a file in memory.
class RecipeFile {
 public:
  RecipeFile();
  ~RecipeFile();
  RecipeFile(const RecipeFile&) = delete;

  std::string text;  // Append records here.
  // Moves the text to the file. False if it left it for later.
  bool FlushIfLong();
  // -1 if something could not be written.
  int Finish();

 private:
  void Flush();

  const int file_;
  size_t size_ = 0;
  bool is_whole_ = true;
};

struct WriterJob {
  std::string file;
  int claim = -1;
  // Then it shares our standard error and signals. Else it has a session of its own.
  bool is_awaited = false;
};

// Gives its process id, or -1.
pid_t StartWriter(const WriterJob& job, RecipeFile& recipe);
// Whether it succeeded.
bool AwaitWriter(pid_t writer);

}  // namespace siphon
