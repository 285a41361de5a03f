// The constant pools of a chunk: the classes, methods, threads and stacks that its events name.
//
// A constant is written out when it is first named, so nothing has to outlive its class or thread.
// Readers carry constants over from one chunk to the next, so no number is ever used for another.
// All but the last six methods are for a running thread, and none collects.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "service/recorder/encoder.h"
#include "service/recorder/schema.h"
#include "thread/stack_walk.h"

namespace siphon {
struct Module;
}

namespace siphon::recorder {

void WriteString(Encoder& out, Ref<String> string);

class Stack {
 public:
  Stack() = default;
  // `thread` is the caller's own, or stopped. It leaves out the frames that commit an event.
  explicit Stack(Thread& thread);
  Stack(std::span<const JavaFrame> frames, bool is_truncated);

  static inline constinit int32_t most_frames = 64;
  bool is_empty() const { return packed_.empty(); }

 private:
  friend class Constants;
  void Add(const JavaFrame& frame);

  std::string packed_;  // The frames, and one byte more if there were too many.
};

// Each gives 0 for null.
class Constants {
 public:
  int64_t Of(const Class* klass);
  int64_t Of(const Method* method);
  int64_t Of(const LoaderData* loader);
  int64_t Of(const Stack& stack);
  // The virtual thread, while it carries one.
  int64_t Of(const Thread& thread);
  int64_t OfJavaThread(Ref<> thread);
  // For a type that is only a string, as the cause of a collection is.
  int64_t OfText(const Type& type, std::string_view text);

  // It lasts as long as the class, and lies above the numbers of the VM's types.
  int64_t NumberOfClass(const Class* klass);
  // In the order of their numbers.
  std::vector<const Class*> NumberedClasses() const;
  // While `LoaderData::is_marked` tells which are about to be freed.
  void ForgetUnloaded();

  // The count of pools, and then those with new constants.
  Encoder TakeNew();
  void StartChunk();
  // For a recording in memory, which has no chunks to bound them. Those from before the last call
  // are dropped, and later events name none of those that there are now.
  void Age();
  size_t bytes_since_aging() const { return new_bytes_; }

 private:
  struct Pool {
    int64_t count = 0;
    Encoder entries;
  };

  // The number of `address` in this chunk. `write` describes it if it is new there.
  int64_t Intern(const char* type, const void* address, FunctionRef<void(Encoder&)> write);
  void Add(const Type& type, int64_t id, const Encoder& entry);
  void AddFrameKinds();
  int64_t OfSymbol(std::string_view text);
  int64_t OfSymbol(const Symbol* symbol);
  int64_t OfPackage(const Package* package);
  int64_t OfModule(const Module* module);
  int64_t OfGroup(Ref<> group);
  void AddThread(int64_t id, int os_id, std::string_view name, Ref<> java_thread);

  int64_t last_id_ = 1000;
  std::unordered_map<const Class*, int64_t> class_numbers_;

  std::unordered_map<const void*, int64_t> by_address_;
  std::unordered_map<std::string, int64_t> stacks_;
  std::map<int64_t, std::unordered_map<std::string, int64_t>> texts_;  // By type.
  std::unordered_set<int64_t> classes_, threads_;
  bool has_frame_kinds_ = false;
  std::map<int64_t, Pool> new_, aged_;  // By type.
  size_t new_bytes_ = 0;
};

}  // namespace siphon::recorder
