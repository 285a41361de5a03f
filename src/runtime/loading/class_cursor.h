// A walk over the classes of a list of loaders, which may stop and go on at a later safepoint.
#pragma once

#include "metaspace/class.h"

namespace siphon {

// It may miss the classes that are added after it was made.
class ClassCursor {
 public:
  constexpr explicit ClassCursor(LoaderData* first = nullptr) : next_loader_(first) {}

  // Visits at least one class or loader, and more while `goes_on`. True once all are seen.
  bool Advance(
      FunctionRef<bool()> goes_on, FunctionRef<void(Class&)> visit,
      FunctionRef<void(LoaderData&)> enter = [](LoaderData& /*data*/) {}) {
    constexpr int kStepsPerCheck = 8;
    for (int steps = 1; next_class_ != nullptr || next_loader_ != nullptr; ++steps) {
      if (next_class_ == nullptr) {
        enter(*next_loader_);
        next_class_ = next_loader_->classes;
        next_loader_ = next_loader_->next;
      } else {
        visit(*next_class_);
        next_class_ = next_class_->next_in_loader;
      }
      if (steps % kStepsPerCheck == 0 && !goes_on()) return false;
    }
    return true;
  }

 private:
  LoaderData* next_loader_;
  Class* next_class_ = nullptr;
};

}  // namespace siphon
