#include "service/recorder/library_events.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "jdk/library_objects.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/class_files.h"
#include "runtime/redefinition/redefinition.h"
#include "service/recorder/library_fields.h"

namespace siphon::recorder {
namespace {

constexpr std::string_view kEventPackage = "jdk/jfr/events/";
constexpr char kRewriter[] = "jdk/jfr/internal/instrument/JDKEvents";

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
// By source, if the image has them.
SIPHON_STATE Array32<char> prepared_files[std::size(kSources)] = {};

ThrowOr<std::string> InstrumentedFile(Thread& self, Class* klass) {
  const Source* source = std::ranges::find(kSources, klass->name->view(), &Source::class_name);
  const Array32<char> prepared = prepared_files[source - kSources];
  if (!prepared.empty() && !WasRedefined(klass))
    return std::string(prepared.begin(), prepared.end());
  const HandleScope scope(self);
  const std::string old = FindOriginalFile(self, klass).bytes;
  Class* rewriter = TRY(LoadBootClass(self, kRewriter));
  Ref<> bytes = TRY(NewBytes(self, old));
  return CopyOfBytes(TRY(CallStatic(self, rewriter, "retransformCallback",
                                    "(Ljava/lang/Class;[B)[B", {MirrorOf(klass), bytes}))
                         .as_object<Array>());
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

// As JDKEvents.addInstrumentation, which would also initialise them and so load native libraries.
ThrowOr<void> NameTargets(Thread& self) {
  const Class* rewriter = TRY(InitializeBootClass(self, kRewriter));
  const Handle<ObjectArray> patterns =
      NewHandle(self, FollowStatic(rewriter, "instrumentationClasses").As<ObjectArray>());
  for (int32_t i = 0; i < patterns->length; ++i) {
    Ref<> annotation = TRY(FindAnnotation(self, NewHandle(self, patterns->Get(i)),
                                          "jdk/jfr/internal/instrument/JIInstrumentationTarget"));
    std::string name = ToUtf8(
        TRY(CallVirtual(self, "value", "()Ljava/lang/String;", {annotation})).as_object<String>());
    std::ranges::replace(name, '.', '/');
    const Class* target = TRY(LoadBootClass(self, name));
    FollowStatic(rewriter, "targetClasses").As<ObjectArray>()->Set(i, MirrorOf(target));
  }
  return {};
}

}  // namespace

ThrowOr<void> PrepareInstrumentedFiles(Thread& self) {
  TRY(NameTargets(self));
  for (size_t source = 0; source < std::size(kSources); ++source) {
    Class* klass = TRY(LoadBootClass(self, kSources[source].class_name));
    TRY(LinkClass(self, klass));
    const std::string file = TRY(InstrumentedFile(self, klass));
    prepared_files[source] = BootLoaderData()->arena.NewArray<char>(file.size());
    std::ranges::copy(file, prepared_files[source].begin());
  }
  return {};
}

void InstrumentLibrary(Thread& self, Handle<ObjectArray> classes) {
  std::vector<Class*> wanted;
  for (int32_t i = 0; i < classes->length; ++i) {
    Class* klass = classes->Get<Mirror>(i)->described;
    if (klass->loader() != BootLoaderData()) continue;
    std::string_view name = klass->name->view();
    const bool is_event = SkipPrefix(name, kEventPackage);
    for (size_t source = 0; source < std::size(kSources); ++source) {
      if (name == kSources[source].class_name) StoreRelease(waiting[source], klass);
      if (!is_event || std::ranges::count(kSources[source].events, name) == 0) continue;
      if (waiting[source] == nullptr) continue;
      wanted.push_back(waiting[source]);
      StoreRelease<Class*>(waiting[source], nullptr);
    }
  }
  Instrument(self, wanted);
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
