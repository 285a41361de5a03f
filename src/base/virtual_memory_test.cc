#include "base/virtual_memory.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/address_map.h"
#include "base/native_memory.h"

namespace siphon {
namespace {

TEST(VirtualMemory, DiscardedPagesAreZeroEvenIfLocked) {
  constexpr size_t kSize = 8 * kPageSize;
  auto* bytes = static_cast<char*>(AllocatePages(kSize));
  const auto address = reinterpret_cast<uintptr_t>(bytes);
  memset(bytes, 1, kSize);
  ASSERT_EQ(mlock(bytes + 2 * kPageSize, 2 * kPageSize), 0);
  Discard(address + 1, kSize - 2);
  EXPECT_EQ(std::count(bytes, bytes + kSize, 0), kSize - 2 * kPageSize);
  EXPECT_EQ(bytes[kPageSize - 1], 1);
  Unreserve(address, kSize);
}

TEST(VirtualMemory, UncommittedPagesComeBackZero) {
  const uintptr_t address = ReserveAddresses(kPageSize);
  auto* word = reinterpret_cast<volatile int*>(address);
  ASSERT_TRUE(Commit(address, sizeof *word));
  *word = 1;
  Uncommit(address, kPageSize);
  ASSERT_TRUE(Commit(address, sizeof *word));
  EXPECT_EQ(*word, 0);
  Unreserve(address, kPageSize);
}

TEST(VirtualMemory, UnloadingLosesNothingOfAFileOrBesideIt) {
  constexpr size_t kSize = 4 * kPageSize;
  auto* bytes = static_cast<char*>(AllocatePages(kSize));
  const auto address = reinterpret_cast<uintptr_t>(bytes);
  memset(bytes, 1, kSize);
  const int file = memfd_create("view", 0);
  ASSERT_EQ(write(file, bytes, kSize), kSize);
  ASSERT_TRUE(MapFileAt(address + kPageSize, 2 * kPageSize, file, 0, Protection::kReadWrite));
  close(file);
  ASSERT_EQ(mlock(bytes + 2 * kPageSize, kPageSize), 0);
  UnloadFilePages(address, kSize);
  EXPECT_EQ(std::count(bytes, bytes + kSize, 1), kSize);
}

#ifndef SIPHON_SANITIZE  // The sanitizer's own memory is beyond any such limit.
// Commits in steps until the kernel refuses.
uintptr_t FillDataLimit() {
  const rlimit limit{256 * kMiB, 256 * kMiB};
  uintptr_t next = setrlimit(RLIMIT_DATA, &limit) == 0 ? ReserveAddresses(4 * kGiB) : 0;
  if (next == 0) _exit(1);
  while (Commit(next, kMiB)) next += kMiB;
  return next;
}

TEST(VirtualMemoryDeathTest, ARefusalLeavesSpareMemoryForVitalNeedsAlone) {
  EXPECT_EXIT(
      {
        const uintptr_t next = FillDataLimit();
        const bool has_spare = CommitFromSpare(next, 8 * kMiB);
        _exit(has_spare && !Commit(next + 8 * kMiB, kMiB) ? 0 : 2);
      },
      testing::ExitedWithCode(0), "");
}

TEST(VirtualMemoryDeathTest, TheLastRefusalNamesTheArea) {
  EXPECT_EXIT((FillDataLimit(), Reallocate(nullptr, kGiB, "toys")), testing::ExitedWithCode(3),
              "OutOfMemoryError: toys");
}
#endif

}  // namespace
}  // namespace siphon
