// Builds and mutates random graphs, in the heap and in a model, and compares them after
// collections, and in every phase of a concurrent cycle.
#include <algorithm>
#include <cstring>
#include <random>
#include <thread>

#include "heap/slots.h"
#include "heap/spaces.h"
#include "heap/testing/toy_heap.h"
#include "heap/verifier.h"

namespace siphon {
namespace {

struct Setting {
  int workers;
  uint32_t seed;
};

class RandomGraphTest : public ToyHeap, public testing::WithParamInterface<Setting> {
 protected:
  // An object carries its number in the place of its identity hash. 0 stands for null.
  using Id = uint32_t;
  struct Node {
    Class* klass = nullptr;
    std::vector<Id> edges;
    uint32_t filling = 0;  // In every four bytes that are no reference.
  };
  static constexpr size_t kRootCount = 512;

  void StartWith(size_t heap_bytes) {
    flags.parallel_gc_threads = GetParam().workers;
    flags.verify_heap = false;
    flags.initial_heap_size = GetParam().seed % 2 == 0 ? 4 * kMiB : 0;
    flags.max_tenuring_threshold = GetParam().seed % 4;
    flags.survivor_ratio = 1 + Below(8);
    Start(heap_bytes);
    strong_.resize(kRootCount);
    roots_.resize(kRootCount);
    nodes_.resize(1);
  }

  size_t Below(size_t bound) { return random_() % bound; }
  static Id IdOf(const Object* object) {
    return object != nullptr ? object->status >> Object::kHashShift : 0;
  }

  Object* AllocateSome() {
    const size_t choice = Below(1000);
    if (choice < 1) return NewArray(references_, Below(Below(20) == 0 ? 60'000 : 3000));
    if (choice < 2) return NewArray(ints_, Below(Below(20) == 0 ? 200'000 : 5000));
    if (choice < 100) return NewArray(references_, Below(12));
    if (choice < 200) return NewArray(ints_, Below(40));
    if (choice >= 210) return New(plain_[Below(choice < 220 ? 5 : 4)]);
    const uint32_t statics = Below(5);
    const uint32_t size =
        AlignUp(mirror_->instance_size + sizeof(NarrowRef) * (statics + Below(4)), kRefScale);
    auto* mirror = static_cast<Mirror*>(New(mirror_, size));
    if (mirror == nullptr) return nullptr;
    mirror->size = size;
    mirror->static_reference_count = statics;
    return mirror;
  }

  template <typename Visitor>
  static void ForEachDatum(Object* object, Visitor visit) {
    const size_t first = object->klass->is_array()                    ? Array::kDataOffset
                         : object->klass->kind == ObjectKind::kMirror ? sizeof(Mirror)
                                                                      : sizeof(Object);
    if (object->klass->kind == ObjectKind::kReferenceArray) return;
    for (size_t offset = first, size = object->Size(); offset < size; offset += 4) {
      if (!IsReferenceSlot(object, offset)) visit(object->At<uint32_t>(offset));
    }
  }

  // Null if the heap is full.
  Object* MakeNode() {
    Object* object = AllocateSome();
    if (object == nullptr) return nullptr;
    object->status = nodes_.size() << Object::kHashShift;
    // Data that looks like a reference must not be taken for one.
    Node& node = nodes_.emplace_back(Node{object->klass, {}, BitsOf(Encode(object))});
    bool is_zeroed = true;
    ForEachSlot(object, [&](NarrowRef slot) {
      is_zeroed &= slot == kNullRef;
      node.edges.push_back(0);
    });
    ForEachDatum(object,
                 [&](uint32_t& datum) { is_zeroed &= std::exchange(datum, node.filling) == 0; });
    EXPECT_TRUE(is_zeroed);
    return object;
  }

  static NarrowRef& SlotAt(Object* object, size_t index) {
    if (object->klass->kind == ObjectKind::kReferenceArray) return ElementSlots(object)[index];
    NarrowRef* found = nullptr;
    ForEachSlot(object, [&](NarrowRef& slot) { found = index-- == 0 ? &slot : found; });
    return *found;
  }

  Object* PickObject() {
    Object* object = DecodeRaw(strong_[Below(kRootCount)]);
    for (size_t steps = Below(12); object != nullptr && steps > 0; --steps) {
      const size_t edges = nodes_[IdOf(object)].edges.size();
      const NarrowRef next = edges != 0 ? SlotAt(object, Below(edges)) : kNullRef;
      if (next != kNullRef) object = DecodeRaw(next);
    }
    return object;
  }

  // Returns what the edge led to before.
  Object* Link(Object* from, size_t index, Object* to) {
    Object* before = DecodeRaw(SlotAt(from, index));
    from->SetReference(AddressOf(&SlotAt(from, index)) - AddressOf(from), Ref<>(to));
    nodes_[IdOf(from)].edges[index] = IdOf(to);
    return before;
  }

  void SetRoot(size_t index, Object* object) {
    strong_[index] = Encode(object);
    roots_[index] = IdOf(object);
  }

  void Mutate() {
    Object* fresh = MakeNode();
    if (fresh == nullptr) {
      for (size_t i = 0; i < kRootCount; ++i) SetRoot(i, nullptr);
      return;
    }
    if (Below(200) == 0) {
      Watch(fresh);
      watched_.push_back(IdOf(fresh));
    }
    if (Below(3) == 0) return;
    Object* holder = PickObject();
    const size_t holder_edges = nodes_[IdOf(holder)].edges.size();
    const size_t fresh_edges = nodes_[IdOf(fresh)].edges.size();
    if (holder_edges == 0) {
      const size_t root = Below(kRootCount);
      if (fresh_edges == 0) return;
      Link(fresh, Below(fresh_edges), DecodeRaw(strong_[root]));
      return SetRoot(root, fresh);
    }
    const size_t edge = Below(holder_edges);
    if (fresh_edges == 0 && SlotAt(holder, edge) != kNullRef && Below(50) != 0) return;
    // Mostly spliced in, so that the graph grows.
    Object* displaced = Link(holder, edge, fresh);
    if (fresh_edges > 0) Link(fresh, 0, displaced);
    if (fresh_edges > 1 && Below(4) == 0) Link(fresh, fresh_edges - 1, PickObject());
  }

  // What a marker can miss: an object is taken from its only holder, and hidden in a root or in
  // another object, which may have been scanned. Or one comes back from a weak root.
  void Hide() {
    Object* from = PickObject();
    const size_t from_edges = nodes_[IdOf(from)].edges.size();
    if (from_edges == 0) return;
    Object* to = PickObject();
    const size_t to_edges = nodes_[IdOf(to)].edges.size();
    const size_t edge = Below(from_edges);
    if (to_edges != 0 && Below(8) != 0) {
      const size_t other_edge = Below(to_edges);
      Link(from, edge, Link(to, other_edge, DecodeRaw(SlotAt(from, edge))));
    } else if (const size_t root = Below(kRootCount); Below(4) != 0 || weak_.empty()) {
      SetRoot(root, Link(from, edge, DecodeRaw(strong_[root])));
    } else if (Object* revived = DecodeRaw(weak_[Below(weak_.size())])) {
      Link(from, edge, revived);
    }
  }

  void CompareWithModel(bool is_exact) {
    std::vector<Object*> found(nodes_.size());
    std::vector<Object*> to_visit;
    size_t mismatches = 0;
    const auto reach = [&](NarrowRef slot, Id expected) {
      Object* object = DecodeRaw(slot);
      if (IdOf(object) != expected || (found[expected] != nullptr && found[expected] != object)) {
        ++mismatches;
      } else if (std::exchange(found[expected], object) != object) {
        to_visit.push_back(object);
      }
    };
    for (size_t i = 0; i < kRootCount; ++i) reach(strong_[i], roots_[i]);
    size_t live = 0;
    for (; !to_visit.empty(); ++live) {
      Object* object = to_visit.back();
      to_visit.pop_back();
      const Node& node = nodes_[IdOf(object)];
      ASSERT_EQ(object->klass, node.klass);
      const Id* edge = node.edges.data();
      ForEachSlot(object, [&](NarrowRef slot) { reach(slot, *edge++); });
      ForEachDatum(object, [&](uint32_t datum) { mismatches += datum != node.filling; });
    }
    for (size_t i = 0; i < watched_.size(); ++i) {
      Object* expected = found[watched_[i]];
      if (expected != nullptr || is_exact) mismatches += DecodeRaw(weak_[i]) != expected;
    }
    ASSERT_EQ(mismatches, 0);
    if (!is_exact) return;
    size_t present = 0;
    ForEachObject([&](Ref<>) { ++present; });
    ASSERT_EQ(present, live);
  }

  std::mt19937 random_{GetParam().seed};
  Class* const plain_[5] = {NewClass(8, {}), NewClass(16, {{8, 2}}),
                            NewClass(24, {{12, 1}, {20, 1}}), NewClass(56, {{8, 3}, {40, 2}}),
                            NewClass(400, {{16, 2}, {380, 3}})};
  Class* const mirror_ = NewClass(32, {{20, 2}}, ObjectKind::kMirror);
  Class* const references_ = NewArrayClass(ObjectKind::kReferenceArray, kRefSizeShift);
  Class* const ints_ = NewArrayClass(ObjectKind::kPrimitiveArray, 2);
  std::vector<Node> nodes_;
  std::vector<Id> roots_;
  std::vector<Id> watched_;
};

TEST_P(RandomGraphTest, SurvivesBothCollections) {
  StartWith(16 * kMiB);
  for (int round = 0; round < 8; ++round) {
    for (size_t steps = 10'000 + Below(40'000); steps > 0; --steps) Mutate();
    if (Below(4) == 0) {
      for (size_t i = Below(kRootCount); i < kRootCount; ++i) SetRoot(i, nullptr);
    }
    const bool is_full = round % 3 == 1 || round == 7;
    flags.verify_heap = round % 2 == 1;
    if (is_full) {
      Full(Below(3) == 0 ? Effort::kLastResort : Effort::kNormal);
    } else {
      Minor();
    }
    flags.verify_heap = false;
    ASSERT_NO_FATAL_FAILURE(CompareWithModel(is_full)) << "round " << round;
  }
  EXPECT_GT(CountOf(Collector::kMinor), 0);
  // Whether a helper wakes in time is up to the OS, so these are shown and not asserted.
  RecordProperty("shared_minor_collections", shared_collections_[0]);
  RecordProperty("shared_full_collections", shared_collections_[1]);
}

TEST_P(RandomGraphTest, SurvivesMutationInEveryPhaseOfACycle) {
  flags.stress_gc_cycles = true;
  flags.pretenure_size_threshold = GetParam().seed % 3 == 0 ? 600 : 0;
  helps_cycles_ = false;
  StartWith(64 * kMiB);
  int mutations_by_phase[4] = {};
  for (int round = 0; round < 5; ++round) {
    for (size_t steps = 15'000; steps > 0; --steps) Mutate();
    if (!IsCycleReclaiming()) BeginCycle(Below(2) == 0 ? CycleAim::kRoom : CycleAim::kThoroughness);
    const size_t pace = 1 + Below(60);
    const bool is_abandoned = round == 3;
    for (size_t slices = 0; StepCycle(1 + Below(4)); ++slices) {
      const CyclePhase phase = PhaseOfCycle();
      const size_t steps = phase == CyclePhase::kMarking ? Below(pace) : Below(2000);
      for (size_t i = 0; i < steps; ++i) Below(2) == 0 ? Mutate() : Hide();
      mutations_by_phase[static_cast<int>(phase)] += steps;
      if (Below(phase == CyclePhase::kMarking ? 100 : 3) != 0) continue;
      flags.verify_heap = Below(4) == 0;
      is_abandoned&& Below(3) == 0 ? Full() : Minor();
      flags.verify_heap = false;
    }
    ASSERT_EQ(FindHeapFault(*this), "");
    ASSERT_NO_FATAL_FAILURE(CompareWithModel(false)) << "round " << round;
  }
  WholeCycle();
  ASSERT_NO_FATAL_FAILURE(CompareWithModel(true));
  for (const int mutations : std::span(mutations_by_phase).subspan(1)) EXPECT_GT(mutations, 0);
}

// The schedule is the OS's here. It is what ThreadSanitizer is for.
TEST_P(RandomGraphTest, SurvivesMarkersOnOtherThreads) {
  flags.stress_gc_cycles = true;
  helps_cycles_ = false;
  StartWith(64 * kMiB);
  for (int round = 0; round < 4; ++round) {
    for (size_t steps = 15'000; steps > 0; --steps) Mutate();
    if (!IsCycleReclaiming()) BeginCycle();
    // Each turn begins with a pause and an empty Eden, and allocates too little for another.
    for (Minor(); PhaseOfCycle() != CyclePhase::kIdle; Minor()) {
      std::vector<std::jthread> markers;
      for (int i = 0; i < GetParam().workers; ++i) {
        markers.emplace_back([this](const std::stop_token& stop) {
          while (AdvanceCycle(*this, 4) == CycleNeed::kWork && !stop.stop_requested()) continue;
        });
      }
      for (size_t steps = Below(3000); steps > 0; --steps) {
        Below(8) == 0 && spaces.eden.used() + kMiB < spaces.eden.capacity() ? Mutate() : Hide();
      }
      if (Below(3) == 0) markers.front().join();
    }
    ASSERT_NO_FATAL_FAILURE(CompareWithModel(false)) << "round " << round;
  }
  EXPECT_EQ(FindHeapFault(*this), "");
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomGraphTest,
                         testing::Values(Setting{1, 1}, Setting{1, 2}, Setting{2, 3}, Setting{2, 4},
                                         Setting{4, 5}, Setting{4, 7}),
                         [](const auto& info) {
                           return "Workers" + std::to_string(info.param.workers) + "Seed" +
                                  std::to_string(info.param.seed);
                         });

}  // namespace
}  // namespace siphon
