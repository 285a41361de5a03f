// The open arenas of java.lang.foreign. The library keeps no count of their memory, but each
// allocation leaves its size in the action that is to free it.
#include <algorithm>
#include <map>

#include "runtime/loading/loading.h"
#include "service/probe/heap_walk.h"
#include "service/probe/values.h"

namespace siphon::probe {
namespace {

constexpr size_t kArenasShown = 200;

struct OpenArena {
  int64_t bytes = 0, segments = 0;
};

OpenArena Measure(Ref<> session, Pause& stopped) {
  OpenArena arena;
  Ref<> actions = Follow(session, "resourceList");
  // A confined arena may keep its first action apart.
  for (const char* head : {"cache", "fst"}) {
    for (Ref<> action = Follow(actions, head); action != nullptr; action = Follow(action, "next")) {
      if (!stopped.IsInTime()) return arena;
      const Field* size = action->klass->FindDeclaredField("val$byteSize");
      if (size == nullptr) continue;
      arena.bytes += action->At<int64_t>(size->offset);
      ++arena.segments;
    }
  }
  return arena;
}

const char* KindOf(const Class& session) {
  const std::string_view name = session.name->view();
  if (name.ends_with("ConfinedSession")) return "confined";
  return name.ends_with("SharedSession") ? "shared" : "automatic";
}

class Arenas {
 public:
  void Add(Ref<> session, const OpenArena& arena) {
    if (largest_.size() < kArenasShown || arena.bytes > largest_.rbegin()->first) {
      const int64_t id = IdOf(session);
      // The walk may meet an arena again that was promoted meanwhile.
      if (std::ranges::any_of(largest_, [&](const auto& row) { return row.second.id == id; }))
        return;
      largest_.emplace(arena.bytes, Row{id, Describe(session, arena)});
      if (largest_.size() > kArenasShown) largest_.erase(std::prev(largest_.end()));
    }
    ++count_;
    bytes_ += arena.bytes;
  }

  void Write(Json& out) const {
    out.Number("count", count_);
    out.Number("bytes", bytes_);
    out.Array("arenas", [&] {
      for (const auto& [bytes, row] : largest_) out.Raw(nullptr, row.description.text());
    });
  }

 private:
  struct Row {
    int64_t id;
    Json description;
  };

  static Json Describe(Ref<> session, const OpenArena& arena) {
    Json out;
    out.Object(nullptr, [&] {
      WriteReference(out, session);
      out.Text("kind", KindOf(*session->klass));
      if (Ref<> owner = Follow(session, "owner")) out.Text("thread", ThreadName(owner));
      out.Number("segments", arena.segments);
      out.Number("bytes", arena.bytes);
    });
    return out;
  }

  std::multimap<int64_t, Row, std::greater<>> largest_;  // By their bytes.
  int64_t count_ = 0, bytes_ = 0;
};

}  // namespace

void DescribeArenas(const Request& request) {
  const Symbol* name = FindSymbol("jdk/internal/foreign/MemorySessionImpl");
  const Class* type = name != nullptr ? FindLoadedClass(name, BootLoaderData()) : nullptr;
  const Field* state = type != nullptr ? type->FindDeclaredField("state") : nullptr;
  Arenas arenas;
  const auto visit = [&](Ref<> object, Pause& stopped) {
    if (!object->IsInstanceOf(type) || object->At<int32_t>(state->offset) < 0) return;
    const OpenArena arena = Measure(object, stopped);
    if (arena.segments != 0) arenas.Add(object, arena);
  };
  const bool may_have_any = state != nullptr && type->is_initialized();
  if (!may_have_any || WalkHeap(
                           request, [&] { arenas = {}; }, visit))
    arenas.Write(request.out);
}

}  // namespace siphon::probe
