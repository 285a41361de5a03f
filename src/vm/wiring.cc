// Every way in which a layer calls a later one for work that it needs done. The earlier layer
// declares a table of references to functions, so one that is left out here does not compile.
// No table is SIPHON_STATE: they point into libjvm.so, which lies elsewhere in each run.
#include "vm/wiring.h"

#include "codegen/frozen_frames.h"
#include "codegen/runtime_calls.h"
#include "codegen/tiers.h"
#include "debugging/activations.h"
#include "debugging/redefined_code.h"
#include "heap/stack_chunk.h"
#include "interpreter/interpreter.h"
#include "jdk/old_verifier.h"
#include "jni/binding.h"
#include "optimizer/frames.h"
#include "optimizer/optimizer.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/class_cache.h"
#include "runtime/runtime_support.h"
#include "snapshot/classes/class_recorder.h"
#include "snapshot/classes/class_shelf.h"
#include "snapshot/classes/library_classes.h"
#include "snapshot/code/code_store.h"
#include "thread/thread_support.h"
#include "vm/lifecycle.h"
#include "vm/tiering.h"

namespace siphon {
namespace {

constexpr ChunkFrames kChunkFrames = {
    .map = MapChunk,
    .keep_code = KeepCodeOfChunk,
};

constexpr ThreadSupport kThreadSupport = {
    .walk_frames = WalkFramesOf,
    .visit_frame_roots = VisitRootsInFramesOf,
    .throw_new = ThrowCoreClass,
    .throw_stack_overflow = ThrowStackOverflowError,
};

constexpr RuntimeSupport kRuntimeSupport = {
    .call = CallThroughStub,
    .verify_old_class = VerifyOldClass,
    .hierarchy_changed = HierarchyChanged,
    .methods_replaced = FollowRedefinition,
    .halt = HaltVm,
};

constexpr ClassCache kClassCache = {
    .is_library_source = IsLibrarySource,
    .content_hash = ContentHash,
    .find_cached_class = FindCachedClass,
    .revive_class = ReviveClass,
    .note_definition = NoteDefinition,
    .record_class = RecordClass,
    .record_verification = RecordVerification,
};

constexpr Tiers kTiers = {
    .translate_bytecode = TranslateBytecode,
    .run_native_method = RunNativeMethod,
    .interpreted_code_is_hot = InterpretedCodeIsHot,
    .baseline_code_is_hot = BaselineCountRanOut,
    .take_frame_edits = TakeFrameEdits,
    .forget_optimized_code = DropAssumptionsOf,
    .walk_inlined_methods = WalkInlinedMethods,
    .visit_optimized_frame = VisitOptimizedFrame,
    .unwind_optimized_frame = UnwindOptimizedFrame,
    .handle_optimized_fault = HandleOptimizedFault,
};

}  // namespace

void InstallInterfaces() {
  chunk_frames = &kChunkFrames;
  thread_support = &kThreadSupport;
  runtime_support = &kRuntimeSupport;
  class_cache = &kClassCache;
  tiers = &kTiers;
  code_store = &kCodeStore;
}

}  // namespace siphon
