// Strings. "UTF" is modified UTF-8 throughout.
#include <cstdlib>

#include "jni/functions.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

Ref<String> StringOf(jstring reference) { return HandleOf<String>(reference).get(); }

// Of as many whole characters as fit in `most` bytes.
size_t UtfLength(Ref<String> string, size_t most = SIZE_MAX) {
  size_t bytes = 0;
  for (int32_t i = 0, length = string->length(); i < length; ++i) {
    const char16_t unit = string->CharAt(i);
    const size_t size = unit != 0 && unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
    if (bytes + size > most) break;
    bytes += size;
  }
  return bytes;
}

// With a terminator.
void CopyRegion(Ref<String> string, int32_t start, int32_t length, char* out) {
  for (int32_t i = start; i < start + length; ++i) {
    const char16_t unit = string->CharAt(i);
    if (unit != 0 && unit < 0x80) {
      *out++ = static_cast<char>(unit);
      continue;
    }
    if (unit < 0x800) {
      *out++ = static_cast<char>(0xc0 | unit >> 6);
    } else {
      *out++ = static_cast<char>(0xe0 | unit >> 12);
      *out++ = static_cast<char>(0x80 | (unit >> 6 & 0x3f));
    }
    *out++ = static_cast<char>(0x80 | (unit & 0x3f));
  }
  *out = '\0';
}

// Without one.
void CopyRegion(Ref<String> string, int32_t start, int32_t length, jchar* out) {
  for (int32_t i = 0; i < length; ++i) out[i] = string->CharAt(start + i);
}

template <typename Unit>
void GetRegion(JNIEnv* env, jstring reference, jsize start, jsize length, Unit* buffer) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    Ref<String> string = StringOf(reference);
    if (start < 0 || length < 0 || start > string->length() - length) {
      return self.Throw(CoreClass::kStringIndexOutOfBoundsException);
    }
    if (buffer != nullptr) CopyRegion(string, start, length, buffer);
    return {};
  });
}

template <typename Unit>
const Unit* GetCopy(JNIEnv* env, jstring reference, jboolean* is_copy) {
  const RunningScope running(ThreadOf(env));
  Ref<String> string = StringOf(reference);
  if (string == nullptr) return nullptr;
  const size_t units = sizeof(Unit) == 1 ? UtfLength(string) : string->length();
  auto* copy = static_cast<Unit*>(std::malloc((units + 1) * sizeof(Unit)));
  if (copy == nullptr) return nullptr;
  CopyRegion(string, 0, string->length(), copy);
  copy[units] = 0;
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

template <typename Unit>
void ReleaseCopy(JNIEnv* /*env*/, jstring /*string*/, const Unit* copy) {
  std::free(const_cast<Unit*>(copy));
}

template <typename Text>
jstring NewLocalString(JNIEnv* env, Text text) {
  return static_cast<jstring>(EnterVm(env, [&](Thread& self) { return NewString(self, text); }));
}

}  // namespace

void AddStringFunctions(JniTable& table) {
  table.NewString = [](JNIEnv* env, const jchar* units, jsize length) {
    return NewLocalString(env,
                          std::u16string_view(reinterpret_cast<const char16_t*>(units), length));
  };
  table.NewStringUTF = [](JNIEnv* env, const char* text) {
    return text != nullptr ? NewLocalString(env, std::string_view(text)) : nullptr;
  };
  table.GetStringLength = [](JNIEnv* env, jstring string) -> jsize {
    const RunningScope running(ThreadOf(env));
    return StringOf(string)->length();
  };
  table.GetStringUTFLength = [](JNIEnv* env, jstring string) {
    const RunningScope running(ThreadOf(env));
    // The caller must be able to add one for the terminator.
    return static_cast<jsize>(UtfLength(StringOf(string), INT32_MAX - 1));
  };
  table.newer().GetStringUTFLengthAsLong = [](JNIEnv* env, jstring string) {
    const RunningScope running(ThreadOf(env));
    return static_cast<jlong>(UtfLength(StringOf(string)));
  };
  table.GetStringRegion = GetRegion<jchar>;
  table.GetStringUTFRegion = GetRegion<char>;
  table.GetStringUTFChars = GetCopy<char>;
  table.ReleaseStringUTFChars = ReleaseCopy<char>;
  // Most strings are Latin-1 and need a copy anyway, and a copy holds up no collection.
  table.GetStringChars = table.GetStringCritical = GetCopy<jchar>;
  table.ReleaseStringChars = table.ReleaseStringCritical = ReleaseCopy<jchar>;
}

}  // namespace siphon
