// A version that is being made. Until it is installed, its class knows nothing of it.
#pragma once

#include "classfile/class_file.h"
#include "runtime/redefinition/redefinition.h"
#include "thread/handles.h"

namespace siphon {

class NewVersion {
 public:
  // The class is linked.
  explicit NewVersion(Class* klass) : klass_(klass) {}
  ~NewVersion();
  NewVersion(const NewVersion&) = delete;

  // Parses, checks and verifies. `start` is for the next retransformation; if that lacks its stack
  // maps, `file` cannot be verified.
  Refusal Build(Thread& self, Bytes file, Bytes start, bool lacks_stack_maps);

  Class* klass() const { return klass_; }
  Class& version() const { return *version_; }

  // At a safepoint.
  void Install();

 private:
  ThrowOr<void> Make(Thread& self, const ClassFile& file);
  ThrowOr<void> Link(Thread& self, Bytes file, bool verifies);

  Class* klass_;
  Class* version_ = nullptr;
  Array32<const uint8_t> start_;
  bool lacks_stack_maps_ = false;
  std::vector<bool> differs_;  // For each method, from the declared one.
};

}  // namespace siphon
