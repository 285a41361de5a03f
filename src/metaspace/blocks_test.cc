#include "metaspace/blocks.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <vector>

#include "base/check.h"
#include "metaspace/pointer.h"

namespace siphon {
namespace {

// This uses up the process's addresses, so it runs in a child.
std::vector<void*> TakeAll(size_t size) {
  std::vector<void*> blocks;
  while (void* block = TryAllocateTable(size)) blocks.push_back(block);
  return blocks;
}

void FillAndReuse() {
  const std::vector<void*> blocks = TakeAll(kMiB);
  CHECK(MetaspaceTaken() >= kMostMetadata);
  CHECK(!EnsureBlocksAhead(kMiB));
  CHECK(MetaspaceAtHome().size() == 0);
  for (void* block : blocks) CHECK(IsInMetaspace(Address32(block)) && !IsInImage(block));
  CHECK(!IsInMetaspace(kCodeCacheHome));
  size_t listed = 0;
  ForEachMetaspaceRange([&](AddressRange range) { listed += range.size(); });
  CHECK(listed == MetaspaceReserved());

  // The margin is there for what cannot fail.
  for (int i = 0; i < 64; ++i) AllocateTable(kMiB);
  for (void* block : blocks) FreeTable(block, kMiB);
  CHECK(EnsureBlocksAhead(kMiB));
  CHECK(TakeAll(20 * kMiB).size() > 60);
  _exit(0);
}

TEST(BlocksDeathTest, MetadataOutgrowsItsHomeAndFreedBlocksServeOtherSizes) {
  EXPECT_EXIT(FillAndReuse(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace siphon
