// Method selection (JVMS 5.4.6), and the itables that remember it.

#include "releases/release.h"
#include "runtime/linking/lookup.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/modules.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

constexpr uint32_t kFirstItableCapacity = 4;

std::span<Itable::Entry> EntriesOf(Itable* itable) {
  return {itable->entries(), itable->mask / sizeof(Itable::Entry) + 1};
}

// The method's entry, or the free one at which its search ends.
Itable::Entry& Probe(Itable* itable, const Method* resolved) {
  for (uint32_t at = resolved->dispatch_key;; at += sizeof(Itable::Entry)) {
    Itable::Entry& entry = itable->entries()[(at & itable->mask) / sizeof(Itable::Entry)];
    const Method* key = LoadAcquire(entry).resolved;
    if (key == resolved || key == nullptr) return entry;
  }
}

void Add(Itable* itable, Itable::Entry entry) {
  Itable::Entry& place = Probe(itable, entry.resolved);
  if (place.resolved != nullptr) return;
  StoreRelease(place, entry);
  ++itable->used;
}

// Calls may still be reading an outgrown table, so it stays in the arena.
void Remember(Class* receiver, Itable::Entry entry) {
  const MutexLock lock(receiver->owner->lock);
  Itable* itable = receiver->itable;
  const std::span<Itable::Entry> old = EntriesOf(itable);
  if (2 * (itable->used + 1) > old.size()) {
    const uint32_t capacity = std::max<uint32_t>(kFirstItableCapacity, 2 * old.size());
    itable = receiver->owner->arena.New<Itable>(capacity * sizeof(Itable::Entry));
    itable->mask = (capacity - 1) * sizeof(Itable::Entry);
    for (const Itable::Entry kept : old) {
      if (kept.resolved != nullptr) Add(itable, kept);
    }
  }
  Add(itable, entry);
  StoreRelease(receiver->itable, Ptr32(itable));
}

Method* SelectInterfaceMethod(Class* receiver, Method* resolved) {
  const Itable::Entry known = LoadAcquire(Probe(LoadAcquire(receiver->itable), resolved));
  if (known.resolved == resolved) return known.selected;
  if (!receiver->IsSubtypeOf(resolved->holder)) return nullptr;
  Method* selected = FindImplementation(receiver, resolved->name, resolved->descriptor).method;
  if (selected == nullptr || selected->Is(kAccAbstract) || !selected->Is(kAccPublic))
    return nullptr;
  Remember(receiver, {resolved, selected});
  return selected;
}

// The newest frame's instruction, if it is a virtual or an interface call.
struct FailingCall {
  bool is_invokeinterface = false;
  const Method* resolved = nullptr;
};

FailingCall FindFailingCall(Thread& self) {
  FailingCall call;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    if (frame.method->code == nullptr) return false;
    const Instruction instruction(frame.method->code->bytes(), frame.bci);
    call.is_invokeinterface = instruction.op() == Op::kInvokeinterface;
    if (call.is_invokeinterface || instruction.op() == Op::kInvokevirtual) {
      call.resolved = frame.method->version()->pool.resolved_method(instruction.pool_index());
    }
    return false;
  });
  return call;
}

Thrown ThrowNoImplementation(Thread& self, const Class* receiver, const Method* resolved,
                             const Method* selected) {
  std::string message = "Missing implementation of";
  if (receiver != nullptr) {
    message = fmt::format("Receiver class {} does not define or inherit an implementation of the",
                          receiver->ExternalName());
  }
  message += fmt::format(" resolved method '{}{}' of {} {}.",
                         resolved->Is(kAccAbstract) ? "abstract " : "", DescribeSignature(resolved),
                         DescribeKind(resolved->holder), resolved->holder->ExternalName());
  if (selected != nullptr && selected != resolved) {
    message += fmt::format(" Selected method is 'abstract {}'.", DescribeMethod(selected));
  }
  return self.Throw(CoreClass::kAbstractMethodError, "{}", message);
}

}  // namespace

Method* TrySelectMethod(Class* receiver, Method* resolved) {
  if (resolved->dispatch == Dispatch::kDirect) return resolved;
  if (resolved->dispatch == Dispatch::kItable) return SelectInterfaceMethod(receiver, resolved);
  // The compilers may ask about a class that cannot be the receiver.
  if (receiver->is_interface() || !receiver->IsSubtypeOf(resolved->holder)) return nullptr;
  Method* selected = receiver->vtable()[resolved->dispatch_key];
  return selected->Is(kAccAbstract) ? nullptr : selected;
}

ThrowOr<Method*> SelectMethod(Thread& self, Class* receiver, Method* resolved) {
  if (Method* selected = TrySelectMethod(receiver, resolved)) return selected;
  if (!receiver->IsSubtypeOf(resolved->holder)) {
    return self.Throw(CoreClass::kIncompatibleClassChangeError,
                      "Class {} does not implement the requested interface {}",
                      receiver->ExternalName(), resolved->holder->ExternalName());
  }
  if (resolved->dispatch == Dispatch::kVtable) {
    return ThrowNoImplementation(self, receiver, resolved,
                                 receiver->vtable()[resolved->dispatch_key]);
  }
  const Implementation found = FindImplementation(receiver, resolved->name, resolved->descriptor);
  if (found.is_ambiguous &&
      (LinkedRelease().names_default_conflicts || !FindFailingCall(self).is_invokeinterface)) {
    return ThrowConflictingDefaults(self, receiver, resolved);
  }
  if (found.method != nullptr && !found.method->Is(kAccPublic)) {
    return self.Throw(CoreClass::kIllegalAccessError, "'{}'",
                      DescribeMethod(receiver, resolved->name, resolved->descriptor));
  }
  const bool is_in_class = found.method != nullptr && !found.method->holder->is_interface();
  return ThrowNoImplementation(self, receiver, resolved, is_in_class ? found.method : nullptr);
}

Thrown ThrowAbstractMethod(Thread& self, const Class* receiver, const Method* method) {
  const Method* resolved = FindFailingCall(self).resolved;
  const bool is_its_call = resolved != nullptr && resolved->name == method->name &&
                           resolved->descriptor == method->descriptor;
  return ThrowNoImplementation(self, receiver, is_its_call ? resolved : method, method);
}

}  // namespace siphon
