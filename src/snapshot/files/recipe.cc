#include "snapshot/files/recipe.h"

namespace siphon {
namespace {

void AppendSize(std::string& recipe, uint32_t size) {
  recipe.append(reinterpret_cast<const char*>(&size), sizeof size);
}

bool TakeSize(std::string_view& rest, uint32_t& size) {
  if (rest.copy(reinterpret_cast<char*>(&size), sizeof size) != sizeof size) return false;
  rest.remove_prefix(sizeof size);
  return true;
}

}  // namespace

void AppendRecord(std::string& recipe, const Record& record) {
  recipe += static_cast<char>(record.kind);
  AppendSize(recipe, record.fields.size());
  for (const std::string_view field : record.fields) {
    AppendSize(recipe, field.size());
    recipe += field;
  }
}

std::vector<Record> ParseRecipe(std::string_view recipe) {
  std::vector<Record> records;
  while (!recipe.empty()) {
    Record record{static_cast<RecordKind>(recipe[0]), {}};
    recipe.remove_prefix(1);
    uint32_t count = 0;
    if (!TakeSize(recipe, count)) break;
    for (uint32_t size = 0; record.fields.size() < count; recipe.remove_prefix(size)) {
      if (!TakeSize(recipe, size) || size > recipe.size()) return records;
      record.fields.push_back(recipe.substr(0, size));
    }
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace siphon
