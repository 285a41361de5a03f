// The commands for JVMTI agents, and those that control the library's JMX agent.
#include "jvmti/agents.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "service/commands/command.h"

namespace siphon {
namespace {

ThrowOr<Class*> LoadAgent(Thread& self) {
  Class* modules = TRY(LoadBootClass(self, "jdk/internal/module/Modules"));
  Ref<String> name = TRY(NewString(self, "jdk.management.agent"));
  TRY(CallStatic(self, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", {name}));
  return LoadBootClass(self, "jdk/internal/agent/Agent");
}

ThrowOr<void> CallAgent(Thread& self, std::string_view method) {
  TRY(CallStatic(self, TRY(LoadAgent(self)), method, "()V", {}));
  return {};
}

ThrowOr<void> StartRemote(Thread& self, const CommandArguments& arguments, Report&) {
  std::string settings;
  for (const CommandArguments::Given& argument : arguments.given()) {
    if (!settings.empty()) settings += ',';
    settings += fmt::format("com.sun.management.{}={}", argument.name, argument.value);
  }
  Class* agent = TRY(LoadAgent(self));
  Ref<String> text = TRY(NewString(self, settings));
  TRY(CallStatic(self, agent, "startRemoteManagementAgent", "(Ljava/lang/String;)V", {text}));
  return {};
}

ThrowOr<void> StartLocal(Thread& self, const CommandArguments&, Report&) {
  return CallAgent(self, "startLocalManagementAgent");
}

ThrowOr<void> Stop(Thread& self, const CommandArguments&, Report&) {
  return CallAgent(self, "stopRemoteManagementAgent");
}

ThrowOr<void> Status(Thread& self, const CommandArguments&, Report& report) {
  Class* agent = TRY(LoadAgent(self));
  const Value text =
      TRY(CallStatic(self, agent, "getManagementAgentStatus", "()Ljava/lang/String;", {}));
  report.Line("{}", ToUtf8(text.as_object<String>()));
  return {};
}

ThrowOr<void> Attach(Thread& self, const CommandArguments& arguments, Report& report) {
  jvmti::AgentOption agent{arguments.Text("library path"), true, {}};
  if (arguments.Has("agent option")) agent.options = arguments.Text("agent option");
  if (agent.library.ends_with(".jar")) {
    agent = {"instrument", false, agent.library + (agent.options ? '=' + *agent.options : "")};
  }
  report.Line("{}", TRY(jvmti::AttachAgent(self, agent)).report);
  return {};
}

ThrowOr<void> DumpData(Thread& self, const CommandArguments&, Report&) {
  jvmti::AskAgentsToDump(self);
  return {};
}

constexpr Parameter kAttachParameters[] = {
    {"library path", "The agent's library or jar", Parameter::kText, Parameter::kMandatory},
    {"agent option", "What the agent is given", Parameter::kText, Parameter::kOptional},
};

constexpr Parameter Setting(const char* name) {
  return {name, "As the com.sun.management property of that name", Parameter::kText};
}
constexpr Parameter kRemoteParameters[] = {
    Setting("config.file"),
    Setting("jmxremote.host"),
    Setting("jmxremote.port"),
    Setting("jmxremote.rmi.port"),
    Setting("jmxremote.ssl"),
    Setting("jmxremote.registry.ssl"),
    Setting("jmxremote.authenticate"),
    Setting("jmxremote.password.file"),
    Setting("jmxremote.login.config"),
    Setting("jmxremote.access.file"),
    Setting("jmxremote.ssl.enabled.cipher.suites"),
    Setting("jmxremote.ssl.enabled.protocols"),
    Setting("jmxremote.ssl.need.client.auth"),
    Setting("jmxremote.ssl.config.file"),
};

constexpr Command kCommands[] = {
    {"JVMTI.agent_load", "Load a native or a Java agent.", "Low", Attach, kAttachParameters,
     Access::kAttachOnly},
    {"JVMTI.data_dump", "Ask the agents to dump their data.", "High", DumpData},
    {"ManagementAgent.start", "Accept remote JMX connections.", "Low", StartRemote,
     kRemoteParameters, Access::kAttachOnly},
    {"ManagementAgent.start_local",
     "Accept JMX connections from this machine.",
     "Low",
     StartLocal,
     {},
     Access::kAttachOnly},
    {"ManagementAgent.stop",
     "Stop accepting remote JMX connections.",
     "Low",
     Stop,
     {},
     Access::kAttachOnly},
    {"ManagementAgent.status",
     "Print the state of the JMX agent.",
     "Low",
     Status,
     {},
     Access::kAttachOnly},
};

}  // namespace

std::span<const Command> AgentCommands() { return kCommands; }

}  // namespace siphon
