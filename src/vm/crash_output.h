// Where a crash report goes. Nothing here needs the heap, since that may be what broke.
#pragma once

namespace siphon {

// Every part goes to the error file. This says where else.
enum class CrashPart {
  kSummary,  // Standard output, where scripts written for HotSpot look for it.
  kStacks,   // Standard error, which outlives a container's files.
  kProcess,  // Nowhere: it is long, and the command line may hold a password.
};

// Works out the name that -XX:ErrorFile asks for.
void PrepareErrorFile();
// Tries that name, and then hs_err_pid<pid>.log in the working and in the temporary folder. Returns
// the path, or null if the report has no file.
const char* OpenErrorFile();
void CloseErrorFile();

// Adds a newline.
[[gnu::format(printf, 2, 3)]] void Say(CrashPart part, const char* format, ...);
void SayContentsOf(CrashPart part, const char* path);

}  // namespace siphon
