// The classes whose objects stand for vectors, masks and shuffles. Each object has an array with an
// element for each lane.
#pragma once

#include "optimizer/graph/vector.h"

namespace siphon::optimizer {

class Premises;

struct VectorClass {
  enum Role : uint8_t { kVector, kMask, kShuffle };

  Class* klass;
  const Field* payload;
  Role role;
  Shape shape;  // In a register.

  BasicType element() const { return role == kMask ? BasicType::kBoolean : shape.lane; }
  Type type() const { return {klass, true, true}; }
};

// Of a VectorBox or a VectorUnbox.
inline const VectorClass& VectorClassOf(const Node* node) {
  return *static_cast<const VectorClass*>(node->operand);
}

// Null unless it is a class of vectors, masks or shuffles, abstract or not.
const Field* FindPayload(const Class* klass);
// Null unless the class is such a one, is initialised, and fits in the machine's vectors.
const VectorClass* DescribeVectorClass(Zone& zone, Premises& premises, Class* klass);
// The class with that role of the same species as a class of vectors. Null if it is not loaded.
Class* FindKin(Premises& premises, Class* vectors, VectorClass::Role role);

}  // namespace siphon::optimizer
