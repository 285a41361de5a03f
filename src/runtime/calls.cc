#include "runtime/calls.h"

#include "classfile/descriptor.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"

namespace siphon {
namespace {

// Arguments that survive collections: each reference among them waits in a handle.
class RootedArguments {
 public:
  // Room is left for a receiver in front of `values`, which are those that `descriptor` lists.
  RootedArguments(Thread& self, std::string_view descriptor, std::initializer_list<Value> values)
      : scope_(self) {
    CHECK(values.size() < kCapacity);
    ParameterReader parameters(descriptor);
    for (const Value value : values) {
      CHECK(!parameters.done());
      if (parameters.NextType() == BasicType::kReference) {
        handles_[count_] = scope_.New(value.as_object());
      }
      values_[count_++] = value;
    }
    CHECK(parameters.done());
  }

  std::span<const Value> WithReceiver(Ref<> receiver) {
    values_[0] = receiver;
    for (size_t i = 1; i < count_; ++i) {
      if (handles_[i].slot() != nullptr) values_[i] = handles_[i];
    }
    return {values_, count_};
  }
  std::span<const Value> WithoutReceiver() { return WithReceiver(nullptr).subspan(1); }

 private:
  static constexpr size_t kCapacity = 16;
  HandleScope scope_;
  Value values_[kCapacity];
  Handle<> handles_[kCapacity];
  size_t count_ = 1;
};

Method* LibraryMethod(const Class* klass, std::string_view name, std::string_view descriptor) {
  Method* method = LookUpMethod(klass, Intern(name), Intern(descriptor));
  if (method == nullptr) {
    Fatal("the class library has no method {}.{}{}", klass->ExternalName(), name, descriptor);
  }
  return method;
}

ThrowOr<Value> InitializeAndCall(Thread& self, Class* klass, std::string_view name,
                                 std::string_view descriptor, RootedArguments& arguments) {
  TRY(EnsureInitialized(self, klass));
  return Call(self, LibraryMethod(klass, name, descriptor), arguments.WithoutReceiver());
}

}  // namespace

ThrowOr<Value> CallStatic(Thread& self, Class* klass, std::string_view name,
                          std::string_view descriptor, std::initializer_list<Value> arguments) {
  RootedArguments rooted(self, descriptor, arguments);
  return InitializeAndCall(self, klass, name, descriptor, rooted);
}

ThrowOr<Value> CallStatic(Thread& self, CoreClass klass, std::string_view name,
                          std::string_view descriptor, std::initializer_list<Value> arguments) {
  RootedArguments rooted(self, descriptor, arguments);
  return InitializeAndCall(self, TRY(LoadCoreClass(self, klass)), name, descriptor, rooted);
}

ThrowOr<Value> CallVirtual(Thread& self, std::string_view name, std::string_view descriptor,
                           std::initializer_list<Value> arguments) {
  Ref<> receiver = arguments.begin()->as_object();
  if (receiver == nullptr) return self.Throw(CoreClass::kNullPointerException);
  return Call(self, LibraryMethod(receiver->klass, name, descriptor), arguments);
}

ThrowOr<Ref<>> Construct(Thread& self, Class* klass, std::string_view descriptor,
                         std::initializer_list<Value> arguments) {
  RootedArguments rooted(self, descriptor, arguments);
  TRY(EnsureInitialized(self, klass));
  Method* constructor = klass->FindDeclaredMethod("<init>", descriptor);
  if (constructor == nullptr) {
    std::string signature = SourceMethodName("", "<init>", descriptor);
    signature.erase(signature.find('.'), 1);
    return self.Throw(CoreClass::kNoSuchMethodError, "{}: method '{}' not found",
                      klass->ExternalName(), signature);
  }
  const Handle<> object = NewHandle(self, TRY(NewInstance(self, klass)));
  TRY(Call(self, constructor, rooted.WithReceiver(object.get())));
  return object.get();
}

}  // namespace siphon
