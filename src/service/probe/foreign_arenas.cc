// The open arenas of java.lang.foreign. The library keeps no count of their memory, but each
// allocation leaves its size in the action that is to free it.
#include <algorithm>

#include "heap/inspection.h"
#include "runtime/loading/loading.h"
#include "service/probe/request.h"
#include "service/probe/values.h"

namespace siphon::probe {
namespace {

constexpr size_t kArenasShown = 200;

struct OpenArena {
  Ref<> session;
  int64_t bytes = 0, segments = 0;
};

// Null if it has none.
const Field* FieldOf(Ref<> object, std::string_view name) {
  for (const Class* klass = object->klass; klass != nullptr; klass = klass->super) {
    if (const Field* field = klass->FindDeclaredField(name)) return field;
  }
  return nullptr;
}

Ref<> Follow(Ref<> object, std::string_view name) {
  const Field* field = object != nullptr ? FieldOf(object, name) : nullptr;
  return field != nullptr ? object->GetReference(field->offset) : nullptr;
}

OpenArena Measure(Ref<> session) {
  OpenArena arena{session};
  Ref<> actions = Follow(session, "resourceList");
  // A confined arena may keep its first action apart.
  for (const char* head : {"cache", "fst"}) {
    for (Ref<> action = Follow(actions, head); action != nullptr; action = Follow(action, "next")) {
      const Field* size = action->klass->FindDeclaredField("val$byteSize");
      if (size == nullptr) continue;
      arena.bytes += action->At<int64_t>(size->offset);
      ++arena.segments;
    }
  }
  return arena;
}

std::vector<OpenArena> FindOpenArenas() {
  std::vector<OpenArena> arenas;
  const Symbol* name = FindSymbol("jdk/internal/foreign/MemorySessionImpl");
  const Class* type = name != nullptr ? FindLoadedClass(name, BootLoaderData()) : nullptr;
  const Field* state = type != nullptr ? type->FindDeclaredField("state") : nullptr;
  if (state == nullptr || !type->is_initialized()) return arenas;
  ForEachObject([&](Ref<> object) {
    if (!object->IsInstanceOf(type) || object->At<int32_t>(state->offset) < 0) return;
    if (const OpenArena arena = Measure(object); arena.segments != 0) arenas.push_back(arena);
  });
  return arenas;
}

const char* KindOf(const Class& session) {
  const std::string_view name = session.name->view();
  if (name.ends_with("ConfinedSession")) return "confined";
  return name.ends_with("SharedSession") ? "shared" : "automatic";
}

}  // namespace

void DescribeArenas(const Request& request) {
  const Pause stopped(request);
  std::vector<OpenArena> arenas = FindOpenArenas();
  std::ranges::sort(arenas, std::greater(), &OpenArena::bytes);
  int64_t bytes = 0;
  for (const OpenArena& arena : arenas) bytes += arena.bytes;
  Json& out = request.out;
  out.Number("count", arenas.size());
  out.Number("bytes", bytes);
  out.Array("arenas", [&] {
    for (const OpenArena& arena : std::span(arenas).first(std::min(arenas.size(), kArenasShown))) {
      out.Object(nullptr, [&] {
        WriteReference(out, arena.session);
        out.Text("kind", KindOf(*arena.session->klass));
        if (Ref<> owner = Follow(arena.session, "owner")) out.Text("thread", ThreadName(owner));
        out.Number("segments", arena.segments);
        out.Number("bytes", arena.bytes);
      });
    }
  });
}

}  // namespace siphon::probe
