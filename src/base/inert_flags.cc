// The flags that OpenJDK 17's own VM takes beyond those of flags.h. Start scripts carry them, so
// they are accepted. The defaults are that VM's, unless Siphon does otherwise.
#include "base/inert_flags.h"

namespace siphon {
namespace {

// clang-format off
constexpr char kCollectorChoice[] =
    "Siphon has one collector, which is generational and stops the program";
constexpr char kFlightRecorder[] = "Siphon has no flight recorder";
constexpr char kAgents[] = "Siphon runs no agents and has no DTrace probes";
constexpr char kCompilerInterface[] = "Siphon has no JVMCI, so it uses its own compilers";
constexpr char kDirectives[] = "Siphon reads no compiler directives; use -XX:CompileCommand";
constexpr char kSharing[] = "an archive is an image of Siphon's, which needs no tuning; see siphon-cache";
constexpr char kMemoryTracking[] = "jcmd VM.native_memory always works";
constexpr char kPages[] =
    "the heap is ordinary memory, in transparent huge pages where the kernel has them";
constexpr char kLayout[] =
    "references and class pointers always take 32 bits, and the layout of objects is fixed";
constexpr char kTraces[] = "every exception gets its stack trace";
constexpr char kFrames[] = "every frame has a frame pointer";
constexpr char kValueBased[] = "Siphon does not check which classes are locked";
constexpr char kOtherCollectors[] = "it belongs to a collector that Siphon does not have";
constexpr char kInternals[] = "it prints or checks HotSpot's internals";
constexpr char kCollectorTuning[] = "it tunes HotSpot's collectors; Siphon's adapts by itself";
constexpr char kLocks[] = "it tunes HotSpot's locks; Siphon's are never biased or inflated";
constexpr char kRuntime[] = "it tunes a part of HotSpot's runtime that Siphon does not have";
constexpr char kCompilers[] = "it tunes HotSpot's compilers; Siphon has its own";

constexpr InertFlagGroup kGroups[] = {
  // Those with no reason do have an effect: they become other settings, or are read by name.
  {nullptr, FlagLock::kNone, " "
   "AggressiveHeap=false AllowParallelDefineClass=false AlwaysLockClassLoader=false "
   "AlwaysTenure=false InitialRAMFraction=64 "
   "JavaPriority10_To_OSPriority=-1 JavaPriority1_To_OSPriority=-1 "
   "JavaPriority2_To_OSPriority=-1 JavaPriority3_To_OSPriority=-1 JavaPriority4_To_OSPriority=-1 "
   "JavaPriority5_To_OSPriority=-1 JavaPriority6_To_OSPriority=-1 JavaPriority7_To_OSPriority=-1 "
   "JavaPriority8_To_OSPriority=-1 JavaPriority9_To_OSPriority=-1 ManagementServer=false "
   "MaxRAMFraction=4 MinHeapSize=0 MinRAMFraction=2 NeverTenure=false PrintGC=false "
   "PrintGCDetails=false UnlockDiagnosticVMOptions=false UnlockExperimentalVMOptions=false "},
  {nullptr, FlagLock::kDiagnostic, " "
   "VerifyAfterGC=false VerifyBeforeGC=false VerifyDuringGC=false "},
  {kCollectorChoice, FlagLock::kNone, " "
   "UseG1GC=false UseParallelGC=false UseSerialGC=true UseShenandoahGC=false UseZGC=false "},
  {kCollectorChoice, FlagLock::kExperimental, " "
   "UseEpsilonGC=false "},
  {kFlightRecorder, FlagLock::kNone, " "
   "FlightRecorder=false FlightRecorderOptions= StartFlightRecording= "},
  {kAgents, FlagLock::kNone, " "
   "AllowRedefinitionToAddDeleteMethods=false DTraceAllocProbes=false DTraceMethodProbes=false "
   "DTraceMonitorProbes=false EagerXrunInit=false EnableDynamicAgentLoading=false "
   "ExtendedDTraceProbes=false TraceJVMTI= UseOprofile=false "},
  {kAgents, FlagLock::kDiagnostic, " "
   "AllowArchivingWithJavaAgent=false "},
  {kCompilerInterface, FlagLock::kExperimental, " "
   "BootstrapJVMCI=false EagerJVMCI=false EnableJVMCI=false EnableJVMCIProduct=false "
   "JVMCICounterSize=0 JVMCICountersExcludeCompiler=true JVMCIEventLogLevel=1 JVMCIHostThreads=1 "
   "JVMCILibDumpJNIConfig= JVMCILibPath= JVMCINMethodSizeLimit=655360 JVMCIPrintProperties=false "
   "JVMCIThreads=1 JVMCITraceLevel=0 PrintBootstrap=true UseJVMCICompiler=false "
   "UseJVMCINativeLibrary=false "},
  {kDirectives, FlagLock::kDiagnostic, " "
   "CompilerDirectivesFile= CompilerDirectivesIgnoreCompileCommands=false "
   "CompilerDirectivesLimit=50 CompilerDirectivesPrint=false "},
  {kSharing, FlagLock::kNone, " "
   "DynamicDumpSharedSpaces=false "
   "ExtraSharedClassListFile= IgnoreEmptyClassPaths=false PrintSharedArchiveAndExit=false "
   "PrintSharedDictionary=false RecordDynamicDumpInfo=false RequireSharedSpaces=false "
   "SharedArchiveConfigFile= SharedBaseAddress=34359738368 "
   "SharedClassListFile= SharedSymbolTableBucketSize=4 VerifySharedSpaces=false "},
  {kSharing, FlagLock::kDiagnostic, " "
   "ArchiveRelocationMode=1 VerifyArchivedFields=0 "},
  {kMemoryTracking, FlagLock::kNone, " "
   "NativeMemoryTracking=off "},
  {kPages, FlagLock::kNone, " "
   "AllocateHeapAt= HeapBaseMinAddress=2147483648 HeapSearchSteps=3 "
   "LargePageHeapSizeThreshold=134217728 LargePageSizeInBytes=0 NUMAChunkResizeWeight=20 "
   "NUMAInterleaveGranularity=2097152 NUMAPageScanRate=256 NUMASpaceResizeRate=1073741824 "
   "NUMAStats=false PreTouchParallelChunkSize=4194304 UseAdaptiveNUMAChunkSizing=true "
   "UseHugeTLBFS=false UseLargePages=false UseLargePagesIndividualAllocation=false UseNUMA=false "
   "UseNUMAInterleaving=false UseSHM=false "},
  {kPages, FlagLock::kDiagnostic, " "
   "THPStackMitigation=false "},
  {kLayout, FlagLock::kNone, " "
   "CompressedClassSpaceSize=1073741824 ObjectAlignmentInBytes=8 UseCompressedClassPointers=true "
   "UseCompressedOops=true UseEmptySlotsInSupers=true "},
  {kTraces, FlagLock::kNone, " "
   "OmitStackTraceInFastThrow=false "},
  {kFrames, FlagLock::kNone, " "
   "PreserveFramePointer=true "},
  {kValueBased, FlagLock::kDiagnostic, " "
   "DiagnoseSyncOnValueBasedClasses=0 "},
  {kOtherCollectors, FlagLock::kNone, " "
   "ClassUnloadingWithConcurrentMark=true ConcGCThreads=0 ExplicitGCInvokesConcurrent=false "
   "G1ConcMarkStepDurationMillis=10.0 G1ConcRSHotCardLimit=4 G1ConcRSLogCacheSize=10 "
   "G1ConcRefinementGreenZone=0 G1ConcRefinementRedZone=0 "
   "G1ConcRefinementServiceIntervalMillis=300 G1ConcRefinementThreads=0 "
   "G1ConcRefinementThresholdStep=2 G1ConcRefinementYellowZone=0 G1ConfidencePercent=50 "
   "G1HeapRegionSize=0 G1HeapWastePercent=5 G1MixedGCCountTarget=8 "
   "G1PeriodicGCInvokesConcurrent=true G1RSetRegionEntries=0 G1RSetSparseRegionEntries=0 "
   "G1RSetUpdatingPauseTimePercent=10 G1RefProcDrainInterval=1000 G1ReservePercent=10 "
   "G1SATBBufferEnqueueingThresholdPercent=60 G1SATBBufferSize=1024 G1UpdateBufferSize=256 "
   "G1UseAdaptiveConcRefinement=true G1UseAdaptiveIHOP=true GCHeapFreeLimit=2 GCTimeLimit=98 "
   "InitiatingHeapOccupancyPercent=45 PSChunkLargeArrays=true ParGCArrayScanChunk=50 "
   "ParallelOldDeadWoodLimiterMean=50 ParallelOldDeadWoodLimiterStdDev=80 "
   "ShenandoahGCHeuristics=adaptive ShenandoahGCMode=satb StringDeduplicationAgeThreshold=3 "
   "UsePSAdaptiveSurvivorSizePolicy=true UseStringDeduplication=false "
   "ZAllocationSpikeTolerance=2.0 ZCollectionInterval=0.0 ZFragmentationLimit=25.0 "
   "ZMarkStackSpaceLimit=8589934592 ZProactive=true ZUncommit=true ZUncommitDelay=300 "},
  {kOtherCollectors, FlagLock::kDiagnostic, " "
   "G1SummarizeRSetStatsPeriod=0 G1UsePreventiveGC=true G1VerifyHeapRegionCodeRoots=false "
   "G1VerifyRSetsDuringFullGC=false ShenandoahAllocFailureALot=false ShenandoahCASBarrier=true "
   "ShenandoahCloneBarrier=true ShenandoahDegeneratedGC=true ShenandoahElasticTLAB=true "
   "ShenandoahHumongousMoves=true ShenandoahIUBarrier=false ShenandoahLoadRefBarrier=true "
   "ShenandoahLoopOptsAfterExpansion=true ShenandoahNMethodBarrier=true "
   "ShenandoahOOMDuringEvacALot=false ShenandoahSATBBarrier=true ShenandoahSelfFixing=true "
   "ShenandoahStackWatermarkBarrier=true ShenandoahVerify=false ShenandoahVerifyLevel=4 "
   "StringDeduplicationHashSeed=0 StringDeduplicationResizeALot=false ZStatisticsInterval=10 "
   "ZStressRelocateInPlace=false ZVerifyForwarding=false ZVerifyMarking=false "
   "ZVerifyObjects=false ZVerifyRoots=false ZVerifyViews=false "},
  {kOtherCollectors, FlagLock::kExperimental, " "
   "EpsilonElasticTLAB=true EpsilonElasticTLABDecay=true EpsilonMaxTLABSize=4194304 "
   "EpsilonMinHeapExpand=134217728 EpsilonPrintHeapSteps=20 EpsilonTLABDecayTime=1000 "
   "EpsilonTLABElasticity=1.1 EpsilonUpdateCountersStep=1048576 "
   "G1AdaptiveIHOPNumInitialSamples=3 G1EagerReclaimHumongousObjects=true "
   "G1EagerReclaimHumongousObjectsWithStaleRefs=true G1EagerReclaimRemSetThreshold=0 "
   "G1ExpandByPercentOfAvailable=20 G1LastPLABAverageOccupancy=50.0 G1MaxNewSizePercent=60 "
   "G1MixedGCLiveThresholdPercent=85 G1NewSizePercent=5 G1OldCSetRegionThresholdPercent=10 "
   "G1RebuildRemSetChunkSize=262144 G1UseReferencePrecleaning=true "
   "ShenandoahAdaptiveDecayFactor=0.5 ShenandoahAdaptiveInitialConfidence=1.8 "
   "ShenandoahAdaptiveInitialSpikeThreshold=1.8 ShenandoahAdaptiveSampleFrequencyHz=10 "
   "ShenandoahAdaptiveSampleSizeSeconds=10 ShenandoahAllocSpikeFactor=5 "
   "ShenandoahAllocationThreshold=0 ShenandoahAlwaysClearSoftRefs=false "
   "ShenandoahControlIntervalAdjustPeriod=1000 ShenandoahControlIntervalMax=10 "
   "ShenandoahControlIntervalMin=1 ShenandoahCriticalFreeThreshold=1 ShenandoahEvacReserve=5 "
   "ShenandoahEvacReserveOverflow=true ShenandoahEvacWaste=1.2 ShenandoahFullGCThreshold=3 "
   "ShenandoahGarbageThreshold=25 ShenandoahGuaranteedGCInterval=300000 "
   "ShenandoahHumongousThreshold=100 ShenandoahImmediateThreshold=90 "
   "ShenandoahImplicitGCInvokesConcurrent=false ShenandoahInitFreeThreshold=70 "
   "ShenandoahLearningSteps=5 ShenandoahMarkLoopStride=1000 ShenandoahMarkScanPrefetch=32 "
   "ShenandoahMaxRegionSize=33554432 ShenandoahMaxSATBBufferFlushes=5 "
   "ShenandoahMinFreeThreshold=10 ShenandoahMinRegionSize=262144 ShenandoahPacing=true "
   "ShenandoahPacingCycleSlack=10 ShenandoahPacingIdleSlack=2 ShenandoahPacingMaxDelay=10 "
   "ShenandoahPacingSurcharge=1.1 ShenandoahParallelRegionStride=1024 "
   "ShenandoahRegionSampling=false ShenandoahRegionSamplingRate=40 ShenandoahRegionSize=0 "
   "ShenandoahSATBBufferSize=1024 ShenandoahSuspendibleWorkers=true "
   "ShenandoahTargetNumRegions=2048 ShenandoahUncommit=true ShenandoahUncommitDelay=300000 "
   "ShenandoahUnloadClassesFrequency=1 StringDeduplicationCleanupDeadMinimum=100 "
   "StringDeduplicationCleanupDeadPercent=5 StringDeduplicationGrowTableLoad=14.0 "
   "StringDeduplicationInitialTableSize=500 StringDeduplicationShrinkTableLoad=1.0 "
   "StringDeduplicationTargetTableLoad=7.0 "},
  {kInternals, FlagLock::kNone, " "
   "DontYieldALot=false DumpReplayDataOnError=true ExecutingUnitTests=false "
   "ExtensiveErrorReports=false InlineDataFile= PrintCodeCacheOnCompilation=false "
   "PrintTieredEvents=false ReplayDataFile= TLABStats=true ThreadPriorityVerbose=false "
   "TimeLinearScan=false UnguardOnExecutionViolation=0 "},
  {kInternals, FlagLock::kDiagnostic, " "
   "AbortVMOnCompilationFailure=false AbortVMOnVMOperationTimeout=false "
   "AbortVMOnVMOperationTimeoutDelay=1000 CIPrintCompileQueue=false DebugInlinedCalls=true "
   "DebugNonSafepoints=false DeoptimizeNMethodBarriersALot=false DumpPrivateMappingsInCore=true "
   "DumpSharedMappingsInCore=true EnableThreadSMRStatistics=false ErrorLogPrintCodeLimit=3 "
   "GCParallelVerificationEnabled=true HandshakeALot=false InjectGCWorkerCreationFailure=false "
   "LogEvents=true LogEventsBufferEntries=20 LogTouchedMethods=false MallocMaxTestWords=0 "
   "MetaspaceGuardAllocations=false PrintAdapterHandlers=false PrintAssemblyOptions= "
   "PrintBiasedLockingStatistics=false PrintCodeHeapAnalytics=false PrintCompilation2=false "
   "PrintInterpreter=false PrintIntrinsics=false PrintMethodData=false "
   "PrintMethodFlushingStatistics=false PrintMethodHandleStubs=false PrintNMethods=false "
   "PrintNativeNMethods=false PrintOptoAssembly=false PrintPreciseBiasedLockingStatistics=false "
   "PrintPreciseRTMLockingStatistics=false PrintSignatureHandlers=false PrintStubCode=false "
   "PrintTouchedMethodsAtExit=false RepeatCompilation=0 SafepointALot=false "
   "ShowRegistersOnAssert=true StressCCP=false StressCodeAging=false StressGCM=false "
   "StressIGVN=false StressLCM=false StressLdcRewrite=false TraceCompilerThreads=false "
   "TraceSpilling=false TraceTypeProfile=false UseNewCode2=false UseNewCode3=false "
   "UseNewCode=false VerifyAdapterCalls=false VerifyBeforeExit=false VerifyBeforeIteration=false "
   "VerifyDuringStartup=false VerifyGCLevel=0 VerifyGCStartAt=0 VerifyGCType= "
   "VerifyMethodHandles=false VerifyObjectStartArray=true VerifyReceiverTypes=false "
   "VerifyRememberedSets=false VerifyStringTableAtExit=false VerifySubSet= WhiteBoxAPI=false "},
  {kCollectorTuning, FlagLock::kNone, " "
   "AdaptiveSizeDecrementScaleFactor=4 AdaptiveSizeMajorGCDecayTimeScale=10 "
   "AdaptiveSizePolicyCollectionCostMargin=50 AdaptiveSizePolicyInitializingSteps=20 "
   "AdaptiveSizePolicyOutputInterval=0 AdaptiveSizePolicyWeight=10 "
   "AdaptiveSizeThroughPutPolicy=0 AdaptiveTimeWeight=25 BaseFootPrintEstimate=268435456 "
   "GCDrainStackTargetSize=64 GCLockerEdenExpansionPercent=5 GCPauseIntervalMillis=0 "
   "GCTimeRatio=99 HeapFirstMaximumCompactionCount=3 HeapMaximumCompactionInterval=20 "
   "HeapSizePerGCThread=43620760 InitialSurvivorRatio=8 InitialTenuringThreshold=7 "
   "MarkStackSize=4194304 MarkStackSizeMax=536870912 MarkSweepAlwaysCompactCount=4 "
   "MarkSweepDeadRatio=5 MaxGCMinorPauseMillis=18446744073709551615 "
   "MaxGCPauseMillis=18446744073709551614 MaxMetaspaceExpansion=5452592 MaxMetaspaceFreeRatio=70 "
   "MetaspaceReclaimPolicy=balanced MinHeapDeltaBytes=170392 MinMetaspaceExpansion=340784 "
   "MinMetaspaceFreeRatio=40 MinSurvivorRatio=3 MinTLABSize=2048 NewSizeThreadIncrease=5320 "
   "OldPLABSize=1024 OldSize=5452592 PLABWeight=75 ParallelGCBufferWastePct=10 "
   "ParallelRefProcBalancingEnabled=true ParallelRefProcEnabled=false PausePadding=1 "
   "PrefetchCopyIntervalInBytes=-1 PrefetchFieldsAhead=-1 PrefetchScanIntervalInBytes=-1 "
   "ProcessDistributionStride=4 PromotedPadding=3 QueuedAllocationWarningCount=0 "
   "RefDiscoveryPolicy=0 ResizePLAB=true ScavengeBeforeFullGC=true ShrinkHeapInSteps=true "
   "SurvivorPadding=3 TLABAllocationWeight=35 TLABRefillWasteFraction=64 TLABWasteIncrement=4 "
   "TargetPLABWastePct=10 TenuredGenerationSizeIncrement=20 TenuredGenerationSizeSupplement=80 "
   "TenuredGenerationSizeSupplementDecay=2 ThresholdTolerance=10 "
   "UseAdaptiveGenerationSizePolicyAtMajorCollection=true "
   "UseAdaptiveGenerationSizePolicyAtMinorCollection=true UseAdaptiveSizeDecayMajorGCCost=true "
   "UseAdaptiveSizePolicy=true UseAdaptiveSizePolicyFootprintGoal=true "
   "UseAdaptiveSizePolicyWithSystemGC=false UseDynamicNumberOfGCThreads=true "
   "UseMaximumCompactionOnSystemGC=true YoungGenerationSizeIncrement=20 "
   "YoungGenerationSizeSupplement=80 YoungGenerationSizeSupplementDecay=8 YoungPLABSize=4096 "
   "ZeroTLAB=false "},
  {kCollectorTuning, FlagLock::kDiagnostic, " "
   "GCLockerRetryAllocationCount=2 MetaspaceHandleDeallocations=true ScavengeRootsInCode=2 "},
  {kCollectorTuning, FlagLock::kExperimental, " "
   "ObjectCountCutOffPercent=0.5 ReferencesPerThread=1000 WorkStealingHardSpins=4096 "
   "WorkStealingSleepMillis=1 WorkStealingSpinToYieldRatio=10 WorkStealingYieldsBeforeSleep=5000 "},
  {kLocks, FlagLock::kNone, " "
   "BiasedLockingBulkRebiasThreshold=20 BiasedLockingBulkRevokeThreshold=40 "
   "BiasedLockingDecayTime=25000 BiasedLockingStartupDelay=0 RTMRetryCount=5 "
   "UseBiasedLocking=false UseHeavyMonitors=false UseOptoBiasInlining=true UseRTMDeopt=false "
   "UseRTMLocking=false "},
  {kLocks, FlagLock::kDiagnostic, " "
   "AsyncDeflationInterval=250 AvgMonitorsPerThreadEstimate=1024 "
   "GuaranteedAsyncDeflationInterval=60000 MonitorDeflationMax=1000000 MonitorUnlinkBatch=500 "
   "MonitorUsedDeflationThreshold=90 NoAsyncDeflationProgressMax=3 "},
  {kLocks, FlagLock::kExperimental, " "
   "RTMAbortRatio=50 RTMAbortThreshold=1000 RTMLockingCalculationDelay=0 "
   "RTMLockingThreshold=10000 RTMSpinLoopCount=100 RTMTotalCountIncrRate=64 "
   "UseRTMForStackLocks=false UseRTMXendForLockBusy=true "},
  {kRuntime, FlagLock::kNone, " "
   "AdjustStackSizeForTLS=false AlwaysActAsServerClassMachine=false AlwaysRestoreFPU=false "
   "AsyncLogBufferSize=2097152 CompilerThreadPriority=-1 CompilerThreadStackSize=1024 "
   "CriticalJNINatives=false FilterSpuriousWakeups=true ForceTimeHighResolution=false "
   "LoadExecStackDllInVMThread=true NeverActAsServerClassMachine=false "
   "PerfAllowAtExitRegistration=false PerfBypassFileSystemCheck=false PerfDataMemorySize=32768 "
   "PerfMaxStringConstLength=1024 PreferInterpreterNativeStubs=false "
   "PreserveAllAnnotations=false RegisterFinalizersAtInit=true RelaxAccessControlCheck=false "
   "RestrictReservedStack=true RewriteBytecodes=true RewriteFrequentPairs=true StackRedPages=1 "
   "StackReservedPages=1 StackShadowPages=20 StackYellowPages=2 UseFastJNIAccessors=true "
   "UseLinuxPosixThreadCPUClocks=true UseNotificationThread=true VMThreadPriority=-1 "
   "VMThreadStackSize=1024 "},
  {kRuntime, FlagLock::kDiagnostic, " "
   "DynamicallyResizeSystemDictionaries=true GuaranteedSafepointInterval=1000 HandshakeTimeout=0 "
   "UseBootstrapCallInfo=1 "},
  {kRuntime, FlagLock::kExperimental, " "
   "ArrayAllocatorMallocLimit=18446744073709551615 DisablePrimordialThreadGuardPages=false "
   "SymbolTableSize=32768 TimerSlack=-1 UseCriticalCompilerThreadPriority=false "
   "UseCriticalJavaThreadPriority=false UseFastUnorderedTimeStamps=false "},
  {kCompilers, FlagLock::kNone, " "
   "AliasLevel=3 AlignVector=true AllocateInstancePrefetchLines=1 AllocatePrefetchDistance=-1 "
   "AllocatePrefetchInstr=0 AllocatePrefetchLines=3 AllocatePrefetchStepSize=16 "
   "AllocatePrefetchStyle=1 AllowVectorizeOnDemand=true AlwaysCompileLoopMethods=false "
   "ArrayCopyLoadStoreMaxElem=8 BCEATraceLevel=0 BlockLayoutByFrequency=true "
   "BlockLayoutMinDiamondPercentage=20 BlockLayoutRotateLoops=true C1InlineStackLimit=10 "
   "C1MaxInlineLevel=9 C1MaxInlineSize=35 C1MaxRecursiveInlineLevel=1 C1MaxTrivialSize=6 "
   "C1OptimizeVirtualCallProfiling=true C1ProfileBranches=true C1ProfileCalls=true "
   "C1ProfileCheckcasts=true C1ProfileInlinedCalls=true C1ProfileVirtualCalls=true "
   "C1UpdateMethodData=true CICompilerCountPerCPU=false ClipInlining=true "
   "CodeCacheExpansionSize=65536 CompilationMode=default CompileThreshold=10000 "
   "CompileThresholdScaling=1.0 ConditionalMoveLimit=3 DoReserveCopyInSuperWord=true "
   "DontCompileHugeMethods=true EliminateAllocationArraySizeLimit=64 EliminateAutoBox=true "
   "EliminateNestedLocks=true EscapeAnalysisTimeout=20.0 EstimateArgEscape=true "
   "FreqInlineSize=325 IncreaseFirstTierCompileThresholdAt=50 IncrementalInline=true "
   "InitialCodeCacheSize=2555904 InlineSmallCode=1000 InlineSynchronizedMethods=true "
   "InteriorEntryAlignment=16 InterpreterProfilePercentage=33 LiveNodeCountInliningCutoff=40000 "
   "LoopMaxUnroll=16 LoopOptsCount=43 LoopPercentProfileLimit=10 LoopStripMiningIter=0 "
   "LoopStripMiningIterShortLoop=0 LoopUnrollLimit=60 LoopUnrollMin=4 LoopUnswitching=true "
   "MaxBCEAEstimateLevel=5 MaxBCEAEstimateSize=150 MaxInlineLevel=15 MaxInlineSize=35 "
   "MaxJumpTableSize=65000 MaxJumpTableSparseness=5 MaxLabelRootDepth=1100 MaxLoopPad=15 "
   "MaxNodeLimit=80000 MaxRecursiveInlineLevel=1 MaxTrivialSize=6 MaxVectorSize=64 "
   "MethodFlushing=true MinInliningThreshold=250 MinJumpTableSize=10 MultiArrayExpandLimit=6 "
   "NmethodSweepActivity=10 NodeLimitFudgeFactor=2000 NonNMethodCodeHeapSize=5242880 "
   "NonProfiledCodeHeapSize=22020096 NumberOfLoopInstrToAlign=4 OnStackReplacePercentage=140 "
   "OptimizeFill=true OptimizePtrCompare=true OptimizeStringConcat=true OptoBundling=false "
   "OptoLoopAlignment=16 OptoRegScheduling=true OptoScheduling=false "
   "PartialPeelAtUnsignedTests=true PartialPeelLoop=true PartialPeelNewPhiDelta=0 "
   "PerBytecodeRecompilationCutoff=200 PerBytecodeTrapLimit=4 PerMethodRecompilationCutoff=400 "
   "PerMethodTrapLimit=100 ProfileInterpreter=true ProfileMaturityPercentage=20 "
   "ProfiledCodeHeapSize=23068672 RangeCheckElimination=true ReassociateInvariants=true "
   "ReduceBulkZeroing=true ReduceFieldZeroing=true ReduceInitialCardMarks=true "
   "SegmentedCodeCache=false SplitIfBlocks=true StartAggressiveSweepingAt=10 "
   "SuperWordLoopUnrollAnalysis=true SuperWordReductions=true SweeperThreshold=0.5 "
   "Tier0BackedgeNotifyFreqLog=10 Tier0InvokeNotifyFreqLog=7 Tier0ProfilingStartPercentage=200 "
   "Tier23InlineeNotifyFreqLog=20 Tier2BackEdgeThreshold=0 Tier2BackedgeNotifyFreqLog=14 "
   "Tier2CompileThreshold=0 Tier2InvokeNotifyFreqLog=11 Tier3BackEdgeThreshold=60000 "
   "Tier3BackedgeNotifyFreqLog=13 Tier3CompileThreshold=2000 Tier3DelayOff=2 Tier3DelayOn=5 "
   "Tier3InvocationThreshold=200 Tier3InvokeNotifyFreqLog=10 Tier3LoadFeedback=5 "
   "Tier3MinInvocationThreshold=100 Tier4BackEdgeThreshold=40000 Tier4CompileThreshold=15000 "
   "Tier4InvocationThreshold=5000 Tier4LoadFeedback=3 Tier4MinInvocationThreshold=600 "
   "TieredCompilation=true TieredCompileTaskTimeout=50 TieredRateUpdateMaxTime=25 "
   "TieredRateUpdateMinTime=1 TrackedInitializationLimit=50 TrapBasedNullChecks=false "
   "TrapBasedRangeChecks=false TypeProfileArgsLimit=2 TypeProfileLevel=111 "
   "TypeProfileMajorReceiverPercent=90 TypeProfileParmsLimit=2 TypeProfileWidth=2 UseAES=false "
   "UseAddressNop=false UseBASE64Intrinsics=false UseBMI1Instructions=false "
   "UseBMI2Instructions=false UseBimorphicInlining=true UseCLMUL=false "
   "UseCMoveUnconditionally=false UseCodeAging=true UseCodeCacheFlushing=true "
   "UseCondCardMark=false UseCountLeadingZerosInstruction=false "
   "UseCountTrailingZerosInstruction=false UseCountedLoopSafepoints=false UseCounterDecay=true "
   "UseDivMod=true UseDynamicNumberOfCompilerThreads=true UseFMA=false UseFPUForSpilling=false "
   "UseFastStosb=false UseInlineCaches=true UseJumpTables=true UseLoopCounter=true "
   "UseLoopInvariantCodeMotion=true UseLoopPredicate=true UseNewLongLShift=false "
   "UseOnStackReplacement=true UseOnlyInlinedBimorphic=true UsePopCountInstruction=false "
   "UseProfiledLoopPredicate=true UseSHA=false UseSSE42Intrinsics=false UseSSE=99 "
   "UseStoreImmI16=true UseSubwordForMaxVector=true UseTypeProfile=true UseTypeSpeculation=true "
   "UseUnalignedLoadStores=false UseVectorCmov=false UseXMMForArrayCopy=false "
   "UseXMMForObjInit=false UseXmmI2D=false UseXmmI2F=false UseXmmLoadAndClearUpper=true "
   "UseXmmRegToRegMoveAll=false ValueMapInitialSize=11 ValueMapMaxLoopSize=8 "
   "ValueSearchLimit=1000 "},
  {kCompilers, FlagLock::kDiagnostic, " "
   "AVX3Threshold=4096 AggressiveUnboxing=true ArrayOperationPartialInlineSize=0 "
   "CheckIntrinsics=true CodeCacheMinBlockLength=6 ControlIntrinsic= DeferInitialCardMark=false "
   "DisableIntrinsic= DominatorSearchLimit=1000 EliminateAllocationFieldsLimit=512 "
   "ExpandSubTypeCheckAtParseTime=false FoldStableValues=true ForceUnreachable=false "
   "HotMethodDetectionLimit=100000 IdealizeClearArrayNode=true ImplicitNullChecks=true "
   "IncrementalInlineForceCleanup=false IncrementalInlineMH=true IncrementalInlineVirtual=true "
   "InitArrayShortSize=64 InlineArrayCopy=true InlineClassNatives=true InlineFrequencyCount=100 "
   "InlineMathNatives=true InlineNIOCheckIndex=true InlineNatives=true InlineObjectCopy=true "
   "InlineObjectHash=true InlineReflectionGetCallerClass=true InlineThreadNatives=true "
   "InlineUnsafeOps=true IntelJccErratumMitigation=true MinPassesBeforeFlush=10 "
   "OptimizeExpensiveOps=true ProfileDynamicTypes=true ReduceNumberOfCompilerThreads=true "
   "SerializeVMOutput=true SpecialArraysEquals=true SpecialEncodeISOArray=true "
   "SpecialStringCompareTo=true SpecialStringEquals=true SpecialStringIndexOf=true Tier0Delay=20 "
   "TieredOldPercentage=1000 UseAESCTRIntrinsics=true UseAESIntrinsics=true "
   "UseAdler32Intrinsics=true UseCRC32CIntrinsics=true UseCRC32Intrinsics=true "
   "UseCharacterCompareIntrinsics=false UseCopySignIntrinsic=false UseCpuAllocPath=false "
   "UseDilithiumIntrinsics=false UseGHASHIntrinsics=true UseIncDec=true "
   "UseInlineDepthForSpeculativeTypes=true UseKNLSetting=false UseKyberIntrinsics=false "
   "UseLibmIntrinsic=true UseMD5Intrinsics=true UseMathExactIntrinsics=true "
   "UseMontgomeryMultiplyIntrinsic=true UseMontgomerySquareIntrinsic=true "
   "UseMulAddIntrinsic=true UseMultiplyToLenIntrinsic=true UseSHA1Intrinsics=true "
   "UseSHA256Intrinsics=true UseSHA3Intrinsics=false UseSHA512Intrinsics=true "
   "UseSignumIntrinsic=true UseSquareToLenIntrinsic=true UseSwitchProfiling=true "
   "UseUnalignedAccesses=true UseVectorMacroLogic=true UseVectorizedMismatchIntrinsic=true "
   "UseVtableBasedCHA=true "},
  {kCompilers, FlagLock::kExperimental, " "
   "AlwaysAtomicAccesses=false AlwaysSafeConstructors=false CodeCacheSegmentSize=128 "
   "EnableVectorAggressiveReboxing=false EnableVectorReboxing=false EnableVectorSupport=false "
   "InlineCacheBufferSize=10240 PerMethodSpecTrapLimit=5000 PostLoopMultiversioning=false "
   "SpecTrapLimitExtraEntries=3 TrustFinalNonStaticFields=false UseVectorStubs=false "},
};
// clang-format on

}  // namespace

std::span<const InertFlagGroup> InertFlagGroups() { return kGroups; }

}  // namespace siphon
