// What JVMTI keeps for a platform or a virtual thread. It is found by the thread's id, made at the
// first need, and freed by the thread as it ends.
#pragma once

#include <optional>
#include <vector>

#include "jvmti/environment.h"
#include "thread/handles.h"

namespace siphon::jvmti {

struct ThreadState {
  struct Enabled {
    Environment* env;
    EventSet events;
  };
  struct FramePop {
    Environment* env;
    Method* method;
    int height;  // As in debugging/activations.h.
  };
  // What the activation at `height` does in place of its next instruction.
  struct Diversion {
    enum Kind { kPop, kRepeatCall, kReturn };
    struct Slot {
      uint64_t bits;
      NarrowRef* object;  // A global handle in place of the bits, or null.
    };
    Kind kind;
    int height;
    int bci = 0;              // Of the call to repeat.
    std::vector<Slot> slots;  // Its operands, or the result to return.
  };

  int64_t id = 0;

  // These three change at a safepoint. While any is in use, the state is one of SpecialStates().
  std::vector<Enabled> enabled;  // For this thread alone.
  std::vector<FramePop> frame_pops;
  std::optional<Diversion> diversion;

  // The rest is the thread's own.
  NarrowRef* in_flight = nullptr;  // A weak handle of the exception that was reported, not caught.
  uintptr_t observed_fp = 0;       // Of the frame whose instruction is being reported.
  uintptr_t linking_fp = 0;        // Of the frame whose instruction runs Java code to link itself.
  // From RunAgentThread.
  Environment* agent_env = nullptr;
  jvmtiStartFunction agent_body = nullptr;
  const void* agent_argument = nullptr;

  EventSet EventsOf(const Environment& env) const;
};

inline int64_t IdOf(Ref<> java_thread) { return java_thread->At<int64_t>(core.offsets.thread_id); }

// For the caller's own thread, for one that has not started, or at a safepoint.
ThreadState& StateOf(Ref<> java_thread);
// Of the current thread, which ends.
void FreeStateOf(Thread& self);

// Any running thread may read these.
const std::vector<ThreadState*>& SpecialStates();
// Null unless it is special.
ThreadState* FindSpecialState(int64_t id);
// At a safepoint, after a change to what makes a state special.
void NoteChange(ThreadState& state);

// Thread-local storage. Any running thread may call these.
const void* StorageOf(const Environment& env, Ref<> java_thread);
void SetStorage(const Environment& env, Ref<> java_thread, const void* data);

}  // namespace siphon::jvmti
