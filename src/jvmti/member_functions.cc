// The field and method functions that only ask.
#include "jvmti/functions.h"
#include "jvmti/signatures.h"
#include "metaspace/variables.h"
#include "runtime/redefinition/versions.h"

namespace siphon::jvmti {
namespace {

template <typename Member>
jvmtiError GetName(Caller /*caller*/, Member* member, char** name, char** signature,
                   char** generic) {
  RETURN_IF_ERROR(GiveText(member->name->view(), name));
  RETURN_IF_ERROR(GiveText(member->descriptor->view(), signature));
  return GiveText(NamedText(*member->holder, member->attributes, AttributeKind::kSignature),
                  generic);
}

template <typename Member>
jvmtiError GetDeclaringClass(Caller caller, Member* member, jclass& result) {
  result = NewLocalClass(caller.self, member->holder);
  return kOk;
}

template <typename Member>
jvmtiError GetModifiers(Caller /*caller*/, Member* member, jint& result) {
  result = member->access_flags;
  return kOk;
}

template <typename Member>
jvmtiError IsSynthetic(Caller /*caller*/, Member* member, jboolean& result) {
  result = member->Is(kAccSynthetic) ||
           FindAttribute(member->attributes, AttributeKind::kSynthetic).data() != nullptr;
  return kOk;
}

// A field's functions name a class that has the field as well.
template <auto kFunction>
struct OfField;
template <typename... Rest, jvmtiError (*kFunction)(Caller, Field*, Rest...)>
struct OfField<kFunction> {
  static jvmtiError Call(Caller caller, Class* klass, Field* field, Rest... rest) {
    if (!klass->IsSubtypeOf(field->holder)) return JVMTI_ERROR_INVALID_FIELDID;
    return kFunction(caller, field, rest...);
  }
};

jvmtiError CheckNotNative(const Method* method) {
  return method->Is(kAccNative) ? JVMTI_ERROR_NATIVE_METHOD : kOk;
}

// Null if it has no such attribute.
const uint8_t* FindTable(const Method* method, AttributeKind kind) {
  return method->code != nullptr ? FindAttribute(method->code->attributes, kind).data() : nullptr;
}

jvmtiError GetMaxLocals(Caller /*caller*/, Method* method, jint& result) {
  RETURN_IF_ERROR(CheckNotNative(method));
  result = method->code != nullptr ? method->code->max_locals : method->argument_slots;
  return kOk;
}

jvmtiError GetArgumentsSize(Caller /*caller*/, Method* method, jint& result) {
  RETURN_IF_ERROR(CheckNotNative(method));
  result = method->argument_slots;
  return kOk;
}

jvmtiError GetLineNumberTable(Caller /*caller*/, Method* method, jint& count,
                              jvmtiLineNumberEntry*& result) {
  RETURN_IF_ERROR(CheckNotNative(method));
  if (FindTable(method, AttributeKind::kLineNumberTable) == nullptr) {
    return JVMTI_ERROR_ABSENT_INFORMATION;
  }
  std::vector<jvmtiLineNumberEntry> lines;
  ForEachAttribute(method->code->attributes, AttributeKind::kLineNumberTable, [&](Bytes table) {
    for (size_t at = 2; at + 4 <= table.size(); at += 4) {
      lines.push_back({ReadU2(&table[at]), ReadU2(&table[at + 2])});
    }
  });
  return GiveArray(lines, count, result);
}

jvmtiError GetMethodLocation(Caller /*caller*/, Method* method, jlocation& first, jlocation& last) {
  RETURN_IF_ERROR(CheckNotNative(method));
  first = method->code != nullptr ? 0 : -1;
  last = method->code != nullptr ? method->code->length - 1 : -1;
  return kOk;
}

jvmtiError GetLocalVariableTable(Caller /*caller*/, Method* method, jint& count,
                                 jvmtiLocalVariableEntry*& result) {
  RETURN_IF_ERROR(CheckNotNative(method));
  if (FindTable(method, AttributeKind::kLocalVariableTable) == nullptr) {
    return JVMTI_ERROR_ABSENT_INFORMATION;
  }
  std::vector<Variable> variables;
  ForEachVariable(*method, [&](const Variable& variable) { variables.push_back(variable); });
  std::vector<jvmtiLocalVariableEntry> entries;
  for (const Variable& variable : variables) {
    jvmtiLocalVariableEntry& entry = entries.emplace_back();
    entry.start_location = variable.start;
    entry.length = variable.end - variable.start;
    entry.slot = variable.slot;
    RETURN_IF_ERROR(GiveText(variable.name->view(), &entry.name));
    RETURN_IF_ERROR(GiveText(variable.descriptor->view(), &entry.signature));
    if (const Symbol* generic = GenericSignatureOf(*method, variable)) {
      RETURN_IF_ERROR(GiveText(generic->view(), &entry.generic_signature));
    }
  }
  return GiveArray(entries, count, result);
}

jvmtiError GetBytecodes(Caller /*caller*/, Method* method, jint& count, unsigned char*& result) {
  RETURN_IF_ERROR(CheckNotNative(method));
  // Its indices are those of GetConstantPool.
  if (!IsObsolete(*method)) method = &CurrentVersion(method->holder)->methods[IndexOf(*method)];
  std::vector<unsigned char> bytes;
  if (const Code* code = method->code) bytes.assign(code->bytes(), code->bytes() + code->length);
  return GiveArray(bytes, count, result);
}

jvmtiError IsMethodNative(Caller /*caller*/, Method* method, jboolean& result) {
  result = method->Is(kAccNative);
  return kOk;
}

}  // namespace

void AddMemberFunctions(Table& table) {
  using enum Capability;
  constexpr PhaseSet kStarted = kStart | kLive;
  Offer({kGetSyntheticAttribute, kGetLineNumbers, kGetBytecodes});
  table.GetFieldName = Function<OfField<GetName<Field>>::Call, kStarted>;
  table.GetFieldDeclaringClass = Function<OfField<GetDeclaringClass<Field>>::Call, kStarted>;
  table.GetFieldModifiers = Function<OfField<GetModifiers<Field>>::Call, kStarted>;
  table.IsFieldSynthetic =
      Function<OfField<IsSynthetic<Field>>::Call, kStarted, kGetSyntheticAttribute>;
  table.GetMethodName = Function<GetName<Method>, kStarted>;
  table.GetMethodDeclaringClass = Function<GetDeclaringClass<Method>, kStarted>;
  table.GetMethodModifiers = Function<GetModifiers<Method>, kStarted>;
  table.IsMethodSynthetic = Function<IsSynthetic<Method>, kStarted, kGetSyntheticAttribute>;
  table.GetMaxLocals = Function<GetMaxLocals, kStarted>;
  table.GetArgumentsSize = Function<GetArgumentsSize, kStarted>;
  table.GetLineNumberTable = Function<GetLineNumberTable, kStarted, kGetLineNumbers>;
  table.GetMethodLocation = Function<GetMethodLocation, kStarted>;
  table.GetLocalVariableTable = Function<GetLocalVariableTable, kLive, kAccessLocalVariables>;
  table.GetBytecodes = Function<GetBytecodes, kStarted, kGetBytecodes>;
  table.IsMethodNative = Function<IsMethodNative, kStarted>;
}

}  // namespace siphon::jvmti
