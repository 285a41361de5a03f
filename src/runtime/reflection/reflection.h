// Between the VM's members and values and the objects of java.lang.reflect.
//
// The `slot` of such an object is the index into Class::methods or Class::fields.
#pragma once

#include "runtime/calls.h"

namespace siphon {

// A java.lang.reflect.Method, or a Constructor for <init> and <clinit>.
ThrowOr<Ref<>> NewReflectedMethod(Thread& self, Method* method);
ThrowOr<Ref<>> NewReflectedField(Thread& self, Field* field);
// Takes a Method or a Constructor. Neither collects.
Method* MethodOfReflected(Ref<> executable);
Field* FieldOfReflected(Ref<> field);
// The Class[] that a Method or a Constructor holds.
Ref<ObjectArray> ParameterTypesOfReflected(Ref<> executable);

// A new box. A reference is given back as it is, and kVoid gives null.
ThrowOr<Ref<>> Box(Thread& self, BasicType type, Value value);
// The type that `object` is a box of, or kReference if it is no box.
BasicType BoxedType(Ref<> object);
// `box` is a box.
Value Unbox(Ref<> box);
// A widening primitive conversion (JLS 5.1.2), or the identity. False if there is none.
[[nodiscard]] bool Widen(Value& value, BasicType from, BasicType to);

// A field or an array element of that type at `address`. Storing includes the write barrier.
Value LoadValue(const void* address, BasicType type);
void StoreValue(void* address, BasicType type, Value value);

// Class.getModifiers(), which for a member class come from the InnerClasses attribute.
int ModifiersOf(const Class* klass);
// The Class[] of a method descriptor's parameters.
ThrowOr<Ref<ObjectArray>> LoadParameterTypes(Thread& self, std::string_view method_descriptor,
                                             LoaderData* loader);

}  // namespace siphon
