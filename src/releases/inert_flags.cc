// The flags that each JDK's own VM takes beyond those of flags.h. Start scripts carry them, so they
// are accepted. The defaults are that VM's, unless Siphon does otherwise.
#include <vector>

#include "releases/stock_options.h"

namespace siphon {
namespace {

// clang-format off
constexpr char kCollectorChoice[] =
    "Siphon has one collector, which is generational and stops the program";
constexpr char kFlightRecorder[] = "the flight recorder is always there";
constexpr char kAgents[] = "it tunes HotSpot's own support for agents and DTrace";
constexpr char kCompilerInterface[] = "Siphon has no JVMCI, so it uses its own compilers";
constexpr char kDirectives[] = "Siphon reads no compiler directives; use -XX:CompileCommand";
constexpr char kSharing[] = "an archive is an image of Siphon's, which needs no tuning; see siphon-cache";
constexpr char kMemoryTracking[] = "jcmd VM.native_memory always works";
constexpr char kPages[] =
    "the heap is ordinary memory, in transparent huge pages where the kernel has them";
constexpr char kLayout[] =
    "references and class pointers always take 32 bits, and the layout of objects is fixed";
constexpr char kContinuations[] = "virtual threads always run on continuations";
constexpr char kTraces[] = "every exception gets its stack trace";
constexpr char kFrames[] = "every frame has a frame pointer";
constexpr char kValueBased[] = "Siphon does not check which classes are locked";
constexpr char kOtherCollectors[] = "it belongs to a collector that Siphon does not have";
constexpr char kInternals[] = "it prints or checks HotSpot's internals";
constexpr char kCollectorTuning[] = "it tunes HotSpot's collectors; Siphon's adapts by itself";
constexpr char kLocks[] = "it tunes HotSpot's locks; Siphon's are never biased or inflated";
constexpr char kRuntime[] = "it tunes a part of HotSpot's runtime that Siphon does not have";
constexpr char kCompilers[] = "it tunes HotSpot's compilers; Siphon has its own";

constexpr JdkVersions kAll = Jdk(17) | Jdk(21) | Jdk(25);

constexpr struct {
  JdkVersions versions;
  InertFlagGroup group;
} kGroups[] = {
  // Those with no reason do have an effect: they become other settings, or are read by name.
  {kAll, {nullptr, FlagLock::kNone, " "
   "AggressiveHeap=false AllowParallelDefineClass=false AlwaysTenure=false "
   "JavaPriority10_To_OSPriority=-1 JavaPriority1_To_OSPriority=-1 JavaPriority2_To_OSPriority=-1 "
   "JavaPriority3_To_OSPriority=-1 JavaPriority4_To_OSPriority=-1 JavaPriority5_To_OSPriority=-1 "
   "JavaPriority6_To_OSPriority=-1 JavaPriority7_To_OSPriority=-1 JavaPriority8_To_OSPriority=-1 "
   "JavaPriority9_To_OSPriority=-1 ManagementServer=false MinHeapSize=0 NeverTenure=false "
   "PrintGC=false PrintGCDetails=false UnlockDiagnosticVMOptions=false "
   "UnlockExperimentalVMOptions=false "}},
  {Jdk(17) | Jdk(21), {nullptr, FlagLock::kNone, " "
   "InitialRAMFraction=64 MaxRAMFraction=4 MinRAMFraction=2 "}},
  {Jdk(17), {nullptr, FlagLock::kNone, " "
   "AlwaysLockClassLoader=false "}},
  {Jdk(25), {nullptr, FlagLock::kNone, " "
   "FullGCHeapDumpLimit=0 "}},
  {kAll, {nullptr, FlagLock::kDiagnostic, " "
   "VerifyAfterGC=false VerifyBeforeGC=false VerifyDuringGC=false "}},
  {Jdk(21) | Jdk(25), {nullptr, FlagLock::kDiagnostic, " "
   "AlwaysPreTouchStacks=false ShowCarrierFrames=false "}},
  {Jdk(25), {nullptr, FlagLock::kDiagnostic, " "
   "PrintCompilerMemoryStatisticsAtExit=false PrintMemoryMapAtExit=false PrintVMInfoAtExit=false "}},
  {Jdk(21) | Jdk(25), {kContinuations, FlagLock::kExperimental, " "
   "VMContinuations=true "}},
  {kAll, {kCollectorChoice, FlagLock::kNone, " "
   "UseG1GC=false UseParallelGC=false UseSerialGC=false UseShenandoahGC=false UseZGC=false "}},
  {kAll, {kCollectorChoice, FlagLock::kExperimental, " "
   "UseEpsilonGC=false "}},
  {kAll, {kFlightRecorder, FlagLock::kNone, " "
   "FlightRecorder=false "}},
  {kAll, {nullptr, FlagLock::kNone, " "
   "FlightRecorderOptions= StartFlightRecording= "}},
  {kAll, {kAgents, FlagLock::kNone, " "
   "AllowRedefinitionToAddDeleteMethods=false DTraceAllocProbes=false DTraceMethodProbes=false "
   "DTraceMonitorProbes=false EagerXrunInit=false TraceJVMTI= "
   "UseOprofile=false "}},
  {Jdk(17), {kAgents, FlagLock::kNone, " "
   "ExtendedDTraceProbes=false "}},
  {kAll, {kAgents, FlagLock::kDiagnostic, " "
   "AllowArchivingWithJavaAgent=false "}},
  {kAll, {kCompilerInterface, FlagLock::kExperimental, " "
   "BootstrapJVMCI=false EagerJVMCI=false EnableJVMCI=false EnableJVMCIProduct=false "
   "JVMCICounterSize=0 JVMCICountersExcludeCompiler=true JVMCIEventLogLevel=1 JVMCIHostThreads=1 "
   "JVMCILibDumpJNIConfig= JVMCILibPath= JVMCINMethodSizeLimit=655360 JVMCIPrintProperties=false "
   "JVMCIThreads=1 JVMCITraceLevel=0 PrintBootstrap=true UseJVMCICompiler=false "
   "UseJVMCINativeLibrary=false "}},
  {Jdk(21) | Jdk(25), {kCompilerInterface, FlagLock::kExperimental, " "
   "JVMCICompilerIdleDelay=1000 JVMCINativeLibraryErrorFile= "
   "JVMCINativeLibraryThreadFraction=0.66 JVMCIThreadsPerNativeLibraryRuntime=1 UseGraalJIT=false "}},
  {Jdk(25), {kCompilerInterface, FlagLock::kExperimental, " "
   "LibJVMCICompilerThreadHidden=true "}},
  {kAll, {kDirectives, FlagLock::kDiagnostic, " "
   "CompilerDirectivesFile= CompilerDirectivesIgnoreCompileCommands=false "
   "CompilerDirectivesLimit=50 CompilerDirectivesPrint=false "}},
  {kAll, {kSharing, FlagLock::kNone, " "
   "ExtraSharedClassListFile= IgnoreEmptyClassPaths=false PrintSharedArchiveAndExit=false "
   "RecordDynamicDumpInfo=false SharedArchiveConfigFile= SharedBaseAddress=34359738368 "
   "SharedClassListFile= SharedSymbolTableBucketSize=4 VerifySharedSpaces=false "}},
  {Jdk(17), {kSharing, FlagLock::kNone, " "
   "DynamicDumpSharedSpaces=false PrintSharedDictionary=false RequireSharedSpaces=false "}},
  {Jdk(25), {kSharing, FlagLock::kNone, " "
   "AOTClassLinking=false "}},
  {kAll, {kSharing, FlagLock::kDiagnostic, " "
   "ArchiveRelocationMode=1 VerifyArchivedFields=0 "}},
  {Jdk(25), {kSharing, FlagLock::kDiagnostic, " "
   "AOTAdapterCaching=false AOTCacheParallelRelocation=true AOTCodeMaxSize=10485760 "
   "AOTInvokeDynamicLinking=false AOTPrintTrainingInfo=false AOTRecordTraining=false "
   "AOTReplayTraining=false AOTStubCaching=false AOTVerifyTrainingData=false "
   "AbortVMOnAOTCodeFailure=false SkipTier2IfPossible=false "}},
  {Jdk(25), {kSharing, FlagLock::kExperimental, " "
   "AOTCompileEagerly=false "}},
  {kAll, {kMemoryTracking, FlagLock::kNone, " "
   "NativeMemoryTracking=off "}},
  {kAll, {kPages, FlagLock::kNone, " "
   "AllocateHeapAt= HeapBaseMinAddress=2147483648 HeapSearchSteps=3 "
   "LargePageHeapSizeThreshold=134217728 LargePageSizeInBytes=0 NUMAChunkResizeWeight=20 "
   "NUMAInterleaveGranularity=2097152 NUMASpaceResizeRate=1073741824 NUMAStats=false "
   "PreTouchParallelChunkSize=4194304 UseAdaptiveNUMAChunkSizing=true UseLargePages=false "
   "UseLargePagesIndividualAllocation=false UseNUMA=false UseNUMAInterleaving=false "}},
  {Jdk(17) | Jdk(21), {kPages, FlagLock::kNone, " "
   "NUMAPageScanRate=256 UseHugeTLBFS=false UseSHM=false "}},
  {kAll, {kPages, FlagLock::kDiagnostic, " "
   "THPStackMitigation=false "}},
  {Jdk(21) | Jdk(25), {kPages, FlagLock::kDiagnostic, " "
   "UseMadvPopulateWrite=true "}},
  {kAll, {kLayout, FlagLock::kNone, " "
   "CompressedClassSpaceSize=1073741824 ObjectAlignmentInBytes=8 UseCompressedClassPointers=true "
   "UseCompressedOops=true "}},
  {Jdk(17) | Jdk(21), {kLayout, FlagLock::kNone, " "
   "UseEmptySlotsInSupers=true "}},
  {Jdk(25), {kLayout, FlagLock::kNone, " "
   "UseCompactObjectHeaders=true "}},
  {kAll, {kTraces, FlagLock::kNone, " "
   "OmitStackTraceInFastThrow=false "}},
  {kAll, {kFrames, FlagLock::kNone, " "
   "PreserveFramePointer=true "}},
  {kAll, {kValueBased, FlagLock::kDiagnostic, " "
   "DiagnoseSyncOnValueBasedClasses=0 "}},
  {kAll, {kOtherCollectors, FlagLock::kNone, " "
   "ClassUnloadingWithConcurrentMark=true ConcGCThreads=0 ExplicitGCInvokesConcurrent=false "
   "G1ConcMarkStepDurationMillis=10.0 G1ConcRefinementThreads=0 G1ConfidencePercent=50 "
   "G1HeapRegionSize=0 G1HeapWastePercent=5 G1MixedGCCountTarget=8 "
   "G1PeriodicGCInvokesConcurrent=true G1RSetUpdatingPauseTimePercent=10 "
   "G1RefProcDrainInterval=1000 G1ReservePercent=10 G1SATBBufferEnqueueingThresholdPercent=60 "
   "G1SATBBufferSize=1024 G1UpdateBufferSize=256 G1UseAdaptiveIHOP=true GCHeapFreeLimit=2 "
   "GCTimeLimit=98 InitiatingHeapOccupancyPercent=45 PSChunkLargeArrays=true "
   "ParGCArrayScanChunk=50 ShenandoahGCHeuristics=adaptive ShenandoahGCMode=satb "
   "StringDeduplicationAgeThreshold=3 UsePSAdaptiveSurvivorSizePolicy=true "
   "UseStringDeduplication=false ZAllocationSpikeTolerance=2.0 ZCollectionInterval=0.0 "
   "ZFragmentationLimit=25.0 ZProactive=true ZUncommit=true ZUncommitDelay=300 "}},
  {Jdk(17) | Jdk(21), {kOtherCollectors, FlagLock::kNone, " "
   "ParallelOldDeadWoodLimiterMean=50 ParallelOldDeadWoodLimiterStdDev=80 "
   "ZMarkStackSpaceLimit=8589934592 "}},
  {Jdk(21) | Jdk(25), {kOtherCollectors, FlagLock::kNone, " "
   "ZCollectionIntervalMajor=-1.0 ZCollectionIntervalMinor=-1.0 ZCollectionIntervalOnly=false "
   "ZYoungCompactionLimit=25.0 "}},
  {Jdk(17), {kOtherCollectors, FlagLock::kNone, " "
   "G1ConcRSHotCardLimit=4 G1ConcRSLogCacheSize=10 G1ConcRefinementGreenZone=0 "
   "G1ConcRefinementRedZone=0 G1ConcRefinementServiceIntervalMillis=300 "
   "G1ConcRefinementThresholdStep=2 G1ConcRefinementYellowZone=0 G1RSetRegionEntries=0 "
   "G1RSetSparseRegionEntries=0 G1UseAdaptiveConcRefinement=true "}},
  {Jdk(21), {kOtherCollectors, FlagLock::kNone, " "
   "ZGenerational=false "}},
  {kAll, {kOtherCollectors, FlagLock::kDiagnostic, " "
   "G1SummarizeRSetStatsPeriod=0 G1VerifyHeapRegionCodeRoots=false "
   "ShenandoahAllocFailureALot=false ShenandoahCASBarrier=true ShenandoahCloneBarrier=true "
   "ShenandoahDegeneratedGC=true ShenandoahHumongousMoves=true ShenandoahLoadRefBarrier=true "
   "ShenandoahOOMDuringEvacALot=false ShenandoahSATBBarrier=true "
   "ShenandoahStackWatermarkBarrier=true ShenandoahVerify=false ShenandoahVerifyLevel=4 "
   "StringDeduplicationHashSeed=0 StringDeduplicationResizeALot=false ZStatisticsInterval=10 "
   "ZStressRelocateInPlace=false ZVerifyForwarding=false ZVerifyMarking=false "
   "ZVerifyObjects=false ZVerifyRoots=false "}},
  {Jdk(17) | Jdk(21), {kOtherCollectors, FlagLock::kDiagnostic, " "
   "ShenandoahIUBarrier=false ZVerifyViews=false "}},
  {Jdk(21) | Jdk(25), {kOtherCollectors, FlagLock::kDiagnostic, " "
   "G1NumCardsCostSampleThreshold=1000 G1RestoreRetainedRegionChunksPerWorker=16 "
   "G1UseConcRefinement=true ZBufferStoreBarriers=true ZIndexDistributorStrategy=0 "
   "ZOldGCThreads=0 ZTenuringThreshold=-1 ZVerifyRemembered=false ZYoungGCThreads=0 "}},
  {Jdk(17), {kOtherCollectors, FlagLock::kDiagnostic, " "
   "G1UsePreventiveGC=true G1VerifyRSetsDuringFullGC=false ShenandoahElasticTLAB=true "
   "ShenandoahLoopOptsAfterExpansion=true ShenandoahNMethodBarrier=true ShenandoahSelfFixing=true "}},
  {Jdk(21), {kOtherCollectors, FlagLock::kDiagnostic, " "
   "ZAsyncUnmappingLimit=100.0 "}},
  {Jdk(25), {kOtherCollectors, FlagLock::kDiagnostic, " "
   "G1NumCodeRootsCostSampleThreshold=100 G1NumCollectionsKeepPinned=8 "
   "ShenandoahAllowOldMarkingPreemption=true ShenandoahCardBarrier=false "
   "ShenandoahCoalesceChance=0 ZStressFastMediumPageAllocation=false ZUseMediumPageSizeRange=true "}},
  {kAll, {kOtherCollectors, FlagLock::kExperimental, " "
   "EpsilonElasticTLAB=true EpsilonElasticTLABDecay=true EpsilonMaxTLABSize=4194304 "
   "EpsilonMinHeapExpand=134217728 EpsilonPrintHeapSteps=20 EpsilonTLABDecayTime=1000 "
   "EpsilonTLABElasticity=1.1 EpsilonUpdateCountersStep=1048576 G1AdaptiveIHOPNumInitialSamples=3 "
   "G1EagerReclaimRemSetThreshold=0 G1ExpandByPercentOfAvailable=20 "
   "G1LastPLABAverageOccupancy=50.0 G1MaxNewSizePercent=60 G1MixedGCLiveThresholdPercent=85 "
   "G1NewSizePercent=5 G1OldCSetRegionThresholdPercent=10 G1RebuildRemSetChunkSize=262144 "
   "G1UseReferencePrecleaning=true ShenandoahAdaptiveDecayFactor=0.5 "
   "ShenandoahAdaptiveInitialConfidence=1.8 ShenandoahAdaptiveInitialSpikeThreshold=1.8 "
   "ShenandoahAdaptiveSampleFrequencyHz=10 ShenandoahAdaptiveSampleSizeSeconds=10 "
   "ShenandoahAllocSpikeFactor=5 ShenandoahAllocationThreshold=0 "
   "ShenandoahAlwaysClearSoftRefs=false ShenandoahControlIntervalAdjustPeriod=1000 "
   "ShenandoahControlIntervalMax=10 ShenandoahControlIntervalMin=1 "
   "ShenandoahCriticalFreeThreshold=1 ShenandoahEvacReserve=5 ShenandoahEvacReserveOverflow=true "
   "ShenandoahEvacWaste=1.2 ShenandoahFullGCThreshold=3 ShenandoahGarbageThreshold=25 "
   "ShenandoahGuaranteedGCInterval=300000 ShenandoahImmediateThreshold=90 "
   "ShenandoahImplicitGCInvokesConcurrent=false ShenandoahInitFreeThreshold=70 "
   "ShenandoahLearningSteps=5 ShenandoahMarkLoopStride=1000 ShenandoahMarkScanPrefetch=32 "
   "ShenandoahMaxRegionSize=33554432 ShenandoahMaxSATBBufferFlushes=5 "
   "ShenandoahMinFreeThreshold=10 ShenandoahMinRegionSize=262144 ShenandoahPacing=true "
   "ShenandoahPacingCycleSlack=10 ShenandoahPacingIdleSlack=2 ShenandoahPacingMaxDelay=10 "
   "ShenandoahPacingSurcharge=1.1 ShenandoahParallelRegionStride=1024 "
   "ShenandoahRegionSampling=false ShenandoahRegionSamplingRate=40 ShenandoahRegionSize=0 "
   "ShenandoahSATBBufferSize=1024 ShenandoahTargetNumRegions=2048 ShenandoahUncommit=true "
   "ShenandoahUncommitDelay=300000 StringDeduplicationCleanupDeadMinimum=100 "
   "StringDeduplicationCleanupDeadPercent=5 StringDeduplicationGrowTableLoad=14.0 "
   "StringDeduplicationInitialTableSize=500 StringDeduplicationShrinkTableLoad=1.0 "
   "StringDeduplicationTargetTableLoad=7.0 "}},
  {Jdk(17) | Jdk(21), {kOtherCollectors, FlagLock::kExperimental, " "
   "ShenandoahHumongousThreshold=100 "}},
  {Jdk(21) | Jdk(25), {kOtherCollectors, FlagLock::kExperimental, " "
   "G1RemSetArrayOfCardsEntries=0 G1RemSetCoarsenHowlBitmapToHowlFullPercent=90 "
   "G1RemSetCoarsenHowlToFullPercent=90 G1RemSetFreeMemoryKeepExcessRatio=0.1 "
   "G1RemSetFreeMemoryRescheduleDelayMillis=10 G1RemSetFreeMemoryStepDurationMillis=1.0 "
   "G1RemSetHowlMaxNumBuckets=8 G1RemSetHowlNumBuckets=0 "}},
  {Jdk(17), {kOtherCollectors, FlagLock::kExperimental, " "
   "G1EagerReclaimHumongousObjects=true G1EagerReclaimHumongousObjectsWithStaleRefs=true "
   "ShenandoahSuspendibleWorkers=true ShenandoahUnloadClassesFrequency=1 "}},
  {Jdk(25), {kOtherCollectors, FlagLock::kExperimental, " "
   "G1OldCSetGroupSize=5 G1RetainRegionLiveThresholdPercent=85 ShenandoahAgingCyclePeriod=1 "
   "ShenandoahDoNotIgnoreGrowthAfterYoungCycles=50 ShenandoahExpediteMixedThreshold=10 "
   "ShenandoahExpeditePromotionsThreshold=5 ShenandoahGenerationalAdaptiveTenuring=true "
   "ShenandoahGenerationalCensusAtEvac=false ShenandoahGenerationalCensusIgnoreOlderCohorts=true "
   "ShenandoahGenerationalHumongousReserve=0 ShenandoahGenerationalMaxTenuringAge=15 "
   "ShenandoahGenerationalMinTenuringAge=1 "
   "ShenandoahGenerationalTenuringCohortPopulationThreshold=4096 "
   "ShenandoahGenerationalTenuringMortalityRateThreshold=0.1 "
   "ShenandoahGuaranteedOldGCInterval=600000 ShenandoahGuaranteedYoungGCInterval=300000 "
   "ShenandoahIgnoreGarbageThreshold=5 ShenandoahIgnoreOldGrowthBelowPercentage=10 "
   "ShenandoahMaxYoungPercentage=100 ShenandoahMinOldGenGrowthPercent=12.5 "
   "ShenandoahMinYoungPercentage=20 ShenandoahMinimumOldTimeMs=100 "
   "ShenandoahNoProgressThreshold=5 ShenandoahOldCompactionReserve=8 "
   "ShenandoahOldEvacRatioPercent=75 ShenandoahOldEvacWaste=1.4 ShenandoahOldGarbageThreshold=15 "
   "ShenandoahPromoEvacWaste=1.2 "}},
  {kAll, {kInternals, FlagLock::kNone, " "
   "DumpReplayDataOnError=true ExecutingUnitTests=false ExtensiveErrorReports=false "
   "InlineDataFile= PrintCodeCacheOnCompilation=false PrintTieredEvents=false ReplayDataFile= "
   "ThreadPriorityVerbose=false UnguardOnExecutionViolation=0 "}},
  {Jdk(17) | Jdk(21), {kInternals, FlagLock::kNone, " "
   "DontYieldALot=false TLABStats=true TimeLinearScan=false "}},
  {Jdk(25), {kInternals, FlagLock::kNone, " "
   "LogClassLoadingCauseFor= "}},
  {kAll, {kInternals, FlagLock::kDiagnostic, " "
   "AbortVMOnCompilationFailure=false AbortVMOnVMOperationTimeout=false "
   "AbortVMOnVMOperationTimeoutDelay=1000 CIPrintCompileQueue=false DebugInlinedCalls=true "
   "DebugNonSafepoints=false DeoptimizeNMethodBarriersALot=false DumpPrivateMappingsInCore=true "
   "DumpSharedMappingsInCore=true EnableThreadSMRStatistics=false ErrorLogPrintCodeLimit=3 "
   "HandshakeALot=false InjectGCWorkerCreationFailure=false LogEvents=true "
   "LogEventsBufferEntries=20 PrintAdapterHandlers=false PrintAssemblyOptions= "
   "PrintCodeHeapAnalytics=false PrintCompilation2=false PrintInterpreter=false "
   "PrintIntrinsics=false PrintMethodData=false PrintMethodHandleStubs=false PrintNMethods=false "
   "PrintNativeNMethods=false PrintOptoAssembly=false PrintSignatureHandlers=false "
   "PrintStubCode=false RepeatCompilation=0 SafepointALot=false ShowRegistersOnAssert=true "
   "StressCCP=false StressGCM=false StressIGVN=false StressLCM=false StressLdcRewrite=false "
   "TraceCompilerThreads=false TraceSpilling=false TraceTypeProfile=false UseNewCode=false "
   "UseNewCode2=false UseNewCode3=false VerifyAdapterCalls=false VerifyBeforeExit=false "
   "VerifyBeforeIteration=false VerifyDuringStartup=false VerifyGCStartAt=0 VerifyGCType= "
   "VerifyMethodHandles=false VerifyReceiverTypes=false VerifyStringTableAtExit=false "
   "VerifySubSet= WhiteBoxAPI=false "}},
  {Jdk(17) | Jdk(21), {kInternals, FlagLock::kDiagnostic, " "
   "PrintMethodFlushingStatistics=false PrintPreciseRTMLockingStatistics=false VerifyGCLevel=0 "
   "VerifyObjectStartArray=true VerifyRememberedSets=false "}},
  {Jdk(21) | Jdk(25), {kInternals, FlagLock::kDiagnostic, " "
   "CIPrintCompilerName=false ErrorLogSecondaryErrorDetails=false MallocLimit= "
   "ReplayCompiles=false ReplayIgnoreInitErrors=false ReplaySuppressInitializers=2 "
   "StressIncrementalInlining=false StressSecondarySupers=false TraceDeoptimization=false "
   "VerifySecondarySupers=false "}},
  {Jdk(17), {kInternals, FlagLock::kDiagnostic, " "
   "GCParallelVerificationEnabled=true LogTouchedMethods=false MallocMaxTestWords=0 "
   "MetaspaceGuardAllocations=false PrintBiasedLockingStatistics=false "
   "PrintPreciseBiasedLockingStatistics=false PrintTouchedMethodsAtExit=false "
   "StressCodeAging=false "}},
  {Jdk(25), {kInternals, FlagLock::kDiagnostic, " "
   "AbortVMOnSafepointTimeoutDelay=0 CaptureBailoutInformation=false StressMacroExpansion=false "
   "StressUnstableIfTraps=false VerifyConstraintCasts=0 "}},
  {Jdk(21) | Jdk(25), {kInternals, FlagLock::kExperimental, " "
   "ReplayReduce=false "}},
  {kAll, {kCollectorTuning, FlagLock::kNone, " "
   "AdaptiveSizeDecrementScaleFactor=4 AdaptiveSizeMajorGCDecayTimeScale=10 "
   "AdaptiveSizePolicyInitializingSteps=20 AdaptiveSizePolicyOutputInterval=0 "
   "AdaptiveSizePolicyWeight=10 AdaptiveSizeThroughPutPolicy=0 AdaptiveTimeWeight=25 "
   "GCDrainStackTargetSize=64 GCPauseIntervalMillis=0 GCTimeRatio=99 "
   "HeapMaximumCompactionInterval=20 HeapSizePerGCThread=43620760 InitialSurvivorRatio=8 "
   "InitialTenuringThreshold=7 MarkStackSize=4194304 MarkStackSizeMax=536870912 "
   "MarkSweepAlwaysCompactCount=4 MarkSweepDeadRatio=5 MaxGCPauseMillis=18446744073709551614 "
   "MaxMetaspaceExpansion=5452592 MaxMetaspaceFreeRatio=70 MinHeapDeltaBytes=170392 "
   "MinMetaspaceExpansion=340784 MinMetaspaceFreeRatio=40 MinSurvivorRatio=3 MinTLABSize=2048 "
   "NewSizeThreadIncrease=5320 OldPLABSize=1024 PLABWeight=75 ParallelGCBufferWastePct=10 "
   "ParallelRefProcBalancingEnabled=true ParallelRefProcEnabled=false PausePadding=1 "
   "PrefetchCopyIntervalInBytes=-1 PrefetchScanIntervalInBytes=-1 PromotedPadding=3 "
   "QueuedAllocationWarningCount=0 ResizePLAB=true ShrinkHeapInSteps=true SurvivorPadding=3 "
   "TLABAllocationWeight=35 TLABRefillWasteFraction=64 TLABWasteIncrement=4 TargetPLABWastePct=10 "
   "TenuredGenerationSizeIncrement=20 TenuredGenerationSizeSupplement=80 "
   "TenuredGenerationSizeSupplementDecay=2 ThresholdTolerance=10 "
   "UseAdaptiveGenerationSizePolicyAtMajorCollection=true "
   "UseAdaptiveGenerationSizePolicyAtMinorCollection=true UseAdaptiveSizeDecayMajorGCCost=true "
   "UseAdaptiveSizePolicy=true UseAdaptiveSizePolicyFootprintGoal=true "
   "UseAdaptiveSizePolicyWithSystemGC=false UseDynamicNumberOfGCThreads=true "
   "UseMaximumCompactionOnSystemGC=true YoungGenerationSizeIncrement=20 "
   "YoungGenerationSizeSupplement=80 YoungGenerationSizeSupplementDecay=8 YoungPLABSize=4096 "
   "ZeroTLAB=false "}},
  {Jdk(17) | Jdk(21), {kCollectorTuning, FlagLock::kNone, " "
   "AdaptiveSizePolicyCollectionCostMargin=50 BaseFootPrintEstimate=268435456 "
   "GCLockerEdenExpansionPercent=5 HeapFirstMaximumCompactionCount=3 "
   "MaxGCMinorPauseMillis=18446744073709551615 OldSize=5452592 ProcessDistributionStride=4 "
   "ScavengeBeforeFullGC=true "}},
  {Jdk(21) | Jdk(25), {kCollectorTuning, FlagLock::kNone, " "
   "GCCardSizeInBytes=512 "}},
  {Jdk(17), {kCollectorTuning, FlagLock::kNone, " "
   "MetaspaceReclaimPolicy=balanced PrefetchFieldsAhead=-1 RefDiscoveryPolicy=0 "}},
  {kAll, {kCollectorTuning, FlagLock::kDiagnostic, " "
   "ScavengeRootsInCode=2 "}},
  {Jdk(17) | Jdk(21), {kCollectorTuning, FlagLock::kDiagnostic, " "
   "GCLockerRetryAllocationCount=2 "}},
  {Jdk(17), {kCollectorTuning, FlagLock::kDiagnostic, " "
   "MetaspaceHandleDeallocations=true "}},
  {kAll, {kCollectorTuning, FlagLock::kExperimental, " "
   "ObjectCountCutOffPercent=0.5 ReferencesPerThread=1000 WorkStealingHardSpins=4096 "
   "WorkStealingSleepMillis=1 WorkStealingSpinToYieldRatio=10 WorkStealingYieldsBeforeSleep=5000 "}},
  {Jdk(17) | Jdk(21), {kLocks, FlagLock::kNone, " "
   "RTMRetryCount=5 UseRTMDeopt=false UseRTMLocking=false "}},
  {Jdk(17), {kLocks, FlagLock::kNone, " "
   "BiasedLockingBulkRebiasThreshold=20 BiasedLockingBulkRevokeThreshold=40 "
   "BiasedLockingDecayTime=25000 BiasedLockingStartupDelay=0 UseBiasedLocking=false "
   "UseHeavyMonitors=false UseOptoBiasInlining=true "}},
  {Jdk(25), {kLocks, FlagLock::kNone, " "
   "LockingMode=2 "}},
  {kAll, {kLocks, FlagLock::kDiagnostic, " "
   "AsyncDeflationInterval=250 AvgMonitorsPerThreadEstimate=1024 "
   "GuaranteedAsyncDeflationInterval=60000 MonitorDeflationMax=1000000 MonitorUnlinkBatch=500 "
   "MonitorUsedDeflationThreshold=90 NoAsyncDeflationProgressMax=3 "}},
  {Jdk(25), {kLocks, FlagLock::kDiagnostic, " "
   "LightweightFastLockingSpins=13 UseObjectMonitorTable=false "}},
  {Jdk(17) | Jdk(21), {kLocks, FlagLock::kExperimental, " "
   "RTMAbortRatio=50 RTMAbortThreshold=1000 RTMLockingCalculationDelay=0 "
   "RTMLockingThreshold=10000 RTMSpinLoopCount=100 RTMTotalCountIncrRate=64 "
   "UseRTMForStackLocks=false UseRTMXendForLockBusy=true "}},
  {Jdk(21), {kLocks, FlagLock::kExperimental, " "
   "LockingMode=1 "}},
  {kAll, {kRuntime, FlagLock::kNone, " "
   "AdjustStackSizeForTLS=false AlwaysActAsServerClassMachine=false AlwaysRestoreFPU=false "
   "AsyncLogBufferSize=2097152 CompilerThreadPriority=-1 CompilerThreadStackSize=1024 "
   "ForceTimeHighResolution=false LoadExecStackDllInVMThread=true "
   "NeverActAsServerClassMachine=false PerfAllowAtExitRegistration=false "
   "PerfBypassFileSystemCheck=false PerfDataMemorySize=32768 PerfMaxStringConstLength=1024 "
   "PreferInterpreterNativeStubs=false RelaxAccessControlCheck=false RestrictReservedStack=true "
   "RewriteBytecodes=true RewriteFrequentPairs=true StackRedPages=1 StackReservedPages=1 "
   "StackShadowPages=20 StackYellowPages=2 UseFastJNIAccessors=true VMThreadPriority=-1 "
   "VMThreadStackSize=1024 "}},
  {Jdk(17) | Jdk(21), {kRuntime, FlagLock::kNone, " "
   "PreserveAllAnnotations=false RegisterFinalizersAtInit=true UseLinuxPosixThreadCPUClocks=true "
   "UseNotificationThread=true "}},
  {Jdk(21) | Jdk(25), {kRuntime, FlagLock::kNone, " "
   "UseSystemMemoryBarrier=false "}},
  {Jdk(17), {kRuntime, FlagLock::kNone, " "
   "CriticalJNINatives=false FilterSpuriousWakeups=true "}},
  {Jdk(25), {kRuntime, FlagLock::kNone, " "
   "UserThreadWaitAttemptsAtExit=30 "}},
  {kAll, {kRuntime, FlagLock::kDiagnostic, " "
   "GuaranteedSafepointInterval=1000 HandshakeTimeout=0 UseBootstrapCallInfo=1 "}},
  {Jdk(21) | Jdk(25), {kRuntime, FlagLock::kDiagnostic, " "
   "UseThreadsLockThrottleLock=true "}},
  {Jdk(17), {kRuntime, FlagLock::kDiagnostic, " "
   "DynamicallyResizeSystemDictionaries=true "}},
  {Jdk(25), {kRuntime, FlagLock::kDiagnostic, " "
   "ServiceThreadCleanupInterval=1000 X86ICacheSync=3 "}},
  {kAll, {kRuntime, FlagLock::kExperimental, " "
   "DisablePrimordialThreadGuardPages=false SymbolTableSize=32768 TimerSlack=-1 "
   "UseCriticalCompilerThreadPriority=false UseCriticalJavaThreadPriority=false "
   "UseFastUnorderedTimeStamps=false "}},
  {Jdk(17) | Jdk(21), {kRuntime, FlagLock::kExperimental, " "
   "ArrayAllocatorMallocLimit=18446744073709551615 "}},
  {Jdk(21) | Jdk(25), {kRuntime, FlagLock::kExperimental, " "
   "DoJVMTIVirtualThreadTransitions=true "}},
  {Jdk(25), {kRuntime, FlagLock::kExperimental, " "
   "AlwaysRecordEvolDependencies=true "}},
  {kAll, {kCompilers, FlagLock::kNone, " "
   "AlignVector=true AllocateInstancePrefetchLines=1 AllocatePrefetchDistance=-1 "
   "AllocatePrefetchInstr=0 AllocatePrefetchLines=3 AllocatePrefetchStepSize=16 "
   "AllocatePrefetchStyle=1 AllowVectorizeOnDemand=true AlwaysCompileLoopMethods=false "
   "ArrayCopyLoadStoreMaxElem=8 BCEATraceLevel=0 BlockLayoutByFrequency=true "
   "BlockLayoutMinDiamondPercentage=20 BlockLayoutRotateLoops=true C1InlineStackLimit=10 "
   "C1MaxInlineLevel=9 C1MaxInlineSize=35 C1MaxRecursiveInlineLevel=1 C1MaxTrivialSize=6 "
   "C1OptimizeVirtualCallProfiling=true C1ProfileBranches=true C1ProfileCalls=true "
   "C1ProfileCheckcasts=true C1ProfileInlinedCalls=true C1ProfileVirtualCalls=true "
   "C1UpdateMethodData=true CICompilerCountPerCPU=false ClipInlining=true "
   "CodeCacheExpansionSize=65536 CompilationMode=default CompileThreshold=10000 "
   "CompileThresholdScaling=1.0 ConditionalMoveLimit=3 DontCompileHugeMethods=true "
   "EliminateAllocationArraySizeLimit=64 EliminateAutoBox=true EliminateNestedLocks=true "
   "EscapeAnalysisTimeout=20.0 EstimateArgEscape=true FreqInlineSize=325 "
   "IncreaseFirstTierCompileThresholdAt=50 IncrementalInline=true InitialCodeCacheSize=2555904 "
   "InlineSmallCode=1000 InlineSynchronizedMethods=true InteriorEntryAlignment=16 "
   "InterpreterProfilePercentage=33 LiveNodeCountInliningCutoff=40000 LoopMaxUnroll=16 "
   "LoopOptsCount=43 LoopPercentProfileLimit=10 LoopStripMiningIter=0 "
   "LoopStripMiningIterShortLoop=0 LoopUnrollLimit=60 LoopUnrollMin=4 LoopUnswitching=true "
   "MaxBCEAEstimateLevel=5 MaxBCEAEstimateSize=150 MaxInlineLevel=15 MaxInlineSize=35 "
   "MaxJumpTableSize=65000 MaxJumpTableSparseness=5 MaxLabelRootDepth=1100 MaxLoopPad=15 "
   "MaxNodeLimit=80000 MaxRecursiveInlineLevel=1 MaxTrivialSize=6 MaxVectorSize=64 "
   "MethodFlushing=true MinJumpTableSize=10 MultiArrayExpandLimit=6 NmethodSweepActivity=10 "
   "NodeLimitFudgeFactor=2000 NonNMethodCodeHeapSize=5242880 NonProfiledCodeHeapSize=22020096 "
   "NumberOfLoopInstrToAlign=4 OnStackReplacePercentage=140 OptimizeFill=true "
   "OptimizePtrCompare=true OptimizeStringConcat=true OptoBundling=false OptoLoopAlignment=16 "
   "OptoRegScheduling=true OptoScheduling=false PartialPeelAtUnsignedTests=true "
   "PartialPeelLoop=true PartialPeelNewPhiDelta=0 PerBytecodeRecompilationCutoff=200 "
   "PerBytecodeTrapLimit=4 PerMethodRecompilationCutoff=400 PerMethodTrapLimit=100 "
   "ProfileInterpreter=true ProfileMaturityPercentage=20 ProfiledCodeHeapSize=23068672 "
   "RangeCheckElimination=true ReassociateInvariants=true ReduceBulkZeroing=true "
   "ReduceFieldZeroing=true ReduceInitialCardMarks=true SegmentedCodeCache=false "
   "SplitIfBlocks=true StartAggressiveSweepingAt=10 SuperWordLoopUnrollAnalysis=true "
   "SuperWordReductions=true SweeperThreshold=0.5 Tier0BackedgeNotifyFreqLog=10 "
   "Tier0InvokeNotifyFreqLog=7 Tier0ProfilingStartPercentage=200 Tier23InlineeNotifyFreqLog=20 "
   "Tier2BackEdgeThreshold=0 Tier2BackedgeNotifyFreqLog=14 Tier2CompileThreshold=0 "
   "Tier2InvokeNotifyFreqLog=11 Tier3BackEdgeThreshold=60000 Tier3BackedgeNotifyFreqLog=13 "
   "Tier3CompileThreshold=2000 Tier3DelayOff=2 Tier3DelayOn=5 Tier3InvocationThreshold=200 "
   "Tier3InvokeNotifyFreqLog=10 Tier3LoadFeedback=5 Tier3MinInvocationThreshold=100 "
   "Tier4BackEdgeThreshold=40000 Tier4CompileThreshold=15000 Tier4InvocationThreshold=5000 "
   "Tier4LoadFeedback=3 Tier4MinInvocationThreshold=600 TieredCompilation=true "
   "TieredCompileTaskTimeout=50 TieredRateUpdateMaxTime=25 TieredRateUpdateMinTime=1 "
   "TrackedInitializationLimit=50 TrapBasedNullChecks=false TrapBasedRangeChecks=false "
   "TypeProfileArgsLimit=2 TypeProfileLevel=111 TypeProfileMajorReceiverPercent=90 "
   "TypeProfileParmsLimit=2 TypeProfileWidth=2 UseAES=false UseAddressNop=false "
   "UseBASE64Intrinsics=false UseBMI1Instructions=false UseBMI2Instructions=false "
   "UseBimorphicInlining=true UseCLMUL=false UseCMoveUnconditionally=false "
   "UseCodeCacheFlushing=true UseCondCardMark=false UseCountLeadingZerosInstruction=false "
   "UseCountTrailingZerosInstruction=false UseCountedLoopSafepoints=false UseDivMod=true "
   "UseDynamicNumberOfCompilerThreads=true UseFMA=false UseFPUForSpilling=false "
   "UseFastStosb=false UseInlineCaches=true UseJumpTables=true UseLoopCounter=true "
   "UseLoopInvariantCodeMotion=true UseLoopPredicate=true UseNewLongLShift=false "
   "UseOnStackReplacement=true UseOnlyInlinedBimorphic=true UsePopCountInstruction=false "
   "UseProfiledLoopPredicate=true UseSHA=false UseSSE=99 UseSSE42Intrinsics=false "
   "UseStoreImmI16=true UseSubwordForMaxVector=true UseTypeProfile=true UseTypeSpeculation=true "
   "UseUnalignedLoadStores=false UseVectorCmov=false UseXMMForArrayCopy=false "
   "UseXMMForObjInit=false UseXmmI2D=false UseXmmI2F=false UseXmmLoadAndClearUpper=true "
   "UseXmmRegToRegMoveAll=false ValueMapInitialSize=11 ValueMapMaxLoopSize=8 "
   "ValueSearchLimit=1000 "}},
  {Jdk(17) | Jdk(21), {kCompilers, FlagLock::kNone, " "
   "DoReserveCopyInSuperWord=true UseCounterDecay=true "}},
  {Jdk(17), {kCompilers, FlagLock::kNone, " "
   "AliasLevel=3 MinInliningThreshold=250 UseCodeAging=true "}},
  {Jdk(25), {kCompilers, FlagLock::kNone, " "
   "ProfileExceptionHandlers=true TypeProfileSubTypeCheckCommonThreshold=50 "}},
  {kAll, {kCompilers, FlagLock::kDiagnostic, " "
   "AVX3Threshold=4096 AggressiveUnboxing=true ArrayOperationPartialInlineSize=0 "
   "CheckIntrinsics=true CodeCacheMinBlockLength=6 ControlIntrinsic= DeferInitialCardMark=false "
   "DisableIntrinsic= DominatorSearchLimit=1000 EliminateAllocationFieldsLimit=512 "
   "FoldStableValues=true ForceUnreachable=false IdealizeClearArrayNode=true "
   "ImplicitNullChecks=true IncrementalInlineForceCleanup=false IncrementalInlineMH=true "
   "IncrementalInlineVirtual=true InitArrayShortSize=64 InlineArrayCopy=true "
   "InlineClassNatives=true InlineMathNatives=true InlineNatives=true InlineObjectCopy=true "
   "InlineObjectHash=true InlineReflectionGetCallerClass=true InlineThreadNatives=true "
   "InlineUnsafeOps=true IntelJccErratumMitigation=true MinPassesBeforeFlush=10 "
   "OptimizeExpensiveOps=true ProfileDynamicTypes=true ReduceNumberOfCompilerThreads=true "
   "SerializeVMOutput=true SpecialArraysEquals=true SpecialEncodeISOArray=true "
   "SpecialStringCompareTo=true SpecialStringEquals=true SpecialStringIndexOf=true Tier0Delay=20 "
   "TieredOldPercentage=1000 UseAESCTRIntrinsics=true UseAESIntrinsics=true "
   "UseAdler32Intrinsics=true UseCRC32CIntrinsics=true UseCRC32Intrinsics=true "
   "UseCharacterCompareIntrinsics=false UseCopySignIntrinsic=false UseCpuAllocPath=false "
   "UseGHASHIntrinsics=true UseIncDec=true UseInlineDepthForSpeculativeTypes=true "
   "UseKNLSetting=false UseLibmIntrinsic=true UseMD5Intrinsics=true UseMathExactIntrinsics=true "
   "UseMontgomeryMultiplyIntrinsic=true UseMontgomerySquareIntrinsic=true UseMulAddIntrinsic=true "
   "UseMultiplyToLenIntrinsic=true UseSHA1Intrinsics=true UseSHA256Intrinsics=true "
   "UseSHA3Intrinsics=false UseSHA512Intrinsics=true UseSignumIntrinsic=true "
   "UseSquareToLenIntrinsic=true UseSwitchProfiling=true UseUnalignedAccesses=true "
   "UseVectorMacroLogic=true UseVectorizedMismatchIntrinsic=true "}},
  {Jdk(17) | Jdk(21), {kCompilers, FlagLock::kDiagnostic, " "
   "ExpandSubTypeCheckAtParseTime=false UseVtableBasedCHA=true "}},
  {Jdk(17) | Jdk(25), {kCompilers, FlagLock::kDiagnostic, " "
   "UseDilithiumIntrinsics=false UseKyberIntrinsics=false "}},
  {Jdk(21) | Jdk(25), {kCompilers, FlagLock::kDiagnostic, " "
   "DelayCompilerStubsGeneration=true DuplicateBackedge=true InlineFrequencyRatio=0.25 "
   "InlineSecondarySupersTest=true MinInlineFrequencyRatio=0.0085 OptimizeUnstableIf=true "
   "UseChaCha20Intrinsics=true UsePoly1305Intrinsics=true UseSecondarySupersCache=true "
   "UseSecondarySupersTable=true UseVectorizedHashCodeIntrinsic=true "}},
  {Jdk(17), {kCompilers, FlagLock::kDiagnostic, " "
   "HotMethodDetectionLimit=100000 InlineFrequencyCount=100 InlineNIOCheckIndex=true "}},
  {Jdk(25), {kCompilers, FlagLock::kDiagnostic, " "
   "AutoVectorizationOverrideProfitability=1 DeoptimizeOnAllocationException=false "
   "EnableX86ECoreOpts=false LoopMultiversioning=true MergeStores=true "
   "ReduceAllocationMerges=true SuperWordAutomaticAlignment=1 "
   "SuperWordStoreToLoadForwardingFailureDetection=16 Tier0ProfileDelayFactor=100.0 "
   "Tier2ProfileDelayFactor=250.0 UseIntPolyIntrinsics=true UseStoreStoreForCtor=true "}},
  {kAll, {kCompilers, FlagLock::kExperimental, " "
   "AlwaysAtomicAccesses=false AlwaysSafeConstructors=false CodeCacheSegmentSize=128 "
   "EnableVectorAggressiveReboxing=false EnableVectorReboxing=false EnableVectorSupport=false "
   "PerMethodSpecTrapLimit=5000 SpecTrapLimitExtraEntries=3 TrustFinalNonStaticFields=false "
   "UseVectorStubs=false "}},
  {Jdk(17) | Jdk(21), {kCompilers, FlagLock::kExperimental, " "
   "InlineCacheBufferSize=10240 PostLoopMultiversioning=false "}},
  {Jdk(21) | Jdk(25), {kCompilers, FlagLock::kExperimental, " "
   "CodeEntryAlignment=32 "}},
  {Jdk(25), {kCompilers, FlagLock::kExperimental, " "
   "UseAPX=false "}},
};
// clang-format on

}  // namespace

std::vector<InertFlagGroup> InertFlagsOfLinkedJdk() {
  std::vector<InertFlagGroup> groups;
  for (const auto& [versions, group] : kGroups) {
    if (HasLinkedRelease(versions)) groups.push_back(group);
  }
  return groups;
}

}  // namespace siphon
