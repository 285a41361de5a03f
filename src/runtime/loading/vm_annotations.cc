#include "runtime/loading/vm_annotations.h"

#include "metaspace/attributes.h"

namespace siphon {
namespace {

constexpr std::pair<std::string_view, Method::Flag> kMethodAnnotations[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", Method::kForceInline},
    {"Ljdk/internal/vm/annotation/DontInline;", Method::kDontInline},
    {"Ljdk/internal/vm/annotation/Hidden;", Method::kHidden},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", Method::kReservedStackAccess},
    {"Ljdk/internal/reflect/CallerSensitive;", Method::kCallerSensitive},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", Method::kCompiledLambdaForm},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", Method::kScoped},
};

// JVMS 4.7.16. Past the end it reads zeros.
class AnnotationReader {
 public:
  explicit AnnotationReader(Bytes bytes) : rest_(bytes) {}

  int U2() {
    const int high = U1();
    return high << 8 | U1();
  }
  void SkipElements(int depth) {
    for (int count = U2(); count > 0 && !rest_.empty(); --count) {
      U2();
      SkipValue(depth);
    }
  }

 private:
  static constexpr int kMaxDepth = 16;

  int U1() {
    if (rest_.empty()) return 0;
    const int byte = rest_.front();
    rest_ = rest_.subspan(1);
    return byte;
  }
  void SkipValue(int depth) {
    if (depth == kMaxDepth) rest_ = {};
    const int tag = U1();
    int operand = U2();
    if (tag == 'e') U2();
    if (tag == '@') SkipElements(depth + 1);
    while (tag == '[' && operand-- > 0 && !rest_.empty()) SkipValue(depth + 1);
  }

  Bytes rest_;
};

}  // namespace

VmAnnotations ReadVmAnnotations(const ConstantPool& pool, const AttributeList* attributes) {
  VmAnnotations found;
  AnnotationReader in(FindAttribute(attributes, AttributeKind::kRuntimeVisibleAnnotations));
  for (int count = in.U2(); count > 0; --count) {
    const uint32_t index = in.U2();
    if (index >= pool.size || pool.tag(index) != ConstantTag::kUtf8) break;
    const std::string_view type = pool.utf8(index)->view();
    for (const auto& [name, flag] : kMethodAnnotations) {
      if (type == name) found.method_flags |= flag;
    }
    found.is_stable |= type == "Ljdk/internal/vm/annotation/Stable;";
    found.is_contended |= type == "Ljdk/internal/vm/annotation/Contended;";
    in.SkipElements(0);
  }
  return found;
}

}  // namespace siphon
