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
  V(kInvokeBasic, "invokeBasic", "", Jdk(17), STUB(InvokeBasic()), NODES(CallThroughHandle)) \
  V(kLinkToStatic, "linkToStatic", "", Jdk(17), STUB(LinkToStatic()), NODES(CallThroughHandle)) \
  V(kLinkToSpecial, "linkToSpecial", "", Jdk(17), STUB(LinkToSpecial()), NODES(CallThroughHandle)) \
  V(kLinkToVirtual, "linkToVirtual", "", \
    Jdk(17), STUB(LinkToSelected()), NODES(CallThroughHandle)) \
  V(kLinkToInterface, "linkToInterface", "", \
    Jdk(17), STUB(LinkToSelected()), NODES(CallThroughHandle)) \
  \
  CLASS("java/lang/invoke/MethodHandleImpl") \
  V(kProfileBoolean, "profileBoolean", "(Z[I)Z", Jdk(17), OWN, NODES(FirstArgument)) \
  V(kIsCompileConstant, "isCompileConstant", "(Ljava/lang/Object;)Z", \
    Jdk(17), OWN, NODES(IsConstant)) \
  \
  CLASS("java/lang/Object") \
  /* The interpreter and the baseline compiler know it by its id, and register finalizers. */ \
  V(kObjectInit, "<init>", "()V", Jdk(17), OWN, NODES(ObjectInit)) \
  V(kGetClass, "getClass", "()Ljava/lang/Class;", Jdk(17), STUB(GetClass()), NODES(GetClass)) \
  V(kHashCode, "hashCode", "()I", Jdk(17), STUB(IdentityHash()), NODES(IdentityHash)) \
  V(kClone, "clone", "()Ljava/lang/Object;", Jdk(17), OWN, NODES(Clone)) \
  \
  CLASS("java/lang/System") \
  V(kIdentityHashCode, "identityHashCode", "(Ljava/lang/Object;)I", \
    Jdk(17), STUB(IdentityHash()), NODES(IdentityHash)) \
  V(kArrayCopy, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", \
    Jdk(17), STUB(ArrayCopy()), NODES(ArrayCopy)) \
  \
  CLASS("java/lang/Thread") \
  V(kCurrentThread, "currentThread", "()Ljava/lang/Thread;", \
    Jdk(17), STUB(CurrentThread()), NODES(CurrentThread)) \
  V(kOnSpinWait, "onSpinWait", "()V", Jdk(17), OWN, NODES(SpinWait)) \
  \
  CLASS("java/lang/Class") \
  V(kIsInstance, "isInstance", "(Ljava/lang/Object;)Z", \
    Jdk(17), STUB(IsInstance()), NODES(IsInstance)) \
  V(kIsAssignableFrom, "isAssignableFrom", "(Ljava/lang/Class;)Z", \
    Jdk(17), OWN, NODES(IsAssignableFrom)) \
  V(kIsArray, "isArray", "()Z", Jdk(17), STUB(IsArray()), NODES(IsArray)) \
  V(kIsPrimitive, "isPrimitive", "()Z", Jdk(17), STUB(IsPrimitive()), NODES(IsPrimitive)) \
  V(kIsInterface, "isInterface", "()Z", Jdk(17), STUB(IsInterface()), NODES(IsInterface)) \
  V(kGetModifiers, "getModifiers", "()I", Jdk(17), OWN, NODES(Modifiers)) \
  V(kCast, "cast", "(Ljava/lang/Object;)Ljava/lang/Object;", Jdk(17), OWN, NODES(Cast)) \
  \
  CLASS("java/lang/reflect/Array") \
  V(kReflectNewArray, "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", \
    Jdk(17), OWN, NODES(NewArray)) \
  V(kReflectArrayLength, "getLength", "(Ljava/lang/Object;)I", Jdk(17), OWN, NODES(ArrayLength)) \
  \
  CLASS("java/lang/reflect/Method") \
  /* Nothing replaces it, but the search for a caller skips its frames. */ \
  V(kReflectInvoke, "invoke", "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;", \
    Jdk(17), OWN, CALL) \
  \
  CLASS("jdk/internal/reflect/Reflection") \
  V(kGetCallerClass, "getCallerClass", "()Ljava/lang/Class;", Jdk(17), OWN, NODES(CallerClass)) \
  V(kGetClassAccessFlags, "getClassAccessFlags", "(Ljava/lang/Class;)I", \
    Jdk(17), OWN, NODES(ClassAccessFlags)) \
  \
  CLASS("java/lang/ref/Reference") \
  V(kReferenceRefersTo, "refersTo0", "(Ljava/lang/Object;)Z", \
    Jdk(17), STUB(RefersTo()), NODES(RefersTo)) \
  V(kReachabilityFence, "reachabilityFence", "(Ljava/lang/Object;)V", \
    Jdk(17), OWN, NODES(ReachabilityFence)) \
  \
  CLASS("jdk/internal/util/Preconditions") \
  V(kCheckIndex, "checkIndex", "(IILjava/util/function/BiFunction;)I", \
    Jdk(17), OWN, NODES(CheckIndex)) \
  \
  CLASS("jdk/internal/misc/Unsafe") \
  V(kAllocateInstance, "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", \
    Jdk(17), OWN, NODES(AllocateInstance)) \
  V(kLoadFence, "loadFence", "()V", Jdk(17), STUB(Return(1)), NODES(CompilerFence)) \
  V(kStoreFence, "storeFence", "()V", Jdk(17), STUB(Return(1)), NODES(CompilerFence)) \
  V(kFullFence, "fullFence", "()V", Jdk(17), STUB(FullFence()), NODES(FullFence)) \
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
    Jdk(17), OWN, NODES(UnsafeGetAndAdd)) \
  V(kGetAndAddLong, "getAndAddLong", "(Ljava/lang/Object;JJ)J", \
    Jdk(17), OWN, NODES(UnsafeGetAndAdd)) \
  \
  CLASS("java/lang/Float") \
  V(kFloatToRawIntBits, "floatToRawIntBits", "(F)I", Jdk(17), STUB(SameBits(1)), NODES(SameBits)) \
  V(kIntBitsToFloat, "intBitsToFloat", "(I)F", Jdk(17), STUB(SameBits(1)), NODES(SameBits)) \
  \
  CLASS("java/lang/Double") \
  V(kDoubleToRawLongBits, "doubleToRawLongBits", "(D)J", \
    Jdk(17), STUB(SameBits(2)), NODES(SameBits)) \
  V(kLongBitsToDouble, "longBitsToDouble", "(J)D", Jdk(17), STUB(SameBits(2)), NODES(SameBits)) \
  \
  CLASS("java/lang/Character") \
  V(kCharacterValueOf, "valueOf", "(C)Ljava/lang/Character;", Jdk(17), OWN, NODES(Box)) \
  \
  CLASS("java/lang/Short") \
  V(kShortValueOf, "valueOf", "(S)Ljava/lang/Short;", Jdk(17), OWN, NODES(Box)) \
  \
  CLASS("java/lang/Integer") \
  V(kIntegerValueOf, "valueOf", "(I)Ljava/lang/Integer;", Jdk(17), OWN, NODES(Box)) \
  V(kIntegerBitCount, "bitCount", "(I)I", Jdk(17), OWN, NODES(BitCount)) \
  V(kIntegerLeadingZeros, "numberOfLeadingZeros", "(I)I", Jdk(17), OWN, NODES(LeadingZeros)) \
  V(kIntegerTrailingZeros, "numberOfTrailingZeros", "(I)I", Jdk(17), OWN, NODES(TrailingZeros)) \
  V(kIntegerReverseBytes, "reverseBytes", "(I)I", Jdk(17), OWN, NODES(ReverseBytes)) \
  \
  CLASS("java/lang/Long") \
  V(kLongValueOf, "valueOf", "(J)Ljava/lang/Long;", Jdk(17), OWN, NODES(Box)) \
  V(kLongBitCount, "bitCount", "(J)I", Jdk(17), OWN, NODES(BitCount)) \
  V(kLongLeadingZeros, "numberOfLeadingZeros", "(J)I", Jdk(17), OWN, NODES(LeadingZeros)) \
  V(kLongTrailingZeros, "numberOfTrailingZeros", "(J)I", Jdk(17), OWN, NODES(TrailingZeros)) \
  V(kLongReverseBytes, "reverseBytes", "(J)J", Jdk(17), OWN, NODES(ReverseBytes)) \
  \
  CLASS("java/lang/StrictMath") \
  V(kStrictSqrt, "sqrt", "(D)D", Jdk(17), STUB(Sqrt()), NODES(Sqrt)) \
  V(kStrictMinInt, "min", "(II)I", Jdk(17), OWN, NODES(Min)) \
  V(kStrictMinFloat, "min", "(FF)F", Jdk(17), OWN, NODES(Min)) \
  V(kStrictMinDouble, "min", "(DD)D", Jdk(17), OWN, NODES(Min)) \
  V(kStrictMaxInt, "max", "(II)I", Jdk(17), OWN, NODES(Max)) \
  V(kStrictMaxFloat, "max", "(FF)F", Jdk(17), OWN, NODES(Max)) \
  V(kStrictMaxDouble, "max", "(DD)D", Jdk(17), OWN, NODES(Max)) \
  \
  CLASS("java/lang/Math") \
  V(kSqrt, "sqrt", "(D)D", Jdk(17), OWN, NODES(Sqrt)) \
  V(kMinInt, "min", "(II)I", Jdk(17), OWN, NODES(Min)) \
  V(kMinFloat, "min", "(FF)F", Jdk(17), OWN, NODES(Min)) \
  V(kMinDouble, "min", "(DD)D", Jdk(17), OWN, NODES(Min)) \
  V(kMaxInt, "max", "(II)I", Jdk(17), OWN, NODES(Max)) \
  V(kMaxFloat, "max", "(FF)F", Jdk(17), OWN, NODES(Max)) \
  V(kMaxDouble, "max", "(DD)D", Jdk(17), OWN, NODES(Max)) \
  V(kAbsInt, "abs", "(I)I", Jdk(17), OWN, NODES(Abs)) \
  V(kAbsLong, "abs", "(J)J", Jdk(17), OWN, NODES(Abs)) \
  V(kAbsFloat, "abs", "(F)F", Jdk(17), OWN, NODES(Abs)) \
  V(kAbsDouble, "abs", "(D)D", Jdk(17), OWN, NODES(Abs)) \
  V(kMultiplyExact, "multiplyExact", "(JJ)J", Jdk(17), OWN, NODES(MultiplyExact)) \
  V(kMultiplyHigh, "multiplyHigh", "(JJ)J", Jdk(17), ROUTINE, NODES(MultiplyHigh)) \
  V(kFloor, "floor", "(D)D", Jdk(17), ROUTINE, NODES(Floor)) \
  V(kCeil, "ceil", "(D)D", Jdk(17), ROUTINE, NODES(Ceil)) \
  V(kRint, "rint", "(D)D", Jdk(17), ROUTINE, NODES(Rint)) \
  V(kFmaFloat, "fma", "(FFF)F", Jdk(17), ROUTINE, NODES(MultiplyAdd)) \
  V(kFmaDouble, "fma", "(DDD)D", Jdk(17), ROUTINE, NODES(MultiplyAdd)) \
  V(kPow, "pow", "(DD)D", Jdk(17), ROUTINE, NODES(Square)) \
  V(kSin, "sin", "(D)D", Jdk(17), ROUTINE, CALL) \
  V(kCos, "cos", "(D)D", Jdk(17), ROUTINE, CALL) \
  V(kTan, "tan", "(D)D", Jdk(17), ROUTINE, CALL) \
  V(kLog, "log", "(D)D", Jdk(17), ROUTINE, CALL) \
  V(kExp, "exp", "(D)D", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/lang/StringCoding") \
  V(kHasNegatives, "hasNegatives", "([BII)Z", Jdk(17), ROUTINE, CALL) \
  V(kEncodeUtf16AsIso, "implEncodeISOArray", "([BI[BII)I", Jdk(17), ROUTINE, CALL) \
  V(kEncodeCharsAsAscii, "implEncodeAsciiArray", "([CI[BII)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("sun/nio/cs/ISO_8859_1$Encoder") \
  V(kEncodeCharsAsIso, "implEncodeISOArray", "([CI[BII)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/lang/StringLatin1") \
  V(kLatin1Equals, "equals", "([B[B)Z", Jdk(17), ROUTINE, NODES(StringEquals)) \
  V(kLatin1Compare, "compareTo", "([B[B)I", Jdk(17), ROUTINE, CALL) \
  V(kLatin1Hash, "hashCode", "([B)I", Jdk(17), ROUTINE, CALL) \
  V(kLatin1IndexOfChar, "indexOfChar", "([BIII)I", Jdk(17), ROUTINE, CALL) \
  V(kLatin1IndexOf, "indexOf", "([BI[BII)I", Jdk(17), ROUTINE, CALL) \
  V(kInflateToChars, "inflate", "([BI[CII)V", Jdk(17), ROUTINE, CALL) \
  V(kInflateToUtf16, "inflate", "([BI[BII)V", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/lang/StringUTF16") \
  V(kUtf16Compare, "compareTo", "([B[B)I", Jdk(17), ROUTINE, CALL) \
  V(kUtf16Hash, "hashCode", "([B)I", Jdk(17), ROUTINE, CALL) \
  V(kUtf16IndexOfChar, "indexOfChar", "([BIII)I", Jdk(17), ROUTINE, CALL) \
  V(kUtf16IndexOf, "indexOfUnsafe", "([BI[BII)I", Jdk(17), ROUTINE, CALL) \
  V(kUtf16IndexOfLatin1, "indexOfLatin1Unsafe", "([BI[BII)I", Jdk(17), ROUTINE, CALL) \
  V(kUtf16GetChars, "getChars", "([BII[CI)V", Jdk(17), ROUTINE, CALL) \
  V(kUtf16PutChars, "putChars", "([BI[CII)V", Jdk(17), ROUTINE, CALL) \
  /* At a character beyond Latin-1 these give 0, where later libraries give its index. */ \
  V(kCompressChars, "compress", "([CI[BII)I", Jdk(17).Through(21), ROUTINE, CALL) \
  V(kCompressUtf16, "compress", "([BI[BII)I", Jdk(17).Through(21), ROUTINE, CALL) \
  \
  CLASS("java/util/Arrays") \
  V(kCopyOfBooleans, "copyOf", "([ZI)[Z", Jdk(17), OWN, NODES(CopyOf)) \
  V(kCopyOfBytes, "copyOf", "([BI)[B", Jdk(17), OWN, NODES(CopyOf)) \
  V(kCopyOfChars, "copyOf", "([CI)[C", Jdk(17), OWN, NODES(CopyOf)) \
  V(kCopyOfShorts, "copyOf", "([SI)[S", Jdk(17), OWN, NODES(CopyOf)) \
  V(kCopyOfInts, "copyOf", "([II)[I", Jdk(17), OWN, NODES(CopyOf)) \
  V(kCopyOfLongs, "copyOf", "([JI)[J", Jdk(17), OWN, NODES(CopyOf)) \
  V(kCopyOfFloats, "copyOf", "([FI)[F", Jdk(17), OWN, NODES(CopyOf)) \
  V(kCopyOfDoubles, "copyOf", "([DI)[D", Jdk(17), OWN, NODES(CopyOf)) \
  V(kCopyOfReferences, "copyOf", "([Ljava/lang/Object;I)[Ljava/lang/Object;", \
    Jdk(17), OWN, NODES(CopyOf)) \
  V(kFillBooleans, "fill", "([ZZ)V", Jdk(17), ROUTINE, CALL) \
  V(kFillBytes, "fill", "([BB)V", Jdk(17), ROUTINE, CALL) \
  V(kFillChars, "fill", "([CC)V", Jdk(17), ROUTINE, CALL) \
  V(kFillShorts, "fill", "([SS)V", Jdk(17), ROUTINE, CALL) \
  V(kFillInts, "fill", "([II)V", Jdk(17), ROUTINE, CALL) \
  V(kFillLongs, "fill", "([JJ)V", Jdk(17), ROUTINE, CALL) \
  V(kFillByteRange, "fill", "([BIIB)V", Jdk(17), ROUTINE, CALL) \
  V(kFillCharRange, "fill", "([CIIC)V", Jdk(17), ROUTINE, CALL) \
  V(kFillIntRange, "fill", "([IIII)V", Jdk(17), ROUTINE, CALL) \
  V(kFillLongRange, "fill", "([JIIJ)V", Jdk(17), ROUTINE, CALL) \
  V(kEqualBytes, "equals", "([B[B)Z", Jdk(17), ROUTINE, CALL) \
  V(kEqualChars, "equals", "([C[C)Z", Jdk(17), ROUTINE, CALL) \
  V(kEqualInts, "equals", "([I[I)Z", Jdk(17), ROUTINE, CALL) \
  V(kHashBytes, "hashCode", "([B)I", Jdk(17), ROUTINE, CALL) \
  V(kHashChars, "hashCode", "([C)I", Jdk(17), ROUTINE, CALL) \
  V(kHashInts, "hashCode", "([I)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("jdk/internal/util/ArraysSupport") \
  V(kVectorizedMismatch, "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", \
    Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/util/Base64$Encoder") \
  V(kBase64Encode, "encodeBlock", "([BII[BIZ)V", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/util/Base64$Decoder") \
  V(kBase64Decode, "decodeBlock", "([BII[BIZZ)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/util/zip/CRC32") \
  V(kCrc32OfByte, "update", "(II)I", Jdk(17), ROUTINE, CALL) \
  V(kCrc32OfArray, "updateBytes0", "(I[BII)I", Jdk(17), ROUTINE, CALL) \
  V(kCrc32OfMemory, "updateByteBuffer0", "(IJII)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/util/zip/CRC32C") \
  V(kCrc32cOfArray, "updateBytes", "(I[BII)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/util/zip/Adler32") \
  V(kAdlerOfByte, "update", "(II)I", Jdk(17), ROUTINE, CALL) \
  V(kAdlerOfArray, "updateBytes", "(I[BII)I", Jdk(17), ROUTINE, CALL) \
  V(kAdlerOfMemory, "updateByteBuffer", "(IJII)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("java/math/BigInteger") \
  V(kMultiplyToLength, "implMultiplyToLen", "([II[II[I)[I", Jdk(17), ROUTINE, CALL) \
  V(kSquareToLength, "implSquareToLen", "([II[II)[I", Jdk(17), ROUTINE, CALL) \
  V(kMultiplyAdd, "implMulAdd", "([I[IIII)I", Jdk(17), ROUTINE, CALL) \
  V(kMontgomeryMultiply, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", Jdk(17), ROUTINE, CALL) \
  V(kMontgomerySquare, "implMontgomerySquare", "([I[IIJ[I)[I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/AESCrypt") \
  V(kAesEncrypt, "implEncryptBlock", "([BI[BI)V", Jdk(17), ROUTINE, CALL) \
  V(kAesDecrypt, "implDecryptBlock", "([BI[BI)V", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/CounterMode") \
  V(kCounterMode, "implCrypt", "([BII[BI)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/CipherBlockChaining") \
  V(kEncryptChain, "implEncrypt", "([BII[BI)I", Jdk(17), ROUTINE, CALL) \
  V(kDecryptChain, "implDecrypt", "([BII[BI)I", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("com/sun/crypto/provider/GHASH") \
  V(kGhash, "processBlocks", "([BII[J[J)V", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("sun/security/provider/MD5") \
  V(kMd5, "implCompress0", "([BI)V", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("sun/security/provider/SHA") \
  V(kSha1, "implCompress0", "([BI)V", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("sun/security/provider/SHA2") \
  V(kSha256, "implCompress0", "([BI)V", Jdk(17), ROUTINE, CALL) \
  \
  CLASS("sun/security/provider/SHA5") \
  V(kSha512, "implCompress0", "([BI)V", Jdk(17), ROUTINE, CALL)

// Unsafe's methods for one type. Each takes an object or null, an offset, and then `rest`.
#define SIPHON_UNSAFE(V, id, name, rest, entry, nodes) \
  V(id, name, "(Ljava/lang/Object;J" rest, Jdk(17), entry, NODES(nodes))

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
