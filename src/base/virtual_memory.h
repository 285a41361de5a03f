// Address ranges straight from the kernel.
//
// A range is reserved without access, and committed piece by piece as it is used. Only what is
// committed counts towards `ulimit -d` or strict overcommit, or becomes resident under mlockall().
// Committed pages are zero at first.
#pragma once

#include <cstddef>
#include <cstdint>

namespace siphon {

enum class Protection { kReadWrite, kExecutable };

// False if the range is taken or the kernel refuses.
[[nodiscard]] bool ReserveAt(uintptr_t address, size_t size);
// Anywhere. 0 if the kernel refuses.
[[nodiscard]] uintptr_t ReserveAddresses(size_t size);
// Reserved and committed at once. Null if the kernel refuses.
[[nodiscard]] void* AllocatePages(size_t size);
void Unreserve(uintptr_t address, size_t size);

// Commits the pages that the range touches. False if the kernel refuses, or if that would leave no
// spare memory, which the VM needs to throw an OutOfMemoryError and to go on afterwards.
[[nodiscard]] bool Commit(uintptr_t address, size_t size,
                          Protection protection = Protection::kReadWrite);
// For small needs that cannot wait or fail: it may use up the spare memory.
[[nodiscard]] bool CommitFromSpare(uintptr_t address, size_t size);
// Hands the spare memory to whoever asks the kernel next. False if it is gone already.
bool ReleaseSpareMemory();
// Takes the spare memory back if it is gone. False while memory is that short.
[[nodiscard]] bool KeepSpareMemory();

// Gives the whole pages in a committed range back to the OS. They read as zero afterwards.
void Discard(uintptr_t address, size_t size);
// Discards whole pages and leaves them merely reserved.
void Uncommit(uintptr_t address, size_t size);
// Replaces part of a committed range with a private view of a file. False if the kernel refuses.
[[nodiscard]] bool MapFileAt(uintptr_t address, size_t size, int file, size_t offset,
                             Protection protection);
// Makes a part of such a view that was never written not resident. Other memory stays as it is.
void UnloadFilePages(uintptr_t address, size_t size);
void AdviseHugePages(uintptr_t address, size_t size);

}  // namespace siphon
