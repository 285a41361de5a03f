// The method area: loaders, classes and methods.
#include <unordered_map>

#include "classfile/descriptor.h"
#include "codegen/method_state.h"
#include "metaspace/variables.h"
#include "runtime/loading/loading.h"
#include "runtime/redefinition/versions.h"
#include "service/probe/attribute_listing.h"
#include "service/probe/frames.h"
#include "service/probe/listing.h"
#include "service/probe/pause.h"
#include "service/probe/places.h"
#include "service/probe/values.h"

namespace siphon::probe {
namespace {

constexpr size_t kClassesShown = 500;

// Without its attributes and symbols, which are shared or not told apart.
size_t MetadataBytes(const Class& klass) {
  constexpr size_t kPoolEntryBytes = sizeof(ConstantTag) + 2 * sizeof(uint32_t);
  size_t bytes = sizeof(Class) + klass.vtable_length * sizeof(Ptr32<Method>) +
                 klass.fields.size() * sizeof(Field) + klass.pool.size * kPoolEntryBytes;
  for (const Method& method : klass.methods) {
    const size_t length = method.code != nullptr ? method.code->length : 0;
    bytes += sizeof(Method) + (length != 0 ? sizeof(Code) + length : 0);
    if (method.state != nullptr) bytes += sizeof(MethodState) + length;
  }
  return bytes;
}

// By an agent. Null if it was not.
const char* HowChanged(const Class& klass) {
  const ClassHistory* history = klass.details != nullptr ? klass.details->history.get() : nullptr;
  if (history == nullptr) return nullptr;
  if (history->current != nullptr) return "redefined";
  return history->was_transformed ? "transformed" : nullptr;
}

void WriteClassSummary(Json& out, const Class& klass) {
  static constexpr char kStates[][16] = {"loaded", "linked", "initializing", "failed",
                                         "initialized"};
  out.Number("classId", Address32(&klass));
  out.Text("class", NameOf(&klass));
  out.Number("loaderId", Address32(klass.loader()));
  out.Text("state", kStates[static_cast<int>(klass.state)]);
  out.Number("bytes", MetadataBytes(klass));
  if (const char* how = HowChanged(klass)) out.Text("changed", how);
}

void WriteFields(Json& out, const Class& klass, const AttributeListing& attributes) {
  for (const Field& field : klass.fields) {
    out.Object(nullptr, [&] {
      out.Text("name", field.name->view());
      out.Text("declared", SourceTypeName(field.descriptor->view()));
      out.Number("flags", field.access_flags);
      out.Number("offset", field.offset);
      out.Bool("static", field.is_static());
      if (field.is_static()) WriteValue(out, field.type, &MirrorOf(&klass)->At<char>(field.offset));
      attributes.Write(klass, field);
    });
  }
}

void WriteCode(Json& out, const Method& method, Pause& stopped) {
  const Code& code = *method.code;
  const ConstantPool& pool = method.version()->pool;
  out.Number("maxStack", code.max_stack);
  out.Number("maxLocals", code.max_locals);
  out.Array("code", [&] {
    for (int bci = 0; bci < code.length && stopped.IsInTime();) {
      const Instruction instruction(code.bytes(), bci);
      out.Object(nullptr, [&] {
        out.Number("pc", bci);
        out.Number("line", method.LineAt(bci));
        out.Text("instruction", InstructionText(instruction));
        if (const int index = ConstantOf(instruction)) {
          out.Object("operand", [&] { WriteConstant(out, pool, index); });
        }
      });
      bci = instruction.next_bci();
    }
  });
  out.Array("handlers", [&] {
    for (const ExceptionHandler& handler : code.handlers()) {
      out.Object(nullptr, [&] {
        out.Number("from", handler.start_pc);
        out.Number("to", handler.end_pc);
        out.Number("handler", handler.handler_pc);
        out.Text("catches",
                 handler.catch_type != 0 ? pool.text(handler.catch_type)->view() : "any");
      });
    }
  });
  out.Array("variables", [&] {
    ForEachVariable(method, [&](const Variable& variable) {
      out.Object(nullptr, [&] {
        out.Number("slot", variable.slot);
        out.Text("name", variable.name->view());
        out.Text("declared", SourceTypeName(variable.descriptor->view()));
        out.Number("from", variable.start);
        out.Number("to", variable.end);
      });
    });
  });
}

}  // namespace

void DescribeLoaders(const Request& request) {
  Pause stopped(request);
  struct Tally {
    size_t classes, used, committed;
    const Class* example;
  };
  std::unordered_map<LoaderData*, Tally> tallies;
  ForEachLoaderData([&](LoaderData& data) {
    Tally& tally = tallies[data.loader];
    tally.used += data.arena.used();
    tally.committed += data.arena.committed();
    for (const Class* klass = data.classes; klass != nullptr; klass = klass->next_in_loader) {
      if (klass->is_array() || klass->is_primitive()) continue;
      ++tally.classes;
      if (data.loader == &data) tally.example = klass;
    }
  });
  Json& out = request.out;
  out.Array("loaders", [&] {
    for (const auto& entry : tallies) {
      if (!stopped.IsInTime()) return;
      Ref<> loader = LoaderOf(entry.first);
      const Tally& tally = entry.second;
      out.Object(nullptr, [&] {
        out.Number("loaderId", Address32(entry.first));
        out.Text("type", loader != nullptr ? NameOf(loader->klass) : "");
        if (loader != nullptr) out.Number("typeId", Address32(loader->klass.get()));
        out.Bool("builtIn", entry.first->is_builtin);
        out.Number("classes", tally.classes);
        out.Number("used", tally.used);
        out.Number("committed", tally.committed);
        if (tally.example != nullptr) out.Number("firstClassId", Address32(tally.example));
      });
    }
  });
}

void DescribeClasses(const Request& request) {
  Pause stopped(request);
  const int64_t loader = request.Number("loader");
  const bool filters = !request.Text("filter").empty();
  const bool only_changed = request.Number("changed") != 0;
  const size_t limit = request.Limit(kClassesShown);
  Json& out = request.out;
  size_t matches = 0;
  out.Array("classes", [&] {
    for (const bool in_library : {false, true}) {
      ForEachClass([&](Class& klass) {
        if (klass.is_array() || klass.is_primitive() || IsInLibrary(&klass) != in_library) return;
        if (loader != 0 && Address32(klass.loader()) != loader) return;
        if (only_changed && HowChanged(klass) == nullptr) return;
        if (filters && !(stopped.IsInTime() && request.Matches(NameOf(&klass)))) return;
        if (++matches <= limit) out.Object(nullptr, [&] { WriteClassSummary(out, klass); });
      });
    }
  });
  out.Number("matches", matches);
}

void DescribeClass(const Request& request) {
  const AttributeListing attributes(request);
  Pause stopped(request);
  Class* klass = ClassWithId(request.Number("class"));
  if (klass == nullptr) return request.Fail("The class has been unloaded.");
  Json& out = request.out;
  const Class* version = klass->details != nullptr ? CurrentVersion(klass) : klass;
  const ConstantPool& pool = version->pool;
  WriteClassSummary(out, *klass);
  out.Number("flags", klass->access_flags);
  out.Text("version", fmt::format("{}.{}", klass->major_version, klass->minor_version));
  out.Number("instanceBytes", klass->instance_size);
  out.Array("supertypes", [&] {
    const auto write = [&](const Class* type) {
      out.Object(nullptr, [&] { WriteClassSummary(out, *type); });
    };
    if (klass->super != nullptr) write(klass->super);
    for (const Class* type : klass->interfaces) write(type);
  });
  out.Array("fields", [&] { WriteFields(out, *klass, attributes); });
  out.Array("methods", [&] {
    for (Method& declared : klass->methods) {
      const Method& method = CurrentMethod(declared);
      out.Object(nullptr, [&] {
        WriteMethodName(out, method);
        out.Number("flags", method.access_flags);
        out.Number("bytes", method.code != nullptr ? method.code->length : 0);
      });
    }
  });
  out.Array("vtable", [&] {
    for (const Method* method : std::span(klass->vtable(), klass->vtable_length)) {
      if (method != nullptr) out.Object(nullptr, [&] { WriteMethodName(out, *method); });
    }
  });
  out.Array("constants", [&] {
    for (uint32_t index = 1; index < pool.size && stopped.IsInTime(); ++index) {
      if (pool.tag(index) == ConstantTag::kUnused) continue;
      out.Object(nullptr, [&] { WriteConstant(out, pool, index); });
    }
  });
  attributes.Write(*version);
}

void DescribeMethod(const Request& request) {
  const AttributeListing attributes(request);
  Pause stopped(request);
  const Class* klass = ClassWithId(request.Number("class"));
  if (klass == nullptr) return request.Fail("The class has been unloaded.");
  const uint64_t index = request.Number("index");
  if (index >= klass->methods.size()) return request.Fail("The class has no such method.");
  const Method& method = CurrentMethod(klass->methods[index]);
  Json& out = request.out;
  WriteMethodName(out, method);
  out.Number("flags", method.access_flags);
  out.Text("source", SourcePath(*klass));
  // Until the class is verified, its bytecode may be anything.
  if (method.code != nullptr && klass->state != ClassState::kLoaded)
    WriteCode(out, method, stopped);
  attributes.Write(method);
}

}  // namespace siphon::probe
