// Facts about this process that several tools report.
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

// Where the JDK's tools look for counter files and attach sockets, whatever java.io.tmpdir says.
inline constexpr char kToolDirectory[] = "/tmp";
inline constexpr int64_t kNanosPerMilli = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

void NoteVmStart();
// On the clock of MonotonicNanos().
int64_t VmStartNanos();
inline int64_t UptimeNanos() { return MonotonicNanos() - VmStartNanos(); }
// Since the epoch.
int64_t VmStartMillis();

// As it was at start-up. Empty if there is none.
std::string InitialProperty(std::string_view key);
// With spaces between them.
std::string JvmArguments();

// -1 if the thread has ended.
int64_t CpuNanos(const Thread& thread, bool with_system_time = true);

// Writes all of `bytes`. False, with errno set, if it cannot.
bool WriteFully(int descriptor, std::string_view bytes);
// Makes or replaces a file, but follows no link to it. Returns what went wrong, if so.
std::string WriteReportFile(const std::string& path, std::string_view text);

}  // namespace siphon
