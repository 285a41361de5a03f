#include "service/explanation.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/flags.h"
#include "heap/reach.h"
#include "jdk/threads.h"
#include "runtime/objects/strings.h"
#include "service/class_histogram.h"
#include "service/loader_census.h"
#include "service/memory_pools.h"
#include "service/process.h"
#include "service/repetition.h"

namespace siphon {
namespace {

constexpr size_t kLinesShown = 5;
constexpr size_t kFramesShown = 12;
// A program that catches these errors in a loop spends at most a tenth of its time on surveys.
constexpr int kRestPerSurvey = 9;

struct Survey {
  Mutex<LockRank::kSurvey> lock;
  std::string* text GUARDED_BY(lock) = nullptr;
  int64_t fresh_until_nanos GUARDED_BY(lock) = 0;
};
constinit Survey heap_survey, metaspace_survey;

std::string Amount(uint64_t bytes) {
  if (bytes < kMiB) return fmt::format("{} KiB", (bytes + kKiB - 1) / kKiB);
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / kMiB);
}

// "[[I" gives "int[][]".
std::string SourceName(std::string_view name) {
  const size_t dimensions = name.find_first_not_of('[');
  if (dimensions == 0) return std::string(name);
  constexpr std::string_view kLetters = "ZCFDBSIJ";
  constexpr const char* kPrimitives[] = {"boolean", "char",  "float", "double",
                                         "byte",    "short", "int",   "long"};
  const size_t primitive = kLetters.find(name[dimensions]);
  std::string text = primitive != std::string_view::npos
                         ? kPrimitives[primitive]
                         : std::string(name.substr(dimensions + 1, name.size() - dimensions - 2));
  for (size_t i = 0; i < dimensions; ++i) text += "[]";
  return text;
}

void SurveyHeap(Thread& self, Report& report) {
  const uint64_t used = GetHeapUsage().used;
  report.Line("Siphon: the heap ran out. Its limit is {} (-Xmx), of which {} were in use.",
              Amount(flags.max_heap_size), Amount(used));
  if (used < flags.max_heap_size / 2) report.Line("  One request was too large for the rest.");
  report.Line("  The classes whose instances took most:");
  const std::vector<ClassTally> tallies = TallyHeap(self);
  for (const ClassTally& tally : std::span(tallies).first(std::min(tallies.size(), kLinesShown))) {
    report.Line("  {:>12} {:>11} x {}", Amount(tally.bytes), tally.instances,
                SourceName(tally.name));
  }
}

void SurveyMetaspace(Thread& self, Report& report) {
  struct Kind {
    std::string type;
    uint64_t loaders = 0, classes = 0, bytes = 0;
  };
  std::map<std::string, Kind> by_type;
  for (const LoaderTally& tally : TallyLoaders(self)) {
    Kind& kind = by_type[tally.type];
    kind = {tally.type, kind.loaders + 1, kind.classes + tally.classes,
            kind.bytes + tally.committed};
  }
  std::vector<Kind> kinds;
  for (const auto& [type, kind] : by_type) kinds.push_back(kind);
  std::sort(kinds.begin(), kinds.end(),
            [](const Kind& a, const Kind& b) { return a.bytes > b.bytes; });
  kinds.resize(std::min(kinds.size(), kLinesShown));
  report.Line("Siphon: the metaspace ran out. Its limit is {} (-XX:MaxMetaspaceSize).",
              Amount(std::min<uint64_t>(flags.max_metaspace_size, MostMetadata())));
  report.Line("  The class loaders that took most:");
  for (const Kind& kind : kinds) {
    report.Line("  {:>12} {:>7} x {}, with {} classes", Amount(kind.bytes), kind.loaders, kind.type,
                kind.classes);
  }
}

void Update(Thread& self, Survey& survey, void (*take)(Thread&, Report&)) {
  const int64_t start = MonotonicNanos();
  if (start < LoadWithoutLock(&survey.fresh_until_nanos)) return;
  Report report;
  take(self, report);
  const int64_t end = MonotonicNanos();
  const MutexLock lock(survey.lock);
  delete survey.text;
  survey.text = new std::string(report.text());
  StoreRelease(survey.fresh_until_nanos, end + kRestPerSurvey * (end - start));
}

void AddLatest(Survey& survey, Report& report) {
  const MutexLock lock(survey.lock);
  if (survey.text != nullptr) report.Add(*survey.text);
}

void ExplainThreads(Report& report) {
  rlimit processes{};
  if (getrlimit(RLIMIT_NPROC, &processes) != 0) processes.rlim_cur = RLIM_INFINITY;
  report.Line("Siphon: the system refused another thread. {} are alive, with stacks of {} (-Xss).",
              GetThreadCounts().live, Amount(flags.thread_stack_size * kKiB));
  report.Line(
      "  The limits are the user's processes (ulimit -u: {}), the container's (pids.max),",
      processes.rlim_cur == RLIM_INFINITY ? "unlimited" : fmt::format("{}", processes.rlim_cur));
  report.Line("  memory (ulimit -v, ulimit -d) and the number of mappings (vm.max_map_count).");
}

// An error that the program made itself has none of these messages, and gets no explanation.
void ExplainOutOfMemory(Ref<> error, Report& report) {
  Ref<String> text = error->GetReference<String>(core.offsets.throwable_message);
  const std::string message = text != nullptr ? ToUtf8(text) : "";
  if (message == "Java heap space") {
    AddLatest(heap_survey, report);
  } else if (message == "Metaspace") {
    AddLatest(metaspace_survey, report);
  } else if (message.starts_with("unable to create native thread")) {
    ExplainThreads(report);
  } else if (message.starts_with("Requested array size")) {
    report.Line("Siphon: an array has at most {} elements. No flag changes that.",
                Array::kMaxLength);
  } else if (message.find("direct buffer memory") != std::string::npos) {
    const bool is_given = WasGiven(&flags.max_direct_memory_size);
    report.Line("Siphon: direct memory ran out. Its limit is {} (-XX:MaxDirectMemorySize{}).",
                Amount(is_given ? flags.max_direct_memory_size : GetHeapUsage().max),
                is_given ? "" : ", which follows -Xmx");
    report.Line("  It is filled by the direct ByteBuffers that are still reachable.");
  }
}

void ExplainStackOverflow(Thread& self, Ref<> error, Report& report) {
  Ref<> backtrace = error->GetReference(core.offsets.throwable_backtrace);
  if (backtrace == nullptr) return;
  const std::vector<TraceFrame> frames = ReadBacktrace(backtrace);
  std::vector<uint64_t> places;
  for (const TraceFrame& frame : frames) {
    places.push_back(uint64_t{Address32(frame.method)} << 32 | static_cast<uint32_t>(frame.bci));
  }
  const Repetition cycle = FindRepetition(places);
  // A short trace with no cycle is that of an error which the program threw itself.
  constexpr size_t kShortTrace = 64;
  if (cycle.period == 0 && frames.size() < kShortTrace) return;
  const int64_t given =
      PlatformFieldsOf(Decode(self.java_thread))->At<int64_t>(core.offsets.thread_stack_size);
  report.Line("Siphon: the thread's stack ran out. Its size is {} ({}).",
              Amount(given > 0 ? given : flags.thread_stack_size * kKiB),
              given > 0 ? "as given to new Thread, in place of -Xss" : "-Xss");
  if (cycle.period == 0) {
    std::map<Method*, size_t> counts;
    for (const TraceFrame& frame : frames) ++counts[frame.method];
    const auto most = std::max_element(counts.begin(), counts.end(),
                                       [](auto a, auto b) { return a.second < b.second; });
    report.Line("  No cycle repeats exactly. {} of the newest {} frames are of {}.", most->second,
                frames.size(), most->first->FullName());
    return;
  }
  report.Line("  {} repeats:", cycle.period == 1
                                   ? "This frame"
                                   : fmt::format("This cycle of {} frames", cycle.period));
  for (size_t i = 0; i < std::min(cycle.period, kFramesShown); ++i) {
    report.Line("    {}", DescribeFrame(frames[cycle.start + i]));
  }
  if (cycle.period > kFramesShown) report.Line("    and {} more", cycle.period - kFramesShown);
}

}  // namespace

void NoteWhatFilled(Thread& self, Exhausted area) {
  if (area == Exhausted::kHeap) Update(self, heap_survey, SurveyHeap);
  if (area == Exhausted::kMetaspace) Update(self, metaspace_survey, SurveyMetaspace);
}

void ExplainUncaught(Thread& self, Handle<> throwable) {
  Report report;
  if (throwable->klass == ClassOf(CoreClass::kOutOfMemoryError)) {
    ExplainOutOfMemory(throwable.get(), report);
  } else if (throwable->klass == ClassOf(CoreClass::kStackOverflowError)) {
    ExplainStackOverflow(self, throwable.get(), report);
  }
  if (report.text().empty()) return;
  const BlockedScope blocked(self);
  WriteFully(STDERR_FILENO, report.text());
}

}  // namespace siphon
