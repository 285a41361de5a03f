#include "optimizer/compilation.h"

#include "optimizer/reuse/code_store.h"
#include "optimizer/reuse/reuse.h"
#include "thread/monitors.h"

namespace siphon::optimizer {

Compilation::Compilation(Thread& self, Method* method, int entry_bci)
    : self_(self),
      inlining_(StateOf(*method).inlining),
      premises_(self, code_store->is_open()),
      graph_(method, entry_bci) {
  Use(method->version());
}

Node* Compilation::ObjectConstant(int number) {
  if (number == Premises::kNone) return graph_.Null();
  objects_.resize(std::max<size_t>(objects_.size(), number + 1));
  if (objects_[number] != nullptr) return objects_[number];
  Node* node = graph_.NewNode(Opcode::kObjectConstant, Kind::kReference);
  node->handle = premises_.handle(number);
  Ref<> object = Decode(*node->handle);
  node->type = {object->klass, true, true};
  if (object->klass->is_array()) node->value = premises_.LengthOf(number).value_or(-1);
  return objects_[number] = node;
}

int Compilation::NumberOfId(int id) const {
  const auto found = std::ranges::find_if(
      objects_, [&](const Node* node) { return node != nullptr && node->id == id; });
  CHECK(found != objects_.end());
  return static_cast<int>(found - objects_.begin());
}

void Compilation::Assume(Assumption assumption) {
  if (std::ranges::find(assumptions_, assumption) != assumptions_.end()) return;
  assumptions_.push_back(assumption);
  if (assumption.context != nullptr) Use(assumption.context);
  if (assumption.target != nullptr) Use(assumption.target->holder);
}

void Compilation::AssumeTarget(Node* call_site, Node* target) {
  premises_.TieToThisRun();  // By the hash.
  Assume({.call_site_hash = IdentityHash(self_, Decode(*call_site->handle))});
  call_sites_.emplace_back(call_site, target);
}

CompiledCode* Compilation::Install(CodeDraft& draft) {
  for (const uint32_t offset : draft.references) {
    auto& embedded = reinterpret_cast<int32_t&>(draft.machine_code[offset]);
    embedded = NumberOfId(embedded);
  }
  const std::string packed = PackCode(*this, draft);
  CompiledCode* code = premises_.Install(draft, assumptions_, [&] {
    return std::ranges::all_of(call_sites_, [](const auto& assumed) {
      Ref<> call_site = Decode(*assumed.first->handle);
      return Encode(call_site->GetReference(core.offsets.call_site_target)) ==
             *assumed.second->handle;
    });
  });
  if (code == nullptr) return nullptr;
  packed.empty() ? code_store->note_unstorable_code(*draft.method, draft.entry_bci)
                 : code_store->store_code(*draft.method, draft.entry_bci, packed);
  return code;
}

}  // namespace siphon::optimizer
