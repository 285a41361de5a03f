// "Why is this alive?": the path from a root to an object, or to a typical instance of a class.
#include <algorithm>

#include "codegen/frame.h"
#include "service/probe/frames.h"
#include "service/probe/pause.h"
#include "service/probe/reachable.h"
#include "service/probe/values.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostHops = 100;

// The instance that holds the middle byte of all that the instances hold. If it holds most of that
// and `goes_through`, the place where this spreads out: usually the array inside a collection.
uint32_t TypicalOf(const Reachable& heap, const std::vector<uint32_t>& instances,
                   bool goes_through) {
  const SparseArray<uint32_t> words(heap.count());
  if (words.is_null() || !goes_through) return instances[instances.size() / 2];
  const Class* klass = heap.object(instances[0])->klass;
  for (uint32_t node = heap.count(); node-- > instances[0];) {
    words[node] += heap.object(node)->Size() / kWordSize;
    if (!heap.is_root(node) && heap.object(node)->klass != klass) {
      words[heap.parent(node)] += words[node];
    }
  }
  uint64_t total = 0, passed = 0;
  for (const uint32_t node : instances) total += words[node];
  uint32_t typical = *std::ranges::find_if(
      instances, [&](uint32_t node) { return (passed += words[node]) > total / 2; });
  if (words[typical] <= total / 2) return typical;
  const uint32_t most = words[typical] / 10 * 9;
  for (uint32_t node = typical + 1; node < heap.count(); ++node) {
    if (heap.parent(node) == typical && words[node] > most) typical = node;
  }
  return typical;
}

void WriteRoot(Json& out, const Root& root) {
  static constexpr char kKinds[][8] = {"class", "thread", "frame", "thread", "global"};
  out.Text("kind", kKinds[root.kind]);
  if (root.thread != nullptr) out.Text("thread", ThreadName(*root.thread));
  if (root.kind != Root::kFrame) return;
  FrameWalker walker(*root.thread);
  while (walker.frame().fp != root.fp) walker.Next();
  const Frame& frame = walker.frame();
  WriteMethodName(out, *frame.method);
  if (frame.tier == Tier::kOptimized || frame.method->code == nullptr) return;
  for (int slot = 0; slot < frame.method->code->max_locals; ++slot) {
    if (&frame.At<NarrowRef>(SlotOffset(slot, frame.method->argument_slots)) != root.slot) continue;
    out.Number("slot", slot);
    out.Text("name", LocalName(*frame.method, frame.bci, slot));
  }
}

void WriteEdge(Json& out, Ref<> from, Ref<> to) {
  if (from->klass->kind == ObjectKind::kReferenceArray) {
    const NoGcScope no_gc;
    const std::span<NarrowRef> slots = ElementSlots(from.raw(no_gc));
    if (const auto at = std::find(slots.begin(), slots.end(), Encode(to)); at != slots.end()) {
      out.Text("via", "element");
      return out.Text("name", fmt::format("[{}]", at - slots.begin()));
    }
  }
  for (const Field* field : FieldsOf(from)) {
    if (field->type != BasicType::kReference || from->GetReference(field->offset) != to) continue;
    out.Text("via", field->is_static() ? "static" : "field");
    return out.Text("name", field->name->view());
  }
  if (from->klass->kind == ObjectKind::kStackChunk) {
    out.Text("via", "field");
    return out.Text("name", "<frames>");
  }
  const LoaderData* data = MetadataHeldBy(from);
  out.Text("via", to == MirrorOf(from->klass)   ? "class"
                  : *data->holder == Encode(to) ? "loader"
                                                : "metadata");
}

// A run of objects of one class, as in a linked list, is shown as its last.
void WriteHops(Json& out, const std::vector<Ref<>>& path) {
  size_t written = 0;
  for (size_t i = 0, first = 0; i < path.size(); ++i) {
    const Class* klass = path[i]->klass;
    const bool is_inside = i > 0 && i + 1 < path.size();
    const bool is_in_run = is_inside && path[i - 1]->klass == klass && path[i + 1]->klass == klass;
    if (is_in_run || (is_inside && written >= kMostHops)) continue;
    out.Object(nullptr, [&] {
      if (i > 0) WriteEdge(out, path[i - 1], path[i]);
      if (i > first) out.Number("skipped", i - first);
      WriteReference(out, path[i]);
    });
    first = i + 1;
    ++written;
  }
}

}  // namespace

void DescribePath(const Request& request) {
  Pause stopped(request);
  Json& out = request.out;
  Ref<> goal = nullptr;
  const Class* klass = nullptr;
  if (!request.Text("object").empty()) {
    goal = ObjectWithId(request.Number("object"));
    if (goal == nullptr) return request.Fail("The object has been collected.");
  } else {
    const int64_t loaded = request.Number("loaded");
    klass = ClassWithId(request.Number("instanceOf", loaded));
    if (klass == nullptr) return request.Fail("The class has been unloaded.");
    if (loaded != 0 && klass->owner->is_builtin) return out.Text("verdict", "permanent");
    if (loaded != 0) goal = Decode(*klass->owner->holder);
  }
  Reachable heap;
  std::vector<uint32_t> found;
  uint32_t visited = 0;
  const auto visit = [&](Ref<> object) {
    if (goal != nullptr ? object == goal : object->klass == klass) found.push_back(visited);
    ++visited;
    return object != goal;
  };
  if (!heap.Search(request, stopped, visit)) return;
  out.Text("verdict", found.empty() ? "unreachable" : "reachable");
  if (found.empty()) return;
  uint32_t node = TypicalOf(heap, found, request.Number("through") != 0);
  std::vector<Ref<>> path;
  for (;; node = heap.parent(node)) {
    path.push_back(heap.object(node));
    if (heap.is_root(node)) break;
  }
  std::ranges::reverse(path);
  out.Number("reachable", found.size());
  out.Object("root", [&] { WriteRoot(out, heap.root(node)); });
  out.Array("path", [&] { WriteHops(out, path); });
}

}  // namespace siphon::probe
