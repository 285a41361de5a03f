// The library's classes that the VM knows by name.
#pragma once

#include "classfile/constants.h"
#include "metaspace/pointer.h"

namespace siphon {

struct Class;

// clang-format off
#define SIPHON_CORE_CLASSES(V) \
  V(kObject, "java/lang/Object") V(kString, "java/lang/String") V(kClass, "java/lang/Class") \
  V(kCloneable, "java/lang/Cloneable") V(kSerializable, "java/io/Serializable") \
  V(kClassLoader, "java/lang/ClassLoader") V(kSystem, "java/lang/System") \
  V(kThread, "java/lang/Thread") V(kThreadGroup, "java/lang/ThreadGroup") \
  V(kThreadFields, "java/lang/Thread$FieldHolder") \
  V(kVirtualThread, "java/lang/VirtualThread") V(kContinuation, "jdk/internal/vm/Continuation") \
  V(kStackChunk, "jdk/internal/vm/StackChunk") \
  V(kModule, "java/lang/Module") V(kRecord, "java/lang/Record") \
  V(kThrowable, "java/lang/Throwable") V(kError, "java/lang/Error") \
  V(kStackTraceElement, "java/lang/StackTraceElement") V(kStackFrameInfo, "java/lang/StackFrameInfo") \
  V(kReference, "java/lang/ref/Reference") V(kSoftReference, "java/lang/ref/SoftReference") \
  V(kWeakReference, "java/lang/ref/WeakReference") V(kFinalReference, "java/lang/ref/FinalReference") \
  V(kPhantomReference, "java/lang/ref/PhantomReference") V(kFinalizer, "java/lang/ref/Finalizer") \
  V(kBoolean, "java/lang/Boolean") V(kCharacter, "java/lang/Character") V(kFloat, "java/lang/Float") \
  V(kDouble, "java/lang/Double") V(kByte, "java/lang/Byte") V(kShort, "java/lang/Short") \
  V(kInteger, "java/lang/Integer") V(kLong, "java/lang/Long") \
  V(kReflectField, "java/lang/reflect/Field") V(kReflectMethod, "java/lang/reflect/Method") \
  V(kReflectConstructor, "java/lang/reflect/Constructor") \
  V(kMagicAccessorImpl, "jdk/internal/reflect/MagicAccessorImpl") \
  V(kMethodAccessorImpl, "jdk/internal/reflect/MethodAccessorImpl") \
  V(kConstructorAccessorImpl, "jdk/internal/reflect/ConstructorAccessorImpl") \
  V(kDelegatingClassLoader, "jdk/internal/reflect/DelegatingClassLoader") \
  V(kPlatformClassLoader, "jdk/internal/loader/ClassLoaders$PlatformClassLoader") \
  V(kAppClassLoader, "jdk/internal/loader/ClassLoaders$AppClassLoader") \
  V(kMethodHandle, "java/lang/invoke/MethodHandle") V(kVarHandle, "java/lang/invoke/VarHandle") \
  V(kMethodType, "java/lang/invoke/MethodType") V(kMemberName, "java/lang/invoke/MemberName") \
  V(kResolvedMethodName, "java/lang/invoke/ResolvedMethodName") \
  V(kLambdaForm, "java/lang/invoke/LambdaForm") V(kCallSite, "java/lang/invoke/CallSite") \
  V(kMethodHandleNatives, "java/lang/invoke/MethodHandleNatives") \
  V(kAbstractMethodError, "java/lang/AbstractMethodError") \
  V(kArithmeticException, "java/lang/ArithmeticException") \
  V(kArrayIndexOutOfBoundsException, "java/lang/ArrayIndexOutOfBoundsException") \
  V(kArrayStoreException, "java/lang/ArrayStoreException") \
  V(kBootstrapMethodError, "java/lang/BootstrapMethodError") \
  V(kClassCastException, "java/lang/ClassCastException") \
  V(kClassCircularityError, "java/lang/ClassCircularityError") \
  V(kClassFormatError, "java/lang/ClassFormatError") \
  V(kClassNotFoundException, "java/lang/ClassNotFoundException") \
  V(kCloneNotSupportedException, "java/lang/CloneNotSupportedException") \
  V(kExceptionInInitializerError, "java/lang/ExceptionInInitializerError") \
  V(kIllegalAccessError, "java/lang/IllegalAccessError") \
  V(kIllegalAccessException, "java/lang/IllegalAccessException") \
  V(kIllegalArgumentException, "java/lang/IllegalArgumentException") \
  V(kIllegalMonitorStateException, "java/lang/IllegalMonitorStateException") \
  V(kIllegalStateException, "java/lang/IllegalStateException") \
  V(kIllegalThreadStateException, "java/lang/IllegalThreadStateException") \
  V(kIncompatibleClassChangeError, "java/lang/IncompatibleClassChangeError") \
  V(kIndexOutOfBoundsException, "java/lang/IndexOutOfBoundsException") \
  V(kInstantiationError, "java/lang/InstantiationError") \
  V(kInstantiationException, "java/lang/InstantiationException") \
  V(kInternalError, "java/lang/InternalError") V(kInterruptedException, "java/lang/InterruptedException") \
  V(kInvocationTargetException, "java/lang/reflect/InvocationTargetException") \
  V(kIOException, "java/io/IOException") V(kLinkageError, "java/lang/LinkageError") \
  V(kNegativeArraySizeException, "java/lang/NegativeArraySizeException") \
  V(kNoClassDefFoundError, "java/lang/NoClassDefFoundError") \
  V(kNoSuchFieldError, "java/lang/NoSuchFieldError") V(kNoSuchMethodError, "java/lang/NoSuchMethodError") \
  V(kNullPointerException, "java/lang/NullPointerException") \
  V(kOutOfMemoryError, "java/lang/OutOfMemoryError") V(kRuntimeException, "java/lang/RuntimeException") \
  V(kSecurityException, "java/lang/SecurityException") V(kStackOverflowError, "java/lang/StackOverflowError") \
  V(kStringIndexOutOfBoundsException, "java/lang/StringIndexOutOfBoundsException") \
  V(kUnsatisfiedLinkError, "java/lang/UnsatisfiedLinkError") \
  V(kUnsupportedClassVersionError, "java/lang/UnsupportedClassVersionError") \
  V(kUnsupportedOperationException, "java/lang/UnsupportedOperationException") \
  V(kVerifyError, "java/lang/VerifyError") V(kVirtualMachineError, "java/lang/VirtualMachineError")

// Fields whose offsets are noted when their class is defined. One with a descriptor is injected
// unless the library declares it. One marked "?" is not in every version, and its offset then is 0.
#define SIPHON_CORE_FIELDS(V) \
  V(class_loader, kClass, "classLoader", "") V(class_module, kClass, "module", "") \
  V(class_component_type, kClass, "componentType", "") V(class_data, kClass, "classData", "") \
  V(class_name, kClass, "name", "") V(class_modifiers, kClass, "modifiers", "?") \
  V(class_is_primitive, kClass, "primitive", "?") \
  V(class_protection_domain, kClass, "protectionDomain", "Ljava/lang/Object;") \
  V(class_signers, kClass, "signers", "Ljava/lang/Object;") \
  V(string_is_interned, kString, "vminterned", "Z") \
  V(loader_parent, kClassLoader, "parent", "") V(loader_name, kClassLoader, "name", "") \
  V(loader_name_and_id, kClassLoader, "nameAndId", "") \
  V(loader_unnamed_module, kClassLoader, "unnamedModule", "") \
  V(loader_parallel_lock_map, kClassLoader, "parallelLockMap", "") \
  V(module_name, kModule, "name", "") V(module_loader, kModule, "loader", "") \
  V(module_entry, kModule, "vmentry", "I") \
  V(thread_name, kThread, "name", "") V(thread_interrupted, kThread, "interrupted", "") \
  V(thread_native, kThread, "eetop", "") V(thread_id, kThread, "tid", "") \
  V(thread_park_blocker, kThread, "parkBlocker", "") V(thread_fields, kThread, "holder", "?") \
  /* These five lie in PlatformFieldsOf(thread). */ \
  V(thread_priority, kThreadFields, "priority", "") V(thread_daemon, kThreadFields, "daemon", "") \
  V(thread_group, kThreadFields, "group", "") V(thread_stack_size, kThreadFields, "stackSize", "") \
  V(thread_status, kThreadFields, "threadStatus", "") \
  V(thread_bindings, kThread, "scopedValueBindings", "?") \
  V(virtual_state, kVirtualThread, "state", "") V(virtual_continuation, kVirtualThread, "cont", "") \
  V(virtual_carrier, kVirtualThread, "carrierThread", "") V(virtual_next, kVirtualThread, "next", "?") \
  V(virtual_is_listed, kVirtualThread, "onWaitingList", "?") \
  V(virtual_is_notified, kVirtualThread, "notified", "?") \
  V(virtual_timeout, kVirtualThread, "timeout", "?") \
  V(continuation_tail, kContinuation, "tail", "") V(continuation_scope, kContinuation, "scope", "") \
  V(continuation_parent, kContinuation, "parent", "") V(continuation_child, kContinuation, "child", "") \
  V(throwable_backtrace, kThrowable, "backtrace", "") V(throwable_depth, kThrowable, "depth", "") \
  V(throwable_message, kThrowable, "detailMessage", "") V(throwable_cause, kThrowable, "cause", "") \
  V(throwable_stack_trace, kThrowable, "stackTrace", "") \
  V(soft_reference_clock, kSoftReference, "clock", "") \
  V(soft_reference_timestamp, kSoftReference, "timestamp", "") \
  V(handle_type, kMethodHandle, "type", "") V(handle_form, kMethodHandle, "form", "") \
  V(form_entry, kLambdaForm, "vmentry", "") V(call_site_target, kCallSite, "target", "") \
  V(type_result, kMethodType, "rtype", "") V(type_parameters, kMethodType, "ptypes", "") \
  V(member_class, kMemberName, "clazz", "") V(member_name, kMemberName, "name", "") \
  V(member_type, kMemberName, "type", "") V(member_flags, kMemberName, "flags", "") \
  V(member_method, kMemberName, "method", "") \
  V(member_target, kMemberName, "vmtarget", "I") /* The address of the Method or Field. */ \
  V(resolved_method_target, kResolvedMethodName, "vmtarget", "I") \
  V(resolved_method_holder, kResolvedMethodName, "vmholder", "Ljava/lang/Object;")
// clang-format on

enum class CoreClass : uint8_t {
#define SIPHON_CORE_CLASS(id, name) id,
  SIPHON_CORE_CLASSES(SIPHON_CORE_CLASS)
#undef SIPHON_CORE_CLASS
      kCount
};

struct CoreState {
  // Each is set when the boot loader defines the class.
  Ptr32<Class> classes[static_cast<int>(CoreClass::kCount)];
  Ptr32<Class> primitives[static_cast<int>(BasicType::kVoid) + 1];
  // By element type; kReference gives Object[].
  Ptr32<Class> arrays[static_cast<int>(BasicType::kVoid)];
  struct {
#define SIPHON_CORE_FIELD(member, holder, name, injected_descriptor) uint32_t member = 0;
    SIPHON_CORE_FIELDS(SIPHON_CORE_FIELD)
#undef SIPHON_CORE_FIELD
  } offsets;
};
extern CoreState core;

// Null if it is not loaded yet; LoadCoreClass() loads it.
inline Class* ClassOf(CoreClass id) { return core.classes[static_cast<int>(id)]; }
inline Class* PrimitiveClass(BasicType type) { return core.primitives[static_cast<int>(type)]; }
inline Class* BasicArrayClass(BasicType type) { return core.arrays[static_cast<int>(type)]; }
const char* NameOf(CoreClass id);

}  // namespace siphon
