// Making the lists that FindAttribute() reads.
//
// A list is unaligned. Each attribute is a byte that stands for its name, its length in groups of
// seven bits, and its body; a zero byte ends the list.
#pragma once

#include "base/function_ref.h"
#include "classfile/class_file.h"
#include "metaspace/constant_pool.h"

namespace siphon {

// What the VM keeps. It drops every other attribute.
enum class AttributeKind : uint8_t {
  kDropped,
  kLineNumberTable,
  kLocalVariableTable,
  kSignature,
  kExceptions,
  kRuntimeVisibleAnnotations,
  kConstantValue,
  kSourceFile,
  kInnerClasses,
  kEnclosingMethod,
  kBootstrapMethods,
  kNestHost,
  kNestMembers,
  kMethodParameters,
  kAnnotationDefault,
  kRuntimeVisibleParameterAnnotations,
  kRuntimeVisibleTypeAnnotations,
  kRecord,
  kPermittedSubclasses,
  kLocalVariableTypeTable,
  kSourceDebugExtension,
  kSynthetic,
  kStackMapTable,  // Only of a method with a large frame.
};

// kDropped too if a class file of that version predates the attribute.
AttributeKind AttributeKindOf(std::string_view name, int major_version);

// Whether the VM keeps it only where it has a use for it.
inline bool IsOptional(AttributeKind kind) {
  return kind == AttributeKind::kConstantValue || kind == AttributeKind::kStackMapTable;
}

// Writes lists one after another into zeroed memory.
class AttributeWriter {
 public:
  // A list takes the sum of these, and one byte more unless it is empty.
  static size_t SizeOf(Bytes body);

  explicit AttributeWriter(uint8_t* memory) : list_(memory), next_(memory) {}
  void Add(AttributeKind kind, Bytes body);
  // Null if nothing was added.
  const AttributeList* EndList();

 private:
  uint8_t* list_;
  uint8_t* next_;
};

// Its data() is null if there is none.
Bytes FindAttribute(const AttributeList* list, AttributeKind kind);
// For the tables that a method may have several of.
void ForEachAttribute(const AttributeList* list, AttributeKind kind,
                      FunctionRef<void(Bytes)> visit);

// Whether the list is what the VM would keep of those in the file.
bool IsKeptFrom(const AttributeList* list, const ClassFile& file, ClassFile::AttributeRange range);

}  // namespace siphon
