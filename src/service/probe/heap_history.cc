// What each collection did, and where it moved the objects that are being followed. All of it
// changes only at a safepoint, or on the probe's own thread.
#include <deque>

#include <utility>
#include "heap/heap.h"
#include "heap/inspection.h"
#include "runtime/objects/collection.h"
#include "service/probe/request.h"
#include "service/probe/values.h"
#include "service/process.h"
#include "thread/handles.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostCollections = 500;
constexpr size_t kMostFollowed = 8;
constexpr size_t kMostMoves = 40;

struct Collection {
  Collector collector;
  CollectionRecord record;
};

struct Move {
  int64_t collection;  // -1 for where it was found.
  std::string_view space;
  int age;
  NarrowRef address;
};

struct Followed {
  int64_t id;
  std::string class_name;
  NarrowRef* slot;
  std::vector<Move> moves;

  void Note(int64_t collection) {
    if (!moves.empty() && moves.back().address == *slot) return;
    if (moves.size() == kMostMoves) moves.pop_back();
    Ref<> object = Decode(*slot);
    moves.push_back(object != nullptr ? Move{collection, SpaceOf(object), AgeOf(object), *slot}
                                      : Move{collection, "collected", 0, kNullRef});
  }
};

struct History {
  std::deque<Collection> collections;
  std::deque<Followed> followed;
};
constinit History* history = nullptr;

class Recorder final : public CollectionClient {
 public:
  // One pause may hold a minor and a full collection.
  void AfterCollection(bool /*was_full*/) override {
    if (history == nullptr) return;
    std::deque<Collection>& all = history->collections;
    const int64_t known = all.empty() ? -1 : all.back().record.id;
    Collection newest[] = {{Collector::kMinor, GetCollectorTotals(Collector::kMinor).last},
                           {Collector::kFull, GetCollectorTotals(Collector::kFull).last}};
    if (newest[0].record.id > newest[1].record.id) std::swap(newest[0], newest[1]);
    for (const Collection& next : newest) {
      if (next.record.cause != nullptr && next.record.id > known) all.push_back(next);
    }
    while (all.size() > kMostCollections) all.pop_front();
    for (Followed& followed : history->followed) followed.Note(CollectionCount() - 1);
  }
};
constinit Recorder recorder;

void WriteCollection(Json& out, const Collection& collection) {
  const CollectionRecord& record = collection.record;
  const auto write_pools = [&](const char* key, const PoolUsage* pools) {
    out.Object(key, [&] {
      out.Number("eden", pools[static_cast<int>(Pool::kEden)].used);
      out.Number("survivor", pools[static_cast<int>(Pool::kSurvivor)].used);
      out.Number("old", pools[static_cast<int>(Pool::kOld)].used);
    });
  };
  const bool is_minor = collection.collector == Collector::kMinor;
  out.Number("id", record.id);
  out.Text("kind", is_minor ? "minor" : "full");
  out.Text("cause", record.cause);
  out.Number("uptimeMillis", (record.start_nanos - VmStartNanos()) / kNanosPerMilli);
  out.Number("pauseMicros", (record.end_nanos - record.start_nanos) / 1000);
  write_pools("before", record.before);
  write_pools("after", record.after);
  if (is_minor) out.Number("promoted", record.promoted);
}

}  // namespace

void StartHeapHistory() {
  static constinit bool is_client = false;
  if (!std::exchange(is_client, true)) AddCollectionClient(&recorder);
  history = new History();
  recorder.AfterCollection(false);
}

void EndHeapHistory() {
  for (const Followed& followed : history->followed) DeleteGlobalHandle(followed.slot);
  delete std::exchange(history, nullptr);
}

void DescribeCollections(const Request& request) {
  Json& out = request.out;
  const int64_t from = request.Number("from");
  out.Array("collections", [&] {
    for (const Collection& collection : history->collections) {
      if (collection.record.id >= from)
        out.Object(nullptr, [&] { WriteCollection(out, collection); });
    }
  });
}

void FollowObject(const Request& request) {
  const int64_t id = request.Number("object");
  Ref<> object = ObjectWithId(id);
  if (object == nullptr) return request.Fail("The object has been collected.");
  std::deque<Followed>& all = history->followed;
  for (const Followed& followed : all) {
    if (followed.id == id) return;
  }
  if (all.size() == kMostFollowed) {
    DeleteGlobalHandle(all.front().slot);
    all.pop_front();
  }
  all.push_back({id, NameOf(object->klass), NewGlobalHandle(object, Strength::kWeak), {}});
  all.back().Note(-1);
}

void DescribeFollowed(const Request& request) {
  Json& out = request.out;
  const auto write_move = [&](const Move& move) {
    if (move.collection >= 0) out.Number("collection", move.collection);
    out.Text("space", move.space);
    out.Number("age", move.age);
    out.Number("address", Decode(move.address).address());
  };
  out.Array("followed", [&] {
    for (const Followed& followed : history->followed) {
      out.Object(nullptr, [&] {
        out.Number("object", followed.id);
        out.Text("class", followed.class_name);
        out.Array("moves", [&] {
          for (const Move& move : followed.moves) out.Object(nullptr, [&] { write_move(move); });
        });
      });
    }
  });
}

}  // namespace siphon::probe
