// The command line. Parsing sets the flags and the log, and collects what the library needs.
#pragma once

#include "jdk/boot.h"
#include "jvmti/agents.h"
#include "vm/option_sources.h"

namespace siphon {

struct VmOptions {
  LibraryOptions library;
  std::vector<std::string> boot_class_path;  // From -Xbootclasspath/a.
  std::vector<std::string> module_patches;
  std::vector<jvmti::AgentOption> agents;
  bool enable_preview = false;
  bool start_management_agent = false;
  // Set by an option such as -Xlog:help, which asks for this text in place of a run.
  std::string answer;
};

// `skip_unknown` is the embedder's wish to pass over unknown options.
// Returns what is wrong, if so.
std::string ParseOptions(const std::vector<Option>& options, bool skip_unknown, VmOptions& parsed);

// The text of -XX:+PrintFlagsFinal.
std::string FlagTable();

}  // namespace siphon
