// The order of all locks. A thread may wait for a lock only if it stands below every lock that the
// thread holds, so no cycle of waiting threads can form. Locks of one rank are never held together.
//
// To stop for a safepoint is to wait for kWorld. So only the locks above it may be held where a
// thread polls, ends a safe scope or collects, and a running thread must not wait for one of those.
//
// The debug build checks the order at each acquisition and each poll. A new lock gets a rank of its
// own, above those that are taken while it is held. Later layers mostly come first.
#pragma once

#include <cstdint>

namespace siphon {

// clang-format off
#define SIPHON_LOCK_RANKS(RANK)                                                                 \
  RANK(kBootClassPath)     /* Held in native mode, while libzip takes its raw monitors. */      \
  RANK(kNativeCode)        /* The raw monitors of the JDK's C code, which orders them itself. */ \
  RANK(kWorld)             /* Held for the length of a safepoint. */                            \
  RANK(kHandshake)         /* Held while a handshake's function runs. */                        \
  /* Tools and checks, which look at everything else. */                                        \
  RANK(kAttachListener)                                                                         \
  RANK(kCounterPass)                                                                            \
  RANK(kLibraryCounters)                                                                        \
  RANK(kMemoryBaseline)                                                                         \
  RANK(kSurvey)                                                                                 \
  RANK(kSampler)                                                                                \
  RANK(kAllocationSamples)                                                                      \
  RANK(kOptimizerJournal)                                                                       \
  RANK(kGuardedCopies)                                                                          \
  RANK(kAgentThreads)                                                                           \
  RANK(kFrameEdits)                                                                             \
  RANK(kTags)                                                                                   \
  /* Compiling. */                                                                              \
  RANK(kBaselineCompilation)                                                                    \
  RANK(kBootRecorder)                                                                           \
  RANK(kInitializerAnalysis)                                                                    \
  RANK(kAssumptions)                                                                            \
  RANK(kCodeCache)                                                                              \
  RANK(kCodeStore)                                                                              \
  RANK(kCompileQueue)                                                                           \
  RANK(kCompileAccounts)                                                                        \
  RANK(kAgentEvents)       /* Installing code queues one. */                                    \
  /* Loading and linking. */                                                                    \
  RANK(kClassRecorder)                                                                          \
  RANK(kExposedStatics)                                                                         \
  RANK(kDynamicOperands)                                                                        \
  RANK(kLinkers)                                                                                \
  RANK(kPermanentCode)                                                                          \
  RANK(kNameClaims)                                                                             \
  RANK(kClassStates)                                                                            \
  RANK(kDictionary)                                                                             \
  RANK(kHierarchy)                                                                              \
  /* Threads and their references. */                                                           \
  RANK(kSignalDispatcher)                                                                       \
  RANK(kThreadList)                                                                             \
  RANK(kThreadCensus)                                                                           \
  RANK(kStopRequests)                                                                           \
  RANK(kSleepers)                                                                               \
  RANK(kSweep)                                                                                  \
  RANK(kObjectIds)                                                                              \
  RANK(kStringTable)                                                                            \
  RANK(kGlobalHandles)                                                                          \
  /* Collecting. */                                                                             \
  RANK(kCollectionClients)                                                                      \
  RANK(kMemoryWatches)                                                                          \
  RANK(kMemoryPeaks)                                                                            \
  RANK(kCollectionResults)                                                                      \
  RANK(kWorkerGang)                                                                             \
  RANK(kTaskExchange)                                                                           \
  RANK(kMarkingWork)                                                                            \
  RANK(kHoles)                                                                                  \
  RANK(kHeapCommit)                                                                             \
  /* Metadata. */                                                                               \
  RANK(kLoaderList)                                                                             \
  RANK(kLoaderData)                                                                             \
  RANK(kSymbols)                                                                                \
  RANK(kArena)                                                                                  \
  RANK(kMetaspaceBlocks)                                                                        \
  /* Flight Recorder, whose events are added under most of the above. */                        \
  RANK(kRecordingFile)                                                                          \
  RANK(kRecording)                                                                              \
  /* Options and output, which all code may use. */                                             \
  RANK(kCounterFile)       /* An abort removes the file, under any lock. */                     \
  RANK(kProbeConnection)                                                                        \
  RANK(kLog)                                                                                    \
  RANK(kFlags)                                                                                  \
  RANK(kEvents)                                                                                 \
  RANK(kVmOutput)
// clang-format on

enum class LockRank : uint8_t {
#define SIPHON_LOCK_RANK(name) name,
  SIPHON_LOCK_RANKS(SIPHON_LOCK_RANK)
#undef SIPHON_LOCK_RANK
};

// What the debug build checks. It knows which ranks the calling thread holds, and keeps nothing in
// the locks, so they are the same in an image of either build.
namespace lock_order {
#ifdef SIPHON_DEBUG
void CheckMayWaitFor(LockRank rank);
void CheckMayStop();
void CheckHeld(LockRank rank);
void NoteLocked(LockRank rank);
void NoteUnlocked(LockRank rank);
// For a crash report, which may begin under any lock.
void StopChecking();
#else
inline void CheckMayWaitFor(LockRank /*rank*/) {}
inline void CheckMayStop() {}
inline void CheckHeld(LockRank /*rank*/) {}
inline void NoteLocked(LockRank /*rank*/) {}
inline void NoteUnlocked(LockRank /*rank*/) {}
inline void StopChecking() {}
#endif
}  // namespace lock_order

}  // namespace siphon
