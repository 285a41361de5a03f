#include "service/recorder/vm_event.h"

#include "base/text.h"

namespace siphon::recorder {
namespace {

class ItemWriter {
 public:
  ItemWriter(Encoder& out, Constants& constants, std::span<const Item> implicit,
             std::span<const Item> given)
      : out_(out), constants_(constants), lists_{given, implicit} {}

  void WriteFields(const Type& type, std::string_view prefix) {
    for (const Type::Field& field : type.fields) {
      if (!field.is_pooled && !field.type->fields.empty()) {
        WriteFields(*field.type, fmt::format("{}{}.", prefix, field.name));
      } else if (const Item* item = Find(prefix, field.name)) {
        std::visit([&](auto value) { Write(field, value); }, item->value);
      } else {
        Write(field, int64_t{0});
      }
    }
  }

 private:
  const Item* Find(std::string_view prefix, std::string_view name) const {
    for (const std::span<const Item> list : lists_) {
      for (const Item& item : list) {
        if (std::string_view rest = item.name; SkipPrefix(rest, prefix) && rest == name) {
          return &item;
        }
      }
    }
    return nullptr;
  }

  // Zero is also the null string and the null constant.
  void Write(const Type::Field& field, int64_t number) {
    const std::string_view type = field.type->name;
    if (type == "float" || type == "double") return Write(field, static_cast<double>(number));
    if (type == "byte") return out_.Byte(number);
    out_.Number(type == "int" ? static_cast<uint32_t>(number) : number);
  }
  void Write(const Type::Field& field, double number) {
    field.type->name == "float" ? out_.Float(static_cast<float>(number)) : out_.Double(number);
  }
  void Write(const Type::Field& field, std::string_view text) {
    field.is_pooled ? out_.Number(constants_.OfText(*field.type, text)) : out_.Utf8(text);
  }
  void Write(const Type::Field&, const Thread* thread) { out_.Number(constants_.Of(*thread)); }
  void Write(const Type::Field&, const Stack* stack) { out_.Number(constants_.Of(*stack)); }
  void Write(const Type::Field&, Ref<> thread) { out_.Number(constants_.OfJavaThread(thread)); }
  template <typename T>
  void Write(const Type::Field&, const T* metadata) {
    out_.Number(constants_.Of(metadata));
  }

  Encoder& out_;
  Constants& constants_;
  std::span<const Item> lists_[2];
};

}  // namespace

void Emit(const Type& type, Thread& thread, Interval interval, std::initializer_list<Item> items) {
  if (!type.is_enabled()) return;
  const int64_t duration = interval.end - interval.start;
  if (type.HasField("duration") && !type.Accepts(duration)) return;
  const bool has_stack =
      LoadAcquire(type.wants_stack) && &thread == Thread::Current() && type.HasField("stackTrace");
  const Stack stack = has_stack ? Stack(thread) : Stack();
  const Item implicit[] = {{"startTime", interval.start},
                           {"duration", duration},
                           {"eventThread", &thread},
                           {"stackTrace", &stack}};
  AddEvent(thread, [&](Encoder& out, Constants& constants) {
    out.Number(type.id);
    ItemWriter(out, constants, implicit, {items.begin(), items.size()}).WriteFields(type, "");
  });
}

}  // namespace siphon::recorder
