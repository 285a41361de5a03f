// The accounts and the log lines of a collection.
#pragma once

#include "heap/inspection.h"

namespace siphon {

// Starts the accounts afresh and logs the heap's configuration.
void OpenAccounts();

class Pause {
 public:
  Pause(Collector collector, const char* cause);
  // Logs the time since the last phase ended.
  void EndPhase(const char* name);
  // `has_marked`: it has ended a concurrent marking.
  void End(int workers, bool has_marked = false);

  void NotePromoted(size_t bytes) { record_.promoted = bytes; }

  int64_t start_nanos() const { return record_.start_nanos; }

 private:
  void LogDetails() const;

  const Collector collector_;
  CollectionRecord record_{};
  int64_t phase_start_nanos_;
  size_t metaspace_used_, metaspace_committed_;
  double user_seconds_ = 0, system_seconds_ = 0;
};

}  // namespace siphon
