#include "service/probe/attribute_listing.h"

#include "classfile/byte_reader.h"
#include "metaspace/attributes.h"
#include "runtime/loading/class_definition.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/class_files.h"
#include "runtime/redefinition/shape.h"
#include "service/probe/attribute_text.h"
#include "service/probe/values.h"
#include "snapshot/classes/class_source.h"

namespace siphon::probe {
namespace {

// The table of variables has a place of its own in a listing.
constexpr std::string_view kListedApart = "LocalVariableTable";
constexpr char kKept[][36] = {"SourceFile",
                              "Signature",
                              "ConstantValue",
                              "Exceptions",
                              "MethodParameters",
                              "Record",
                              "PermittedSubclasses",
                              "NestHost",
                              "NestMembers",
                              "EnclosingMethod",
                              "InnerClasses",
                              "BootstrapMethods",
                              "RuntimeVisibleAnnotations",
                              "RuntimeVisibleParameterAnnotations",
                              "RuntimeVisibleTypeAnnotations",
                              "AnnotationDefault",
                              "LineNumberTable",
                              "LocalVariableTypeTable",
                              "SourceDebugExtension",
                              "Synthetic"};

// The folder or jar that the class's code source names, if it is a plain one.
std::string PathOfSource(const Class& klass) {
  Ref<> domain = MirrorOf(&klass)->GetReference(core.offsets.class_protection_domain);
  Ref<> url = Follow(Follow(domain, "codesource"), "locationNoFragString");
  if (url == nullptr || url->klass != ClassOf(CoreClass::kString)) return {};
  const std::vector<std::string> steps = StepsOfSource(ToUtf8(url.As<String>()));
  return steps.size() == 1 ? steps[0] : std::string();
}

void WriteOne(Json& out, const ConstantPool& pool, std::string_view name, Bytes body) {
  out.Object(nullptr, [&] {
    out.Text("name", name);
    out.Array("lines", [&] {
      for (const std::string& line : LinesOfAttribute(pool, name, body)) out.Text(nullptr, line);
    });
  });
}

void WriteKept(Json& out, const ConstantPool& pool, const AttributeList* list) {
  if (list == nullptr) return;
  for (const char* name : kKept) {
    ForEachAttribute(list, AttributeKindOf(name, UINT16_MAX),
                     [&](Bytes body) { WriteOne(out, pool, name, body); });
  }
}

}  // namespace

AttributeListing::AttributeListing(const Request& request) : out_(request.out) {
  const Class* klass = ClassWithId(request.Number("class"));
  if (klass == nullptr || klass->details == nullptr || klass->mirror == nullptr) return;
  NewHandle(request.self, MirrorOf(klass));
  bytes_ = FindFileUnnoticed(request.self, *klass, PathOfSource(*klass));
  if (bytes_.empty() || ParseClassFile(BytesOf(bytes_), OptionsToParseAgain(), file_)) return;
  if (MatchShape(*klass, file_) == Refusal::kNone) class_of_file_ = klass;
}

void AttributeListing::WriteFromFile(const ClassFile::Attribute& attribute) const {
  const std::string_view name = file_.Utf8(attribute.name_index);
  if (name != kListedApart) WriteOne(out_, class_of_file_->pool, name, attribute.body);
}

void AttributeListing::WriteAll(ClassFile::AttributeRange range) const {
  for (const ClassFile::Attribute& attribute : file_.Attributes(range)) WriteFromFile(attribute);
}

// The parser has checked these, but leaves out the annotations of types.
void AttributeListing::WriteAllOfCode(const ClassFile::Method& method) const {
  constexpr size_t kHandlerBytes = 8;
  if (method.bytecode.empty()) return;
  ByteReader in({std::to_address(method.bytecode.end()), std::to_address(file_.bytes.end())});
  in.Skip(in.U2() * kHandlerBytes);
  for (int count = in.U2(); count > 0; --count) WriteFromFile({in.U2(), in.Take(in.U4())});
}

void AttributeListing::Write(const Class& version) const {
  out_.Bool("hasAllAttributes", HasFileOf(version));
  out_.Array("attributes", [&] {
    HasFileOf(version) ? WriteAll(file_.attributes)
                       : WriteKept(out_, version.pool, version.attributes);
  });
}

// The VM's own fields come after those of the file.
void AttributeListing::Write(const Class& klass, const Field& field) const {
  const size_t index = &field - klass.fields.begin();
  out_.Array("attributes", [&] {
    HasFileOf(klass) && index < file_.fields.size() ? WriteAll(file_.fields[index].attributes)
                                                    : WriteKept(out_, klass.pool, field.attributes);
  });
}

void AttributeListing::Write(const Method& method) const {
  const Class& version = *method.version();
  out_.Bool("hasAllAttributes", HasFileOf(version));
  out_.Array("attributes", [&] {
    if (HasFileOf(version)) {
      WriteAll(file_.methods[IndexOf(method)].attributes);
      WriteAllOfCode(file_.methods[IndexOf(method)]);
    } else {
      WriteKept(out_, version.pool, method.attributes);
      if (method.code != nullptr) WriteKept(out_, version.pool, method.code->attributes);
    }
  });
}

}  // namespace siphon::probe
