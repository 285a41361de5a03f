// The time that threads have spent verifying and initialising classes in this run.
#pragma once

#include <cstdint>
#include <vector>

namespace siphon {

struct Class;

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

// Around a static initialiser. It notes those that are slow.
class InitializerTimer {
 public:
  explicit InitializerTimer(const Class& klass);
  ~InitializerTimer();
  InitializerTimer(const InitializerTimer&) = delete;

 private:
  const Class& klass_;
  InitializerTimer* const outer_;
  const int64_t start_nanos_;
  int64_t inner_nanos_ = 0;
};

struct SlowInitializer {
  int64_t start_nanos, nanos;
  int64_t own_nanos;  // Without the initialisers that it set off.
  uint32_t class_id;  // The address of the class, which may be unloaded by now.
  char class_name[164];
};
std::vector<SlowInitializer> SlowInitializers();

}  // namespace siphon
