// The file that a retransformation starts from. The VM keeps one only where an agent has changed it
// or may need it. Otherwise it is found again, or as the last resort rebuilt.
#pragma once

#include <string>

#include "classfile/class_file.h"
#include "runtime/redefinition/versions.h"
#include "thread/thread.h"

namespace siphon {

// Makes it if need be. Only for the thread that defines or redefines the class.
ClassHistory& HistoryOf(Class* klass);

// Whether a class that was defined with this source, which may be null, is likely to stay there.
bool IsLastingSource(const char* source);
void KeepClassFile(Class* klass, Bytes file);

struct OriginalFile {
  std::string bytes;
  bool lacks_stack_maps = false;
};
// The class is linked. It may run Java code, but leaves no exception pending.
OriginalFile FindOriginalFile(Thread& self, Class* klass);
// The file that the class was defined from, or nothing. It runs no Java code, and so must be told
// the folder or jar of a class that is not the JDK's.
std::string FindFileUnnoticed(Thread& self, const Class& klass, const std::string& path);

// From a class that was never redefined. It lacks the attributes that the VM drops.
std::string RebuildClassFile(const Class& klass);

inline Bytes BytesOf(const std::string& file) {
  return {reinterpret_cast<const uint8_t*>(file.data()), file.size()};
}

}  // namespace siphon
