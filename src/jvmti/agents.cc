#include "jvmti/agents.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>

#include "base/flag_table.h"
#include "base/flags.h"
#include "base/text.h"
#include "jdk/boot.h"
#include "jni/binding.h"
#include "jvmti/code_events.h"
#include "jvmti/events.h"
#include "jvmti/tags.h"
#include "releases/release.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

struct Library {
  void* handle = nullptr;
  std::string suffix;  // Of its functions' names, if it is linked into the program.
  std::string error;

  void* Find(std::string_view function) const {
    return dlsym(handle, fmt::format("{}{}", function, suffix).c_str());
  }
};

// Those that have started, oldest first. It changes at a safepoint.
constinit std::vector<Library>* libraries = nullptr;
constinit bool has_java_agent = false;  // From the start. It sets its callbacks only at VMInit.

// `entry` is the function that shows it to be linked into the program.
Library Open(const AgentOption& agent, std::string_view entry) {
  std::string_view stem = agent.library;
  if (agent.is_path) {
    stem.remove_prefix(stem.rfind('/') + 1);
    if (SkipPrefix(stem, "lib")) stem = stem.substr(0, stem.rfind(".so"));
  }
  Library linked{dlopen(nullptr, RTLD_LAZY), fmt::format("_{}", stem), ""};
  if (linked.Find(entry) != nullptr) return linked;

  std::vector<std::string> paths = {agent.library};
  if (!agent.is_path) {
    const std::string file = fmt::format("lib{}.so", stem);
    paths = {fmt::format("{}/lib/{}", GetLibraryOptions().java_home, file), file};
  }
  Library library;
  for (const std::string& path : paths) {
    library.handle = dlopen(path.c_str(), RTLD_LAZY);
    if (library.handle != nullptr) break;
    library.error = dlerror();
  }
  return library;
}

Library OpenNatively(Thread& self, const AgentOption& agent, std::string_view entry) {
  const NativeScope native(self);
  Library library = Open(agent, entry);
  UseJavaFloatingPointMode();  // Its initialisers may have changed it.
  return library;
}

jint CallEntry(Thread& self, void* entry, const AgentOption& agent) {
  // An agent may keep the text, and may write to it.
  char* options = agent.options ? strdup(agent.options->c_str()) : nullptr;
  jint result = JNI_OK;
  delivery::InCallbackFrame(self, [&] {
    const NativeScope native(self);
    result = reinterpret_cast<jint (*)(JavaVM*, char*, void*)>(entry)(&java_vm, options, nullptr);
  });
  return result;
}

bool IsLoaded(const Library& library) {
  return libraries != nullptr && std::ranges::any_of(*libraries, [&](const Library& known) {
           return known.handle == library.handle && known.suffix == library.suffix;
         });
}

void Keep(Thread& self, Library library) {
  const SafepointScope safepoint(self, "LoadAgent");
  if (libraries == nullptr) libraries = new std::vector<Library>();
  SearchAgentLibrary(library.handle);
  libraries->push_back(std::move(library));
  UpdateListeners();
}

void MoveOn(Thread& self, Phase phase, bool is_early = false) {
  if (FirstEnvironment() == nullptr) return EnterPhase(phase, is_early);
  const SafepointScope safepoint(self, "ChangeAgentsPhase");
  EnterPhase(phase, is_early);
  UpdateListeners();
}

void PostVmStart(Thread& self, bool is_early) {
  MoveOn(self, kStart, is_early);
  ForEachEnvironment([&](Environment& env) {
    if (env.Has(Capability::kEarlyVmStart) != is_early) return;
    PostTo(self, env, JVMTI_EVENT_VM_START, kJni);
  });
}

bool WarnsOfAttachedAgents() {
  return LinkedRelease().warns_of_attached_agents && !WasGiven(&flags.enable_dynamic_agent_loading);
}

}  // namespace

std::optional<AgentOption> ParseAgentOption(std::string_view text) {
  if (SkipPrefix(text, "-javaagent:")) return AgentOption{"instrument", false, std::string(text)};
  const bool is_path = SkipPrefix(text, "-agentpath:");
  const bool is_old_form = !is_path && SkipPrefix(text, "-Xrun");
  if (!is_path && !is_old_form && !SkipPrefix(text, "-agentlib:")) return {};
  const size_t split = text.find(is_old_form ? ':' : '=');
  AgentOption agent{std::string(text.substr(0, split)), is_path, {}};
  if (split != std::string_view::npos) agent.options = text.substr(split + 1);
  return agent;
}

std::string LoadAgents(Thread& self, std::span<const AgentOption> agents) {
  if (agents.empty()) return {};
  EnterPhase(kOnLoad);
  for (const AgentOption& agent : agents) {
    Library library = OpenNatively(self, agent, "Agent_OnLoad");
    if (library.handle == nullptr) {
      return fmt::format("Could not find agent library {} {}, with error: {}", agent.library,
                         agent.is_path ? "in absolute path" : "on the library path", library.error);
    }
    void* entry = library.Find("Agent_OnLoad");
    if (entry == nullptr) {
      return "Could not find Agent_OnLoad function in the agent library: " + agent.library;
    }
    if (CallEntry(self, entry, agent) != JNI_OK) {
      return "agent library failed to init: " + agent.library;
    }
    Keep(self, std::move(library));
    has_java_agent |= agent.is_java_agent();
  }
  MoveOn(self, kPrimordial);
  ForEachEnvironment([&](Environment& env) { PostPermanentCode(self, env); });
  return {};
}

bool AgentsWatchTheBoot() {
  return AnyEnvironmentHas(Capability::kEarlyVmStart) ||
         AnyEnvironmentHas(Capability::kEarlyClassHookEvents);
}

bool AgentsMayTransform() {
  bool has_hook = false;
  ForEachEnvironment([&](const Environment& env) {
    has_hook |= env.callback(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) != nullptr;
  });
  return has_hook || has_java_agent;
}

void StartAgentsEarly(Thread& self) { PostVmStart(self, /*is_early=*/true); }

void StartAgents(Thread& self) { PostVmStart(self, /*is_early=*/false); }

void InitializeAgents(Thread& self) {
  MoveOn(self, kLive);
  Post(self, JVMTI_EVENT_VM_INIT, kJni, kThread);
  Post(self, JVMTI_EVENT_THREAD_START, kJni, kThread);
}

void EndAgents(Thread& self) {
  if (FirstEnvironment() != nullptr) {
    Post(self, JVMTI_EVENT_THREAD_END, kJni, kThread);
    PostFreedTags(self);
    Post(self, JVMTI_EVENT_VM_DEATH, kJni);
  }
  MoveOn(self, kDead);
  if (libraries == nullptr) return;
  for (const Library& library : std::vector(*libraries)) {
    delivery::InCallbackFrame(self, [&] {
      const NativeScope native(self);
      if (void* entry = library.Find("Agent_OnUnload")) {
        reinterpret_cast<void (*)(JavaVM*)>(entry)(&java_vm);
      }
    });
  }
}

ThrowOr<AttachOutcome> AttachAgent(Thread& self, const AgentOption& agent) {
  if (!flags.enable_dynamic_agent_loading) {
    return AttachOutcome{false,
                         "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading "
                         "to launch target VM."};
  }
  if (CurrentPhase() != kLive) {
    return AttachOutcome{false, "Dynamic agent loading is only permitted in the live phase"};
  }
  if (agent.is_java_agent()) {
    Class* modules = TRY(LoadBootClass(self, "jdk/internal/module/Modules"));
    Ref<String> name = TRY(NewString(self, "java.instrument"));
    TRY(CallStatic(self, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", {name}));
  }
  Library library = OpenNatively(self, agent, "Agent_OnAttach");
  if (library.handle == nullptr) {
    return AttachOutcome{false,
                         fmt::format("{} was not loaded.\n{}", agent.library, library.error)};
  }
  void* entry = library.Find("Agent_OnAttach");
  if (entry == nullptr) {
    return AttachOutcome{false, "Agent_OnAttach is not available in " + agent.library};
  }
  // libinstrument has a warning of its own.
  if (WarnsOfAttachedAgents() && !agent.is_java_agent() && !IsLoaded(library)) {
    std::fprintf(stderr,
                 "WARNING: A JVM TI agent has been loaded dynamically (%s)\n"
                 "WARNING: Pass -XX:+EnableDynamicAgentLoading to hide this warning\n",
                 agent.library.c_str());
  }
  const jint result = CallEntry(self, entry, agent);
  if (result == JNI_OK) Keep(self, std::move(library));
  return AttachOutcome{true, fmt::format("return code: {}", result)};
}

void AskAgentsToDump(Thread& self) { Post(self, JVMTI_EVENT_DATA_DUMP_REQUEST); }

SIPHON_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() { return WarnsOfAttachedAgents(); }

}  // namespace siphon::jvmti
