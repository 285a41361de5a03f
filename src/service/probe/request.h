// One request of the inspector, and the functions that answer.
#pragma once

#include "service/probe/json.h"
#include "thread/thread.h"

namespace siphon::probe {

struct Request {
  Thread& self;
  std::string_view arguments;
  Json& out;  // Inside the answer's object.

  // Empty if it was not given.
  std::string_view Text(std::string_view key) const;
  int64_t Number(std::string_view key, int64_t otherwise = 0) const;
  void Fail(std::string_view message) const { out.Text("error", message); }
};

// Tells the inspector how far long work is, and gives false if that is to stop. It never waits.
bool ReportProgress(size_t done, size_t total);
// From any running thread. It may block, so objects may move.
void SendEvent(Thread& self, const Json& event);

// areas.cc
void DescribeVm(const Request& request);
void DescribeAreas(const Request& request);
// heap_history.cc
void StartHeapHistory();
void EndHeapHistory();
void DescribeCollections(const Request& request);
void FollowObject(const Request& request);
void DescribeFollowed(const Request& request);
// allocation_sites.cc
void SampleAllocations(const Request& request);
void DescribeAllocations(const Request& request);
void EndSampling();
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
