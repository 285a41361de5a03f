// The library's code comes down to a few nodes only where the exact class of each vector is known
// and all of its calls are inlined. These are the builder's guesses and rules to that end.
#pragma once

#include "optimizer/builder/builder.h"

namespace siphon::optimizer {

// Whether it is known to be a vector, a mask or a shuffle of one class. A loop's phi that starts as
// one is taken to stay one.
bool IsExactVector(Type type);
// Guards that it is an instance of just that class.
Node* RequireClass(Builder& builder, Node* object, Class* klass);
// For a program's call of a method of the API: the receiver and the vectors, masks and shuffles
// among the arguments are of one species, which any of them or else the profile may tell.
void GuessSpecies(Builder& builder, const Method& callee, std::span<Node*> arguments,
                  const TypeProfile* receivers);
// Whether the call is inlined whatever the budgets say.
bool IsInlinedForVectors(const Method& caller, const Method& callee, NodeSpan arguments,
                         bool is_warm);

}  // namespace siphon::optimizer
