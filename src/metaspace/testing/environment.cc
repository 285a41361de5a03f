// Reserves the metaspace before the first test.

#include <gtest/gtest.h>

#include "metaspace/arena.h"

namespace siphon {
namespace {

class MetaspaceEnvironment : public testing::Environment {
  void SetUp() override { ASSERT_TRUE(InitializeMetaspace()); }
};
const auto* const environment = testing::AddGlobalTestEnvironment(new MetaspaceEnvironment());

}  // namespace
}  // namespace siphon
