// The heap's objects: by class, one by one, and the interned strings.
#include "heap/inspection.h"
#include "runtime/objects/string_table.h"
#include "runtime/objects/strings.h"
#include "service/probe/class_table.h"
#include "service/probe/heap_walk.h"
#include "service/probe/reachable.h"
#include "service/probe/values.h"
#include "service/process.h"

namespace siphon::probe {
namespace {

constexpr size_t kInstancesShown = 10;  // Of the oldest, and of the newest.
constexpr size_t kFieldsShown = 200;
constexpr size_t kStringsShown = 200;

struct Tally {
  uint64_t count = 0, bytes = 0;
};

}  // namespace

void DescribeHistogram(const Request& request) {
  ClassTable<Tally> table;
  const auto count = [&](Ref<> object) {
    Tally& tally = table[object->klass];
    ++tally.count;
    tally.bytes += object->Size();
    return true;
  };
  const bool is_of_reachable = request.Number("reachable") != 0;
  if (is_of_reachable) {
    Pause stopped(request);
    if (!Reachable().Search(request, stopped, count)) return;
  } else if (!WalkHeap(
                 request, [&] { table = {}; },
                 [&](Ref<> object, Pause& /*stopped*/) { count(object); })) {
    return;
  }
  Json& out = request.out;
  out.Bool("reachable", is_of_reachable);
  out.Number("uptimeMillis", UptimeNanos() / kNanosPerMilli);
  out.Array("classes", [&] {
    for (const auto& row : table.Sorted(&Tally::bytes)) {
      out.Object(nullptr, [&] {
        out.Number("classId", Address32(row.first));
        out.Text("class", NameOf(row.first));
        out.Number("count", row.second.count);
        out.Number("bytes", row.second.bytes);
        if (!IsInLibrary(row.first)) out.Bool("own", true);
      });
    }
  });
}

void DescribeInstances(const Request& request) {
  const Pause stopped(request);
  const Class* klass = ClassWithId(request.Number("class"));
  if (klass == nullptr) return request.Fail("The class has been unloaded.");
  // The walk starts in the old generation and ends in Eden.
  std::vector<Ref<>> shown;
  size_t count = 0;
  ForEachObject([&](Ref<> object) {
    if (object->klass != klass) return;
    ++count;
    if (shown.size() == 2 * kInstancesShown) shown.erase(shown.begin() + kInstancesShown);
    shown.push_back(object);
  });
  Json& out = request.out;
  out.Text("class", NameOf(klass));
  out.Number("count", count);
  out.Array("instances", [&] {
    for (Ref<> object : shown) out.Object(nullptr, [&] { WriteObject(out, object, 0); });
  });
}

void DescribeObject(const Request& request) {
  const Pause stopped(request);
  Ref<> object = ObjectWithId(request.Number("object"));
  if (object == nullptr) return request.Fail("The object has been collected.");
  WriteObject(request.out, object, kFieldsShown);
}

void DescribeStrings(const Request& request) {
  Pause stopped(request);
  const bool filters = !request.Text("filter").empty();
  const size_t limit = request.Limit(kStringsShown);
  Json& out = request.out;
  size_t matches = 0;
  out.Number("count", GetStringTableSize().strings);
  out.Number("capacity", GetStringTableSize().capacity);
  out.Array("strings", [&] {
    VisitInternedStrings(false, [&](NarrowRef& slot) {
      Ref<String> string = Decode<String>(slot);
      if (string == nullptr || (filters && !stopped.IsInTime())) return;
      if ((filters && !request.Matches(ToUtf8(string))) || ++matches > limit) return;
      out.Object(nullptr, [&] {
        // More numbers would make those of other views expire.
        matches <= kStringsShown ? WriteReference(out, string) : out.Text("text", Excerpt(string));
        out.Text("space", SpaceOf(string));
      });
    });
  });
  out.Number("matches", matches);
}

}  // namespace siphon::probe
