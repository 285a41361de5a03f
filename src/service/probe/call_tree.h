// Sampled stacks, merged from their oldest frames on, with the weight that each got over time.
// It keeps names and no metadata, so classes may be unloaded.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "service/probe/time_slices.h"
#include "thread/stack_walk.h"

namespace siphon::probe {

inline constexpr size_t kMostProfiledFrames = 256;
// The newest of the calling thread.
std::vector<JavaFrame> ProfiledFramesOf(Thread& self);

struct WeighedStack {
  int64_t millis;  // Of uptime.
  int64_t weight;
  std::span<const JavaFrame> frames;  // The newest first.
  bool is_cut = false;                // Its oldest frames are missing.
  // What is no method, such as a thread or an allocated class, below or above the frames.
  std::string_view below = {}, above = {};
};

class CallTree {
 public:
  struct Place {
    uint32_t method;
    int pc, line;
    Tier tier;
    bool is_inlined;
  };
  struct Node {
    uint32_t parent, place;
  };
  // It is quick to make, so that threads wait little while a profile is read.
  struct Copy {
    Json methods;
    std::vector<Place> places;
    std::vector<Node> nodes;
    TimeSlices::Table slices;
    bool is_full;

    // As docs/inspector-api.md describes a profile.
    void Write(Json& out) const;
  };

  explicit CallTree(int64_t start_millis) : slices_(start_millis, kMostStacksInSlice) {}

  void Add(const WeighedStack& sample);
  Copy MakeCopy() const { return {methods_, places_, nodes_, slices_.table(), is_full_}; }

 private:
  static constexpr size_t kMostStacksInSlice = 768;
  struct Miss {
    uint64_t key;
    int count;
  };

  uint32_t MethodNumber(const Method& method);
  uint32_t PlaceOf(const JavaFrame& frame);
  uint32_t PlaceOf(std::string_view label);
  bool IsOftenMissed(uint64_t key);
  // Gives `parent` itself for a rare path, once the tree is full.
  uint32_t ChildOf(uint32_t parent, uint32_t place);

  Json methods_;  // The elements of an array.
  uint32_t method_count_ = 0;
  std::vector<Place> places_;
  std::vector<Node> nodes_{Node{}};  // The first is the root.
  std::unordered_map<uint64_t, uint32_t> method_numbers_, place_numbers_, children_;
  std::unordered_map<std::string, uint32_t> label_places_;
  std::vector<Miss> misses_;  // Of the last children that found no room.
  TimeSlices slices_;
  bool is_full_ = false;
};

}  // namespace siphon::probe
