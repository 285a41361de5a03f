// Refs, Handles and NoGcScopes at the points where a thread lets others collect.
#include "thread/handles.h"

#include <gtest/gtest.h>

#include "thread/threads.h"

namespace siphon {
namespace {

static_assert(!std::is_convertible_v<int, NarrowRef> && !std::is_convertible_v<NarrowRef, int>);
using Bare = std::add_pointer_t<Object>;
static_assert(!std::is_convertible_v<Bare, Ref<>> && !std::is_convertible_v<Ref<>, Bare>);
static_assert(std::is_convertible_v<Ref<Array>, Ref<>> &&
              !std::is_convertible_v<Ref<>, Ref<Array>>);

// Nothing here reads an object, so there need be none.
constexpr NarrowRef kObject{0x1000};
constexpr NarrowRef kMovedObject{0x2000};

constexpr void (*kGcPoints[])(Thread&) = {
    [](Thread& self) { self.Poll(); },
    [](Thread& self) { const BlockedScope blocked(self); },
    [](Thread& self) { const NativeScope native(self); },
    [](Thread& self) { const SafepointScope safepoint(self, "Test"); },
};

class HandlesTest : public testing::Test {
 protected:
  HandlesTest() { self.BecomeRunning(); }
  ~HandlesTest() override {
    self.BecomeSafe(ThreadMode::kNative);
    DetachCurrentThread(self);
  }

  Thread& self = *AttachCurrentThread();
};

TEST_F(HandlesTest, AHandleFollowsItsObject) {
  HandleScope scope(self);
  const Handle<> handle = scope.New(Decode(kObject));
  for (const auto reach : kGcPoints) reach(self);
  EXPECT_EQ(Encode(handle.get()), kObject);
  const SafepointScope safepoint(self, "Move");
  VisitThreadRoots(self, [](NarrowRef& slot) { slot = kMovedObject; });
  EXPECT_EQ(Encode(handle.get()), kMovedObject);
}

TEST_F(HandlesTest, NullNeverGoesStale) {
  const Ref<> null = nullptr;
  const Ref<> object = Decode(kObject);
  self.Poll();
  EXPECT_EQ(Encode(null), kNullRef);
  EXPECT_TRUE(object != nullptr);
}

#ifdef SIPHON_DEBUG

using HandlesDeathTest = HandlesTest;

TEST_F(HandlesDeathTest, ARefIsStaleAfterEachGcPoint) {
  for (const auto reach : kGcPoints) {
    const Ref<> object = Decode(kObject);
    EXPECT_EQ(Encode(object), kObject);
    reach(self);
    EXPECT_DEATH(Encode(object), "stale reference");
  }
}

TEST_F(HandlesDeathTest, NoUseOrCopyMakesAStaleRefFresh) {
  const Ref<Array> array = Decode<Array>(kObject);
  self.Poll();
  const Ref<> copy = array;
  EXPECT_DEATH(copy->Size(), "stale reference");
  EXPECT_DEATH(copy.As<Array>(), "stale reference");
  EXPECT_DEATH(NewHandle(self, copy), "stale reference");
  EXPECT_DEATH(static_cast<void>(Decode(kObject) == copy), "stale reference");
}

TEST_F(HandlesDeathTest, ANoGcScopeForbidsEachGcPoint) {
  for (const auto reach : kGcPoints) {
    {
      const NoGcScope outer;
      { const NoGcScope inner; }
      EXPECT_DEATH(reach(self), "inside a NoGcScope");
    }
    reach(self);
  }
}

#endif

}  // namespace
}  // namespace siphon
