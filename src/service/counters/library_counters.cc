#include "service/counters/library_counters.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "jni/entry.h"
#include "releases/release.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "service/counters/counter_file.h"
#include "service/process.h"

namespace siphon {
namespace {

struct CounterList {
  Mutex<LockRank::kLibraryCounters> lock;
  Ptr32<LibraryCounter> first GUARDED_BY(lock);
};
SIPHON_STATE CounterList counters;

ThrowOr<Value> NewDirectBuffer(Thread& self, const void* address, size_t size) {
  Class* type = TRY(LoadBootClass(self, "java/nio/DirectByteBuffer"));
  return Value(TRY(Construct(self, type, LinkedRelease().direct_buffer_constructor,
                             {reinterpret_cast<int64_t>(address), static_cast<int32_t>(size)})));
}

// Null if the name is taken.
LibraryCounter* AddCounter(const Symbol* name, Units units, Variability variability,
                           uint32_t size) {
  const MutexLock lock(counters.lock);
  Ptr32<LibraryCounter>* link = &counters.first;
  for (; *link != nullptr; link = &(*link)->next) {
    if ((*link)->name == name) return nullptr;
  }
  *link = new (BootLoaderData()->arena.Allocate(sizeof(LibraryCounter) + size))
      LibraryCounter{{}, name, size, units, variability};
  return *link;
}

// The arguments begin with the name, the variability and the units.
ThrowOr<Value> CreateCounter(Thread& self, Arguments arguments, std::string_view initial,
                             uint32_t size) {
  constexpr size_t kMaxNameLength = 1024;
  if (arguments.Reference(1).is_null()) return self.Throw(CoreClass::kNullPointerException);
  const std::string name = ToUtf8(arguments.Reference<String>(1).get());
  const int variability = arguments.Int(2);
  if (name.size() > kMaxNameLength || variability < static_cast<int>(Variability::kConstant) ||
      variability > static_cast<int>(Variability::kVariable)) {
    return self.Throw(CoreClass::kIllegalArgumentException);
  }
  LibraryCounter* counter = AddCounter(Intern(name), static_cast<Units>(arguments.Int(3)),
                                       static_cast<Variability>(variability), size);
  if (counter == nullptr) {
    return self.Throw(CoreClass::kIllegalArgumentException, "Perf counter name already exists");
  }
  initial.copy(counter->data(), size);
  return NewDirectBuffer(self, counter->data(), size);
}

ThrowOr<Value> CreateLong(Thread& self, Arguments arguments) {
  const int units = arguments.Int(3);
  if (units < static_cast<int>(Units::kNone) || units > static_cast<int>(Units::kHertz) ||
      units == static_cast<int>(Units::kString)) {
    return self.Throw(CoreClass::kIllegalArgumentException);
  }
  const int64_t value = arguments.Long(4);
  return CreateCounter(self, arguments, {reinterpret_cast<const char*>(&value), sizeof value},
                       sizeof value);
}

ThrowOr<Value> CreateByteArray(Thread& self, Arguments arguments) {
  Ref<Array> value = arguments.Reference<Array>(4).get();
  if (value == nullptr) return self.Throw(CoreClass::kNullPointerException);
  const int32_t size = arguments.Int(5);
  if (arguments.Int(3) != static_cast<int>(Units::kString) || size <= 0 ||
      static_cast<size_t>(size) > kCounterFileSize) {
    return self.Throw(CoreClass::kIllegalArgumentException);
  }
  const std::string text(value->data<char>(NoGcScope()), value->length);
  return CreateCounter(self, arguments, text, size);
}

bool IsThisProcess(int pid) { return pid == 0 || pid == getpid(); }

// An empty `user` stands for any.
ThrowOr<Value> MapCounters(Thread& self, int pid, const std::string& user) {
  if (IsThisProcess(pid)) {
    const std::span<const char> own = PublishCounters();
    return NewDirectBuffer(self, own.data(), own.size());
  }
  const int file = OpenCounterFileOf(pid, user);
  if (file < 0) return self.Throw(CoreClass::kIllegalArgumentException, "Process not found");
  struct stat status {};
  void* address = fstat(file, &status) == 0
                      ? mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0)
                      : MAP_FAILED;
  close(file);
  if (address == MAP_FAILED) return self.Throw(CoreClass::kIOException, "Could not map PerfMemory");
  return NewDirectBuffer(self, address, status.st_size);
}

ThrowOr<Value> AttachAsUser(Thread& self, Arguments arguments) {
  constexpr int kReadOnly = 0;
  const int pid = arguments.Int(2);
  if (!IsThisProcess(pid) && arguments.Int(3) != kReadOnly) {
    return self.Throw(CoreClass::kIllegalArgumentException, "Unsupported access mode");
  }
  Ref<String> user = arguments.Reference<String>(1).get();
  return MapCounters(self, pid, user != nullptr ? ToUtf8(user) : "");
}

ThrowOr<Value> Attach(Thread& self, Arguments arguments) {
  return MapCounters(self, arguments.Int(1), "");
}

// The library calls this only for another process's counters, or with our own pid.
ThrowOr<Value> Detach(Thread& self, Arguments arguments) {
  const Class* buffer = TRY(LoadBootClass(self, "java/nio/Buffer"));
  Ref<> object = arguments.Reference(1).get();
  char* address = object->At<char*>(buffer->FindDeclaredField("address")->offset);
  const int32_t size = object->At<int32_t>(buffer->FindDeclaredField("capacity")->offset);
  if (address != PublishCounters().data()) munmap(address, size);
  return Value();
}

constexpr VmNative kNatives[] = {
    {"registerNatives", "", [](Thread&, Arguments) -> ThrowOr<Value> { return Value(); }},
    {"createLong", "", CreateLong},
    {"createByteArray", "", CreateByteArray},
    {"attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", AttachAsUser},
    {"attach0", "", Attach},
    {"detach", "", Detach},
    {"highResCounter", "", [](Thread&, Arguments) -> ThrowOr<Value> { return UptimeNanos(); }},
    {"highResFrequency", "", [](Thread&, Arguments) -> ThrowOr<Value> { return kNanosPerSecond; }},
};

}  // namespace

void RegisterPerfNatives() { RegisterVmNatives("jdk/internal/perf/Perf", kNatives); }

void ForEachLibraryCounter(FunctionRef<void(LibraryCounter&)> visit) {
  const MutexLock lock(counters.lock);
  for (LibraryCounter* counter = counters.first; counter != nullptr; counter = counter->next) {
    visit(*counter);
  }
}

}  // namespace siphon
