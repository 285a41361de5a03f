// What the VM does when it is refused memory that it cannot do without.
#pragma once

#include <cstddef>

namespace siphon {

// Ends the process as -XX:+ExitOnOutOfMemoryError does. It comes to this only if a program goes on
// taking memory after the error that it was thrown, until the spare memory is gone too.
[[noreturn, gnu::cold]] void ExitForLackOf(const char* area);

// realloc(), which may use up the spare memory. `area` names the user.
void* Reallocate(void* block, size_t size, const char* area);
// Lets `new` do the same. The host has a C++ library of its own, so this does not affect it.
void LetNewUseSpareMemory();

}  // namespace siphon
