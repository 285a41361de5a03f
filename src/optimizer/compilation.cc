#include "optimizer/compilation.h"

#include "thread/monitors.h"

namespace siphon::optimizer {

Compilation::Compilation(Thread& self, Method* method, int entry_bci)
    : self_(self), handles_(self), graph_(method, entry_bci) {
  Use(method->holder);
}

Compilation::~Compilation() {
  for (LoaderData* data : loaders_) FetchAdd(data->pins, -1U);
}

Node* Compilation::ObjectConstant(Object* object) {
  if (object == nullptr) return graph_.Null();
  for (Node* known : objects_) {
    if (*known->handle == Encode(object)) return known;
  }
  Node* node = graph_.NewNode(Opcode::kObjectConstant, Kind::kReference);
  node->handle = handles_.New(object).slot();
  node->type = {Use(object->klass), true, true};
  if (object->klass->is_array()) node->value = static_cast<Array*>(object)->length;
  objects_.push_back(node);
  return node;
}

Class* Compilation::Use(Class* klass) {
  LoaderData* data = klass->owner;
  if (!data->is_builtin && std::find(loaders_.begin(), loaders_.end(), data) == loaders_.end()) {
    FetchAdd(data->pins, 1U);
    loaders_.push_back(data);
  }
  return klass;
}

void Compilation::Assume(Assumption assumption) {
  if (std::ranges::find(assumptions_, assumption) == assumptions_.end()) {
    assumptions_.push_back(assumption);
  }
}

void Compilation::AssumeTarget(Node* call_site, Node* target) {
  Assume({.call_site_hash = IdentityHash(self_, Decode(*call_site->handle))});
  call_sites_.emplace_back(call_site, target);
}

CompiledCode* Compilation::Install(CodeDraft& draft) {
  for (const uint32_t offset : draft.references) {
    auto& embedded = reinterpret_cast<uint32_t&>(draft.machine_code[offset]);
    embedded =
        *(*std::ranges::lower_bound(objects_, static_cast<int>(embedded), {}, &Node::id))->handle;
  }
  draft.loaders = loaders_;
  CompiledCode* code = nullptr;
  InstallUnderAssumptions(assumptions_, [&] {
    for (const auto& [call_site, target] : call_sites_) {
      const auto& present =
          Decode(*call_site->handle)->At<NarrowRef>(core.offsets.call_site_target);
      if (LoadAcquire(present) != *target->handle) return;
    }
    code = InstallCode(self_, draft);
  });
  return code;
}

}  // namespace siphon::optimizer
