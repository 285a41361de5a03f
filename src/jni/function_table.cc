#include "jni/functions.h"

namespace siphon {

const void* JniFunctionTable() {
  static JNINativeInterface_ table;
  if (table.GetVersion != nullptr) return &table;
  table.GetVersion = [](JNIEnv*) -> jint { return JNI_VERSION_10; };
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
