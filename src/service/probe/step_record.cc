#include "service/probe/step_record.h"

#include <algorithm>

#include "debugging/activations.h"
#include "metaspace/core_classes.h"
#include "service/probe/frames.h"
#include "service/probe/listing.h"
#include "service/probe/values.h"
#include "thread/continuation.h"

namespace siphon::probe {
namespace {

constexpr size_t kCallersShown = 8;
constexpr size_t kObjectsShown = 12;
constexpr size_t kFieldsShown = 12;

// Gives the number of all frames.
size_t WriteCallers(Json& out, Thread& self, std::vector<Ref<>>& seen) {
  size_t count = 0;
  JavaStack(self).ForEachActivation([&](const Activation& caller) {
    if (++count == 1 || count > kCallersShown + 1) return true;
    out.Object(nullptr, [&] {
      WritePosition(out, *caller.method, caller.bci);
      if (caller.frame.tier != Tier::kOptimized) WriteSlots(out, caller.frame, &seen);
    });
    return true;
  });
  return count;
}

void WriteStatics(Json& out, const Class* klass, std::vector<Ref<>>& seen) {
  size_t count = 0;
  for (const Field& field : klass->fields) {
    if (!field.is_static() || ++count > kFieldsShown) continue;
    out.Object(nullptr, [&] {
      out.Text("name", field.name->view());
      WriteValue(out, field.type, &MirrorOf(klass)->At<char>(field.offset));
    });
    if (field.type == BasicType::kReference) {
      seen.push_back(MirrorOf(klass)->GetReference(field.offset));
    }
  }
}

// Breadth first. The library's objects are shown, but not searched for more.
// Gives whether some were left out.
bool WriteObjects(Json& out, std::vector<Ref<>>& seen) {
  std::vector<Ref<>> written;
  for (size_t i = 0; i < seen.size(); ++i) {
    Ref<> object = seen[i];
    if (object == nullptr || std::count(written.begin(), written.end(), object) != 0) continue;
    if (written.size() == kObjectsShown) return true;
    written.push_back(object);
    const bool is_open = object->klass->is_array() || !IsInLibrary(object->klass);
    const size_t limit = object->klass == ClassOf(CoreClass::kString) ? 0 : kFieldsShown;
    out.Object(nullptr, [&] { WriteObject(out, object, limit, is_open ? &seen : nullptr); });
  }
  return false;
}

}  // namespace

size_t DepthOf(const Thread& thread, const Frame& frame) {
  const ContinuationEntry* entry = VirtualThreadEntry(thread);
  return (entry != nullptr ? entry->base() : thread.stack_high) - frame.fp;
}

void WriteStep(Json& out, Thread& self, bool surroundings) {
  const Frame frame = FrameWalker(self).frame();
  const Method& method = *frame.method;
  const ConstantPool& pool = method.version()->pool;
  std::vector<Ref<>> seen;
  Ref<> current = Decode(self.current_thread);
  const bool is_virtual = self.current_thread != self.java_thread;
  out.Text("thread", is_virtual ? ThreadName(current) : ThreadName(self));
  out.Number("threadId", self.os_id);
  if (is_virtual) out.Number("virtualId", current->At<int64_t>(core.offsets.thread_id));
  out.Number("stackBytes", DepthOf(self, frame));
  WritePosition(out, method, frame.bci);
  if (const int index = ConstantOf({method.code->bytes(), frame.bci})) {
    out.Object("operand", [&] { WriteConstant(out, pool, index); });
  }
  WriteSlots(out, frame, &seen);
  if (!surroundings) return;
  out.Array("resolved", [&] {
    for (int bci = 0; bci < method.code->length;) {
      const Instruction instruction(method.code->bytes(), bci);
      const int index = ConstantOf(instruction);
      if (index != 0 && LoadAcquire(pool.resolved[index]) != 0) out.Number(nullptr, index);
      bci = instruction.next_bci();
    }
  });
  size_t frames = 0;
  out.Array("callers", [&] { frames = WriteCallers(out, self, seen); });
  out.Number("frameCount", frames);
  out.Array("statics", [&] { WriteStatics(out, method.holder, seen); });
  out.Number("staticCount", std::ranges::count_if(method.holder->fields, &Field::is_static));
  bool has_more = false;
  out.Array("objects", [&] { has_more = WriteObjects(out, seen); });
  out.Bool("moreObjects", has_more);
}

}  // namespace siphon::probe
