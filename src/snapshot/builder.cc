// The VM that writes an image. It boots, warms the library up, follows the recipe and saves itself.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "codegen/method_state.h"
#include "codegen/profile.h"
#include "optimizer/optimizer.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "snapshot/boot/boot_recorder.h"
#include "snapshot/boot/library_threads.h"
#include "snapshot/boot/optional_steps.h"
#include "snapshot/boot/resumption.h"
#include "snapshot/classes/array_records.h"
#include "snapshot/classes/class_shelf.h"
#include "snapshot/classes/library_classes.h"
#include "snapshot/code/code_store.h"
#include "snapshot/code/profiles.h"
#include "snapshot/files/cache_folder.h"
#include "snapshot/files/image_file.h"
#include "snapshot/files/image_key.h"
#include "snapshot/snapshot.h"
#include "thread/threads.h"

namespace siphon {
namespace {

[[noreturn]] void Fail(const std::string& reason) {
  std::fprintf(stderr, "Siphon cannot build %s: %s\n", flags.build_image, reason.c_str());
  _exit(1);
}

std::string ReadOrFail(const std::string& path) {
  std::optional<std::string> text = ReadWholeFile(path);
  if (!text) Fail(fmt::format("{}: {}", path, std::strerror(errno)));
  return std::move(*text);
}

// Leaves the reason for later runs, which then make do with an image of the next kind.
[[noreturn]] void RefuseBootedImage(const std::string& reason) {
  const std::string path = flags.build_image;
  ReplaceFile(path.substr(0, path.rfind('.')) + ".prints",
              [&](int file) { return WriteAt(file, reason, 0); });
  Fail(reason);
}

// The library's warnings, such as of an unknown module, are kept for each run to print.
ThrowOr<void> BootAndListen(Thread& self) {
  const int output = memfd_create("boot output", MFD_CLOEXEC);
  const int warnings = memfd_create("boot warnings", MFD_CLOEXEC);
  const int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  if (output < 0 || warnings < 0 || errors < 0 || dup2(output, STDOUT_FILENO) < 0 ||
      dup2(warnings, STDERR_FILENO) < 0) {
    Fail(std::strerror(errno));
  }
  const ThrowOr<void> booted = BootModuleSystem(self);
  CHECK(dup2(errors, STDERR_FILENO) >= 0);
  const std::string lines = ReadOrFail(fmt::format("/proc/self/fd/{}", warnings));
  bool only_warns = lseek(output, 0, SEEK_END) == 0;
  for (std::string_view rest = lines; !rest.empty();)
    only_warns &= TakeUntil(rest, '\n').starts_with("WARNING: ");
  if (!only_warns) RefuseBootedImage("the library prints as it boots");
  KeepWarnings(lines);
  return booted;
}

// The classes that most programs load: the JDK's own list, and ours.
std::vector<Record> CommonClasses(std::string_view list) {
  static constexpr uint64_t kLinked = 1;
  std::vector<Record> records;
  while (!list.empty()) {
    const std::string_view line = TakeUntil(list, '\n');
    if (line.empty() || line[0] == '#' || line[0] == '@') continue;
    records.push_back(
        {RecordKind::kLibraryClass, {line.substr(0, line.find(' ')), AsField(kLinked)}});
  }
  for (const char* name : AllImageRules().common_classes)
    records.push_back({RecordKind::kLibraryClass, {name, AsField(kLinked)}});
  return records;
}

// HotSpot too loads these before any agent can see them. The cache cannot revive them.
std::vector<Record> VmClasses() {
  static constexpr uint64_t kLinked = 1;
  std::vector<Record> records;
  for (int id = 0; id < static_cast<int>(CoreClass::kCount); ++id) {
    const std::string_view name = NameOf(static_cast<CoreClass>(id));
    if (name.ends_with("Error") || name.ends_with("Exception")) continue;
    records.push_back({RecordKind::kLibraryClass, {name, AsField(kLinked)}});
  }
  return records;
}

// Enough times for the library's linking code to be compiled.
void RunWarmUpStep(Thread& self, Method& step) {
  constexpr int kRounds = 3;
  for (int round = 0; round < kRounds; ++round) {
    if (!Call(self, &step, {round}).threw()) continue;
    const std::string failure = DescribeThrowable(self.TakeException());
    LOG(kCache, kInfo, "The warm-up of {} has failed: {}", step.name->view(), failure);
    return;
  }
}

// It is left out like a step of the warm-up, but HotSpot too does its work before `main`.
void PrepareRecorder(Thread& self, BootStep prepare) {
  const auto prepare_and_initialize = [&]() -> ThrowOr<void> {
    TRY(prepare(self));
    for (const char* name : AllImageRules().classes_of_recorder) {
      Class* klass = TRY(LoadClassOrNull(self, Intern(name), BootLoaderData()));
      if (klass != nullptr) TRY(EnsureInitialized(self, klass));
    }
    return {};
  };
  RunOptionalStep(Stage::kWarmUp, [&] {
    SetPreparingRecorder(true);
    if (prepare_and_initialize().threw())
      NoteUnsafe("the recorder throws " + DescribeThrowable(self.TakeException()));
    SetPreparingRecorder(false);
  });
}

// `prepare_recorder` may be null.
ThrowOr<void> BootAndWarmUp(Thread& self, BootStep prepare_recorder) {
  TRY(BootAndListen(self));
  const std::string warm_up =
      ReadOrFail(GetLibraryOptions().java_home + "/lib/server/siphon/WarmUp.class");
  Class* klass = TRY(DefineClass(
      self, {.bytes = {reinterpret_cast<const uint8_t*>(warm_up.data()), warm_up.size()}}));
  TRY(EnsureInitialized(self, klass));
  if (prepare_recorder != nullptr) PrepareRecorder(self, prepare_recorder);
  NoteEndOfBoot();
  for (Method& step : klass->methods) {
    if (step.is_static() && !step.Is(kAccPrivate) && step.descriptor->view() == "(I)V")
      RunOptionalStep(Stage::kWarmUp, [&] { RunWarmUpStep(self, step); });
  }
  return {};
}

bool IsForAgents(std::span<const Record> records) {
  const auto given = std::ranges::find(records, RecordKind::kImageKind, &Record::kind);
  return given != records.end() && given->Number(1) != 0;
}

ThrowOr<void> Prepare(Thread& self, std::span<const Record> records, bool is_bare,
                      BootStep prepare_recorder) {
  const bool is_for_recordings =
      std::ranges::count(records, RecordKind::kRecorder, &Record::kind) != 0;
  const bool is_for_agents = IsForAgents(records);
  TRY(is_bare         ? LoadPrimordialClasses(self)
      : is_for_agents ? BootAndListen(self)
                      : BootAndWarmUp(self, is_for_recordings ? prepare_recorder : nullptr));
  const std::string list =
      ReadWholeFile(GetLibraryOptions().java_home + "/lib/classlist").value_or("");
  PrepareLibraryClasses(self, is_for_agents ? VmClasses() : CommonClasses(list));
  PrepareLibraryClasses(self, records);
  if (!is_bare && !is_for_agents) LinkLibraryCallSites(self, records);
  ShelveClasses(records);
  PrepareArrayClasses(self, records);
  if (const std::string fault = is_bare ? "" : DetachLibrary(self); !fault.empty())
    RefuseBootedImage(fault);
  PrepareCalledMethods(records);
  CompileHotMethods(self, records);
  return {};
}

// What the builder ran says nothing of what the program will.
void ForgetProfiles() {
  ForEachClass([&](const Class& klass) {
    for (const Method& method : klass.methods) {
      MethodState* state = method.state;
      if (state == nullptr || state->profile == nullptr) continue;
      std::fill(state->profile->words.begin(), state->profile->words.end(), 0);
      BeginBaselineCountdown(*state, Flags().optimizer_threshold);
    }
  });
}

// The build has no recipe, and tells by the name of the file.
ImageKind KindToBuild(std::span<const Record> records, std::string_view path) {
  const auto given = std::ranges::find(records, RecordKind::kImageKind, &Record::kind);
  if (given != records.end()) return static_cast<ImageKind>(given->Number(0));
  return path.ends_with("/layerless.image") ? ImageKind::kLayerless : ImageKind::kWhole;
}

}  // namespace

void BuildImage(Thread& self, LibraryOptions options, BootStep prepare_recorder) {
  constexpr useconds_t kSettleMicros = 2000;
  constexpr int kMostTries = 200;
  const std::string recipe = ReadOrFail("/dev/stdin");
  const std::vector<Record> records = ParseRecipe(recipe);
  const std::string path = flags.build_image;
  const auto cache_limit = std::ranges::find(records, RecordKind::kCacheLimit, &Record::kind);
  const bool is_in_cache = cache_limit != records.end();
  const std::string folder = path.substr(0, path.rfind('/'));
  if (is_in_cache) WriteUnderClaim(kClaimDescriptor, folder);
  const auto finish = [&] {
    if (is_in_cache) TrimCache(folder, cache_limit->Number(0));
    _exit(0);
  };
  if (std::ranges::count(records, RecordKind::kCodeOfImage, &Record::kind) != 0) {
    if (!AmendCodeFile(path, records)) Fail(std::strerror(errno));
    finish();
  }
  for (const Record& record : records) {
    if (record.kind != RecordKind::kProperty) continue;
    options.properties.push_back({std::string(record.fields[0]), std::string(record.fields[1])});
  }
  if (const char* reason = ReasonForNoImage(options)) Fail(reason);
  const ImageKind kind = KindToBuild(records, path);
  if (const ImageChoice best = BestImageFor(options); best.kind > kind) Fail(best.reason);
  const bool is_bare = kind == ImageKind::kBare;
  if (kind != ImageKind::kWhole) LimitLibraryToJavaBase();
  const uint64_t key = BootKey(options, kind, IsForAgents(records));
  flags.optimizer_threshold = INT32_MAX;
  if (!is_bare) IsolateLibrary(options, kind);
  PrepareLibrary(std::move(options));
  if (Prepare(self, records, is_bare, prepare_recorder).threw()) {
    Fail(self.has_exception() ? DescribeThrowable(self.TakeException())
                              : "the library did not boot");
  }

  for (int tries = 0; tries < kMostTries; ++tries) {
    // The library's threads deal with the references that a collection clears.
    CollectFully(self, "Image");
    {
      const BlockedScope blocked(self);
      usleep(kSettleMicros);
    }
    const SafepointScope safepoint(self, "Image");
    CollectFully(self, "Image");
    if (!AreOthersIdle(self)) continue;
    if (const std::string fault = is_bare ? "" : SuspendLibrary(self); !fault.empty())
      RefuseBootedImage(fault);
    ForgetProfiles();
    SealMetaspace();
    const std::string stem = is_in_cache ? path.substr(0, path.rfind('.')) : "";
    const std::optional<uint64_t> checksum = WriteImage(path, key, AbsentProperties(), stem);
    if (!checksum) Fail(std::strerror(errno));
    if (is_in_cache) {
      unlink((stem + ".saves").c_str());
      CodeFile::Write(stem + ".code", *checksum, TranslateProfiles(records));
    }
    finish();
  }
  Fail("the library's threads did not come to rest");
}

}  // namespace siphon
