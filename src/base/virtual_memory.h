// Address ranges straight from the kernel. They are readable, writable and zero, and cost memory
// only once touched.
#pragma once

#include <cstddef>
#include <cstdint>

namespace siphon {

enum class Protection { kNone, kReadWrite, kExecutable };

// False if the range is taken or the kernel refuses.
[[nodiscard]] bool ReserveAt(uintptr_t address, size_t size,
                             Protection protection = Protection::kReadWrite);
// Null if the kernel refuses.
[[nodiscard]] void* Reserve(size_t size);
void Unreserve(void* address, size_t size);
void Protect(uintptr_t address, size_t size, Protection protection);
// Gives the whole pages in the range back to the OS. They read as zero afterwards.
void Discard(uintptr_t address, size_t size);
// Replaces part of a reserved range with a private view of a file. False if the kernel refuses.
[[nodiscard]] bool MapFileAt(uintptr_t address, size_t size, int file, size_t offset,
                             Protection protection);
void AdviseHugePages(uintptr_t address, size_t size);

}  // namespace siphon
