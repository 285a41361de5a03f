// The array classes of an image. Compiled code embeds their addresses like those of any class.
#pragma once

#include <span>

#include "snapshot/files/recipe.h"
#include "thread/thread.h"

namespace siphon {

// With the world stopped. Appends a kArrayClass record for each.
void DescribeArrayClasses(std::string& recipe);
// In the builder, once it has all other classes. The arrays of shelved classes are shelved too.
void PrepareArrayClasses(Thread& self, std::span<const Record> records);

}  // namespace siphon
