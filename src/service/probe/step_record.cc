#include "service/probe/step_record.h"

#include <algorithm>

#include "metaspace/core_classes.h"
#include "service/probe/frames.h"
#include "service/probe/listing.h"
#include "service/probe/values.h"

namespace siphon::probe {
namespace {

constexpr size_t kCallersShown = 4;
constexpr size_t kObjectsShown = 12;
constexpr size_t kFieldsShown = 12;

void WriteCallers(Json& out, Thread& self, std::vector<Ref<>>& seen) {
  FrameWalker walker(self);
  for (size_t i = 0; walker.Next(), i < kCallersShown && !walker.done(); ++i) {
    const Frame& frame = walker.frame();
    out.Object(nullptr, [&] {
      if (frame.tier == Tier::kOptimized) return WriteMethodName(out, *frame.method);
      WritePosition(out, *frame.method, frame.bci);
      WriteSlots(out, frame, &seen);
    });
  }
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
void WriteObjects(Json& out, std::vector<Ref<>>& seen) {
  std::vector<Ref<>> written;
  for (size_t i = 0; i < seen.size() && written.size() < kObjectsShown; ++i) {
    Ref<> object = seen[i];
    if (object == nullptr || std::count(written.begin(), written.end(), object) != 0) continue;
    written.push_back(object);
    const bool is_open = object->klass->is_array() || !IsInLibrary(object->klass);
    const size_t limit = object->klass == ClassOf(CoreClass::kString) ? 0 : kFieldsShown;
    out.Object(nullptr, [&] { WriteObject(out, object, limit, is_open ? &seen : nullptr); });
  }
}

}  // namespace

void WriteStep(Json& out, Thread& self, bool surroundings) {
  const Frame frame = FrameWalker(self).frame();
  const Method& method = *frame.method;
  const ConstantPool& pool = method.version()->pool;
  std::vector<Ref<>> seen;
  out.Text("thread", ThreadName(self));
  out.Number("threadId", self.os_id);
  // Tells the frames of one thread apart: a callee's is larger.
  out.Number("stackBytes", self.stack_high - frame.fp);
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
  out.Array("callers", [&] { WriteCallers(out, self, seen); });
  out.Array("statics", [&] { WriteStatics(out, method.holder, seen); });
  out.Array("objects", [&] { WriteObjects(out, seen); });
}

}  // namespace siphon::probe
