// Any well-formed class is verified or refused, and verified code is safe for every analysis.
#include "classfile/testing/harness.h"

using namespace siphon;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ClassFile file;
  FakeHierarchy hierarchy;
  if (ParseClassFile({data, size}, {}, file) || file.major_version < 50) return 0;
  if (VerifyClass(file, hierarchy)) return 0;
  for (const ClassFile::Method& method : file.methods) {
    if (method.bytecode.empty()) continue;
    const FileMethodView view(file, method);
    CheckAnalyses(view, view.local_variables);
  }
  return 0;
}
