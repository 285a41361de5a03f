// Linking method handles, call sites and dynamic constants (JVMS 5.4.3.5, 5.4.3.6). The library
// does the work, in MethodHandleNatives. Callers record the results and the errors.
#pragma once

#include "thread/handles.h"

namespace siphon {

// JVMS 2.9.3.
bool IsSignaturePolymorphic(const Class* holder, const Symbol* name);

// invokeBasic and linkTo* give an intrinsic Method, one for each erased descriptor, and no
// appendix. Otherwise the target is static, its class is initialised, and `from` keeps it alive.
ThrowOr<LinkedCall> LinkPolymorphicCall(Thread& self, Class* from, Class* holder,
                                        const Symbol* name, const Symbol* descriptor);
// On any thread. The target is null unless the method is invokeBasic or a linkTo*.
LinkedCall PeekPolymorphicCall(Class* holder, const Symbol* name, const Symbol* descriptor);
// `index` is that of an InvokeDynamic entry. Each call runs the bootstrap method again.
ThrowOr<LinkedCall> LinkCallSite(Thread& self, Class* from, uint16_t index);

ThrowOr<Ref<>> MakeMethodType(Thread& self, Class* from, const Symbol* descriptor);
ThrowOr<Ref<>> MakeMethodHandleConstant(Thread& self, Class* from, uint16_t index);
// A primitive comes in its box.
ThrowOr<Ref<>> MakeDynamicConstant(Thread& self, Class* from, uint16_t index);

}  // namespace siphon
