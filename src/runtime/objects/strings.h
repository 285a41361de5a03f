// java.lang.String from and to C++ text, and the string table.
#pragma once

#include <string>

#include "thread/handles.h"

namespace siphon {

// Takes UTF-8, modified or not.
ThrowOr<Ref<String>> NewString(Thread& self, std::string_view text);
ThrowOr<Ref<String>> NewString(Thread& self, std::u16string_view text);
std::string ToUtf8(Ref<String> string);
std::string ToModifiedUtf8(Ref<String> string);

// The table holds its strings weakly.
Ref<String> InternString(Ref<String> string);
// For the program, which may intern without end. Null if the table cannot grow.
Ref<String> TryInternString(Ref<String> string);
ThrowOr<Ref<String>> InternString(Thread& self, const Symbol* text);

struct StringTableSize {
  size_t strings, capacity;
};
StringTableSize GetStringTableSize();

}  // namespace siphon
