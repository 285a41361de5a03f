// What an analysis needs to know of one verified method, wherever that method is stored.
#pragma once

#include <span>
#include <string_view>

#include "classfile/constants.h"

namespace siphon {

// A Fieldref, Methodref or InterfaceMethodref; or a Dynamic or InvokeDynamic, which has no class.
struct MemberText {
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;
};

class PoolView {
 public:
  virtual ConstantTag TagAt(uint16_t index) const = 0;
  virtual MemberText MemberAt(uint16_t index) const = 0;
  virtual std::string_view ClassNameAt(uint16_t index) const = 0;
  virtual std::string_view Utf8At(uint16_t index) const = 0;

 protected:
  ~PoolView() = default;
};

struct CodeView {
  const PoolView* pool;
  std::string_view descriptor;
  bool is_static;
  int max_stack;
  int max_locals;
  std::span<const uint8_t> bytecode;
  std::span<const ExceptionHandler> handlers;
};

}  // namespace siphon
