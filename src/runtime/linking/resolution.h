// Resolving symbolic references (JVMS 5.4.3) and selecting methods (5.4.6).
//
// Each Resolve function records its result in ConstantPool::resolved, and is quick from then on.
// None initialises a class. One that takes an Op makes that instruction's linkage checks at every
// call, since instructions of different kinds may share an entry. A `from` that is a class
// is the one whose pool is meant: for an instruction, Method::version().
#pragma once

#include "classfile/bytecodes.h"
#include "thread/thread.h"

namespace siphon {

ThrowOr<Class*> ResolveClass(Thread& self, Class* from, uint16_t index);
ThrowOr<Field*> ResolveField(Thread& self, Method* from, uint16_t index, Op op);
// The root slot of a String, Class, MethodType, MethodHandle or Dynamic constant.
ThrowOr<NarrowRef*> ResolveConstant(Thread& self, Class* from, uint16_t index);

// How one invoke instruction calls.
struct CallTarget {
  // With kDirect the method to run; else the resolved method, to be looked up in the receiver.
  Method* method = nullptr;
  Dispatch dispatch = Dispatch::kDirect;
  NarrowRef* appendix = nullptr;  // The root slot of one more argument, or null.
  // A type that the receiver must be checked against, or null. Verification does not ensure it for
  // invokeinterface, nor for invokespecial inside an interface; where the itable lookup makes the
  // same check, this is null.
  Class* receiver_check = nullptr;
};
// For any of the five invoke instructions, at `bci` of `from`.
ThrowOr<CallTarget> ResolveCall(Thread& self, Method* from, int bci);

// For the compilers, on any thread: the same answers, but null (a null `method`) wherever the
// answer would need loading, Java code or an exception. They may resolve an entry whose class is
// resolved or is already on record with the loader.
Class* PeekClass(Class* from, uint16_t index);
Field* PeekField(Method* from, uint16_t index, Op op);
CallTarget PeekCall(Method* from, int bci);

// Lookup without access checks (5.4.3.2 to 5.4.3.4). Null on a miss.
Field* LookUpField(const Class* start, const Symbol* name, const Symbol* descriptor);
Method* LookUpMethod(const Class* start, const Symbol* name, const Symbol* descriptor);

// The method that a virtual or interface call of `resolved` runs on an instance of `receiver`,
// which it adds to the itable if that is the way to it. Null where the call would throw. Any
// thread.
Method* TrySelectMethod(Class* receiver, Method* resolved);
ThrowOr<Method*> SelectMethod(Thread& self, Class* receiver, Method* resolved);
// For a call that reached an abstract method. `receiver` may be null.
Thrown ThrowAbstractMethod(Thread& self, const Class* receiver, const Method* method);

}  // namespace siphon
