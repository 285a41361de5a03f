#include "metaspace/variables.h"

#include "metaspace/attributes.h"
#include "metaspace/class.h"

namespace siphon {
namespace {

// The tables of a class that was not verified may be malformed.
void ForEachEntry(const Method& method, AttributeKind kind,
                  FunctionRef<void(const Variable&)> visit) {
  if (method.code == nullptr) return;
  const ConstantPool& pool = method.version()->pool;
  const auto is_text = [&](uint32_t index) {
    return index < pool.size && pool.tags[index] == ConstantTag::kUtf8;
  };
  ForEachAttribute(method.code->attributes, kind, [&](Bytes table) {
    constexpr size_t kEntrySize = 10;
    for (size_t at = 2; at + kEntrySize <= table.size(); at += kEntrySize) {
      const auto item = [&](size_t i) { return ReadU2(&table[at + 2 * i]); };
      if (!is_text(item(2)) || !is_text(item(3))) continue;
      visit({item(4), item(0), item(0) + item(1), pool.utf8(item(2)), pool.utf8(item(3))});
    }
  });
}

}  // namespace

void ForEachVariable(const Method& method, FunctionRef<void(const Variable&)> visit) {
  ForEachEntry(method, AttributeKind::kLocalVariableTable, visit);
}

const Symbol* GenericSignatureOf(const Method& method, const Variable& variable) {
  const Symbol* signature = nullptr;
  ForEachEntry(method, AttributeKind::kLocalVariableTypeTable, [&](const Variable& typed) {
    if (typed.slot == variable.slot && typed.start == variable.start && typed.end == variable.end) {
      signature = typed.descriptor;
    }
  });
  return signature;
}

}  // namespace siphon
