// A class file from metadata (JVMS 4.1).
#include <unordered_map>

#include "metaspace/attributes.h"
#include "runtime/redefinition/class_files.h"

namespace siphon {
namespace {

class FileWriter {
 public:
  explicit FileWriter(const Class& klass) : klass_(klass), pool_(klass.pool) {}

  std::string Write() {
    Add(0xcafebabe, 4);
    Add(klass_.minor_version, 2);
    Add(klass_.major_version, 2);
    AddPool();
    Add(klass_.access_flags, 2);
    Add(classes_[klass_.name], 2);
    Add(klass_.super != nullptr ? classes_[klass_.super->name] : 0, 2);
    Add(klass_.interfaces.size(), 2);
    for (const Class* interface : klass_.interfaces) Add(classes_[interface->name], 2);
    AddCounted([&](int& count) {
      for (const Field& field : klass_.fields) {
        if (field.Has(Field::kInjected)) continue;
        AddMember(field, nullptr);
        ++count;
      }
    });
    Add(klass_.methods.size(), 2);
    for (const Method& method : klass_.methods) AddMember(method, method.code);
    AddAttributes(klass_.attributes, nullptr);
    return std::move(file_);
  }

 private:
  void Add(uint64_t number, int size) {
    while (size-- > 0) file_ += static_cast<char>(number >> 8 * size);
  }
  void Add(Bytes bytes) { file_.append(bytes.begin(), bytes.end()); }
  void Patch(size_t at, uint64_t number, int size) {
    while (size-- > 0) file_[at++] = static_cast<char>(number >> 8 * size);
  }
  void AddCounted(FunctionRef<void(int& count)> add) {
    const size_t at = file_.size();
    int count = 0;
    Add(0, 2);
    add(count);
    Patch(at, count, 2);
  }

  void AddText(int index) {
    const Symbol* text = pool_.utf8(index);
    Add(text->length, 2);
    file_ += text->view();
    texts_.emplace(text, index);
    attribute_names_.emplace(AttributeKindOf(text->view(), klass_.major_version), index);
    if (text->view() == "Code") code_name_ = index;
  }

  void AddPool() {
    Add(pool_.size, 2);
    for (int index = 1; index < static_cast<int>(pool_.size); ++index) {
      const ConstantTag tag = pool_.tag(index);
      Add(static_cast<uint8_t>(tag), 1);
      if (tag == ConstantTag::kClass) classes_.emplace(pool_.text(index), index);
      switch (tag) {
        case ConstantTag::kUtf8:
          AddText(index);
          break;
        case ConstantTag::kLong:
        case ConstantTag::kDouble:
          Add(pool_.bits64(index++), 8);
          break;
        case ConstantTag::kClass:
        case ConstantTag::kString:
        case ConstantTag::kMethodType:
          Add(pool_.second_index(index), 2);
          break;
        case ConstantTag::kMethodHandle:
          Add(pool_.bits32(index), 3);
          break;
        default:
          Add(pool_.bits32(index), 4);
      }
    }
  }

  template <typename Member>
  void AddMember(const Member& member, const Code* code) {
    Add(member.access_flags, 2);
    Add(texts_[member.name], 2);
    Add(texts_[member.descriptor], 2);
    AddAttributes(member.attributes, code);
  }

  void AddCode(const Code& code) {
    Add(code_name_, 2);
    const size_t at = file_.size();
    Add(0, 4);
    Add(code.max_stack, 2);
    Add(code.max_locals, 2);
    Add(code.length, 4);
    Add({code.bytes(), code.length});
    Add(code.handler_count, 2);
    for (const ExceptionHandler& handler : code.handlers()) {
      for (const uint16_t item :
           {handler.start_pc, handler.end_pc, handler.handler_pc, handler.catch_type}) {
        Add(item, 2);
      }
    }
    AddAttributes(code.attributes, nullptr);
    Patch(at, file_.size() - at - 4, 4);
  }

  void AddAttributes(const AttributeList* list, const Code* code) {
    AddCounted([&](int& count) {
      if (code != nullptr) {
        AddCode(*code);
        ++count;
      }
      for (const auto& named : attribute_names_) {
        ForEachAttribute(list, named.first, [&](Bytes body) {
          Add(named.second, 2);
          Add(body.size(), 4);
          Add(body);
          ++count;
        });
      }
    });
  }

  const Class& klass_;
  const ConstantPool& pool_;
  std::string file_;
  // Indices into the pool.
  std::unordered_map<const Symbol*, int> texts_, classes_;
  std::unordered_map<AttributeKind, int> attribute_names_;
  int code_name_ = 0;
};

}  // namespace

std::string RebuildClassFile(const Class& klass) { return FileWriter(klass).Write(); }

}  // namespace siphon
