#include "runtime/redefinition/load_hooks.h"

#include <algorithm>

namespace siphon {

void Transformation::Run(Thread& self) {
  load_hooks.once.Post(self, *this);
  RunRepeatable(self);
}

void Transformation::RunRepeatable(Thread& self) {
  MayCollect();
  repeatable_start_ = bytes_;
  load_hooks.each_time.Post(self, *this);
}

void Transformation::Replace(Bytes file) {
  if (std::ranges::equal(file, bytes_)) return;
  bytes_ = copies_.emplace_back(std::vector<uint8_t>(file.begin(), file.end()));
}

}  // namespace siphon
