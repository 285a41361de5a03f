// Gives a class and its members the attributes of a new version, which is all that reflection sees
// of a redefinition.
//
// The library parses annotations lazily, so bytes that it took from an older version may meet the
// class's pool at any later time. That pool therefore only grows: the new attributes are rewritten
// to its indices, and it gains the constants that it lacks.
#pragma once

#include <map>
#include <vector>

#include "metaspace/attributes.h"
#include "metaspace/class.h"

namespace siphon {

// Made and applied within one safepoint.
class AttributeUpdate {
 public:
  // This changes nothing.
  explicit AttributeUpdate(Class& version);

  // False if the pool would grow too long.
  bool fits() const { return klass_.pool.size + tags_.size() <= UINT16_MAX; }
  void Apply();

 private:
  using Body = std::vector<uint8_t>;
  using Attributes = std::vector<std::pair<AttributeKind, Body>>;
  using Constant = std::pair<ConstantTag, uint64_t>;

  static Attributes Read(const AttributeList* list);
  void Plan(Ptr32<const AttributeList>& place, const AttributeList* given);
  uint16_t Adopt(uint16_t index);
  uint16_t Find(Constant constant, uint16_t likely_index);
  void GrowPool();

  Class& version_;
  Class& klass_;
  std::vector<std::pair<Ptr32<const AttributeList>*, Attributes>> changes_;
  std::map<Constant, uint16_t> indices_;  // Filled once a constant is not where it was.
  // What the pool gains.
  std::vector<ConstantTag> tags_;
  std::vector<uint32_t> entries_;
};

}  // namespace siphon
