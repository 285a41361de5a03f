// The table of intrinsics: the methods of the boot loader's classes that the VM replaces with code
// of its own. docs/intrinsics.md tells how to add one.
//
// A row is V(id, name, descriptor, versions, entry, optimizer), and belongs to the CLASS above it.
// `versions` are those in which the method does what our code does. Under any other the row is not
// used. A contract can change in an update, while name and descriptor stay.
//
// `entry` is what a call runs: from the interpreter, from baseline code, and from optimized code
// that has no nodes for it.
//   OWN          the method's own bytecode or native code
//   STUB(call)   what this call generates, in codegen's intrinsic_stubs.cc; for native methods only
//   ROUTINE      the C++ function that SIPHON_ROUTINE gives for the id, in codegen's routines/
//
// `optimizer` is what becomes of a call in optimized code.
//   CALL         a call of the routine, if there is one; else it is a call like any other
//   NODES(Name)  what BuildName makes, in optimizer/intrinsics/; if that declines, as CALL
//
// Each tier expands its column, so a row whose code is missing does not build.
#pragma once

// clang-format off
#define SIPHON_INTRINSICS(CLASS, V) \
  CLASS("java/lang/invoke/MethodHandle") \
  /* The VM makes a native Method for each descriptor that one of these is called with. */ \
  /* invokeBasic takes the handle as its receiver; the others take a MemberName last. */ \
  V(kInvokeBasic, "invokeBasic", "", kEveryJdk, STUB(InvokeBasic()), NODES(CallThroughHandle)) \
  V(kLinkToStatic, "linkToStatic", "", kEveryJdk, STUB(LinkToStatic()), NODES(CallThroughHandle)) \
  V(kLinkToSpecial, "linkToSpecial", "", \
    kEveryJdk, STUB(LinkToSpecial()), NODES(CallThroughHandle)) \
  V(kLinkToVirtual, "linkToVirtual", "", \
    kEveryJdk, STUB(LinkToSelected()), NODES(CallThroughHandle)) \
  V(kLinkToInterface, "linkToInterface", "", \
    kEveryJdk, STUB(LinkToSelected()), NODES(CallThroughHandle)) \
  /* This one takes a NativeEntryPoint last. */ \
  V(kLinkToNative, "linkToNative", "", kEveryJdk, OWN, NODES(Downcall)) \
  \
  CLASS("java/lang/invoke/MethodHandleImpl") \
  V(kProfileBoolean, "profileBoolean", "(Z[I)Z", kEveryJdk, OWN, NODES(ProfiledBoolean)) \
  V(kIsCompileConstant, "isCompileConstant", "(Ljava/lang/Object;)Z", \
    kEveryJdk, OWN, NODES(IsConstant)) \
  \
  CLASS("java/lang/Object") \
  /* The interpreter and the baseline compiler know it by its id, and register finalizers. */ \
  V(kObjectInit, "<init>", "()V", kEveryJdk, OWN, NODES(ObjectInit)) \
  V(kGetClass, "getClass", "()Ljava/lang/Class;", kEveryJdk, STUB(GetClass()), NODES(GetClass)) \
  V(kHashCode, "hashCode", "()I", kEveryJdk, STUB(IdentityHash()), NODES(IdentityHash)) \
  V(kWait, "wait0", "(J)V", Jdk(25), STUB(JumpFar(stubs.wait_unmounted)), CALL) \
  V(kClone, "clone", "()Ljava/lang/Object;", kEveryJdk, ROUTINE, NODES(Clone)) \
  \
  CLASS("java/lang/System") \
  V(kIdentityHashCode, "identityHashCode", "(Ljava/lang/Object;)I", \
    kEveryJdk, STUB(IdentityHash()), NODES(IdentityHash)) \
  V(kNanoTime, "nanoTime", "()J", kEveryJdk, ROUTINE, CALL) \
  V(kTimeMillis, "currentTimeMillis", "()J", kEveryJdk, ROUTINE, CALL) \
  V(kArrayCopy, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", \
    kEveryJdk, STUB(ArrayCopy()), NODES(ArrayCopy)) \
  \
  CLASS("java/lang/Throwable") \
  V(kFillInStackTrace, "fillInStackTrace", "(I)Ljava/lang/Throwable;", \
    kEveryJdk, OWN, NODES(FillInStackTrace)) \
  \
  CLASS("java/security/AccessController") \
  V(kKeepForAccessControl, "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", \
    kBefore25, STUB(Return(1)), NODES(Materialize)) \
  \
  CLASS("java/lang/Thread") \
  V(kCurrentThread, "currentThread", "()Ljava/lang/Thread;", \
    kEveryJdk, STUB(CurrentThread()), NODES(CurrentThread)) \
  V(kOnSpinWait, "onSpinWait", "()V", kEveryJdk, OWN, NODES(SpinWait)) \
  V(kCarrierThread, "currentCarrierThread", "()Ljava/lang/Thread;", \
    kSince21, STUB(CarrierThread()), NODES(CarrierThread)) \
  V(kSetCurrentThread, "setCurrentThread", "(Ljava/lang/Thread;)V", \
    kSince21, STUB(SetCurrentThread()), NODES(SetCurrentThread)) \
  V(kScopedValueCache, "scopedValueCache", "()[Ljava/lang/Object;", \
    kSince21, STUB(ScopedValueCache()), NODES(ScopedValueCache)) \
  V(kSetScopedValueCache, "setScopedValueCache", "([Ljava/lang/Object;)V", \
    kSince21, STUB(SetScopedValueCache()), NODES(SetScopedValueCache)) \
  V(kEnsureMaterialized, "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", \
    kSince21, STUB(Return(1)), NODES(Materialize)) \
  \
  CLASS("java/lang/VirtualThread") \
  /* Only an agent needs these. */ \
  V(kNotifyStart, "notifyJvmtiStart", "()V", kSince21, STUB(Return(1)), NODES(Nothing)) \
  V(kNotifyEnd, "notifyJvmtiEnd", "()V", kSince21, STUB(Return(1)), NODES(Nothing)) \
  V(kNotifyMount, "notifyJvmtiMount", "(Z)V", kSince21, STUB(Return(2)), NODES(Nothing)) \
  V(kNotifyUnmount, "notifyJvmtiUnmount", "(Z)V", kSince21, STUB(Return(2)), NODES(Nothing)) \
  V(kNotifyHideFrames, "notifyJvmtiHideFrames", "(Z)V", Jdk(21), STUB(Return(2)), NODES(Nothing)) \
  V(kNotifyDisableSuspend, "notifyJvmtiDisableSuspend", "(Z)V", \
    Jdk(25), STUB(Return(1)), NODES(Nothing)) \
  \
  CLASS("jdk/internal/vm/Continuation") \
  V(kEnterContinuation, "enterSpecial", "(Ljdk/internal/vm/Continuation;ZZ)V", \
    kSince21, STUB(JumpFar(stubs.enter_continuation)), CALL) \
  V(kYieldContinuation, "doYield", "()I", kSince21, STUB(JumpFar(stubs.yield_continuation)), CALL) \
  V(kPinContinuation, "pin", "()V", kSince21, STUB(ChangePinCount(1)), CALL) \
  V(kUnpinContinuation, "unpin", "()V", kSince21, STUB(ChangePinCount(-1)), CALL) \
  \
  CLASS("java/lang/Class") \
  V(kIsInstance, "isInstance", "(Ljava/lang/Object;)Z", \
    kEveryJdk, STUB(IsInstance()), NODES(IsInstance)) \
  V(kIsAssignableFrom, "isAssignableFrom", "(Ljava/lang/Class;)Z", \
    kEveryJdk, OWN, NODES(IsAssignableFrom)) \
  V(kIsArray, "isArray", "()Z", kBefore25, STUB(IsArray()), NODES(IsArray)) \
  V(kIsPrimitive, "isPrimitive", "()Z", kBefore25, STUB(IsPrimitive()), NODES(IsPrimitive)) \
  V(kIsInterface, "isInterface", "()Z", kBefore25, STUB(IsInterface()), NODES(IsInterface)) \
  V(kGetModifiers, "getModifiers", "()I", kBefore25, OWN, NODES(Modifiers)) \
  V(kGetSuperclass, "getSuperclass", "()Ljava/lang/Class;", \
    kEveryJdk, STUB(GetSuperclass()), NODES(Superclass)) \
  V(kIsHidden, "isHidden", "()Z", kEveryJdk, STUB(HasClassFlag(Class::kHidden)), NODES(IsHidden)) \
  V(kIsRecord, "isRecord0", "()Z", kEveryJdk, STUB(HasClassFlag(Class::kRecord)), NODES(IsRecord)) \
  V(kArrayType, "arrayType", "()Ljava/lang/Class;", kEveryJdk, OWN, NODES(ArrayType)) \
  V(kCast, "cast", "(Ljava/lang/Object;)Ljava/lang/Object;", kEveryJdk, OWN, NODES(Cast)) \
  \
  CLASS("java/lang/reflect/Array") \
  V(kReflectNewArray, "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", \
    kEveryJdk, ROUTINE, NODES(NewArray)) \
  V(kReflectArrayLength, "getLength", "(Ljava/lang/Object;)I", kEveryJdk, OWN, NODES(ArrayLength)) \
  \
  CLASS("java/lang/reflect/Method") \
  /* Nothing replaces it, but the search for a caller skips its frames. */ \
  V(kReflectInvoke, "invoke", "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;", \
    kEveryJdk, OWN, CALL) \
  \
  CLASS("jdk/internal/reflect/Reflection") \
  V(kGetCallerClass, "getCallerClass", "()Ljava/lang/Class;", kEveryJdk, OWN, NODES(CallerClass)) \
  V(kGetClassAccessFlags, "getClassAccessFlags", "(Ljava/lang/Class;)I", \
    kEveryJdk, OWN, NODES(ClassAccessFlags)) \
  \
  CLASS("java/lang/ref/Reference") \
  V(kReferenceRefersTo, "refersTo0", "(Ljava/lang/Object;)Z", \
    kEveryJdk, STUB(RefersTo()), NODES(RefersTo)) \
  V(kClearReference, "clear0", "()V", kEveryJdk, ROUTINE, CALL) \
  V(kReachabilityFence, "reachabilityFence", "(Ljava/lang/Object;)V", \
    kEveryJdk, OWN, NODES(ReachabilityFence)) \
  \
  CLASS("jdk/internal/util/Preconditions") \
  V(kCheckIndex, "checkIndex", "(IILjava/util/function/BiFunction;)I", \
    kEveryJdk, OWN, NODES(CheckIndex)) \
  V(kCheckLongIndex, "checkIndex", "(JJLjava/util/function/BiFunction;)J", \
    kEveryJdk, OWN, NODES(CheckLongIndex)) \
  \
  CLASS("jdk/internal/misc/Unsafe") \
  V(kAllocateInstance, "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", \
    kEveryJdk, OWN, NODES(AllocateInstance)) \
  V(kAllocateMemory, "allocateMemory0", "(J)J", kEveryJdk, ROUTINE, CALL) \
  V(kFreeMemory, "freeMemory0", "(J)V", kEveryJdk, ROUTINE, CALL) \
  V(kCopyMemory, "copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V", \
    kEveryJdk, STUB(CopyMemory()), CALL) \
  V(kSetMemory, "setMemory0", "(Ljava/lang/Object;JJB)V", kEveryJdk, STUB(SetMemory()), CALL) \
  V(kLoadFence, "loadFence", "()V", Jdk(17), STUB(Return(1)), NODES(CompilerFence)) \
  V(kStoreFence, "storeFence", "()V", Jdk(17), STUB(Return(1)), NODES(CompilerFence)) \
  V(kLoadFenceInJava, "loadFence", "()V", kSince21, OWN, NODES(CompilerFence)) \
  V(kStoreFenceInJava, "storeFence", "()V", kSince21, OWN, NODES(CompilerFence)) \
  V(kFullFence, "fullFence", "()V", kEveryJdk, STUB(FullFence()), NODES(FullFence)) \
  SIPHON_UNSAFE_ACCESSORS(V, Boolean, "Z") \
  SIPHON_UNSAFE_ACCESSORS(V, Byte, "B") \
  SIPHON_UNSAFE_ACCESSORS(V, Char, "C") \
  SIPHON_UNSAFE_ACCESSORS(V, Short, "S") \
  SIPHON_UNSAFE_ACCESSORS(V, Int, "I") \
  SIPHON_UNSAFE_ACCESSORS(V, Long, "J") \
  SIPHON_UNSAFE_ACCESSORS(V, Float, "F") \
  SIPHON_UNSAFE_ACCESSORS(V, Double, "D") \
  SIPHON_UNSAFE_ACCESSORS(V, Reference, "Ljava/lang/Object;") \
  SIPHON_UNSAFE_EXCHANGES(V, Int, "I") \
  SIPHON_UNSAFE_EXCHANGES(V, Long, "J") \
  SIPHON_UNSAFE_EXCHANGES(V, Reference, "Ljava/lang/Object;") \
  SIPHON_UNSAFE_UNALIGNED(V, Char, "C") \
  SIPHON_UNSAFE_UNALIGNED(V, Short, "S") \
  SIPHON_UNSAFE_UNALIGNED(V, Int, "I") \
  SIPHON_UNSAFE_UNALIGNED(V, Long, "J") \
  V(kGetAndAddInt, "getAndAddInt", "(Ljava/lang/Object;JI)I", \
    kEveryJdk, OWN, NODES(UnsafeGetAndAdd)) \
  V(kGetAndAddLong, "getAndAddLong", "(Ljava/lang/Object;JJ)J", \
    kEveryJdk, OWN, NODES(UnsafeGetAndAdd)) \
  \
  CLASS("java/lang/Float") \
  V(kFloatToRawIntBits, "floatToRawIntBits", "(F)I", \
    kEveryJdk, STUB(SameBits(1)), NODES(SameBits)) \
  V(kFloatToHalf, "floatToFloat16", "(F)S", kSince21, ROUTINE, NODES(ToHalf)) \
  V(kHalfToFloat, "float16ToFloat", "(S)F", kSince21, ROUTINE, NODES(FromHalf)) \
  V(kIntBitsToFloat, "intBitsToFloat", "(I)F", kEveryJdk, STUB(SameBits(1)), NODES(SameBits)) \
  \
  CLASS("java/lang/Double") \
  V(kDoubleToRawLongBits, "doubleToRawLongBits", "(D)J", \
    kEveryJdk, STUB(SameBits(2)), NODES(SameBits)) \
  V(kLongBitsToDouble, "longBitsToDouble", "(J)D", kEveryJdk, STUB(SameBits(2)), NODES(SameBits)) \
  \
  CLASS("java/lang/Character") \
  V(kCharacterValueOf, "valueOf", "(C)Ljava/lang/Character;", kEveryJdk, OWN, NODES(Box)) \
  \
  CLASS("java/lang/Short") \
  V(kShortValueOf, "valueOf", "(S)Ljava/lang/Short;", kEveryJdk, OWN, NODES(Box)) \
  \
  CLASS("java/lang/Integer") \
  V(kIntegerValueOf, "valueOf", "(I)Ljava/lang/Integer;", kEveryJdk, OWN, NODES(Box)) \
  V(kIntegerBitCount, "bitCount", "(I)I", kEveryJdk, OWN, NODES(BitCount)) \
  V(kIntegerLeadingZeros, "numberOfLeadingZeros", "(I)I", kEveryJdk, OWN, NODES(LeadingZeros)) \
  V(kIntegerTrailingZeros, "numberOfTrailingZeros", "(I)I", kEveryJdk, OWN, NODES(TrailingZeros)) \
  V(kIntegerCompress, "compress", "(II)I", kSince21, ROUTINE, NODES(CompressBits)) \
  V(kIntegerExpand, "expand", "(II)I", kSince21, ROUTINE, NODES(ExpandBits)) \
  V(kIntegerReverseBytes, "reverseBytes", "(I)I", kEveryJdk, OWN, NODES(ReverseBytes)) \
  \
  CLASS("java/lang/Long") \
  V(kLongValueOf, "valueOf", "(J)Ljava/lang/Long;", kEveryJdk, OWN, NODES(Box)) \
  V(kCountDigits, "stringSize", "(J)I", Jdk(17), ROUTINE, CALL) \
  V(kWriteDigits, "getChars", "(JI[B)I", Jdk(17), ROUTINE, CALL) \
  V(kLongBitCount, "bitCount", "(J)I", kEveryJdk, OWN, NODES(BitCount)) \
  V(kLongLeadingZeros, "numberOfLeadingZeros", "(J)I", kEveryJdk, OWN, NODES(LeadingZeros)) \
  V(kLongTrailingZeros, "numberOfTrailingZeros", "(J)I", kEveryJdk, OWN, NODES(TrailingZeros)) \
  V(kLongCompress, "compress", "(JJ)J", kSince21, ROUTINE, NODES(CompressBits)) \
  V(kLongExpand, "expand", "(JJ)J", kSince21, ROUTINE, NODES(ExpandBits)) \
  V(kLongReverseBytes, "reverseBytes", "(J)J", kEveryJdk, OWN, NODES(ReverseBytes)) \
  \
  CLASS("java/lang/StrictMath") \
  V(kStrictSqrt, "sqrt", "(D)D", Jdk(17), STUB(Sqrt()), NODES(Sqrt)) \
  V(kStrictSqrtInJava, "sqrt", "(D)D", kSince21, ROUTINE, NODES(Sqrt)) \
  V(kStrictMinInt, "min", "(II)I", kEveryJdk, OWN, NODES(Min)) \
  V(kStrictMinFloat, "min", "(FF)F", kEveryJdk, OWN, NODES(Min)) \
  V(kStrictMinDouble, "min", "(DD)D", kEveryJdk, OWN, NODES(Min)) \
  V(kStrictMaxInt, "max", "(II)I", kEveryJdk, OWN, NODES(Max)) \
  V(kStrictMaxFloat, "max", "(FF)F", kEveryJdk, OWN, NODES(Max)) \
  V(kStrictMaxDouble, "max", "(DD)D", kEveryJdk, OWN, NODES(Max)) \
  \
  CLASS("java/lang/Math") \
  V(kSqrt, "sqrt", "(D)D", kEveryJdk, OWN, NODES(Sqrt)) \
  V(kMinInt, "min", "(II)I", kEveryJdk, OWN, NODES(Min)) \
  V(kMinFloat, "min", "(FF)F", kEveryJdk, OWN, NODES(Min)) \
  V(kMinDouble, "min", "(DD)D", kEveryJdk, OWN, NODES(Min)) \
  V(kMaxInt, "max", "(II)I", kEveryJdk, OWN, NODES(Max)) \
  V(kMaxFloat, "max", "(FF)F", kEveryJdk, OWN, NODES(Max)) \
  V(kMaxDouble, "max", "(DD)D", kEveryJdk, OWN, NODES(Max)) \
  V(kMinLong, "min", "(JJ)J", kEveryJdk, OWN, NODES(Min)) \
  V(kMaxLong, "max", "(JJ)J", kEveryJdk, OWN, NODES(Max)) \
  V(kRoundFloat, "round", "(F)I", kEveryJdk, OWN, NODES(RoundHalfUp)) \
  V(kRoundDouble, "round", "(D)J", kEveryJdk, OWN, NODES(RoundHalfUp)) \
  V(kAbsInt, "abs", "(I)I", kEveryJdk, OWN, NODES(Abs)) \
  V(kAbsLong, "abs", "(J)J", kEveryJdk, OWN, NODES(Abs)) \
  V(kAbsFloat, "abs", "(F)F", kEveryJdk, OWN, NODES(Abs)) \
  V(kAbsDouble, "abs", "(D)D", kEveryJdk, OWN, NODES(Abs)) \
  V(kMultiplyExact, "multiplyExact", "(JJ)J", kEveryJdk, OWN, NODES(MultiplyExact)) \
  V(kMultiplyHigh, "multiplyHigh", "(JJ)J", kEveryJdk, ROUTINE, NODES(MultiplyHigh)) \
  V(kFloor, "floor", "(D)D", kEveryJdk, ROUTINE, NODES(Floor)) \
  V(kCeil, "ceil", "(D)D", kEveryJdk, ROUTINE, NODES(Ceil)) \
  V(kRint, "rint", "(D)D", kEveryJdk, ROUTINE, NODES(Rint)) \
  V(kFmaFloat, "fma", "(FFF)F", kEveryJdk, ROUTINE, NODES(MultiplyAdd)) \
  V(kFmaDouble, "fma", "(DDD)D", kEveryJdk, ROUTINE, NODES(MultiplyAdd)) \
  V(kPow, "pow", "(DD)D", kEveryJdk, ROUTINE, NODES(Square)) \
  V(kSin, "sin", "(D)D", kEveryJdk, ROUTINE, CALL) \
  V(kCos, "cos", "(D)D", kEveryJdk, ROUTINE, CALL) \
  V(kTan, "tan", "(D)D", kEveryJdk, ROUTINE, CALL) \
  V(kLog, "log", "(D)D", kEveryJdk, ROUTINE, CALL) \
  V(kLog10, "log10", "(D)D", kEveryJdk, ROUTINE, CALL) \
  V(kExp, "exp", "(D)D", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/lang/String") \
  V(kEncodeUtf16AsUtf8, "encodeUTF8_UTF16", "([BZ)[B", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/lang/StringCoding") \
  V(kHasNegatives, "hasNegatives", "([BII)Z", Jdk(17), ROUTINE, CALL) \
  V(kCountPositives, "countPositives", "([BII)I", kSince21, ROUTINE, CALL) \
  V(kEncodeUtf16AsIso, "implEncodeISOArray", "([BI[BII)I", kEveryJdk, ROUTINE, CALL) \
  V(kEncodeCharsAsAscii, "implEncodeAsciiArray", "([CI[BII)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("sun/nio/cs/ISO_8859_1$Encoder") \
  V(kEncodeCharsAsIso, "implEncodeISOArray", "([CI[BII)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/lang/StringLatin1") \
  V(kLatin1Equals, "equals", "([B[B)Z", kEveryJdk, ROUTINE, NODES(StringEquals)) \
  V(kLatin1Compare, "compareTo", "([B[B)I", kEveryJdk, ROUTINE, CALL) \
  V(kMixedCompare, "compareToUTF16", "([B[B)I", kEveryJdk, ROUTINE, CALL) \
  V(kLatin1Hash, "hashCode", "([B)I", kEveryJdk, ROUTINE, CALL) \
  V(kLatin1IndexOfChar, "indexOfChar", "([BIII)I", kEveryJdk, ROUTINE, CALL) \
  V(kLatin1IndexOf, "indexOf", "([BI[BII)I", kEveryJdk, ROUTINE, CALL) \
  V(kInflateToChars, "inflate", "([BI[CII)V", kEveryJdk, ROUTINE, CALL) \
  V(kInflateToUtf16, "inflate", "([BI[BII)V", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/lang/StringUTF16") \
  V(kUtf16Compare, "compareTo", "([B[B)I", kEveryJdk, ROUTINE, CALL) \
  V(kUtf16GetChar, "getChar", "([BI)C", kEveryJdk, OWN, NODES(GetChar)) \
  V(kUtf16PutChar, "putChar", "([BII)V", kEveryJdk, OWN, NODES(PutChar)) \
  V(kUtf16ToBytes, "toBytes", "([CII)[B", kEveryJdk, ROUTINE, CALL) \
  V(kUtf16Hash, "hashCode", "([B)I", kEveryJdk, ROUTINE, CALL) \
  V(kUtf16IndexOfChar, "indexOfChar", "([BIII)I", kEveryJdk, ROUTINE, CALL) \
  V(kUtf16IndexOf, "indexOfUnsafe", "([BI[BII)I", kEveryJdk, ROUTINE, CALL) \
  V(kUtf16IndexOfLatin1, "indexOfLatin1Unsafe", "([BI[BII)I", kEveryJdk, ROUTINE, CALL) \
  V(kUtf16GetChars, "getChars", "([BII[CI)V", kEveryJdk, ROUTINE, CALL) \
  V(kUtf16PutChars, "putChars", "([BI[CII)V", kEveryJdk, ROUTINE, CALL) \
  /* At a character beyond Latin-1 these give 0. */ \
  V(kCompressChars, "compress", "([CI[BII)I", Jdk(17).Through(21), ROUTINE, CALL) \
  V(kCompressUtf16, "compress", "([BI[BII)I", Jdk(17).Through(21), ROUTINE, CALL) \
  /* And these its index. */ \
  V(kCompressCharsPartly, "compress", "([CI[BII)I", Jdk(21).From(10) | Jdk(25), ROUTINE, CALL) \
  V(kCompressUtf16Partly, "compress", "([BI[BII)I", Jdk(21).From(10) | Jdk(25), ROUTINE, CALL) \
  \
  CLASS("java/util/Arrays") \
  V(kCopyOfBooleans, "copyOf", "([ZI)[Z", kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfBytes, "copyOf", "([BI)[B", kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfChars, "copyOf", "([CI)[C", kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfShorts, "copyOf", "([SI)[S", kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfInts, "copyOf", "([II)[I", kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfLongs, "copyOf", "([JI)[J", kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfFloats, "copyOf", "([FI)[F", kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfDoubles, "copyOf", "([DI)[D", kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfReferences, "copyOf", "([Ljava/lang/Object;I)[Ljava/lang/Object;", \
    kEveryJdk, OWN, NODES(CopyOf)) \
  V(kCopyOfAsType, "copyOf", "([Ljava/lang/Object;ILjava/lang/Class;)[Ljava/lang/Object;", \
    kEveryJdk, ROUTINE, NODES(CopyOfAsType)) \
  V(kCopyOfRangeAsType, "copyOfRange", \
    "([Ljava/lang/Object;IILjava/lang/Class;)[Ljava/lang/Object;", kEveryJdk, ROUTINE, CALL) \
  V(kFillBooleans, "fill", "([ZZ)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillBytes, "fill", "([BB)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillChars, "fill", "([CC)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillShorts, "fill", "([SS)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillInts, "fill", "([II)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillLongs, "fill", "([JJ)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillByteRange, "fill", "([BIIB)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillCharRange, "fill", "([CIIC)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillIntRange, "fill", "([IIII)V", kEveryJdk, ROUTINE, CALL) \
  V(kFillLongRange, "fill", "([JIIJ)V", kEveryJdk, ROUTINE, CALL) \
  V(kEqualBytes, "equals", "([B[B)Z", kEveryJdk, ROUTINE, CALL) \
  V(kEqualChars, "equals", "([C[C)Z", kEveryJdk, ROUTINE, CALL) \
  V(kEqualInts, "equals", "([I[I)Z", kEveryJdk, ROUTINE, CALL) \
  V(kHashBytes, "hashCode", "([B)I", kEveryJdk, ROUTINE, CALL) \
  V(kHashChars, "hashCode", "([C)I", kEveryJdk, ROUTINE, CALL) \
  V(kHashInts, "hashCode", "([I)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/util/DualPivotQuicksort") \
  V(kSortInts, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[IIII)V", \
    kEveryJdk, ROUTINE, CALL) \
  V(kSortLongs, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[JIII)V", \
    kEveryJdk, ROUTINE, CALL) \
  V(kSortFloats, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[FIII)V", \
    kEveryJdk, ROUTINE, CALL) \
  V(kSortDoubles, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[DIII)V", \
    kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("jdk/internal/util/ArraysSupport") \
  V(kVectorizedMismatch, "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", \
    kEveryJdk, ROUTINE, CALL) \
  V(kVectorizedHash, "vectorizedHashCode", "(Ljava/lang/Object;IIII)I", kSince21, ROUTINE, CALL) \
  \
  CLASS("java/util/Base64$Encoder") \
  V(kBase64Encode, "encodeBlock", "([BII[BIZ)V", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/util/Base64$Decoder") \
  V(kBase64Decode, "decodeBlock", "([BII[BIZZ)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/util/zip/CRC32") \
  V(kCrc32OfByte, "update", "(II)I", kEveryJdk, ROUTINE, CALL) \
  V(kCrc32OfArray, "updateBytes0", "(I[BII)I", kEveryJdk, ROUTINE, CALL) \
  V(kCrc32OfMemory, "updateByteBuffer0", "(IJII)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/util/zip/CRC32C") \
  V(kCrc32cOfArray, "updateBytes", "(I[BII)I", kEveryJdk, ROUTINE, CALL) \
  V(kCrc32cOfMemory, "updateDirectByteBuffer", "(IJII)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/util/zip/Adler32") \
  V(kAdlerOfByte, "update", "(II)I", kEveryJdk, ROUTINE, CALL) \
  V(kAdlerOfArray, "updateBytes", "(I[BII)I", kEveryJdk, ROUTINE, CALL) \
  V(kAdlerOfMemory, "updateByteBuffer", "(IJII)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("java/math/BigInteger") \
  V(kMultiplyToLength, "implMultiplyToLen", "([II[II[I)[I", kBefore25, ROUTINE, CALL) \
  /* It no longer makes an array for the result. */ \
  V(kMultiplyInto, "implMultiplyToLen", "([II[II[I)[I", Jdk(25), ROUTINE, CALL) \
  V(kSquareToLength, "implSquareToLen", "([II[II)[I", kEveryJdk, ROUTINE, CALL) \
  V(kMultiplyAdd, "implMulAdd", "([I[IIII)I", kEveryJdk, ROUTINE, CALL) \
  V(kShiftWordsLeft, "shiftLeftImplWorker", "([I[IIII)V", kEveryJdk, ROUTINE, CALL) \
  V(kShiftWordsRight, "shiftRightImplWorker", "([I[IIII)V", kEveryJdk, ROUTINE, CALL) \
  V(kMontgomeryMultiply, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", kEveryJdk, ROUTINE, CALL) \
  V(kMontgomerySquare, "implMontgomerySquare", "([I[IIJ[I)[I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/AESCrypt") \
  V(kAesEncrypt, "implEncryptBlock", "([BI[BI)V", kEveryJdk, ROUTINE, CALL) \
  V(kAesDecrypt, "implDecryptBlock", "([BI[BI)V", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/ElectronicCodeBook") \
  V(kEncryptBlocks, "implECBEncrypt", "([BII[BI)I", kEveryJdk, ROUTINE, CALL) \
  V(kDecryptBlocks, "implECBDecrypt", "([BII[BI)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/CounterMode") \
  V(kCounterMode, "implCrypt", "([BII[BI)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/CipherBlockChaining") \
  V(kEncryptChain, "implEncrypt", "([BII[BI)I", kEveryJdk, ROUTINE, CALL) \
  V(kDecryptChain, "implDecrypt", "([BII[BI)I", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/GHASH") \
  V(kGhash, "processBlocks", "([BII[J[J)V", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/ChaCha20Cipher") \
  V(kChaChaBlocks, "implChaCha20Block", "([I[B)I", kSince21, ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/Poly1305") \
  V(kPoly1305Blocks, "processMultipleBlocks", "([BII[J[J)V", kSince21, ROUTINE, CALL) \
  \
  CLASS("sun/security/provider/MD5") \
  V(kMd5, "implCompress0", "([BI)V", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("sun/security/provider/SHA") \
  V(kSha1, "implCompress0", "([BI)V", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("sun/security/provider/SHA2") \
  V(kSha256, "implCompress0", "([BI)V", kEveryJdk, ROUTINE, CALL) \
  \
  CLASS("sun/security/provider/SHA5") \
  V(kSha512, "implCompress0", "([BI)V", kEveryJdk, ROUTINE, CALL)

// Unsafe's methods for one type. Each takes an object or null, an offset, and then `rest`.
#define SIPHON_UNSAFE(V, id, name, rest, entry, nodes) \
  V(id, name, "(Ljava/lang/Object;J" rest, kEveryJdk, entry, NODES(nodes))

#define SIPHON_UNSAFE_ACCESSORS(V, Type, T) \
  SIPHON_UNSAFE(V, kGet##Type, "get" #Type, ")" T, STUB(UnsafeGet(k##Type)), UnsafeGet) \
  SIPHON_UNSAFE(V, kPut##Type, "put" #Type, T ")V", STUB(UnsafePut(k##Type)), UnsafePut) \
  SIPHON_UNSAFE(V, kGet##Type##Volatile, "get" #Type "Volatile", ")" T, \
                STUB(UnsafeGet(k##Type)), UnsafeGetVolatile) \
  SIPHON_UNSAFE(V, kPut##Type##Volatile, "put" #Type "Volatile", T ")V", \
                STUB(UnsafePutVolatile(k##Type)), UnsafePutVolatile) \
  SIPHON_UNSAFE(V, kPut##Type##Release, "put" #Type "Release", T ")V", OWN, UnsafePutOrdered) \
  SIPHON_UNSAFE(V, kPut##Type##Opaque, "put" #Type "Opaque", T ")V", OWN, UnsafePutOrdered)

#define SIPHON_UNSAFE_EXCHANGES(V, Type, T) \
  SIPHON_UNSAFE(V, kCompareAndSet##Type, "compareAndSet" #Type, T T ")Z", \
                STUB(UnsafeCompareAndSet(k##Type)), UnsafeCompareAndSet) \
  SIPHON_UNSAFE(V, kCompareAndExchange##Type, "compareAndExchange" #Type, T T ")" T, \
                STUB(UnsafeCompareAndExchange(k##Type)), UnsafeCompareAndExchange) \
  SIPHON_UNSAFE(V, kGetAndSet##Type, "getAndSet" #Type, T ")" T, OWN, UnsafeGetAndSet)

#define SIPHON_UNSAFE_UNALIGNED(V, Type, T) \
  SIPHON_UNSAFE(V, kGet##Type##Unaligned, "get" #Type "Unaligned", ")" T, OWN, UnsafeGet) \
  SIPHON_UNSAFE(V, kPut##Type##Unaligned, "put" #Type "Unaligned", T ")V", OWN, UnsafePut)
// clang-format on

// For an expansion that goes by the ids alone.
#define SIPHON_ANY_CLASS(name)
