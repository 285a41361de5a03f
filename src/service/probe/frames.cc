#include "service/probe/frames.h"

#include "classfile/descriptor.h"
#include "codegen/reference_map.h"
#include "metaspace/variables.h"
#include "service/probe/listing.h"
#include "service/probe/values.h"

namespace siphon::probe {
namespace {

BasicType TypeOf(SlotType type) {
  static constexpr BasicType kTypes[] = {BasicType::kVoid,   BasicType::kInt,
                                         BasicType::kFloat,  BasicType::kLong,
                                         BasicType::kDouble, BasicType::kReference};
  return kTypes[static_cast<int>(type)];
}

// The first letter of the local's descriptor, or 0 if that is not known.
char DeclaredType(const Method& method, int bci, int slot) {
  char letter = 0;
  int next = method.is_static() ? 0 : 1;
  for (ParameterReader in(method.descriptor->view()); !in.done();) {
    const char parameter = in.Next()[0];
    if (next == slot) letter = parameter;
    next += SlotCount(BasicTypeOf(parameter));
  }
  ForEachVariable(method, [&](const Variable& variable) {
    if (variable.slot == slot && variable.start <= bci && bci < variable.end)
      letter = variable.descriptor->view()[0];
  });
  return letter;
}

}  // namespace

std::string_view LocalName(const Method& method, int bci, int slot) {
  std::string_view name;
  ForEachVariable(method, [&](const Variable& variable) {
    if (variable.slot == slot && variable.start <= bci && bci < variable.end)
      name = variable.name->view();
  });
  return name;
}

void WritePosition(Json& out, const Method& method, int bci) {
  WriteMethodName(out, method);
  if (method.code == nullptr) return;
  bci = std::max(bci, 0);
  out.Number("pc", bci);
  out.Number("line", method.LineAt(bci));
  out.Text("instruction", InstructionText({method.code->bytes(), bci}));
}

void WriteSlots(Json& out, const Method& method, int bci, std::span<const InspectedSlot> values,
                std::vector<Ref<>>* seen) {
  const std::vector<SlotType> types = SlotTypesAt(method, bci);
  // The types are those before the instruction, whose operands may be a callee's by now.
  const int count = static_cast<int>(std::min(types.size(), values.size()));
  const int locals = bci == kEntryBci ? count : std::min<int>(method.code->max_locals, count);

  const auto write_slot = [&](int slot) {
    out.Number("slot", slot < locals ? slot : slot - locals);
    const std::string_view name = LocalName(method, std::max(bci, 0), slot);
    if (!name.empty()) out.Text("name", name);
    if (types[slot] == SlotType::kUnusable) return out.Text("type", "unused");
    if (types[slot] == SlotType::kSecondHalf) return out.Text("type", "second half");
    const BasicType type = TypeOf(types[slot]);
    const InspectedSlot& value = values[std::min(slot + SlotCount(type), count) - 1];
    if (value.is_dead) return out.Text("type", "optimized away");
    if (value.replaced != nullptr) {
      out.Text("type", "scalar-replaced");
      return out.Text("class", NameOf(value.replaced));
    }
    WriteValue(out, type, &value.bits);
    if (type == BasicType::kInt && slot < locals) {
      const char letter = DeclaredType(method, std::max(bci, 0), slot);
      if (std::string_view("ZBCS").find(letter) != std::string_view::npos) {
        out.Text("declared", SourceTypeName({&letter, 1}));
      }
    }
    if (seen != nullptr && type == BasicType::kReference) {
      seen->push_back(Decode(RefFromBits(value.bits)));
    }
  };
  const auto write_slots = [&](const char* key, int from, int to) {
    out.Array(key, [&] {
      for (int slot = from; slot < to; ++slot) out.Object(nullptr, [&] { write_slot(slot); });
    });
  };
  write_slots("locals", 0, locals);
  write_slots("stack", locals, count);
}

void WriteSlots(Json& out, const Frame& frame, std::vector<Ref<>>* seen) {
  const int arguments = frame.method->argument_slots;
  const Code* code = frame.method->code;
  const int most = frame.bci == kEntryBci ? arguments : code->max_locals + code->max_stack;
  std::vector<InspectedSlot> values;
  for (int slot = 0; slot < most && frame.fp + SlotOffset(slot, arguments) >= frame.sp; ++slot) {
    values.push_back({.bits = frame.At<uint64_t>(SlotOffset(slot, arguments))});
  }
  WriteSlots(out, *frame.method, frame.bci, values, seen);
}

}  // namespace siphon::probe
