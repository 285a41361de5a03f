// Writes JSON, front to back. A key is null inside an array.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace siphon::probe {

class Json {
 public:
  void Object(const char* key, FunctionRef<void()> members);
  void Array(const char* key, FunctionRef<void()> elements);
  void Number(const char* key, int64_t value);
  void Bool(const char* key, bool value);
  void Null(const char* key);
  // Takes UTF-8, modified or not. What is no character becomes U+FFFD.
  void Text(const char* key, std::string_view text);
  // `json` is a value already.
  void Raw(const char* key, std::string_view json);

  const std::string& text() const { return text_; }

 private:
  void Begin(const char* key);

  std::string text_;
};

}  // namespace siphon::probe
