// What an image may hold of the library of JDK 17. image_rules.h says what the verdicts mean.
#include "snapshot/boot/image_rules.h"

namespace siphon {
namespace {

using enum Safety;

constexpr ReadRule kProperties[] = {
    // Module options.
    {"jdk.module.addexports.*", "jdk/internal/module/ModuleBootstrap", kBakedModules},
    {"jdk.module.addmods.*", "jdk/internal/module/ModuleBootstrap", kBakedModules},
    {"jdk.module.addopens.*", "jdk/internal/module/ModuleBootstrap", kBakedModules},
    {"jdk.module.addreads.*", "jdk/internal/module/ModuleBootstrap", kBakedModules},
    {"jdk.module.enable.native.access.*", "jdk/internal/module/ModuleBootstrap", kBakedModules},
    {"jdk.module.limitmods", "jdk/internal/module/ModuleBootstrap", kBakedModules},
    {"jdk.module.main", "jdk/internal/module/ModuleBootstrap", kBakedModules},
    {"jdk.module.boot.usePerfData", "jdk/internal/module/ModuleBootstrap", kBareIfGiven},
    {"jdk.module.patch.*", "jdk/internal/module/ModuleBootstrap", kBareIfGiven},
    {"jdk.module.path", "jdk/internal/module/ModuleBootstrap", kBareIfGiven},
    {"jdk.module.showModuleResolution", "jdk/internal/module/ModuleBootstrap", kBareIfGiven},
    {"jdk.module.upgrade.path", "jdk/internal/module/ModuleBootstrap", kBareIfGiven},
    {"jdk.module.validation", "jdk/internal/module/ModuleBootstrap", kBareIfGiven},

    // Others that HotSpot reads before `main`.
    {"file.separator", "java/io/UnixFileSystem", kBareIfGiven},
    {"java.lang.Integer.IntegerCache.high", "java/lang/Integer", kBakedSwitch},
    {"java.lang.invoke.*", "java/lang/invoke/MethodHandleStatics", kBareIfGiven},
    {"java.locale.useOldISOCodes", "sun/util/locale/BaseLocale", kBakedSwitch},
    {"java.security.debug", "sun/security/util/Debug", kBareIfGiven},
    {"java.security.auth.debug", "sun/security/util/Debug", kBareIfGiven},
    {"jdk.boot.class.path.append", "jdk/internal/loader/ClassLoaders", kBareIfGiven},
    {"jdk.net.URLClassPath.disableClassPathURLCheck", "jdk/internal/loader/URLClassPath",
     kBakedSwitch},
    {"jdk.net.URLClassPath.disableRestrictedPermissions", "jdk/internal/loader/URLClassPath",
     kBakedSwitch},
    {"jdk.net.URLClassPath.showIgnoredClassPathEntries", "jdk/internal/loader/URLClassPath",
     kBakedSwitch},
    {"jdk.net.allowAmbiguousIPAddressLiterals", "sun/net/util/IPAddressUtil", kBakedSwitch},
    {"jdk.security.filePermCompat", "java/security/ProtectionDomain", kBakedSwitch},
    {"path.separator", "java/io/UnixFileSystem", kBareIfGiven},
    {"sun.io.useCanonCaches", "java/io/FileSystem", kBareIfGiven},  // They hold paths and times.
    {"sun.misc.URLClassPath.debug", "jdk/internal/loader/URLClassPath", kBakedSwitch},
    {"sun.misc.URLClassPath.disableJarChecking", "jdk/internal/loader/URLClassPath", kBakedSwitch},
    // The library sets it, whatever is given.
    {"java.version", "jdk/internal/loader/URLClassPath", kInert},

    // HotSpot reads these later, and so their readers are initialised again. Given with -D, they
    // must also govern the work that an image has done.
    {"jdk.internal.lambda.*", "java/lang/invoke/InnerClassLambdaMetafactory", kBareIfGiven},
    {"jdk.system.module.finder.disableFastPath", "jdk/internal/module/SystemModuleFinders",
     kBareIfGiven},

    {"*", "jdk/internal/util/StaticProperty", kRenewed},
    {"file.encoding", "java/nio/charset/Charset", kRenewed},
    {"java.class.path", "jdk/internal/loader/ClassLoaders", kRenewed},
    {"jdk.disableSerialConstructorChecks", "jdk/internal/reflect/ReflectionFactory", kRenewed},
    {"line.separator", "java/lang/System", kRenewed},
    {"sun.reflect.inflationThreshold", "jdk/internal/reflect/ReflectionFactory", kRenewed},
    {"sun.reflect.noInflation", "jdk/internal/reflect/ReflectionFactory", kRenewed},
    {"sun.stderr.encoding", "java/lang/System", kRenewed},
    {"sun.stdout.encoding", "java/lang/System", kRenewed},
    {"user.*", "java/util/Locale", kRenewed},
};

constexpr ReadRule kCalls[] = {
    {"java/io/FileDescriptor.initIDs", "*", kRepeated},
    {"java/io/FileInputStream.initIDs", "*", kRepeated},
    {"java/io/FileOutputStream.initIDs", "*", kRepeated},
    {"java/io/UnixFileSystem.initIDs", "*", kRepeated},
    {"java/lang/Class.registerNatives", "*", kRepeated},
    {"java/lang/ClassLoader.registerNatives", "*", kRepeated},
    {"java/lang/System.registerNatives", "*", kRepeated},
    {"java/lang/Thread.registerNatives", "*", kRepeated},

    // The clock, the processors and the memory.
    {"java/lang/Runtime.availableProcessors", "java/util/concurrent/ConcurrentHashMap", kRenewed},
    {"java/lang/Runtime.maxMemory", "jdk/internal/misc/VM", kRenewed},
    {"java/lang/System.nanoTime", "java/lang/ref/ReferenceQueue", kNotKept},  // For a time-out.
    {"java/lang/System.nanoTime", "java/util/ImmutableCollections", kRenewed},

    // The user, the locale, the folders and the options.
    {"java/io/UnixFileSystem.canonicalize0", "java/io/UnixFileSystem",
     kRenewed},  // The class path.
    {"java/nio/charset/Charset.defaultCharset", "java/io/OutputStreamWriter", kRenewed},
    {"java/util/Locale.getDefault", "sun/net/util/URLUtil", kInert},  // For "jrt" in lower case.
    {"jdk/internal/util/StaticProperty.javaHome", "java/io/UnixFileSystem", kRenewed},
    {"jdk/internal/util/StaticProperty.javaHome", "java/lang/System", kNotKept},
    {"jdk/internal/util/StaticProperty.javaHome", "jdk/internal/loader/BootLoader", kRenewed},
    {"jdk/internal/util/StaticProperty.userDir", "java/io/UnixFileSystem", kRenewed},
    {"jdk/internal/util/SystemProps$Raw.*", "jdk/internal/util/SystemProps", kRenewed},

    // Standard streams, signals and threads.
    {"java/io/FileDescriptor.getAppend", "java/io/FileDescriptor", kRenewed},
    {"java/io/FileDescriptor.getHandle", "java/io/FileDescriptor", kInert},  // Always -1 here.
    {"java/lang/System.setErr0", "java/lang/System", kRenewed},
    {"java/lang/System.setIn0", "java/lang/System", kRenewed},
    {"java/lang/System.setOut0", "java/lang/System", kRenewed},
    {"java/lang/Thread.start0", "java/lang/Thread", kRenewed},  // By kThreads.
    {"jdk/internal/misc/Signal.handle0", "jdk/internal/misc/Signal", kRenewed},

    // Assertions of the library mean a bare image, and identity hashes follow a fixed sequence.
    {"java/lang/Class.*", "*", kInert},
    {"java/lang/ClassLoader.defineClass*", "*", kInert},
    {"java/lang/ClassLoader.findBootstrapClass", "*", kInert},
    {"java/lang/ClassLoader.findLoadedClass0", "*", kInert},
    {"java/lang/Double.*", "*", kInert},
    {"java/lang/Float.*", "*", kInert},
    {"java/lang/Module.*", "*", kInert},
    {"java/lang/Object.*", "*", kInert},
    {"java/lang/StrictMath.*", "*", kInert},
    {"java/lang/String.intern", "*", kInert},
    {"java/lang/StringUTF16.isBigEndian", "*", kInert},
    {"java/lang/System.arraycopy", "*", kInert},
    {"java/lang/System.identityHashCode", "*", kInert},
    {"java/lang/Thread.currentThread", "*", kInert},
    {"java/lang/Thread.holdsLock", "*", kInert},
    {"java/lang/Thread.setPriority0", "*", kInert},
    {"java/lang/Throwable.fillInStackTrace", "*", kInert},
    {"java/lang/invoke/*", "*", kInert},
    {"java/lang/ref/*", "*", kInert},
    {"java/lang/reflect/Array.*", "*", kInert},
    {"java/security/AccessController.*", "*", kInert},
    {"java/util/concurrent/atomic/AtomicLong.VMSupportsCS8", "*", kInert},
    {"jdk/internal/loader/BootLoader.setBootLoaderUnnamedModule0", "*", kInert},
    {"jdk/internal/misc/CDS.*", "*", kInert},
    {"jdk/internal/misc/ScopedMemoryAccess.registerNatives", "*", kInert},
    {"jdk/internal/misc/Signal.findSignal0", "*", kInert},
    {"jdk/internal/misc/Unsafe.allocateInstance", "*", kInert},
    {"jdk/internal/misc/Unsafe.array*", "*", kInert},
    {"jdk/internal/misc/Unsafe.compareAnd*", "*", kInert},
    {"jdk/internal/misc/Unsafe.ensureClassInitialized0", "*", kInert},
    {"jdk/internal/misc/Unsafe.fullFence", "*", kInert},
    {"jdk/internal/misc/Unsafe.getInt*", "*", kInert},
    {"jdk/internal/misc/Unsafe.getLong*", "*", kInert},
    {"jdk/internal/misc/Unsafe.getReference*", "*", kInert},
    {"jdk/internal/misc/Unsafe.loadFence", "*", kInert},
    {"jdk/internal/misc/Unsafe.objectFieldOffset*", "*", kInert},
    {"jdk/internal/misc/Unsafe.put*", "*", kInert},
    {"jdk/internal/misc/Unsafe.registerNatives", "*", kInert},
    {"jdk/internal/misc/Unsafe.shouldBeInitialized0", "*", kInert},
    {"jdk/internal/misc/Unsafe.staticField*", "*", kInert},
    {"jdk/internal/misc/Unsafe.storeFence", "*", kInert},
    {"jdk/internal/misc/VM.initialize", "*", kInert},
    {"jdk/internal/reflect/*", "*", kInert},
};

constexpr char kAccessors[][56] = {
    "java/lang/System.lineSeparator",
    "java/nio/charset/Charset.defaultCharset",
    "java/util/Locale.getDefault",
    "jdk/internal/misc/VM.getSavedProperties",
    "jdk/internal/misc/VM.isDirectMemoryPageAligned",
    "jdk/internal/misc/VM.maxDirectMemory",
    "jdk/internal/util/StaticProperty.*",
};

constexpr char kGoBetweens[][56] = {
    "java/lang/Boolean.getBoolean",
    "java/lang/Integer.getInteger",
    "java/lang/Long.getLong",
    "java/lang/String.toLowerCase",
    "java/lang/String.toUpperCase",
    "java/lang/System.clearProperty",
    "java/lang/System.getProperty",
    "java/lang/System.setProperty",
    "java/security/AccessController.*",
    "java/util/Properties.*",
    "sun/security/action/*",
};

constexpr ClassSafety kPlain = ClassSafety::kPlainData;
constexpr ClassSafety kPatched = ClassSafety::kRenewed;
constexpr ClassSafety kAgain = ClassSafety::kInitializedAgain;

constexpr ClassRule kClasses[] = {
    {"java/lang/invoke/InnerClassLambdaMetafactory", kAgain},
    {"jdk/internal/module/SystemModuleFinders", kAgain},
    {"jdk/internal/util/StaticProperty", kAgain},

    {"java/io/File", kPatched},
    {"java/io/FileDescriptor", kPatched},
    {"java/lang/System", kPatched},
    {"java/lang/Terminator", kPatched},
    {"java/nio/charset/Charset", kPatched},
    {"java/util/ImmutableCollections", kPatched},
    {"java/util/Locale", kPatched},
    {"java/util/concurrent/ConcurrentHashMap", kPatched},
    {"jdk/internal/loader/BootLoader", kPatched},
    {"jdk/internal/loader/ClassLoaders", kPatched},
    {"jdk/internal/misc/VM", kPatched},
    {"jdk/internal/reflect/ReflectionFactory", kPatched},

    {"java/io/BufferedInputStream", kPlain},
    {"java/io/BufferedWriter", kPlain},
    {"java/io/FileInputStream", kPlain},
    {"java/io/FileOutputStream", kPlain},
    {"java/io/FileSystem", kPlain},
    {"java/io/UnixFileSystem", kPlain},
    {"java/lang/AbstractStringBuilder", kPlain},
    {"java/lang/Boolean", kPlain},
    {"java/lang/Byte", kPlain},
    {"java/lang/Character", kPlain},
    {"java/lang/CharacterDataLatin1", kPlain},
    {"java/lang/Class", kPlain},
    {"java/lang/ClassLoader", kPlain},
    {"java/lang/Double", kPlain},
    {"java/lang/Float", kPlain},
    {"java/lang/Integer", kPlain},
    {"java/lang/Long", kPlain},
    {"java/lang/Math", kPlain},
    {"java/lang/Module", kPlain},
    {"java/lang/ModuleLayer", kPlain},
    {"java/lang/Package", kPlain},
    {"java/lang/PublicMethods", kPlain},
    {"java/lang/Runtime", kPlain},
    {"java/lang/Short", kPlain},
    {"java/lang/String", kPlain},
    {"java/lang/StringConcatHelper", kPlain},
    {"java/lang/StringLatin1", kPlain},
    {"java/lang/StringUTF16", kPlain},
    {"java/lang/Thread", kPlain},
    {"java/lang/ThreadLocal", kPlain},
    {"java/lang/Throwable", kPlain},
    {"java/lang/VersionProps", kPlain},
    {"java/lang/Void", kPlain},
    {"java/lang/invoke/*", kPlain},
    {"java/lang/module/*", kPlain},
    {"java/lang/ref/*", kPlain},
    {"java/lang/reflect/AccessibleObject", kPlain},
    {"java/net/URI", kPlain},
    {"java/net/URL", kPlain},
    {"java/nio/Buffer", kPlain},
    {"java/nio/ByteBuffer", kPlain},
    {"java/nio/ByteOrder", kPlain},
    {"java/nio/HeapByteBuffer", kPlain},
    {"java/nio/charset/CharsetEncoder", kPlain},
    {"java/nio/charset/CodingErrorAction", kPlain},
    {"java/security/AccessControlContext", kPlain},
    {"java/security/AccessController", kPlain},
    {"java/security/BasicPermissionCollection", kPlain},
    {"java/security/Permissions", kPlain},
    {"java/security/ProtectionDomain", kPlain},
    {"java/security/SecureClassLoader", kPlain},
    {"java/util/ArrayList", kPlain},
    {"java/util/Arrays", kPlain},
    {"java/util/Collections", kPlain},
    {"java/util/Comparators", kPlain},
    {"java/util/EnumMap", kPlain},
    {"java/util/HashSet", kPlain},
    {"java/util/HexFormat", kPlain},
    {"java/util/Optional", kPlain},
    {"java/util/Properties", kPlain},
    {"java/util/Spliterators", kPlain},
    {"java/util/StringJoiner", kPlain},
    {"java/util/TreeMap", kPlain},
    {"java/util/WeakHashMap", kPlain},
    {"java/util/concurrent/atomic/AtomicBoolean", kPlain},
    {"java/util/concurrent/atomic/AtomicInteger", kPlain},
    {"java/util/concurrent/atomic/AtomicReference", kPlain},
    {"java/util/regex/*", kPlain},
    {"java/util/stream/*", kPlain},
    {"jdk/internal/access/SharedSecrets", kPlain},
    {"jdk/internal/loader/AbstractClassLoaderValue", kPlain},
    {"jdk/internal/loader/ArchivedClassLoaders", kPlain},
    {"jdk/internal/loader/BuiltinClassLoader", kPlain},
    {"jdk/internal/loader/NativeLibraries", kPlain},
    {"jdk/internal/loader/URLClassPath", kPlain},
    {"jdk/internal/math/*", kPlain},
    {"jdk/internal/misc/CDS", kPlain},
    {"jdk/internal/misc/InnocuousThread", kPlain},
    {"jdk/internal/misc/ScopedMemoryAccess", kPlain},
    {"jdk/internal/misc/Signal", kPlain},
    {"jdk/internal/misc/Unsafe", kPlain},
    {"jdk/internal/misc/UnsafeConstants", kPlain},
    {"jdk/internal/module/*", kPlain},
    {"jdk/internal/org/objectweb/asm/*", kPlain},
    {"jdk/internal/ref/*", kPlain},
    {"jdk/internal/reflect/*", kPlain},
    {"jdk/internal/util/ArraysSupport", kPlain},
    {"jdk/internal/util/SystemProps", kPlain},
    {"sun/invoke/util/*", kPlain},
    {"sun/net/util/IPAddressUtil", kPlain},
    {"sun/net/www/ParseUtil", kPlain},
    {"sun/nio/cs/StandardCharsets", kPlain},
    {"sun/nio/cs/StreamEncoder", kPlain},
    {"sun/nio/cs/US_ASCII", kPlain},
    {"sun/nio/cs/UTF_8", kPlain},
    {"sun/reflect/annotation/AnnotationParser", kPlain},
    {"sun/security/util/Debug", kPlain},
    {"sun/util/locale/BaseLocale", kPlain},
};

using enum Renewal;

constexpr RenewalRule kRenewals[] = {
    {"java/io/File", "fs", "javaHome", kJavaHome},
    {"java/io/File", "fs", "userDir", kWorkingFolder},
    {"java/io/FileDescriptor", "err", "append", kErrorAppends},
    {"java/io/FileDescriptor", "in", "append", kInputAppends},
    {"java/io/FileDescriptor", "out", "append", kOutputAppends},
    {"java/lang/System", "err", "", kByPhase1},
    {"java/lang/System", "in", "", kByPhase1},
    {"java/lang/System", "lineSeparator", "", kByPhase1},
    {"java/lang/System", "out", "", kByPhase1},
    {"java/lang/System", "props", "", kByPhase1},
    {"java/lang/Terminator", "handler", "", kByPhase1},
    {"java/nio/charset/Charset", "defaultCharset", "", kOnDemand},
    {"java/util/ImmutableCollections", "REVERSE", "", kSaltIsEven},
    {"java/util/ImmutableCollections", "SALT32L", "", kSalt},
    {"java/util/Locale", "defaultDisplayLocale", "", kOnDemand},
    {"java/util/Locale", "defaultFormatLocale", "", kOnDemand},
    {"java/util/Locale", "defaultLocale", "", kDefaultLocale},
    {"java/util/concurrent/ConcurrentHashMap", "NCPU", "", kProcessorCount},
    {"jdk/internal/loader/BootLoader", "JAVA_HOME", "", kJavaHome},
    {"jdk/internal/loader/ClassLoaders", "APP_LOADER", "ucp", kClassPath},
    {"jdk/internal/misc/VM", "directMemory", "", kByPhase1},
    {"jdk/internal/misc/VM", "initLevel", "", kModuleSystemReady},
    {"jdk/internal/misc/VM", "savedProps", "", kByPhase1},
    // It reads its properties at the first reflective call, which may follow a setProperty.
    {"jdk/internal/reflect/ReflectionFactory", "initted", "", kOnDemand},
};

constexpr ThreadRule kThreads[] = {
    {"java/lang/ref/Finalizer$FinalizerThread", "running"},
    {"java/lang/ref/Reference$ReferenceHandler", ""},
    {"jdk/internal/misc/InnocuousThread", "hasRun"},  // The common cleaner.
};

}  // namespace

ImageRules Jdk17ImageRules() {
  return {17, kProperties, kCalls, kAccessors, kGoBetweens, kClasses, kRenewals, kThreads};
}

}  // namespace siphon
