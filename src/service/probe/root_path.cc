// "Why is this alive?": a breadth-first search from the roots gives the shortest path.
#include <algorithm>

#include "codegen/frame.h"
#include "service/probe/frames.h"
#include "service/probe/object_graph.h"
#include "service/probe/request.h"
#include "service/probe/values.h"
#include "thread/threads.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostHops = 100;

class Search {
 public:
  struct Node {
    NarrowRef object;
    uint32_t parent;  // The index of a Root, for the first nodes.
  };

  // Stops early at `goal`, if there is one. Gives what went wrong, or null.
  const char* Run(NarrowRef goal) {
    if (seen_.is_null() || nodes_.is_null()) return kNoMemory;
    for (size_t i = 0; i < roots_.size(); ++i) Reach(roots_[i].object, i);
    root_nodes_ = count_;
    size_t words = 0;
    for (size_t next = 0; next < count_ && nodes_[next].object != goal; ++next) {
      if (next % kProgressStep == 0 && !ReportProgress(words, numbers_.count())) return kCancelled;
      constexpr size_t kAhead = 8;
      if (next + kAhead < count_)
        __builtin_prefetch(Decode(nodes_[next + kAhead].object).raw(NoGcScope()));
      Ref<> object = Decode(nodes_[next].object);
      words += object->Size() / kWordSize;
      ForEachEdge(object, [&](NarrowRef target) { Reach(target, next); });
    }
    return nullptr;
  }

  // The indices of the nodes, nearest first.
  template <typename Test>
  std::vector<uint32_t> Find(Test test) const {
    std::vector<uint32_t> found;
    for (size_t i = 0; i < count_; ++i) {
      if (test(Decode(nodes_[i].object))) found.push_back(i);
    }
    return found;
  }

  // Fills `path` from the root's object on.
  const Root& PathTo(uint32_t node, std::vector<Ref<>>& path) const {
    for (;; node = nodes_[node].parent) {
      path.push_back(Decode(nodes_[node].object));
      if (node < root_nodes_) break;
    }
    std::reverse(path.begin(), path.end());
    return roots_[nodes_[node].parent];
  }

 private:
  void Reach(NarrowRef object, size_t parent) {
    const size_t number = numbers_(object);
    uint64_t& word = seen_[number / 64];
    if ((word >> number % 64 & 1) != 0) return;
    word |= uint64_t{1} << number % 64;
    nodes_[count_++] = {object, static_cast<uint32_t>(parent)};
  }

  const std::vector<Root> roots_ = GatherRoots();
  const WordNumbers numbers_{};
  SparseArray<uint64_t> seen_{numbers_.count() / 64 + 1};
  SparseArray<Node> nodes_{numbers_.count()};
  size_t count_ = 0;
  size_t root_nodes_ = 0;
};

void WriteRoot(Json& out, const Root& root) {
  static constexpr char kKinds[][8] = {"class", "frame", "thread", "global"};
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
  const SafepointScope safepoint(request.self, "Inspector");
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
  Search search;
  if (const char* error = search.Run(Encode(goal))) return request.Fail(error);
  const std::vector<uint32_t> found = search.Find(
      [&](Ref<> object) { return goal != nullptr ? object == goal : object->klass == klass; });
  out.Text("verdict", found.empty() ? "unreachable" : "reachable");
  if (found.empty()) return;
  // The instance in the middle is held as most are; the nearest is often just a local variable.
  std::vector<Ref<>> path;
  const Root& root = search.PathTo(found[found.size() / 2], path);
  out.Number("reachable", found.size());
  out.Object("root", [&] { WriteRoot(out, root); });
  out.Array("path", [&] { WriteHops(out, path); });
}

}  // namespace siphon::probe
