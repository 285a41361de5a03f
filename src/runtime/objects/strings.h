// java.lang.String from and to C++ text, and the string table.
#pragma once

#include <string>

#include "thread/handles.h"

namespace siphon {

// Takes UTF-8, modified or not.
ThrowOr<String*> NewString(Thread& self, std::string_view text);
ThrowOr<String*> NewString(Thread& self, std::u16string_view text);
std::string ToUtf8(const String* string);
std::string ToModifiedUtf8(const String* string);

// The table holds its strings weakly.
String* InternString(String* string);
// For the program, which may intern without end. Null if the table cannot grow.
String* TryInternString(String* string);
ThrowOr<String*> InternString(Thread& self, const Symbol* text);

struct StringTableSize {
  size_t strings, capacity;
};
StringTableSize GetStringTableSize();

}  // namespace siphon
