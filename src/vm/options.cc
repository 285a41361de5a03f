#include "vm/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/address_map.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/log_options.h"
#include "base/machine.h"
#include "base/processor.h"
#include "base/text.h"
#include "base/version.h"
#include "base/vm_output.h"
#include "base/warning.h"
#include "classfile/descriptor.h"
#include "releases/stock_options.h"
#include "runtime/loading/class_list.h"
#include "runtime/objects/finalization.h"
#include "vm/compile_options.h"
#include "vm/flag_options.h"
#include "vm/ineffective_options.h"
#include "vm/pauses.h"

namespace siphon {
namespace {

// Nothing if the option is not of the kind asked for; otherwise what is wrong with it, if so.
using Outcome = std::optional<std::string>;
constexpr char kAccepted[] = "";

constexpr uint64_t kSmallestStack = 136 * kKiB;
constexpr uint64_t kSmallestCodeCache = 2 * kMiB;

// Options that stand for one setting of a flag. Those with no flag have no effect.
struct Shorthand {
  char option[24];
  char flag[32] = "";
  char value[8] = "";
};

constexpr Shorthand kShorthands[] = {
    {"-Xint", "UseCompiler", "false"},
    {"-Xint", "UseInterpreter", "true"},
    {"-Djava.compiler=NONE", "UseCompiler", "false"},
    {"-Xcomp", "UseCompiler", "true"},
    {"-Xcomp", "UseInterpreter", "false"},
    {"-Xmixed", "UseCompiler", "true"},
    {"-Xmixed", "UseInterpreter", "true"},
    {"-Xbatch", "BackgroundCompilation", "false"},
    {"-Xnoclassgc", "ClassUnloading", "false"},
    {"-Xrs", "ReduceSignalUsage", "true"},
    {"-Xshare:off", "UseSharedSpaces", "false"},
    {"-Xshare:auto", "UseSharedSpaces", "true"},
    {"-Xshare:on", "UseSharedSpaces", "true"},
    {"-Xshare:dump", "DumpSharedSpaces", "true"},
    {"-Xverify", "BytecodeVerificationRemote", "true"},
    {"-Xverify", "BytecodeVerificationLocal", "true"},
    {"-Xverify:all", "BytecodeVerificationRemote", "true"},
    {"-Xverify:all", "BytecodeVerificationLocal", "true"},
    {"-Xverify:remote", "BytecodeVerificationRemote", "true"},
    {"-Xverify:remote", "BytecodeVerificationLocal", "false"},
    {"-Xverify:none", "BytecodeVerificationRemote", "false"},
    {"-Xverify:none", "BytecodeVerificationLocal", "false"},
    {"-Xcheck:jni", "CheckJNICalls", "true"},
    {"-Xdebug"},
    {"-Xfuture", "BytecodeVerificationRemote", "true"},
    {"-Xfuture", "BytecodeVerificationLocal", "true"},
    {"-Xnoagent"},
};

// The library reads these from jdk.module.<property>, with a number appended if they may repeat.
struct ModuleOption {
  char option[32];
  char property[24];
  bool repeats;
};

constexpr ModuleOption kModuleOptions[] = {
    {"--add-modules=", "addmods", true},
    {"--add-exports=", "addexports", true},
    {"--add-opens=", "addopens", true},
    {"--add-reads=", "addreads", true},
    {"--patch-module=", "patch", true},
    {"--enable-native-access=", "enable.native.access", true},
    {"--illegal-native-access=", "illegal.native.access", false},
    {"--limit-modules=", "limitmods", false},
    {"--module-path=", "path", false},
    {"--upgrade-module-path=", "upgrade.path", false},
};

bool IsModuleProperty(std::string_view key) {
  if (!SkipPrefix(key, "jdk.module.")) return false;
  return std::any_of(kModuleOptions, std::end(kModuleOptions), [&](const ModuleOption& option) {
    std::string_view rest = key;
    return SkipPrefix(rest, option.property) && (rest.empty() || rest.front() == '.');
  });
}

// The launcher's way to pass what is not an option to the user.
bool IsFromLauncher(std::string_view text) {
  return text.starts_with("-Djava.class.path=") || text.starts_with("-Dsun.java.command=") ||
         text.starts_with("-Dsun.java.launcher");
}

class Parser {
 public:
  Parser(VmOptions& parsed, bool skip_unknown) : parsed_(parsed), skip_unknown_(skip_unknown) {}

  std::string Parse(const Option& option) {
    std::string_view text = option.text;
    origin_ = option.origin;
    if (!IsFromLauncher(text)) parsed_.library.jvm_arguments.push_back(option.text);
    const bool skip_unknown = skip_unknown_ || flags.ignore_unrecognized_options;
    if (SkipPrefix(text, "-XX:")) return flag_parser_.Parse(text, origin_, skip_unknown);
    const bool is_known = !IsOfOtherRelease(text.substr(0, text.find('=')));
    const bool is_shorthand = is_known && ApplyShorthand(text);
    if (SkipPrefix(text, "-D")) return ParseProperty(text, is_known);
    if (is_shorthand) return {};
    for (const auto kind : {&Parser::ParseSizing, &Parser::ParseModules, &Parser::ParseAssertions,
                            &Parser::ParseLogging, &Parser::ParsePolicies, &Parser::ParseOthers}) {
      if (const Outcome outcome = is_known ? (this->*kind)(text) : Outcome()) return *outcome;
    }
    if (!skip_unknown) return fmt::format("Unrecognized option: {}", text);
    NoteIneffectiveOption(text, "it is unknown, and skipped");
    return {};
  }

  // What depends on more than one option.
  std::string Finish() {
    if (IsInertFlagOn("ManagementServer")) parsed_.start_management_agent = true;
    if (parsed_.start_management_agent) ParseModules("--add-modules=jdk.management.agent");
    // A program on the class path has the module anyway, and naming it would cost the boot image.
    if (std::ranges::any_of(parsed_.agents, &jvmti::AgentOption::is_java_agent) &&
        (HasProperty("jdk.module.main") || HasProperty("jdk.module.limitmods"))) {
      ParseModules("--add-modules=java.instrument");
    }
    if (!parsed_.boot_class_path.empty()) {
      std::string joined;
      for (const std::string& entry : parsed_.boot_class_path) joined.append(":") += entry;
      AddProperty("jdk.boot.class.path.append", joined.substr(1));
    }
    if (WasGiven(&flags.auto_box_cache_max)) {
      AddProperty("java.lang.Integer.IntegerCache.high", std::to_string(flags.auto_box_cache_max));
    }
    const bool wants_details = IsInertFlagOn("PrintGCDetails");
    if (!wants_details && !IsInertFlagOn("PrintGC") && gc_log_file_.empty()) return {};
    return ConfigureLog(fmt::format("{}:\"{}\"", wants_details ? "gc*" : "gc",
                                    gc_log_file_.empty() ? "stdout" : gc_log_file_));
  }

 private:
  void AddProperty(std::string_view key, std::string_view value) {
    parsed_.library.properties.push_back({std::string(key), std::string(value)});
  }

  bool HasProperty(std::string_view key) const {
    return std::ranges::count(parsed_.library.properties, key, &SystemProperty::key) != 0;
  }

  bool ApplyShorthand(std::string_view text) const {
    bool found = false;
    for (const Shorthand& shorthand : kShorthands) {
      if (text != shorthand.option) continue;
      found = true;
      if (shorthand.flag[0] != '\0') {
        SetFlag(shorthand.flag, shorthand.value, origin_);
      } else {
        NoteIneffectiveOption(text, "it is only accepted for the sake of old scripts");
      }
    }
    return found;
  }

  // A property that was an option of the VM's in another version is still set.
  std::string ParseProperty(std::string_view value, bool is_of_this_release) {
    const std::string_view key = TakeUntil(value, '=');
    if (!is_of_this_release) {
      Warn(fmt::format("The {} system property is obsolete and no longer supported", key));
      NoteIneffectiveOption(fmt::format("-D{}", key), "this version of Java has dropped it");
    }
    if ((key == "java.ext.dirs" || key == "java.endorsed.dirs") && !value.empty()) {
      return fmt::format("-D{}={} is not supported. Use the class path or the module path.", key,
                         value);
    }
    if (IsModuleProperty(key)) {
      Warn(fmt::format("Ignoring -D{}, which only the module options may set", key));
      NoteIneffectiveOption(fmt::format("-D{}", key), "only the module options may set it");
      return {};
    }
    if (key.starts_with("com.sun.management")) parsed_.start_management_agent = true;
    AddProperty(key, value);
    return {};
  }

  Outcome ParseSizing(std::string_view text) {
    if (text.starts_with("-Xminf") || text.starts_with("-Xmaxf")) return ParseFreeShare(text);
    if (SkipPrefix(text, "-Xmaxjitcodesize"))
      return SetFlag("ReservedCodeCacheSize", text, origin_);
    const std::string_view kind = text.substr(0, 4);
    const std::optional<uint64_t> size = ParseSize(text.substr(kind.size()));
    const auto set = [&](const char* flag) {
      return SetFlag(flag, std::to_string(*size), origin_);
    };
    const auto invalid = [&](const char* what) {
      return fmt::format("Invalid {}: {}", what, text);
    };
    if (kind == "-Xms") return size ? set("InitialHeapSize") : invalid("initial heap size");
    if (kind == "-Xmx") return size > 0 ? set("MaxHeapSize") : invalid("maximum heap size");
    if (kind == "-Xmn") {
      if (size.value_or(0) == 0) return invalid("initial young generation size");
      return set("NewSize") + set("MaxNewSize");
    }
    if (kind != "-Xss") return {};
    if (!size || *size > kGiB) return invalid("thread stack size");
    return SetFlag("ThreadStackSize", std::to_string(AlignUp(*size, kKiB) / kKiB), origin_);
  }

  // -Xminf0.3 is -XX:MinHeapFreeRatio=30.
  std::string ParseFreeShare(std::string_view text) const {
    std::string_view fraction = text.substr(std::size("-Xminf") - 1);
    const std::string_view whole = TakeUntil(fraction, '.');
    const std::string percent = fmt::format("{}{:0<2.2}", whole, fraction);
    return SetFlag(text.starts_with("-Xminf") ? "MinHeapFreeRatio" : "MaxHeapFreeRatio", percent,
                   origin_);
  }

  Outcome ParseModules(std::string_view text) {
    for (const ModuleOption& option : kModuleOptions) {
      if (!SkipPrefix(text, option.option)) continue;
      std::string key = fmt::format("jdk.module.{}", option.property);
      if (option.repeats) key += fmt::format(".{}", module_counts_[&option - kModuleOptions]++);
      AddProperty(key, text);
      if (std::string_view(option.property) != "patch") return kAccepted;
      if (text.find('=') == std::string_view::npos) return "Missing '=' after module name";
      parsed_.module_patches.emplace_back(text);
      return kAccepted;
    }
    return {};
  }

  Outcome ParseAssertions(std::string_view text) {
    LibraryOptions& library = parsed_.library;
    std::string_view name = text;
    const std::string_view word = TakeUntil(name, ':');
    const bool enabled = word.starts_with("-e");
    if (text == "-esa" || text == "-enablesystemassertions" || text == "-dsa" ||
        text == "-disablesystemassertions") {
      library.enable_system_assertions = enabled;
      return kAccepted;
    }
    if (word != "-ea" && word != "-enableassertions" && word != "-da" &&
        word != "-disableassertions") {
      return {};
    }
    if (name.empty()) {
      library.enable_assertions = enabled;
      return kAccepted;
    }
    const bool is_package = name.ends_with("...");
    if (is_package) name.remove_suffix(3);
    library.assertions.push_back({DottedName(name), is_package, enabled});
    return kAccepted;
  }

  Outcome ParseLogging(std::string_view text) {
    if (text == "-verbose" || text == "-verbose:class") {
      return ConfigureLog("class+load,class+unload");
    }
    if (text == "-verbose:gc") return ConfigureLog("gc");
    if (text == "-verbose:module") return ConfigureLog("module+load");
    if (text == "-verbose:jni") return ConfigureLog("jni+resolve=debug");
    if (text == "-Xlog") return ConfigureLog("");
    std::string_view rest = text;
    if (SkipPrefix(rest, "-Xloggc:")) {
      gc_log_file_ = rest;
      return kAccepted;
    }
    if (!SkipPrefix(rest, "-Xlog:")) return {};
    if (rest == "help") {
      parsed_.answer = LogHelp();
      return kAccepted;
    }
    const std::string error = ConfigureLog(rest);
    return error.empty() ? error : fmt::format("Invalid -Xlog option '{}': {}", text, error);
  }

  Outcome ParsePolicies(std::string_view text) {
    if (SkipPrefix(text, "--finalization=")) {
      is_finalization_enabled = text == "enabled";
      if (is_finalization_enabled || text == "disabled") return kAccepted;
      return fmt::format("Invalid finalization value '{}', must be 'disabled' or 'enabled'.", text);
    }
    if (!SkipPrefix(text, "--sun-misc-unsafe-memory-access=")) return {};
    if (text != "allow" && text != "warn" && text != "debug" && text != "deny") {
      return fmt::format("Value specified to --sun-misc-unsafe-memory-access not recognized: '{}'",
                         text);
    }
    AddProperty("sun.misc.unsafe.memory.access", text);
    return kAccepted;
  }

  Outcome ParseOthers(std::string_view text) {
    if (std::optional<jvmti::AgentOption> agent = jvmti::ParseAgentOption(text)) {
      parsed_.agents.push_back(std::move(*agent));
      return kAccepted;
    }
    if (text.starts_with("-Xbootclasspath:") || text.starts_with("-Xbootclasspath/p:")) {
      return fmt::format("{} is no longer a supported option.", TakeUntil(text, ':'));
    }
    if (SkipPrefix(text, "-Xbootclasspath/a:")) {
      while (!text.empty()) {
        const std::string_view entry = TakeUntil(text, ':');
        if (!entry.empty()) parsed_.boot_class_path.emplace_back(entry);
      }
    } else if (text == "--enable-preview") {
      parsed_.enable_preview = true;
    } else if (text == "-Xinternalversion") {
      parsed_.answer = fmt::format("Siphon {} for {}\n", kSiphonVersion, PlatformName());
    } else if (text.starts_with("--illegal-access=")) {
      Warn(fmt::format("Ignoring option {}; support was removed in 17.0", text));
      NoteIneffectiveOption(text, "Java 17 has dropped it; use --add-opens");
    } else {
      return {};
    }
    return kAccepted;
  }

  VmOptions& parsed_;
  bool skip_unknown_;
  FlagOrigin origin_ = FlagOrigin::kCommandLine;
  FlagOptionParser flag_parser_;
  int module_counts_[std::size(kModuleOptions)] = {};
  std::string gc_log_file_;
};

// The heap checks its own sizes.
std::string CheckFlags() {
  if (flags.thread_stack_size == 0) flags.thread_stack_size = Flags().thread_stack_size;
  if (flags.thread_stack_size * kKiB < kSmallestStack) {
    return fmt::format("The Java thread stack size specified is too small. Specify at least {}k",
                       kSmallestStack / kKiB);
  }
  if (WasGiven(&flags.max_heap_size) && flags.max_heap_size == 0) {
    return "Invalid maximum heap size: -XX:MaxHeapSize=0";
  }
  if (flags.reserved_code_cache_size < kSmallestCodeCache) {
    Warn(fmt::format("ReservedCodeCacheSize is too small for the interpreter; using {}k",
                     kSmallestCodeCache / kKiB));
    flags.reserved_code_cache_size = kSmallestCodeCache;
  }
  // One of the pair that is given alone takes the other along.
  if (!WasGiven(&flags.min_heap_free_ratio)) {
    flags.min_heap_free_ratio = std::min(flags.min_heap_free_ratio, flags.max_heap_free_ratio);
  } else if (!WasGiven(&flags.max_heap_free_ratio)) {
    flags.max_heap_free_ratio = std::max(flags.min_heap_free_ratio, flags.max_heap_free_ratio);
  }
  if (flags.min_heap_free_ratio > flags.max_heap_free_ratio) {
    return fmt::format("MinHeapFreeRatio ({}) must be less than or equal to MaxHeapFreeRatio ({})",
                       flags.min_heap_free_ratio, flags.max_heap_free_ratio);
  }
  if (flags.tiered_stop_at_level == 0) flags.use_compiler = false;
  if (!flags.use_compiler) flags.use_interpreter = true;
  return {};
}

void LogArgumentsAndLimits(const LibraryOptions& library) {
  for (const std::string& argument : library.jvm_arguments) {
    LOG(kArguments, kInfo, "jvm_args: {}", argument);
  }
  LOG(kOsContainer, kInfo, "Memory Limit is: {}", AvailableMemory());
  LOG(kOsContainer, kInfo, "active_processor_count: {}", AvailableProcessors());
}

// What options ask for before the VM starts. A file that cannot be written costs only itself.
void ActOnOptions(const std::vector<Option>& options) {
  for (const std::string& problem : {OpenVmOutputLog(), OpenClassList()}) {
    if (!problem.empty()) Warn(problem);
  }
  for (const Option& option : options) {
    std::string_view text = option.text;
    if (flags.print_vm_options && SkipPrefix(text, "-XX:")) {
      PrintVmOutput(fmt::format("VM option '{}'\n", text));
    }
  }
  ReadCompileCommands();
  if (flags.print_flags_ranges) PrintVmOutput(FlagRangeTable());
  if (flags.print_ineffective_flags) PrintVmOutput(DescribeIneffectiveOptions(options));
  PauseAtStartup();
}

}  // namespace

std::string ParseOptions(const std::vector<Option>& options, bool skip_unknown, VmOptions& parsed) {
  UseOptionsOfLinkedJdk();
  // These cover the options before them too.
  for (const Option& option : options) {
    if (option.text == "-XX:+IgnoreUnrecognizedVMOptions") flags.ignore_unrecognized_options = true;
    if (option.text == "-XX:-PrintWarnings") flags.print_warnings = false;
    if (option.text == "-XX:+PrintWarnings") flags.print_warnings = true;
    if (option.text == "-XX:+PrintFlagsInitial") flags.print_flags_initial = true;
    if (option.text == "-XX:-PrintFlagsInitial") flags.print_flags_initial = false;
  }
  if (std::exchange(flags.print_flags_initial, false)) {
    parsed.answer = FlagTable();
    return {};
  }
  Parser parser(parsed, skip_unknown);
  for (const Option& option : options) {
    if (std::string error = parser.Parse(option); !error.empty()) return error;
  }
  std::string error = parser.Finish();
  if (error.empty()) error = CheckFlags();
  if (!error.empty()) return error;
  ActOnOptions(options);
  LogArgumentsAndLimits(parsed.library);
  return {};
}

std::string FlagTable() {
  std::string table = "[Global flags]\n";
  for (const FlagState& flag : ListFlags()) table += flag.AsTableRow();
  return table;
}

}  // namespace siphon
