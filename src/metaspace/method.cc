#include "metaspace/method.h"

#include "metaspace/attributes.h"
#include "metaspace/class.h"

namespace siphon {

int Method::LineAt(int bci) const {
  if (code == nullptr) return -1;
  int best_start = -1;
  int line = -1;
  ForEachAttribute(code->attributes, AttributeKind::kLineNumberTable, [&](Bytes table) {
    for (size_t at = 2; at + 4 <= table.size() && best_start != bci; at += 4) {
      const int start = ReadU2(&table[at]);
      if (start > bci || start < best_start) continue;
      best_start = start;
      line = ReadU2(&table[at + 2]);
    }
  });
  return line;
}

std::string Method::FullName() const {
  return holder->ExternalName().append(".").append(name->view()).append(descriptor->view());
}

MethodView::MethodView(const Method& method)
    : CodeView{this,
               method.descriptor->view(),
               method.is_static(),
               method.code->max_stack,
               method.code->max_locals,
               {method.code->bytes(), method.code->length},
               method.code->handlers()},
      constants_(method.version()->pool) {}

ConstantTag MethodView::TagAt(uint16_t index) const { return constants_.tag(index); }

MemberText MethodView::MemberAt(uint16_t index) const {
  const bool has_class = TagAt(index) < ConstantTag::kDynamic;
  return {has_class ? ClassNameAt(constants_.first_index(index)) : std::string_view(),
          constants_.member_name(index)->view(), constants_.member_descriptor(index)->view()};
}

std::string_view MethodView::ClassNameAt(uint16_t index) const {
  return constants_.text(index)->view();
}

std::string_view MethodView::Utf8At(uint16_t index) const { return constants_.utf8(index)->view(); }

}  // namespace siphon
