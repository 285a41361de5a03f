// Turns a parsed class file into metadata. Nothing here throws, collects or publishes.
#pragma once

#include <optional>

#include "classfile/class_file.h"
#include "metaspace/class.h"
#include "metaspace/core_classes.h"

namespace siphon {

struct ClassPlan {
  const ClassFile& file;
  const Symbol* name = nullptr;  // A hidden class's is extended.
  LoaderData* owner = nullptr;
  Package* package = nullptr;
  Class* super = nullptr;
  std::vector<Class*> interfaces;
  std::optional<CoreClass> core_id;
  bool is_hidden = false;
  bool may_use_vm_annotations = false;
  bool keeps_stack_maps = false;  // All of them, for a file that may have to be rebuilt.
};

// The class lacks only its mirror, and with that the offsets of its static fields.
Class* BuildClass(const ClassPlan& plan);
const Symbol* NameInPlan(const ClassPlan& plan, const Class* klass);

// `memory` is zeroed, aligned to 4 and has CodeSize() bytes.
size_t CodeSize(Bytes bytecode, std::span<const ExceptionHandler> handlers);
Code* WriteCode(void* memory, Bytes bytecode, std::span<const ExceptionHandler> handlers);

}  // namespace siphon
