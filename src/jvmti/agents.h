// Agents as the rest of the VM sees them: loading their libraries, and telling them of the VM's
// start and end. With no agent, none of these does more than note the phase.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "thread/thread.h"

namespace siphon::jvmti {

struct AgentOption {
  std::string library;  // Without "lib" and ".so", unless it is a path.
  bool is_path = false;
  std::optional<std::string> options;

  // Whether it is libinstrument, which runs an agent that is written in Java.
  bool is_java_agent() const { return !is_path && library == "instrument"; }
};

// For -agentlib, -agentpath, -javaagent and -Xrun. Nothing for any other option.
std::optional<AgentOption> ParseAgentOption(std::string_view text);

// The steps of the start, in order. `self` is running.

// Before any class is loaded: calls each Agent_OnLoad. Returns what went wrong, if so.
std::string LoadAgents(Thread& self, std::span<const AgentOption> agents);
// Whether an agent wants to see the library boot, so that no image may take the place of that.
bool AgentsWatchTheBoot();
// For such agents, once the main thread exists.
void StartAgentsEarly(Thread& self);
// Whether one may want to see the files of the library's classes that load after the boot.
bool AgentsMayTransform();
// Once the module system is ready: VMStart.
void StartAgents(Thread& self);
// Before the program's code: VMInit.
void InitializeAgents(Thread& self);

// VMDeath, and each Agent_OnUnload.
void EndAgents(Thread& self);

// Calls Agent_OnAttach. `report` is for the tool that asked.
struct AttachOutcome {
  bool was_called;
  std::string report;
};
ThrowOr<AttachOutcome> AttachAgent(Thread& self, const AgentOption& agent);

// DataDumpRequest.
void AskAgentsToDump(Thread& self);

}  // namespace siphon::jvmti
