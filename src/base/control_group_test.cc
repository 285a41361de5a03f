#include "base/control_group.h"

#include <gtest/gtest.h>

#include "base/testing/scratch_folder.h"

namespace siphon {
namespace {

TEST(ControlGroup, Version2TakesTheLowestLimitOnThePath) {
  const ScratchFolder root;
  root.Write("pod/memory.max", "1000\n");
  root.Write("pod/app/memory.max", "max\n");
  root.Write("pod/cpu.max", "max 100000\n");
  root.Write("pod/app/cpu.max", "150000 100000\n");
  EXPECT_EQ(GroupMemoryLimit("0::/pod/app\n", root.path()), 1000U);
  EXPECT_EQ(GroupProcessorLimit("0::/pod/app\n", root.path()), 2U);
  EXPECT_EQ(GroupProcessorLimit("0::/pod\n", root.path()), kNoLimit);
}

TEST(ControlGroup, Version1InAContainerThatSeesItsGroupAsTheRoot) {
  const ScratchFolder root;
  root.Write("memory/memory.limit_in_bytes", "2048\n");
  root.Write("cpu/cpu.cfs_quota_us", "300000\n");
  root.Write("cpu/cpu.cfs_period_us", "100000\n");
  const char* membership = "5:cpuset:/\n4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n0::/\n";
  EXPECT_EQ(GroupMemoryLimit(membership, root.path()), 2048U);
  EXPECT_EQ(GroupProcessorLimit(membership, root.path()), 3U);
  root.Write("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(GroupProcessorLimit(membership, root.path()), kNoLimit);
}

TEST(ControlGroup, SharesCountAsProcessors) {
  const ScratchFolder root;
  root.Write("cpu/cpu.shares", "2049\n");
  EXPECT_EQ(GroupProcessorShares("2:cpu:/docker/1\n", root.path()), 3U);
  root.Write("two/cpu.weight", "79\n");
  EXPECT_EQ(GroupProcessorShares("0::/two\n", root.path()), 2U);
  root.Write("usual/cpu.weight", "100\n");
  EXPECT_EQ(GroupProcessorShares("0::/usual\n", root.path()), kNoLimit);
}

TEST(ControlGroup, NoGroupIsNoLimit) { EXPECT_EQ(GroupMemoryLimit("", "/absent"), kNoLimit); }

}  // namespace
}  // namespace siphon
