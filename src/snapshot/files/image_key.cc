#include "snapshot/files/image_key.h"

#include <link.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>

#include "base/flags.h"
#include "base/log.h"
#include "codegen/processor_features.h"
#include "codegen/stubs.h"
#include "heap/spaces.h"
#include "jvmti/agents.h"
#include "runtime/objects/finalization.h"

extern "C" const ElfW(Ehdr) __ehdr_start;  // NOLINT(bugprone-reserved-identifier): the linker's.

namespace siphon {
namespace {

// Below these, what the image brings would be a share that the program notices.
constexpr size_t kSmallestOldGeneration = 40 * kMiB;
constexpr size_t kSmallestCodeCache = 32 * kMiB;
constexpr size_t kSmallestMetaspace = 128 * kMiB;

bool StartsWithAny(std::string_view key, std::span<const std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return key.starts_with(prefix); });
}

// The notes of libjvm.so, among which is the linker's hash of all its contents.
std::string BuildNotes() {
  const auto* base = reinterpret_cast<const char*>(&__ehdr_start);
  std::string notes;
  for (const ElfW(Phdr) & segment :
       std::span(reinterpret_cast<const ElfW(Phdr)*>(base + __ehdr_start.e_phoff),
                 __ehdr_start.e_phnum)) {
    if (segment.p_type == PT_NOTE) notes.append(base + segment.p_vaddr, segment.p_filesz);
  }
  return notes;
}

}  // namespace

const char* ReasonForNoImage(const LibraryOptions& options) {
  const Flags usual;
  if (!flags.use_shared_spaces) return "-Xshare:off";
  if (jvmti::AgentsWatchTheBoot()) return "an agent watches the boot";
  if (flags.verify_barriers) return "its code has no hooks for -XX:+VerifyBarriers";
  if (bases.heap < kHeapHome) return "the heap is so large that it takes the image's addresses";
  if (!AreAreasAtHome()) return "the host has taken its addresses";
  // The methods that the image has run would keep to the usual thresholds, so one must ask for it.
  const bool thresholds_fit = (flags.use_app_cache && WasGiven(&flags.use_app_cache)) ||
                              (flags.baseline_threshold == usual.baseline_threshold &&
                               flags.optimizer_threshold == usual.optimizer_threshold);
  if (!flags.use_compiler || !flags.use_interpreter || flags.tiered_stop_at_level == 0 ||
      !thresholds_fit || flags.use_avx != usual.use_avx || flags.skip_intrinsics != nullptr ||
      flags.reserved_code_cache_size < kSmallestCodeCache) {
    return "the compilers' flags are not the usual ones";
  }
  if (flags.verify_local || !flags.compact_strings)
    return "verification or strings are set otherwise";
  if (spaces.sizes.max.old < kSmallestOldGeneration ||
      flags.max_metaspace_size < kSmallestMetaspace || WasGiven(&flags.string_table_size)) {
    return "the heap or the metaspace is small, or the string table is sized";
  }
  if (IsLogged(LogTags::kClassLoad) || IsLogged(LogTags::kClassInit) ||
      IsLogged(LogTags::kModuleLoad) || flags.dump_loaded_class_list != nullptr) {
    return "classes are logged";
  }
  if (!flags.enable_contended || !flags.restrict_contended || flags.hash_code != usual.hash_code ||
      flags.contended_padding_width != usual.contended_padding_width) {
    return "padding or identity hashes are set otherwise";
  }
  for (const SystemProperty& property : options.properties) {
    if (property.key.starts_with("jdk.module.patch.") && property.value.starts_with("java.base=")) {
      return "java.base is patched";
    }
  }
  return nullptr;
}

ImageChoice BestImageFor(const LibraryOptions& options) {
  // An image has initialised only classes under these names.
  constexpr std::string_view kInitialized[] = {"java.", "jdk.", "sun."};
  const auto names_library = [&](const AssertionOption& option) {
    return StartsWithAny(option.name + '.', kInitialized);
  };
  if (options.enable_system_assertions || std::ranges::any_of(options.assertions, names_library)) {
    return {ImageKind::kBare, "the library's assertions"};
  }
  if (!is_finalization_enabled) return {ImageKind::kBare, "--finalization=disabled"};
  ImageChoice choice;
  for (const SystemProperty& property : options.properties) {
    const ImageKind kind = BestImageWith(property.key, property.value);
    if (kind > choice.kind) choice = {kind, property.key.c_str()};
  }
  return choice;
}

uint64_t BootKey(const LibraryOptions& options, ImageKind kind, bool is_for_agents) {
  struct stat modules {};
  stat((options.java_home + "/lib/modules").c_str(), &modules);
  std::string text = BuildNotes() + ProcessorFeatures() +
                     fmt::format("{} {} {} {}", modules.st_size, modules.st_mtime,
                                 stubs.interpreter_end, static_cast<int>(kind));
  if (is_for_agents) text += " for agents";
  for (const SystemProperty& property : options.properties) {
    if (IsBakedProperty(property.key, kind)) text += '\0' + property.key + '=' + property.value;
  }
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace siphon
