#include "jni/functions.h"
#include "releases/jni_versions.h"

namespace siphon {

const void* JniFunctionTable() {
  static JniTable table;
  if (table.GetVersion != nullptr) return &table;
  table.GetVersion = [](JNIEnv*) -> jint { return NewestJniVersion(); };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) -> jint {
    *vm = &java_vm;
    return JNI_OK;
  };
  AddArrayFunctions(table);
  AddCallFunctions(table);
  AddClassFunctions(table);
  AddExceptionFunctions(table);
  AddFieldFunctions(table);
  AddObjectFunctions(table);
  AddStringFunctions(table);
  return &table;
}

}  // namespace siphon
