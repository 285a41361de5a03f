#include "service/recorder/library_events.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "jdk/threads.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/redefinition/class_files.h"
#include "runtime/redefinition/redefinition.h"
#include "service/recorder/event_class.h"
#include "thread/threads.h"

namespace siphon::recorder {
namespace {

constexpr std::string_view kEventPackage = "jdk/jfr/events/";

struct Source {
  std::string_view class_name;
  std::string_view events[3];  // Their classes, in that package.
};
constexpr Source kSources[] = {
    {"java/io/FileInputStream", {"FileReadEvent"}},
    {"java/io/FileOutputStream", {"FileWriteEvent"}},
    {"java/io/RandomAccessFile", {"FileReadEvent", "FileWriteEvent"}},
    {"sun/nio/ch/FileChannelImpl", {"FileReadEvent", "FileWriteEvent", "FileForceEvent"}},
    {"java/net/Socket$SocketInputStream", {"SocketReadEvent"}},
    {"java/net/Socket$SocketOutputStream", {"SocketWriteEvent"}},
    {"sun/nio/ch/SocketChannelImpl", {"SocketReadEvent", "SocketWriteEvent"}},
    {"java/lang/Throwable", {"ExceptionThrownEvent", "ExceptionStatisticsEvent"}},
    {"java/lang/Error", {"ErrorThrownEvent", "ExceptionThrownEvent", "ExceptionStatisticsEvent"}},
};

// By source. The library's native method is synchronized.
constinit Class* waiting[std::size(kSources)] = {};
constinit Class* handed_over[std::size(kSources)] = {};  // To the thread in the background.
constinit bool is_starting = false;

ThrowOr<std::string> InstrumentedFile(Thread& self, Class* klass) {
  const HandleScope scope(self);
  const std::string old = FindOriginalFile(self, klass).bytes;
  Class* events = TRY(LoadBootClass(self, "jdk/jfr/internal/instrument/JDKEvents"));
  Ref<Array> bytes =
      TRY(NewPrimitiveArray(self, BasicType::kByte, static_cast<int32_t>(old.size())));
  std::memcpy(bytes->data<char>(NoGcScope()), old.data(), old.size());
  bytes = TRY(CallStatic(self, events, "retransformCallback", "(Ljava/lang/Class;[B)[B",
                         {MirrorOf(klass), bytes}))
              .as_object<Array>();
  return std::string(bytes->data<char>(NoGcScope()), bytes->length);
}

// By a redefinition, so that an agent's later retransformation starts with the events in place.
void Instrument(Thread& self, std::span<Class* const> classes) {
  std::deque<std::string> files;
  std::vector<Redefinition> redefinitions;
  for (Class* klass : classes) {
    ThrowOr<std::string> file = InstrumentedFile(self, klass);
    if (!file.threw()) {
      redefinitions.push_back({klass, BytesOf(files.emplace_back(file.value()))});
      continue;
    }
    const std::string reason = DescribeThrowable(self.TakeException());
    LOG(kJfr, kWarning, "Could not add events to {}: {}", klass->ExternalName(),
        reason.substr(0, reason.find('\n')));
  }
  if (RedefineClasses(self, redefinitions) != Refusal::kNone) {
    LOG(kJfr, kWarning, "Could not add the events of files, sockets or exceptions.");
  }
}

void InstrumentHandedOver(Thread& self) {
  std::vector<Class*> classes;
  for (Class*& place : handed_over) {
    if (Class* klass = __atomic_exchange_n(&place, nullptr, __ATOMIC_SEQ_CST))
      classes.push_back(klass);
  }
  Instrument(self, classes);
}

void InstrumentInBackground(Thread& self) {
  const HandleScope scope(self);
  if (AdoptThread(self, self.internal_name, NewHandle(self, SystemThreadGroup()),
                  /*is_daemon=*/true)
          .threw()) {
    self.TakeException();
    return;
  }
  InstrumentHandedOver(self);
  ExitJavaThread(self);
}

// The stock settings take only slow operations and errors, which the first moments seldom have.
ThrowOr<bool> IsEachWanted(Thread& self, Class* event, std::string_view name) {
  if (name == "ErrorThrownEvent" || name == "ExceptionStatisticsEvent") return false;
  const EventClass* type = TRY(FindEventClass(self, event));
  return type != nullptr && type->Accepts(0);
}

}  // namespace

void SetVmIsStarting(bool is_so) { StoreRelease(is_starting, is_so); }

ThrowOr<void> InstrumentLibrary(Thread& self, Handle<ObjectArray> classes) {
  bool has_any = false, may_come_late = LoadAcquire(is_starting);
  for (int32_t i = 0; i < classes->length; ++i) {
    Class* klass = classes->Get<Mirror>(i)->described;
    if (klass->loader() != BootLoaderData()) continue;
    std::string_view name = klass->name->view();
    const bool is_event = SkipPrefix(name, kEventPackage);
    for (size_t source = 0; source < std::size(kSources); ++source) {
      if (name == kSources[source].class_name) StoreRelease(waiting[source], klass);
      if (!is_event || std::ranges::count(kSources[source].events, name) == 0) continue;
      if (may_come_late) may_come_late = !TRY(IsEachWanted(self, klass, name));
      if (waiting[source] == nullptr) continue;
      has_any = true;
      StoreRelease(handed_over[source], waiting[source]);
      StoreRelease<Class*>(waiting[source], nullptr);
    }
  }
  if (has_any &&
      !(may_come_late && StartInternalThread("JFR Instrumenter", InstrumentInBackground))) {
    InstrumentHandedOver(self);
  }
  return {};
}

bool IsInstrumented(Thread& /*self*/, Class* event) {
  std::string_view name = event->name->view();
  return !SkipPrefix(name, kEventPackage) ||
         std::ranges::none_of(kSources, [&](const Source& source) {
           return std::ranges::count(source.events, name) != 0;
         });
}

bool HasUninstrumentedClasses() {
  return std::ranges::any_of(waiting, [](Class*& klass) { return LoadAcquire(klass) != nullptr; });
}

}  // namespace siphon::recorder
