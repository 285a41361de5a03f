#include "service/recorder/schema.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/check.h"
#include "releases/recorder_release.h"
#include "runtime/loading/boot_class_path.h"

namespace siphon::recorder {
namespace {

// What a DataOutputStream has written.
class DataReader {
 public:
  explicit DataReader(std::string_view bytes) : rest_(bytes) {}

  int64_t Number(size_t width) {
    uint64_t number = 0;
    for (const char byte : Take(width)) number = number << 8 | static_cast<uint8_t>(byte);
    return static_cast<int64_t>(number);
  }
  bool Flag() { return Number(1) != 0; }
  std::string_view Text() { return Take(Number(2)); }
  void Skip(int texts, int flags) {
    while (texts-- > 0) Text();
    Take(flags);
  }

 private:
  std::string_view Take(size_t count) {
    CHECK(count <= rest_.size());
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

class Schema {
 public:
  Schema() {
    const std::optional<std::string> file =
        ReadImageResource("jdk.jfr", "jdk/jfr/internal/types/metadata.bin");
    if (!file) return;
    DataReader in(*file);
    for (int64_t left = in.Number(4); left > 0; --left) ReadType(in);
  }

  std::map<std::string, Type, std::less<>> by_name;
  std::map<int64_t, Type*> by_id;
  const Type absent;

 private:
  Type& Named(std::string_view name) {
    Type& type = by_name[std::string(name)];
    type.name = name;
    return type;
  }

  void ReadType(DataReader& in) {
    std::vector<Type::Field> declared(in.Number(4));
    for (Type::Field& field : declared) {
      field.name = in.Text();
      field.type = &Named(in.Text());
      in.Skip(2, 0);  // Its label and description.
      field.is_pooled = in.Flag();
      in.Skip(0, 2);
      in.Skip(3, 1);
    }
    Type& type = Named(in.Text());
    in.Skip(3, 0);  // Its label, description and category.
    const bool has_thread = in.Flag();
    const bool has_stack = in.Flag();
    const bool has_duration = in.Flag();
    const bool is_periodic = !in.Text().empty();
    const bool has_cutoff = in.Flag();
    in.Skip(0, 1);
    in.Skip(LinkedRecorder().types_have_level ? 1 : 0,
            LinkedRecorder().types_have_internal_flag ? 2 : 1);
    type.id = in.Number(8);
    by_id[type.id] = &type;
    if (in.Flag()) {  // It is an event.
      type.fields.push_back({"startTime", &Named("long")});
      if ((has_duration && !is_periodic) || has_cutoff) {
        type.fields.push_back({"duration", &Named("long")});
      }
      if (has_thread) type.fields.push_back({"eventThread", &Named("java.lang.Thread"), true});
      if (has_stack && !is_periodic) {
        type.fields.push_back({"stackTrace", &Named("jdk.types.StackTrace"), true});
      }
    }
    in.Skip(0, 1);
    type.fields.insert(type.fields.end(), declared.begin(), declared.end());
  }
};

Schema& TheSchema() {
  static Schema& schema = *new Schema();
  return schema;
}

}  // namespace

bool Type::HasField(std::string_view field_name) const {
  return std::ranges::find(fields, field_name, &Field::name) != fields.end();
}

const Type& TypeNamed(std::string_view name) {
  const Schema& schema = TheSchema();
  const auto found = schema.by_name.find(name);
  return found != schema.by_name.end() ? found->second : schema.absent;
}

Type* FindType(int64_t id) {
  const auto found = TheSchema().by_id.find(id);
  return found != TheSchema().by_id.end() ? found->second : nullptr;
}

}  // namespace siphon::recorder
