// Refs, Handles and NoGcScopes at the runtime's calls that may collect.
#include <csignal>

#include "runtime/linking/linking.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/collection.h"
#include "runtime/objects/strings.h"
#include "runtime/testing/running_vm.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

using ReferenceTest = VmTest;

TEST_F(ReferenceTest, AHandleFollowsAnObjectThatMoves) {
  const Handle<String> text = scope.New(Must(NewString(self, "kept")));
  const uintptr_t young_address = text.get().address();
  CollectFully(self, "Test");
  EXPECT_NE(text.get().address(), young_address);
  EXPECT_EQ(ToUtf8(text.get()), "kept");
}

#ifdef SIPHON_DEBUG

// None of these collects in fact.
constexpr void (*kGcPoints[])(Thread&) = {
    [](Thread& self) { CHECK(!NewInstance(self, ClassOf(CoreClass::kObject)).threw()); },
    [](Thread& self) { CHECK(!EnsureInitialized(self, ClassOf(CoreClass::kObject)).threw()); },
    [](Thread& self) { CHECK(!LoadCoreClass(self, CoreClass::kObject).threw()); },
    [](Thread& self) {
      CHECK(!Call(self, ClassOf(CoreClass::kThread)->FindDeclaredMethod("onSpinWait", "()V"), {})
                 .threw());
    },
    [](Thread& self) {
      static_cast<void>(self.Throw(CoreClass::kNullPointerException));
      self.TakeException();
    },
    [](Thread& self) {
      MonitorEnter(self, Decode(self.java_thread));
      CHECK(TryMonitorExit(self, Decode(self.java_thread)));
    },
};

// The VM's own handler would write a crash report.
void DieQuietly() { CHECK(std::signal(SIGABRT, SIG_DFL) != SIG_ERR); }

using ReferenceDeathTest = VmTest;

TEST_F(ReferenceDeathTest, ARefAndAValueAreStaleAfterEachGcPoint) {
  for (const auto reach : kGcPoints) {
    const Ref<String> text = Must(NewString(self, "held"));
    const Value value = text;
    EXPECT_EQ(ToUtf8(value.as_object<String>()), "held");
    reach(self);
    EXPECT_DEATH((DieQuietly(), ToUtf8(text)), "stale reference");
    EXPECT_DEATH((DieQuietly(), value.as_object()), "stale reference");
  }
}

TEST_F(ReferenceDeathTest, AStaleArgumentDoesNotReachJava) {
  Method* constructor = ClassOf(CoreClass::kObject)->FindDeclaredMethod("<init>", "()V");
  const Value receiver = Must(NewInstance(self, constructor->holder));
  self.Poll();
  EXPECT_DEATH((DieQuietly(), Must(Call(self, constructor, {receiver}))), "stale reference");
}

TEST_F(ReferenceDeathTest, ANoGcScopeForbidsEachGcPoint) {
  const NoGcScope no_gc;
  for (const auto reach : kGcPoints) {
    EXPECT_DEATH((DieQuietly(), reach(self)), "inside a NoGcScope");
  }
  EXPECT_DEATH((DieQuietly(), CollectFully(self, "Test")), "inside a NoGcScope");
}

#endif

}  // namespace
}  // namespace siphon
