#include "optimizer/speculation/site_table.h"

#include <gmock/gmock.h>

#include <vector>

#include "optimizer/testing/sketch.h"
#include "runtime/testing/running_vm.h"

namespace siphon::optimizer {

bool operator==(const Place& a, const Place& b) {
  return a.tag == b.tag && a.is_reference == b.is_reference && a.number == b.number;
}

namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

class SiteTableTest : public VmTest {
 protected:
  // A parameter is in the register that its `value` names.
  Node* InRegister(int number) {
    Node* node = graph.Parameter();
    node->value = number;
    return node;
  }
  FrameState* State(int bci, std::vector<Node*> values, FrameState* caller = nullptr) {
    return graph.zone().New<FrameState>(&klass->methods[bci % 2], caller, bci,
                                        FrameState::Resume::kInCall, uint16_t{0},
                                        graph.zone().Copy(std::span(values)));
  }
  int Write(FrameState* state, std::span<const Place> references = {}) {
    Node* node = graph.NewNode(Opcode::kInvoke, Kind::kVoid);
    node->state = state;
    node->reason = TrapReason::kMovedAllocation;
    return writer.Write(SiteKind::kFault, *node, references, [](const Node* value) {
      return Place{Place::kRegister, false, value->value};
    });
  }
  // The table is read from the method area, as installed code's is from below 2 GiB.
  void Finish() {
    const std::vector<uint8_t> bytes = writer.Finish(0, 0);
    const Array32<uint8_t> copy = klass->owner->arena.NewArray<uint8_t>(bytes.size());
    std::ranges::copy(bytes, copy.begin());
    code.data = {copy.begin(), copy.size()};
  }
  // Of all frames, the innermost first.
  std::vector<Place> PlacesAt(int site) {
    std::vector<Place> places;
    Site(code, site).ForEachFrame([&](SiteFrame& frame) {
      for (int i = 0; i < frame.slot_count + frame.lock_count; ++i) {
        places.push_back(frame.places.ReadPlace());
      }
      return true;
    });
    return places;
  }
  static Place Register(int number) { return {Place::kRegister, false, number}; }

  Class* const klass = BootClass("java/lang/String");
  Sketch graph;
  SiteWriter writer{{}};
  CompiledCode code;
};

TEST_F(SiteTableTest, NumbersOfEverySizeAndSignComeBack) {
  std::vector<Node*> values{nullptr};
  std::vector<Place> constants{{}};
  std::vector<Place> references;
  for (const int64_t number : std::initializer_list<int64_t>{0, 14, 15, 16, 63, 64, -1, -15, -16,
                                                             -17, INT64_MAX, INT64_MIN}) {
    values.push_back(graph.Long(number));
    constants.push_back({Place::kConstant, false, number});
    references.push_back({Place::kSlot, true, number});
  }
  const int site = Write(State(0, values), references);
  Finish();
  EXPECT_THAT(PlacesAt(site), ElementsAreArray(constants));
  std::vector<Place> read;
  Site(code, site).ForEachReference([&](Place place) { read.push_back(place); });
  EXPECT_THAT(read, ElementsAreArray(references));
}

TEST_F(SiteTableTest, ASiteKeepsItsFramesLocksAndLanding) {
  FrameState* caller = State(65535, {InRegister(1), InRegister(2), InRegister(3)});
  caller->lock_count = 2;
  const int info = Write(State(8, {}, caller));
  writer.SetLanding(info, 0x12345);
  Finish();
  const Site site(code, info);
  EXPECT_EQ(site.kind, SiteKind::kFault);
  EXPECT_EQ(site.reason, TrapReason::kMovedAllocation);
  EXPECT_EQ(site.landing, 0x12345U);
  using Frame = std::tuple<Method*, int, int, int>;
  std::vector<Frame> frames;
  site.ForEachFrame([&](SiteFrame& frame) {
    frames.emplace_back(frame.method, frame.bci, frame.slot_count, frame.lock_count);
    return true;
  });
  EXPECT_THAT(frames, ElementsAre(Frame(&klass->methods[0], 8, 0, 0),
                                  Frame(&klass->methods[1], 65535, 1, 2)));
}

TEST_F(SiteTableTest, ACallersFrameIsSharedUntilOneOfItsValuesMoves) {
  Node* value = InRegister(1);
  FrameState* caller = State(0, {value});
  const int first = Write(State(1, {}, caller));
  const int second = Write(State(2, {}, caller));
  value->value = 2;
  const int third = Write(State(3, {}, caller));
  Finish();
  EXPECT_LT(second - first, third - second);
  EXPECT_THAT(PlacesAt(second), ElementsAre(Register(1)));
  EXPECT_THAT(PlacesAt(third), ElementsAre(Register(2)));
}

TEST_F(SiteTableTest, OnlyObjectsThatAreStillVirtualAreDescribed) {
  Node* pending = graph.NewNode(Opcode::kVirtualObject, Kind::kReference);
  Node* made = graph.NewNode(Opcode::kVirtualObject, Kind::kReference);
  pending->klass = made->klass = klass;
  ObjectState::Entry entries[] = {{8, BasicType::kReference, pending},
                                  {12, BasicType::kReference, made}};
  ObjectState made_state{.object = made, .materialized = InRegister(5)};
  ObjectState pending_state{.object = pending, .entries = entries, .next = &made_state};
  FrameState* state = State(0, {pending, made});
  state->objects = &pending_state;
  const int site = Write(state);
  Finish();

  const Place itself{Place::kVirtual, true, pending->id};
  EXPECT_THAT(PlacesAt(site), ElementsAre(itself, Register(5)));
  const std::vector<SiteObject> objects = Site(code, site).ReadObjects();
  ASSERT_EQ(objects.size(), 1U);
  EXPECT_EQ(objects[0].klass, klass);
  ASSERT_EQ(objects[0].entries.size(), 2U);
  EXPECT_EQ(objects[0].entries[0].place, itself);
  EXPECT_EQ(objects[0].entries[1].offset, 12U);
  EXPECT_EQ(objects[0].entries[1].place, Register(5));
}

}  // namespace
}  // namespace siphon::optimizer
