// Runs the verifier and the analyses on a class file with no VM around it.
#pragma once

#include "classfile/code_view.h"
#include "classfile/testing/class_builder.h"
#include "classfile/verifier.h"

namespace siphon {

class FileMethodView final : public PoolView, public CodeView {
 public:
  FileMethodView(const ClassFile& file, const ClassFile::Method& method);
  FileMethodView(const FileMethodView&) = delete;
  ConstantTag TagAt(uint16_t index) const override { return file_.tags[index]; }
  MemberText MemberAt(uint16_t index) const override;
  std::string_view ClassNameAt(uint16_t index) const override { return file_.ClassName(index); }
  std::string_view Utf8At(uint16_t index) const override { return file_.Utf8(index); }

  Bytes local_variables;
  Bytes stack_map;

 private:
  const ClassFile& file_;
};

// A class of one method, which must pass the format checks.
class BuiltMethod {
 public:
  explicit BuiltMethod(const MethodSpec& method, ClassBuilder builder = {});
  const FileMethodView& view() const { return *view_; }

 private:
  ByteString bytes_;
  ClassFile file_;
  std::optional<FileMethodView> view_;
};

// A world in which names tell everything. One that ends in "able" is an interface, "Missing" cannot
// be loaded, "Base" is the superclass of "Made" and has protected members named "guarded", and
// anything that ends in "Exception" is a Throwable.
class FakeHierarchy final : public ClassHierarchy {
 public:
  std::optional<bool> IsInterface(std::string_view name) override;
  std::optional<bool> IsSubclass(std::string_view name, std::string_view ancestor) override;
  std::optional<bool> IsForeignProtected(std::string_view owner, std::string_view name,
                                         std::string_view descriptor) override;

  std::vector<std::string> loaded;  // In order, with repeats.

 private:
  bool Load(std::string_view name);
};

// Runs every analysis on verified code, and CHECKs that the answers agree with the code.
void CheckAnalyses(const CodeView& code, Bytes local_variables);

// Sound classes that between them use every kind of constant, attribute, frame and instruction.
std::vector<ByteString> SampleClasses();

}  // namespace siphon
