// The time that threads have spent verifying and initialising classes in this run.
#pragma once

#include <cstdint>

namespace siphon {

enum class LinkingStep : uint8_t { kVerification, kInitialization, kCount };

// Only a thread's outermost timer of a step counts.
class LinkingTimer {
 public:
  explicit LinkingTimer(LinkingStep step);
  ~LinkingTimer();
  LinkingTimer(const LinkingTimer&) = delete;

 private:
  const int step_;
  int64_t start_nanos_ = 0;
};

int64_t NanosSpentOn(LinkingStep step);

}  // namespace siphon
