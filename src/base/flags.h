// The -XX flags that have an effect. Each is declared here and nowhere else: the Flags struct, the
// parser, -XX:+PrintFlagsFinal and the tools all expand this list.
//
// A flag of HotSpot's that is declared here takes the place of its entry in inert_flags.cc.
// A size whose default is 0 is worked out at start-up, and the result is written back here.
#pragma once

#include <cstdint>

namespace siphon {

using FlagSize = uint64_t;  // Takes the suffixes k, m, g and t.
using FlagText = const char*;

// clang-format off
//  type      member                          name                          default     help
#define SIPHON_FLAGS(V) \
  V(FlagSize, initial_heap_size,              InitialHeapSize,              0,          "Heap size at start (-Xms)") \
  V(FlagSize, max_heap_size,                  MaxHeapSize,                  0,          "Limit of the heap (-Xmx)") \
  V(FlagSize, soft_max_heap_size,             SoftMaxHeapSize,              0,          "Size that the heap outgrows only for live data") \
  V(FlagSize, new_size,                       NewSize,                      0,          "Young generation at start") \
  V(FlagSize, max_new_size,                   MaxNewSize,                   0,          "Limit of the young generation") \
  V(int64_t,  new_ratio,                      NewRatio,                     2,          "Old generation divided by young") \
  V(int64_t,  survivor_ratio,                 SurvivorRatio,                8,          "Eden divided by one survivor space") \
  V(int64_t,  max_tenuring_threshold,         MaxTenuringThreshold,         15,         "Age at which an object is promoted at the latest") \
  V(int64_t,  target_survivor_ratio,          TargetSurvivorRatio,          50,         "Wanted use of a survivor space, in percent") \
  V(FlagSize, pretenure_size_threshold,       PretenureSizeThreshold,       0,          "Larger objects start in the old generation") \
  V(FlagSize, max_ram,                        MaxRAM,                       0,          "Memory that the percentages refer to") \
  V(double,   initial_ram_percentage,         InitialRAMPercentage,         1.5625,     "Default -Xms as a share of memory") \
  V(double,   max_ram_percentage,             MaxRAMPercentage,             25,         "Default -Xmx as a share of memory") \
  V(double,   min_ram_percentage,             MinRAMPercentage,             50,         "Default -Xmx as a share of a small memory") \
  V(FlagSize, ergo_heap_size_limit,           ErgoHeapSizeLimit,            0,          "Most that the default -Xmx may be; 0 sets no limit") \
  V(int64_t,  min_heap_free_ratio,            MinHeapFreeRatio,             40,         "Grow if less is free after a full collection, in percent") \
  V(int64_t,  max_heap_free_ratio,            MaxHeapFreeRatio,             70,         "Shrink if more is free after a full collection, in percent") \
  V(int64_t,  periodic_gc_interval,           G1PeriodicGCInterval,         0,          "Collect fully after this many milliseconds without a collection") \
  V(double,   periodic_gc_load_threshold,     G1PeriodicGCSystemLoadThreshold,0,          "Not while the load average is above this") \
  V(bool,     always_pre_touch,               AlwaysPreTouch,               false,      "Touch the initial heap at start") \
  V(bool,     use_transparent_huge_pages,     UseTransparentHugePages,      true,       "Ask the kernel for huge pages in the heap") \
  V(bool,     use_gc_overhead_limit,          UseGCOverheadLimit,           true,       "Throw OutOfMemoryError when full collections keep freeing next to nothing") \
  V(int64_t,  trim_native_heap_interval,      TrimNativeHeapInterval,       0,          "Milliseconds between returns of malloc's free memory; 0 makes none") \
  V(bool,     use_tlab,                       UseTLAB,                      true,       "Give each thread its own allocation buffer") \
  V(bool,     resize_tlab,                    ResizeTLAB,                   true,       "Adapt each thread's buffer to its allocation rate") \
  V(FlagSize, tlab_size,                      TLABSize,                     0,          "Size of a thread's first buffer") \
  V(int64_t,  tlab_waste_target_percent,      TLABWasteTargetPercent,       1,          "Share of Eden that buffers may leave unused") \
  V(int64_t,  parallel_gc_threads,            ParallelGCThreads,            0,          "Threads that work on one collection") \
  V(int64_t,  concurrent_gc_threads,          ConcGCThreads,                0,          "Threads that mark while the program runs") \
  V(int64_t,  max_gc_pause_millis,            MaxGCPauseMillis,             10,         "The goal for pauses, in milliseconds") \
  V(bool,     explicit_gc_is_concurrent,      ExplicitGCInvokesConcurrent,  false,      "System.gc() waits for a concurrent cycle and does not compact") \
  V(int64_t,  soft_ref_lru_policy_ms_per_mb,  SoftRefLRUPolicyMSPerMB,      1000,       "Life of an unused soft reference for each free megabyte") \
  V(bool,     disable_explicit_gc,            DisableExplicitGC,            false,      "Ignore System.gc()") \
  V(bool,     class_unloading,                ClassUnloading,               true,       "Unload unreachable classes (off: -Xnoclassgc)") \
  V(FlagSize, metaspace_size,                 MetaspaceSize,                21 << 20,   "Metadata that first causes a search for dead classes") \
  V(FlagSize, max_metaspace_size,             MaxMetaspaceSize,             UINT64_MAX, "Limit of class metadata") \
  V(int64_t,  string_table_size,              StringTableSize,              4096,       "Least capacity of the string table") \
  V(int64_t,  thread_stack_size,              ThreadStackSize,              1024,       "Stack of a Java thread in kilobytes (-Xss)") \
  V(int64_t,  thread_priority_policy,         ThreadPriorityPolicy,         0,          "1 turns a thread's priority into its nice value") \
  V(bool,     use_thread_priorities,          UseThreadPriorities,          true,       "If off, that policy is not followed") \
  V(bool,     stack_trace_in_throwable,       StackTraceInThrowable,        true,       "Record the stack in each throwable") \
  V(int64_t,  max_java_stack_trace_depth,     MaxJavaStackTraceDepth,       1024,       "Frames kept in a stack trace; 0 keeps all") \
  V(FlagSize, max_direct_memory_size,         MaxDirectMemorySize,          0,          "Limit of direct buffers; the heap's limit if not given") \
  V(FlagSize, reserved_code_cache_size,       ReservedCodeCacheSize,        240 << 20,  "Limit of the code cache") \
  V(int64_t,  active_processor_count,         ActiveProcessorCount,         -1,         "Processors to assume") \
  V(bool,     use_container_support,          UseContainerSupport,          true,       "Obey the limits of the control group") \
  V(bool,     use_container_cpu_shares,       UseContainerCpuShares,        false,      "Count 1024 of the group's CPU shares as a processor") \
  V(bool,     prefer_container_quota,         PreferContainerQuotaForCPUCount, true,       "Pass over the shares if there is a quota") \
  V(bool,     compact_strings,                CompactStrings,               true,       "Store Latin-1 text in bytes") \
  V(int64_t,  auto_box_cache_max,             AutoBoxCacheMax,              128,        "If given, the highest number whose Integer is shared") \
  V(int64_t,  hash_code,                      hashCode,                     5,          "Identity hashes: 2 makes each 1, 3 counts up, the rest are random") \
  V(bool,     enable_contended,               EnableContended,              true,       "Pad what is annotated @Contended") \
  V(bool,     restrict_contended,             RestrictContended,            true,       "Only in the JDK's own classes") \
  V(int64_t,  contended_padding_width,        ContendedPaddingWidth,        128,        "Bytes of that padding") \
  V(bool,     verify_remote,                  BytecodeVerificationRemote,   true,       "Verify classes of all loaders but the boot loader") \
  V(bool,     verify_local,                   BytecodeVerificationLocal,    false,      "Verify the boot loader's classes too") \
  V(bool,     helpful_null_messages,          ShowCodeDetailsInExceptionMessages, true, "Say what was null in a NullPointerException") \
  V(bool,     show_hidden_frames,             ShowHiddenFrames,             false,      "Keep the library's hidden frames in stack traces") \
  V(bool,     use_compiler,                   UseCompiler,                  true,       "Compile hot methods (off: -Xint)") \
  V(bool,     use_interpreter,                UseInterpreter,               true,       "Interpret cold methods (off: -Xcomp)") \
  V(int64_t,  tiered_stop_at_level,           TieredStopAtLevel,            4,          "0 interprets, 1 to 3 stop at the baseline compiler") \
  V(int64_t,  baseline_threshold,             BaselineThreshold,            60,         "Calls and loop turns before baseline compilation") \
  V(int64_t,  optimizer_threshold,            OptimizerThreshold,           5000,       "Calls before a method is optimized") \
  V(bool,     background_compilation,         BackgroundCompilation,        true,       "Optimize on other threads (off: -Xbatch)") \
  V(int64_t,  compiler_count,                 CICompilerCount,              0,          "Threads of the optimizing compiler") \
  V(FlagText, compile_command,                CompileCommand,               nullptr,    "A compile command; may be repeated") \
  V(FlagText, compile_command_file,           CompileCommandFile,           nullptr,    "File with a compile command on each line") \
  V(FlagText, compile_only,                   CompileOnly,                  nullptr,    "Compile only these classes and methods") \
  V(bool,     inline_calls,                   Inline,                       true,       "Inline calls") \
  V(bool,     do_escape_analysis,             DoEscapeAnalysis,             true,       "Find objects that do not escape") \
  V(bool,     eliminate_allocations,          EliminateAllocations,         true,       "Keep such objects in registers") \
  V(bool,     eliminate_locks,                EliminateLocks,               true,       "Drop the locks of such objects") \
  V(bool,     use_super_word,                 UseSuperWord,                 true,       "Use vector instructions in loops") \
  V(int64_t,  use_avx,                        UseAVX,                       3,          "Newest AVX to use; 0 keeps to plain x86-64") \
  V(FlagText, skip_intrinsics,                SkipIntrinsics,               nullptr,    "Run the library's own code for intrinsics whose name contains this") \
  V(bool,     list_intrinsics,                ListIntrinsics,               false,      "Print the intrinsics that hold for this JDK") \
  V(bool,     print_compilation,              PrintCompilation,             false,      "Print each compilation and deoptimization") \
  V(bool,     print_inlining,                 PrintInlining,                false,      "Print the reason for each inlining decision") \
  V(bool,     print_escape_analysis,          PrintEscapeAnalysis,          false,      "Print what became of each allocation") \
  V(FlagText, print_graph,                    PrintGraph,                   nullptr,    "Print the graph after each pass for methods whose name contains this") \
  V(FlagText, print_code,                     PrintCode,                    nullptr,    "Disassemble methods whose name contains this") \
  V(bool,     print_assembly,                 PrintAssembly,                false,      "Disassemble every method that is compiled") \
  V(FlagText, optimize_only,                  OptimizeOnly,                 nullptr,    "Optimize only methods whose name contains this") \
  V(int64_t,  optimize_limit,                 OptimizeLimit,                -1,         "Stop optimizing after this many methods") \
  V(bool,     perf_map,                       DumpPerfMapAtExit,            false,      "Write /tmp/perf-<pid>.map for perf") \
  V(bool,     use_perf_data,                  UsePerfData,                  true,       "Publish counters for jps and jstat") \
  V(bool,     perf_disable_shared_mem,        PerfDisableSharedMem,         false,      "Keep the counters out of the file system") \
  V(int64_t,  perf_data_sampling_interval,    PerfDataSamplingInterval,     100,        "Milliseconds between updates of the counters") \
  V(bool,     perf_data_save_to_file,         PerfDataSaveToFile,           false,      "At exit, save the counters as hsperfdata_PID") \
  V(FlagText, perf_data_save_file,            PerfDataSaveFile,             nullptr,    "Save them in this file; %p is the process id") \
  V(bool,     start_attach_listener,          StartAttachListener,          false,      "Listen for tools from the start, so that they need send no signal") \
  V(bool,     enable_dynamic_agent_loading,   EnableDynamicAgentLoading,    true,       "Let tools load an agent into the running VM") \
  V(bool,     disable_attach_mechanism,       DisableAttachMechanism,       false,      "Refuse jcmd, jstack and the like") \
  V(bool,     reduce_signal_usage,            ReduceSignalUsage,            false,      "Leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone (-Xrs)") \
  V(bool,     heap_dump_on_out_of_memory,     HeapDumpOnOutOfMemoryError,   false,      "Dump the heap at the first OutOfMemoryError") \
  V(FlagText, heap_dump_path,                 HeapDumpPath,                 nullptr,    "File or folder of that dump") \
  V(int64_t,  heap_dump_gzip_level,           HeapDumpGzipLevel,            0,          "Compress the dumps that flags ask for, from 1 to 9") \
  V(bool,     heap_dump_before_full_gc,       HeapDumpBeforeFullGC,         false,      "Dump the heap before each full collection") \
  V(bool,     heap_dump_after_full_gc,        HeapDumpAfterFullGC,          false,      "Dump the heap after each full collection") \
  V(bool,     print_class_histogram,          PrintClassHistogram,          false,      "Print a class histogram at SIGQUIT") \
  V(bool,     print_concurrent_locks,         PrintConcurrentLocks,         false,      "Print java.util.concurrent locks at SIGQUIT") \
  V(FlagText, on_out_of_memory_error,         OnOutOfMemoryError,           nullptr,    "Commands to run at the first OutOfMemoryError") \
  V(bool,     exit_on_out_of_memory,          ExitOnOutOfMemoryError,       false,      "Exit at the first OutOfMemoryError") \
  V(bool,     crash_on_out_of_memory,         CrashOnOutOfMemoryError,      false,      "Abort at the first OutOfMemoryError") \
  V(FlagText, abort_on_exception,             AbortVMOnException,           nullptr,    "Crash when a throwable's class name contains this") \
  V(FlagText, abort_on_exception_message,     AbortVMOnExceptionMessage,    nullptr,    "Only if its message contains this") \
  V(bool,     safepoint_timeout,              SafepointTimeout,             false,      "Warn of a thread that is slow to reach a safepoint") \
  V(int64_t,  safepoint_timeout_delay,        SafepointTimeoutDelay,        10000,      "Milliseconds that count as slow") \
  V(bool,     abort_on_safepoint_timeout,     AbortVMOnSafepointTimeout,    false,      "Crash after that warning") \
  V(int64_t,  self_destruct_timer,            SelfDestructTimer,            0,          "Minutes after which the VM exits; 0 sets no limit") \
  V(bool,     pause_at_startup,               PauseAtStartup,               false,      "Make the file vm.paused.PID, and wait until it is removed") \
  V(FlagText, pause_at_startup_file,          PauseAtStartupFile,           nullptr,    "Another name for that file") \
  V(bool,     pause_at_exit,                  PauseAtExit,                  false,      "At exit, wait for a line of input") \
  V(FlagText, error_file,                     ErrorFile,                    nullptr,    "File of the crash report, in place of hs_err_pid%p.log") \
  V(FlagText, on_error,                       OnError,                      nullptr,    "Commands to run after a crash report") \
  V(bool,     error_file_to_stdout,           ErrorFileToStdout,            false,      "Write the crash report to standard output in place of a file") \
  V(bool,     error_file_to_stderr,           ErrorFileToStderr,            false,      "The same, to standard error") \
  V(int64_t,  error_log_timeout,              ErrorLogTimeout,              20,         "Seconds that a crash report may take; 0 sets no limit") \
  V(bool,     suppress_fatal_error_message,   SuppressFatalErrorMessage,    false,      "Crash without a report") \
  V(bool,     show_message_box_on_error,      ShowMessageBoxOnError,        false,      "After a crash, wait for a debugger until a line is typed") \
  V(bool,     create_coredump_on_crash,       CreateCoredumpOnCrash,        true,       "End a crash by SIGABRT; if off, by exit status 1") \
  V(bool,     use_signal_chaining,            UseSignalChaining,            true,       "Pass faults that are not the VM's to native code's handlers") \
  V(bool,     allow_user_signal_handlers,     AllowUserSignalHandlers,      false,      "Keep a host's handlers, which then call JVM_handle_linux_signal") \
  V(bool,     max_fd_limit,                   MaxFDLimit,                   true,       "Raise the soft limit of open files to the hard one") \
  V(bool,     restore_mxcsr_on_jni_calls,     RestoreMXCSROnJNICalls,       false,      "Restore the floating-point mode after each native method") \
  V(bool,     check_jni_calls,                CheckJNICalls,                false,      "Check the arguments of JNI functions (-Xcheck:jni)") \
  V(int64_t,  max_jni_local_capacity,         MaxJNILocalCapacity,          65536,      "Most that EnsureLocalCapacity and PushLocalFrame grant; 0 grants all there is") \
  V(bool,     ignore_unrecognized_options,    IgnoreUnrecognizedVMOptions,  false,      "Skip unknown options") \
  V(bool,     print_command_line_flags,       PrintCommandLineFlags,        false,      "Print the flags that differ from their defaults") \
  V(bool,     print_flags_final,              PrintFlagsFinal,              false,      "Print every flag after start-up") \
  V(bool,     print_flags_initial,            PrintFlagsInitial,            false,      "Print every flag with its default, and exit") \
  V(bool,     print_flags_ranges,             PrintFlagsRanges,             false,      "Print the range of each flag that has one") \
  V(bool,     print_vm_options,               PrintVMOptions,               false,      "Print each -XX option that was given") \
  V(bool,     print_ineffective_flags,        PrintIneffectiveFlags,        false,      "Print each given option that has no effect, and why") \
  V(bool,     print_warnings,                 PrintWarnings,                true,       "Print warnings about options") \
  V(bool,     display_vm_output,              DisplayVMOutput,              true,       "Show what the VM itself prints") \
  V(bool,     display_vm_output_to_stderr,    DisplayVMOutputToStderr,      false,      "Show it on standard error") \
  V(bool,     display_vm_output_to_stdout,    DisplayVMOutputToStdout,      false,      "Show warnings on standard output too") \
  V(bool,     log_vm_output,                  LogVMOutput,                  false,      "Copy it to hotspot_pidPID.log") \
  V(bool,     log_compilation,                LogCompilation,               false,      "The same, with each compilation and deoptimization") \
  V(FlagText, log_file,                       LogFile,                      nullptr,    "Another name for that file; takes %p and %t") \
  V(FlagText, dump_loaded_class_list,         DumpLoadedClassList,          nullptr,    "List in this file the classes that the JDK's loaders load") \
  V(bool,     print_extended_thread_info,     PrintExtendedThreadInfo,      false,      "Give each thread's allocation in the dump of SIGQUIT") \
  V(bool,     print_heap_at_sigbreak,         PrintHeapAtSIGBREAK,          true,       "Describe the heap after that dump") \
  V(bool,     java_monitors_in_stack_trace,   JavaMonitorsInStackTrace,     true,       "Show locks in thread dumps") \
  V(bool,     print_code_cache,               PrintCodeCache,               false,      "At exit, print the use of the code cache") \
  V(bool,     print_compile_time,             CITime,                       false,      "At exit, print the compilers' totals") \
  V(bool,     print_string_table_statistics,  PrintStringTableStatistics,   false,      "At exit, print the sizes of the string and symbol tables") \
  V(bool,     print_metaspace_statistics,     PrintMetaspaceStatisticsAtExit, false,      "At exit, print the use of the method area") \
  V(bool,     print_nmt_statistics,           PrintNMTStatistics,           false,      "At exit, account for the process's memory") \
  V(bool,     use_shared_spaces,              UseSharedSpaces,              true,       "Start from the boot image (off: -Xshare:off)") \
  V(bool,     use_app_cache,                  UseAppCache,                  true,       "Keep each program's classes for its next run") \
  V(bool,     fill_app_cache,                 FillAppCache,                 false,      "At exit, write this program's cache and wait for it") \
  V(FlagSize, app_cache_size,                 AppCacheSize,                 512 << 20,  "Limit of the cache folder") \
  V(FlagText, archive_classes_at_exit,        ArchiveClassesAtExit,         nullptr,    "At exit, write this program's image to this file") \
  V(FlagText, shared_archive_file,            SharedArchiveFile,            nullptr,    "Start from this image if the cache has none") \
  V(bool,     auto_create_shared_archive,     AutoCreateSharedArchive,      false,      "At exit, write that file if it is missing or does not fit") \
  V(FlagText, aot_cache,                      AOTCache,                     nullptr,    "As SharedArchiveFile; with AOTMode=create, the file to write") \
  V(FlagText, aot_cache_output,               AOTCacheOutput,               nullptr,    "As ArchiveClassesAtExit; with AOTMode=create, the file to write") \
  V(FlagText, aot_configuration,              AOTConfiguration,             nullptr,    "The image that AOTMode=record writes and create copies") \
  V(FlagText, aot_mode,                       AOTMode,                      nullptr,    "off, auto, on, record or create") \
  V(bool,     dump_shared_spaces,             DumpSharedSpaces,             false,      "Write a boot image there in place of a run (-Xshare:dump)") \
  V(FlagText, build_image,                    BuildImage,                   nullptr,    "Write an image to this file in place of a run") \
  V(int64_t,  stress_gc_interval,             StressGCInterval,             0,          "Collect at every Nth allocation") \
  V(bool,     stress_gc_cycles,               StressGCCycles,               false,      "Run concurrent cycles without end, and verify each marking") \
  V(bool,     verify_heap,                    VerifyHeap,                   false,      "Check the heap before and after each collection") \
  V(bool,     verify_barriers,                VerifyBarriers,               false,      "Check that every store of a reference passes the barrier") \
  V(bool,     stress_deopt,                   StressDeopt,                  false,      "Deoptimize at random") \
  V(int64_t,  stress_seed,                    StressSeed,                   1,          "Seed of the stress flags")

// The least and the most that a number may be, where that matters.
#define SIPHON_FLAG_RANGES(R) \
  R(NewRatio,                        0,          INT32_MAX) \
  R(SurvivorRatio,                   1,          INT32_MAX) \
  R(MaxTenuringThreshold,            0,          16) \
  R(TargetSurvivorRatio,             0,          100) \
  R(InitialRAMPercentage,            0,          100) \
  R(MaxRAMPercentage,                0,          100) \
  R(MinRAMPercentage,                0,          100) \
  R(MinHeapFreeRatio,                0,          100) \
  R(MaxHeapFreeRatio,                0,          100) \
  R(TLABWasteTargetPercent,          1,          100) \
  R(ParallelGCThreads,               0,          INT32_MAX) \
  R(ConcGCThreads,                   0,          INT32_MAX) \
  R(MaxGCPauseMillis,                1,          INT64_MAX) \
  R(SoftRefLRUPolicyMSPerMB,         0,          int64_t{1} << 47) \
  R(G1PeriodicGCInterval,            0,          INT64_MAX) \
  R(G1PeriodicGCSystemLoadThreshold, 0,          INT32_MAX) \
  R(HeapDumpGzipLevel,               0,          9) \
  R(StringTableSize,                 128,        1 << 24) \
  R(ThreadStackSize,                 0,          kMiB) \
  R(MaxJavaStackTraceDepth,          0,          INT32_MAX / 2) \
  R(MaxDirectMemorySize,             0,          INT64_MAX) \
  R(ReservedCodeCacheSize,           400 * kKiB, 2 * kGiB) \
  R(ActiveProcessorCount,            INT32_MIN,  INT32_MAX) \
  R(TieredStopAtLevel,               0,          4) \
  R(BaselineThreshold,               0,          INT32_MAX) \
  R(OptimizerThreshold,              0,          INT32_MAX) \
  R(CICompilerCount,                 0,          INT32_MAX) \
  R(UseAVX,                          0,          3) \
  R(StressGCInterval,                0,          INT64_MAX) \
  R(AutoBoxCacheMax,                 0,          INT32_MAX) \
  R(ContendedPaddingWidth,           0,          8192) \
  R(PerfDataSamplingInterval,        10,         INT32_MAX) \
  R(SafepointTimeoutDelay,           0,          INT32_MAX) \
  R(SelfDestructTimer,               0,          INT32_MAX / 60) \
  R(ThreadPriorityPolicy,            0,          1) \
  R(TrimNativeHeapInterval,          0,          UINT32_MAX)
// clang-format on

// Those that tools may set while the program runs, each between spaces.
inline constexpr char kManageableFlags[] =
    " HeapDumpOnOutOfMemoryError HeapDumpPath MinHeapFreeRatio MaxHeapFreeRatio"
    " ShowCodeDetailsInExceptionMessages HeapDumpGzipLevel HeapDumpBeforeFullGC"
    " HeapDumpAfterFullGC PrintClassHistogram PrintConcurrentLocks SoftMaxHeapSize"
    " G1PeriodicGCInterval G1PeriodicGCSystemLoadThreshold ";

struct Flags {
#define SIPHON_FLAG_MEMBER(type, member, name, initial, help) type member = initial;
  SIPHON_FLAGS(SIPHON_FLAG_MEMBER)
#undef SIPHON_FLAG_MEMBER
};

inline constinit Flags flags;

// Whether the user gave the flag, as in WasGiven(&flags.new_size).
bool WasGiven(const void* flag);

}  // namespace siphon
