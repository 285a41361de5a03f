// What the tests' agents share.
#pragma once

#include <jvmti.h>

#include <string>

inline jvmtiEnv* jvmti = nullptr;

// Takes over a text that JVMTI has allocated.
inline std::string Take(char* text) {
  std::string copy = text != nullptr ? text : "(none)";
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(text));
  return copy;
}

inline std::string NameOf(jmethodID method) {
  char* name = nullptr;
  jvmti->GetMethodName(method, &name, nullptr, nullptr);
  return Take(name);
}

inline std::string SignatureOf(jclass klass) {
  char* signature = nullptr;
  jvmti->GetClassSignature(klass, &signature, nullptr);
  return Take(signature);
}

// A function of the table that the oldest jvmti.h lacks, by its number.
template <typename... Arguments>
jvmtiError CallNumber(int number, Arguments... arguments) {
  void* function = reinterpret_cast<void* const*>(jvmti->functions)[number - 1];
  return reinterpret_cast<jvmtiError (*)(jvmtiEnv*, Arguments...)>(function)(jvmti, arguments...);
}
