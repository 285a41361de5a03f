#include "runtime/loading/class_builder.h"

#include <algorithm>

#include "base/check.h"
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "classfile/frame_types.h"
#include "metaspace/attributes.h"
#include "metaspace/held_symbol.h"
#include "metaspace/intrinsics.h"
#include "metaspace/member_index.h"
#include "metaspace/symbol_batch.h"
#include "runtime/linking/vtable.h"
#include "runtime/loading/core_layout.h"
#include "runtime/loading/field_layout.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/unloading.h"
#include "runtime/loading/vm_annotations.h"

namespace siphon {
namespace {

class ClassBuilder {
 public:
  explicit ClassBuilder(const ClassPlan& plan)
      : plan_(plan), file_(plan.file), arena_(plan.owner->arena) {}

  Class* Build() {
    BuildPool();
    ReserveAttributes();
    const Array32<Method> methods = BuildMethods();
    Class* klass = NewClassWithVtable(methods);
    klass->name = NameInPlan(plan_, klass);
    klass->access_flags = file_.access_flags;
    klass->major_version = file_.major_version;
    klass->minor_version = file_.minor_version;
    klass->package = plan_.package;
    klass->super = plan_.super;
    klass->interfaces = Copy<Ptr32<Class>>(plan_.interfaces);
    klass->attributes = CopyAttributes(file_.attributes);
    klass->methods = methods;
    klass->pool = pool_;
    pool_.resolved[file_.this_class] = Address32(klass);
    ComputeSupertypes(klass);
    AdoptMethods(klass);
    Classify(klass);
    BuildFields(klass);
    return klass;
  }

 private:
  template <typename T, typename Source>
  Array32<T> Copy(const std::vector<Source>& source) {
    const Array32<T> copy = arena_.NewArray<T>(source.size());
    std::copy(source.begin(), source.end(), copy.begin());
    return copy;
  }

  void BuildPool() {
    pool_.size = file_.tags.size();
    const Array32<uint32_t> entries = Copy<uint32_t>(file_.constants);
    SymbolBatch symbols(MayBeUnloaded(plan_.owner) ? SymbolLife::kHeld : SymbolLife::kForGood);
    for (uint32_t i = 0; i < pool_.size; ++i) {
      if (file_.tags[i] == ConstantTag::kUtf8) symbols.Intern(file_.Utf8(i), entries[i]);
    }
    pool_.entries = entries.begin();
    pool_.tags = Copy<ConstantTag>(file_.tags).begin();
    pool_.resolved = arena_.NewArray<uint32_t>(pool_.size).begin();
  }

  // Decides which attributes to keep, and takes one block for all the lists.
  void ReserveAttributes() {
    kinds_.resize(file_.all_attributes.size());
    size_t size = 0;
    const auto reserve = [&](ClassFile::AttributeRange range,
                             AttributeKind wanted = AttributeKind::kDropped) {
      const size_t size_before = size;
      for (uint32_t i = range.first; i < range.first + range.count; ++i) {
        const ClassFile::Attribute& attribute = file_.all_attributes[i];
        const AttributeKind kind =
            AttributeKindOf(file_.Utf8(attribute.name_index), file_.major_version);
        if (kind == AttributeKind::kDropped) continue;
        if (IsOptional(kind) && kind != wanted) continue;
        kinds_[i] = kind;
        size += AttributeWriter::SizeOf(attribute.body);
      }
      if (size != size_before) ++size;
    };
    reserve(file_.attributes);
    for (const ClassFile::Field& field : file_.fields) {
      reserve(field.attributes, field.constant_value_index != 0 ? AttributeKind::kConstantValue
                                                                : AttributeKind::kDropped);
    }
    for (const ClassFile::Method& method : file_.methods) {
      reserve(method.attributes);
      const bool keeps_map =
          plan_.keeps_stack_maps || FrameTypes::NeedsStackMap(method.max_locals, method.max_stack);
      reserve(method.code_attributes,
              keeps_map ? AttributeKind::kStackMapTable : AttributeKind::kDropped);
    }
    attributes_ = AttributeWriter(arena_.NewArray<uint8_t>(size).begin());
  }

  const AttributeList* CopyAttributes(ClassFile::AttributeRange range) {
    for (uint32_t i = range.first; i < range.first + range.count; ++i) {
      if (kinds_[i] == AttributeKind::kDropped) continue;
      attributes_.Add(kinds_[i], file_.all_attributes[i].body);
    }
    return attributes_.EndList();
  }

  VmAnnotations AnnotationsIn(const AttributeList* attributes) const {
    const bool is_trusted = plan_.may_use_vm_annotations;
    if (attributes == nullptr || (!is_trusted && flags.restrict_contended)) return {};
    VmAnnotations found = ReadVmAnnotations(pool_, attributes);
    found.is_contended &= flags.enable_contended;
    return is_trusted ? found : VmAnnotations{.is_contended = found.is_contended};
  }

  template <typename Member>
  void CopyMember(const ClassFile::Member& source, Member& member) {
    member.name = pool_.utf8(source.name_index);
    member.descriptor = pool_.utf8(source.descriptor_index);
    member.access_flags = source.access_flags;
    member.attributes = CopyAttributes(source.attributes);
  }

  Array32<Method> BuildMethods() {
    size_t code_size = 0;
    for (const ClassFile::Method& source : file_.methods) {
      if (!source.bytecode.empty()) code_size += CodeSize(source.bytecode, source.handlers);
    }
    uint8_t* next_code = arena_.NewArray<uint8_t>(code_size).begin();

    const Array32<Method> methods = NewMembers<Method>(arena_, file_.methods.size());
    for (uint32_t i = 0; i < methods.size(); ++i) {
      const ClassFile::Method& source = file_.methods[i];
      Method& method = methods[i];
      CopyMember(source, method);
      method.flags = AnnotationsIn(method.attributes).method_flags;
      if (plan_.is_hidden) method.flags |= Method::kHidden;
      if (method.name->view() == "<init>") method.flags |= Method::kConstructor;
      const std::string_view descriptor = method.descriptor->view();
      method.argument_slots = ParameterSlots(descriptor) + (method.is_static() ? 0 : 1);
      method.result_type = BasicTypeOf(ResultDescriptor(descriptor)[0]);
      if (source.bytecode.empty()) continue;
      Code* code = WriteCode(next_code, source.bytecode, source.handlers);
      next_code += CodeSize(source.bytecode, source.handlers);
      code->max_stack = source.max_stack;
      code->max_locals = source.max_locals;
      code->attributes = CopyAttributes(source.code_attributes);
      method.code = code;
    }
    IndexMembers(methods);
    return methods;
  }

  Class* NewClassWithVtable(Array32<Method> methods) {
    if ((file_.access_flags & kAccInterface) != 0) {
      AssignItableKeys(methods, plan_.name);
      return NewClass(plan_.owner, 0);
    }
    const std::vector<Ptr32<Method>> vtable =
        BuildVtable(methods, plan_.super, plan_.package, (file_.access_flags & kAccFinal) != 0);
    Class* klass = NewClass(plan_.owner, vtable.size());
    std::copy(vtable.begin(), vtable.end(), klass->vtable());
    return klass;
  }

  void AdoptMethods(Class* klass) const {
    if (plan_.owner == BootLoaderData() && !plan_.is_hidden) IdentifyIntrinsics(*klass);
    bool has_finalizer = plan_.super != nullptr && plan_.super->Has(Class::kHasFinalizer);
    for (Method& method : klass->methods) {
      method.holder = klass;
      if (klass->is_interface() && !method.is_static() && !method.Is(kAccAbstract)) {
        klass->flags |= Class::kHasDefaultMethods;
      }
      if (IsVirtual(method) && method.name->view() == "finalize" &&
          method.descriptor->view() == "()V") {
        constexpr uint8_t kReturn = 0xb1;
        has_finalizer = method.code == nullptr || method.code->bytes()[0] != kReturn;
      }
    }
    if (has_finalizer && !klass->is_interface()) klass->flags |= Class::kHasFinalizer;
  }

  void Classify(Class* klass) const {
    if (plan_.core_id) klass->kind = KindIntroducedBy(*plan_.core_id);
    if (plan_.is_hidden) klass->flags |= Class::kHidden;
    if (plan_.super == nullptr) return;
    if (klass->kind == ObjectKind::kPlain) klass->kind = plan_.super->kind;
    const Class* cloneable = ClassOf(CoreClass::kCloneable);
    if (cloneable != nullptr && klass->IsSubtypeOf(cloneable)) klass->flags |= Class::kCloneable;
    if (plan_.super == ClassOf(CoreClass::kRecord) && klass->Is(kAccFinal) &&
        !FindAttribute(klass->attributes, AttributeKind::kRecord).empty()) {
      klass->flags |= Class::kRecord;
    }
  }

  void BuildFields(Class* klass) {
    std::vector<Field> injected;
    if (plan_.core_id) {
      injected = InjectedFields(*plan_.core_id, [&](std::string_view name) {
        return std::ranges::any_of(
            file_.fields, [&](const auto& field) { return file_.Utf8(field.name_index) == name; });
      });
    }
    klass->fields = NewMembers<Field>(arena_, file_.fields.size() + injected.size());
    std::copy(injected.begin(), injected.end(), klass->fields.begin() + file_.fields.size());

    const bool trusts_finals = klass->Has(Class::kHidden) || klass->Has(Class::kRecord);
    std::vector<Field*> contended;
    for (size_t i = 0; i < file_.fields.size(); ++i) {
      Field& field = klass->fields[i];
      CopyMember(file_.fields[i], field);
      field.type = BasicTypeOf(field.descriptor->c_str()[0]);
      const VmAnnotations annotations = AnnotationsIn(field.attributes);
      if (annotations.is_stable) field.flags |= Field::kStable;
      if (annotations.is_contended && !field.is_static()) contended.push_back(&field);
      if (trusts_finals && field.Is(kAccFinal)) field.flags |= Field::kTrustedFinal;
    }
    for (Field& field : klass->fields) field.holder = klass;
    IndexMembers(klass->fields);
    LayOutInstanceFields(klass, plan_.core_id ? ReservedWords(*plan_.core_id) : 0,
                         {AnnotationsIn(klass->attributes).is_contended, contended});
  }

  const ClassPlan& plan_;
  const ClassFile& file_;
  Arena& arena_;
  ConstantPool pool_;
  std::vector<AttributeKind> kinds_;  // For each of the file's attributes.
  AttributeWriter attributes_{nullptr};
};

}  // namespace

const Symbol* NameInPlan(const ClassPlan& plan, const Class* klass) {
  if (!plan.is_hidden) return plan.name;
  const HeldSymbol name(fmt::format("{}+{:#018x}", plan.name->view(), Address32(klass)));
  return SymbolFor(plan.owner, name);
}

Class* BuildClass(const ClassPlan& plan) { return ClassBuilder(plan).Build(); }

size_t CodeSize(Bytes bytecode, std::span<const ExceptionHandler> handlers) {
  return sizeof(Code) + AlignUp(bytecode.size(), alignof(Code)) + handlers.size_bytes();
}

Code* WriteCode(void* memory, Bytes bytecode, std::span<const ExceptionHandler> handlers) {
  auto* code = static_cast<Code*>(memory);
  auto* bytes = reinterpret_cast<uint8_t*>(code + 1);
  auto* table =
      reinterpret_cast<ExceptionHandler*>(bytes + AlignUp(bytecode.size(), alignof(Code)));
  std::copy(bytecode.begin(), bytecode.end(), bytes);
  std::copy(handlers.begin(), handlers.end(), table);
  code->length = bytecode.size();
  code->handler_count = handlers.size();
  code->handler_table = table;
  return code;
}

}  // namespace siphon
