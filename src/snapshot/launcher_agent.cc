#include "snapshot/launcher_agent.h"

#include <dlfcn.h>
#include <strings.h>

namespace siphon {

// The launcher's own library reads no more of the jar than it must.
bool HasLauncherAgent(const std::string& jar) {
  using Visitor = void (*)(const char* name, const char* value, void* data);
  const auto for_each_attribute = reinterpret_cast<int (*)(const char*, Visitor, void*)>(
      dlsym(RTLD_DEFAULT, "JLI_ManifestIterate"));
  if (for_each_attribute == nullptr) return false;  // The program has a launcher of its own.
  const Visitor visit = [](const char* name, const char* /*value*/, void* is_found) {
    *static_cast<bool*>(is_found) |= strcasecmp(name, "Launcher-Agent-Class") == 0;
  };
  bool is_found = false;
  return for_each_attribute(jar.c_str(), visit, &is_found) == 0 && is_found;
}

}  // namespace siphon
