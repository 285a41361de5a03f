// What each class loader keeps in the method area.
#pragma once

#include <string>
#include <vector>

#include "thread/thread.h"

namespace siphon {

struct LoaderTally {
  uintptr_t address = 0;  // Of the ClassLoader, at the time; 0 for the boot loader.
  uintptr_t parent_address = 0;
  uintptr_t data_address = 0;
  std::string type;  // The class of the ClassLoader.
  // With its hidden classes, and without array classes.
  uint64_t classes = 0;
  uint64_t used = 0;
  uint64_t committed = 0;
  std::vector<std::string> class_names;  // If they were asked for.
};

// Most committed memory first.
std::vector<LoaderTally> TallyLoaders(Thread& self, bool with_class_names = false);

}  // namespace siphon
