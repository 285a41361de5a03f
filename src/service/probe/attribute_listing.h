// The attributes of a class and its members. The VM drops some, so they are read from the class's
// file if that is still to be had.
#pragma once

#include <string>

#include "classfile/class_file.h"
#include "metaspace/class.h"
#include "service/probe/request.h"

namespace siphon::probe {

class AttributeListing {
 public:
  // Of the request's `class`. It reads the disk, so it is made before the request's pause.
  explicit AttributeListing(const Request& request);
  AttributeListing(const AttributeListing&) = delete;

  // Each adds `attributes` to the open object, with a `name` and `lines` for each, and all but the
  // one for a field add `hasAllAttributes`. The class must be the request's.
  void Write(const Class& version) const;
  void Write(const Class& klass, const Field& field) const;
  void Write(const Method& method) const;

 private:
  bool HasFileOf(const Class& version) const { return &version == class_of_file_; }
  void WriteFromFile(const ClassFile::Attribute& attribute) const;
  void WriteAll(ClassFile::AttributeRange range) const;
  void WriteAllOfCode(const ClassFile::Method& method) const;

  Json& out_;
  std::string bytes_;
  ClassFile file_;
  const Class* class_of_file_ = nullptr;  // A handle of the request keeps it loaded.
};

}  // namespace siphon::probe
