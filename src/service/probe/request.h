// One request of the inspector, and the functions that answer.
#pragma once

#include "service/probe/json.h"
#include "thread/threads.h"

namespace siphon::probe {

inline constexpr char kTooLong[] = "This would stop the program for longer than its pause goal.";

// What has become of a request so far.
struct Outcome {
  const char* failure = nullptr;
  int64_t stopped_nanos = 0, longest_nanos = 0;  // The processor time of its pauses.
  int64_t reported_nanos = MonotonicNanos();     // When its progress was last told.
};

struct Request {
  Thread& self;
  std::string_view arguments;
  Json& out;  // Inside the answer's object.
  Outcome& outcome;
  const bool is_brief = Number("brief") != 0;  // See pause.h.

  // Empty if it was not given.
  std::string_view Text(std::string_view key) const;
  int64_t Number(std::string_view key, int64_t otherwise = 0) const;
  // How many rows a list may have.
  size_t Limit(size_t usual) const;
  // Whether the name holds the argument `filter`, in any case of its letters.
  bool Matches(std::string_view name) const;
  // The message, a constant, takes the place of whatever has been written.
  void Fail(const char* message) const { outcome.failure = message; }
  bool has_failed() const { return outcome.failure != nullptr; }
};

// Gives false if the work is to stop. It never waits.
bool SendProgress(size_t percent);
// From any running thread. It may block, so objects may move.
void SendEvent(Thread& self, const Json& event);

// areas.cc
void DescribeVm(const Request& request);
void DescribeAreas(const Request& request);
// old_layout.cc
void DescribeOldLayout(const Request& request);
// heap_history.cc
void StartHeapHistory();
void EndHeapHistory();
void DescribeCollections(const Request& request);
void FollowObject(const Request& request);
void DescribeFollowed(const Request& request);
// allocation_sites.cc
void SampleAllocations(const Request& request);
void DescribeAllocations(const Request& request);
void StopAllocationSites();
void ForgetAllocationSites();
// profiles.cc
void SwitchProfiling(const Request& request);
void DescribeProfile(const Request& request);
void StopProfiling(Thread& self);
void ForgetProfiles();
// timeline.cc
void StartTimeline();
void EndTimeline();
void DescribeTimeline(const Request& request);
// start_up.cc
void DescribeStart(const Request& request);
// virtual_threads.cc
void DescribeVirtualThreads(const Request& request);
// foreign_arenas.cc
void DescribeArenas(const Request& request);
// objects.cc
void DescribeHistogram(const Request& request);
void DescribeInstances(const Request& request);
void DescribeObject(const Request& request);
void DescribeStrings(const Request& request);
// root_path.cc
void DescribePath(const Request& request);
// retained_sizes.cc
void DescribeRetained(const Request& request);
// classes.cc
void DescribeLoaders(const Request& request);
void DescribeClasses(const Request& request);
void DescribeClass(const Request& request);
void DescribeMethod(const Request& request);
// stacks.cc
void DescribeThreads(const Request& request);
void DescribeStack(const Request& request);
// compiled_code.cc
void DescribeCode(const Request& request);
// stepping.cc
void SetBreakpoint(const Request& request);
void DescribeStepping(const Request& request);
void Step(const Request& request);
void EndStepping(Thread& self);

}  // namespace siphon::probe
