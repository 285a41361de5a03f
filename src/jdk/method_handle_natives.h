// java.lang.invoke.MemberName. A resolved one holds the address of its Method or Field, which its
// `clazz` keeps alive.
#pragma once

#include "heap/object.h"

namespace siphon {

void RegisterInvokeNatives();

// Resolves `member` to `method` as reflection names it. The name and the type are filled in later,
// if they are asked for.
void InitMemberName(Ref<> member, Method* method);
Method* MethodOfMemberName(Ref<> member);

}  // namespace siphon
