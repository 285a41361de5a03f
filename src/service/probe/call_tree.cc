#include "service/probe/call_tree.h"

#include <algorithm>

#include "service/probe/values.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostNodes = 200'000;
// The rest is for paths that come often. Else all the weight of a method that is compiled again
// would go to its caller.
constexpr size_t kNodesForAnyPath = 150'000;
constexpr int kMissesOfFrequentPath = 3;

}  // namespace

uint32_t CallTree::MethodNumber(const Method& method) {
  // Another method may get the address of one that was unloaded.
  const uint32_t names = Address32(method.name.get()) * 31 + Address32(method.holder->name.get());
  const auto [entry, is_new] =
      method_numbers_.try_emplace(uint64_t{names} << 32 | Address32(&method), method_count_);
  if (is_new) {
    methods_.Object(nullptr, [&] {
      WriteMethodName(methods_, method);
      methods_.Bool("own", !IsInLibrary(method.holder));
    });
    ++method_count_;
  }
  return entry->second;
}

uint32_t CallTree::PlaceOf(const JavaFrame& frame) {
  const uint32_t method = MethodNumber(*frame.method);
  const int pc = std::max(frame.bci, 0);
  const uint32_t how = static_cast<uint32_t>(frame.tier) * 2 + (frame.is_inlined ? 1 : 0);
  const auto [entry, is_new] =
      place_numbers_.try_emplace(uint64_t{method} << 32 | how << 16 | pc, places_.size());
  if (is_new) {
    const int line = frame.method->code != nullptr ? frame.method->LineAt(pc) : -1;
    places_.push_back({method, pc, line, frame.tier, frame.is_inlined});
  }
  return entry->second;
}

uint32_t CallTree::PlaceOf(std::string_view label) {
  const auto [entry, is_new] = label_places_.try_emplace(std::string(label), places_.size());
  if (is_new) {
    places_.push_back({method_count_++, 0, -1, Tier::kNative, false});
    methods_.Object(nullptr, [&] { methods_.Text("label", label); });
  }
  return entry->second;
}

bool CallTree::IsOftenMissed(uint64_t key) {
  constexpr int kBits = 10;
  misses_.resize(1 << kBits);
  Miss& miss = misses_[key * 0x9e3779b97f4a7c15 >> (64 - kBits)];
  if (miss.key != key) miss = {key, 0};
  return ++miss.count >= kMissesOfFrequentPath;
}

uint32_t CallTree::ChildOf(uint32_t parent, uint32_t place) {
  const uint64_t key = uint64_t{parent} << 32 | place;
  if (const auto found = children_.find(key); found != children_.end()) return found->second;
  is_full_ = nodes_.size() >= kNodesForAnyPath;
  if (is_full_ && (nodes_.size() == kMostNodes || !IsOftenMissed(key))) return parent;
  nodes_.push_back({parent, place});
  return children_[key] = nodes_.size() - 1;
}

std::vector<JavaFrame> ProfiledFramesOf(Thread& self) {
  std::vector<JavaFrame> frames;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    frames.push_back(frame);
    return frames.size() < kMostProfiledFrames;
  });
  return frames;
}

void CallTree::Add(const WeighedStack& sample) {
  uint32_t node = 0;
  bool has_room = true;
  const auto descend = [&](const auto& frame) {
    if (!has_room || (is_full_ && places_.size() > kMostNodes)) return;
    const uint32_t child = ChildOf(node, PlaceOf(frame));
    has_room = child != node;
    node = child;
  };
  if (!sample.below.empty()) descend(sample.below);
  if (sample.is_cut) descend(std::string_view("…"));
  std::for_each(sample.frames.rbegin(), sample.frames.rend(), descend);
  if (!sample.above.empty()) descend(sample.above);
  slices_.Add(sample.millis, node, sample.weight);
}

void CallTree::Copy::Write(Json& out) const {
  out.Bool("full", is_full);
  out.Array("methods", [&] { out.Raw(nullptr, methods.text()); });
  out.Array("places", [&] {
    for (const Place& place : places) {
      out.Array(nullptr, [&] {
        out.Number(nullptr, place.method);
        out.Number(nullptr, place.pc);
        out.Number(nullptr, place.line);
        out.Text(nullptr, place.is_inlined ? "inlined" : NameOf(place.tier));
      });
    }
  });
  out.Array("nodes", [&] {
    for (const Node& node : nodes) {
      out.Number(nullptr, node.parent);
      out.Number(nullptr, node.place);
    }
  });
  slices.Write(out, false);
}

}  // namespace siphon::probe
