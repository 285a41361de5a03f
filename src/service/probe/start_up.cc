// Why the start took as long as it did: its steps, what the image and the cache gave, and the
// slowest static initialisers.
#include <algorithm>
#include <map>

#include "classfile/descriptor.h"
#include "metaspace/blocks.h"
#include "runtime/linking/linking_times.h"
#include "runtime/loading/loading.h"
#include "runtime/redefinition/versions.h"
#include "service/probe/request.h"
#include "service/probe/values.h"
#include "service/process.h"
#include "service/start_steps.h"
#include "snapshot/code/code_store.h"
#include "snapshot/start.h"

namespace siphon::probe {
namespace {

constexpr size_t kExamplesShown = 50;
constexpr int64_t kNanosPerMicro = 1000;

const char* OriginOf(const Class& klass) {
  const Start& start = GetStart();
  if (IsInImage(&klass)) return klass.details->cached != nullptr ? "cache" : "image";
  if (!start.may_use_images) return "no image is used";
  if (start.application_stem.empty() && !start.has_own_image) return "the cache is off";
  if (!start.has_own_image) return "the program has no image yet";
  if (const ClassHistory* history = klass.details->history;
      history != nullptr && history->was_transformed)
    return "an agent changed it";
  if (klass.Has(Class::kHidden)) return "it was generated in this run";
  if (IsInLibrary(&klass)) return "no earlier run loaded it";
  return "it is new, has changed, or has no class file";
}

void WriteOrigins(Json& out) {
  struct Tally {
    size_t count = 0, own = 0;
    std::vector<const Class*> examples;
  };
  std::map<std::string_view, Tally> tallies;
  for (const bool is_own : {true, false}) {
    ForEachClass([&](const Class& klass) {
      if (klass.is_array() || klass.is_primitive() || IsInLibrary(&klass) == is_own) return;
      Tally& tally = tallies[OriginOf(klass)];
      ++tally.count;
      tally.own += is_own ? 1 : 0;
      if (tally.examples.size() < kExamplesShown) tally.examples.push_back(&klass);
    });
  }
  for (const auto& entry : tallies) {
    out.Object(nullptr, [&] {
      out.Text("origin", entry.first);
      out.Number("count", entry.second.count);
      out.Number("own", entry.second.own);
      out.Array("examples", [&] {
        for (const Class* klass : entry.second.examples) out.Text(nullptr, NameOf(klass));
      });
    });
  }
}

void WriteInitializer(Json& out, const SlowInitializer& slow) {
  out.Number("classId", slow.class_id);
  out.Text("class", DottedName(slow.class_name));
  out.Number("startMillis", (slow.start_nanos - VmStartNanos()) / kNanosPerMilli);
  out.Number("ownMicros", slow.own_nanos / kNanosPerMicro);
  out.Number("micros", slow.nanos / kNanosPerMicro);
}

}  // namespace

void DescribeStart(const Request& request) {
  Json& out = request.out;
  out.Array("steps", [&] {
    int64_t last = VmStartNanos();
    for (const StartStep& step : StartSteps()) {
      out.Object(nullptr, [&] {
        out.Text("step", step.name);
        out.Number("micros", (step.end_nanos - last) / kNanosPerMicro);
      });
      last = step.end_nanos;
    }
  });
  out.Array("files", [&] {
    for (const ImageNote& note : ImageNotes()) {
      out.Object(nullptr, [&] {
        out.Text("file", note.file);
        out.Text("outcome", note.outcome);
        out.Text("reason", note.reason);
      });
    }
  });
  out.Array("origins", [&] { WriteOrigins(out); });
  out.Number("reusedMethods", GetCodeCounts().reused);
  out.Number("verifyingMicros", NanosSpentOn(LinkingStep::kVerification) / kNanosPerMicro);
  out.Number("initializingMicros", NanosSpentOn(LinkingStep::kInitialization) / kNanosPerMicro);
  std::vector<SlowInitializer> slowest = SlowInitializers();
  std::ranges::sort(slowest, std::greater(), &SlowInitializer::own_nanos);
  out.Array("initializers", [&] {
    for (const SlowInitializer& slow : slowest) {
      out.Object(nullptr, [&] { WriteInitializer(out, slow); });
    }
  });
}

}  // namespace siphon::probe
