// bin/java and the tools. The JDK's libjli reads the command line, loads lib/server/libjvm.so from
// the home that holds this program, and calls `main`. This program needs only the C library.
#include <dlfcn.h>
#include <jni.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "launcher/tools.h"

namespace siphon {
namespace {

// libjli's growing list of strings.
struct ArgumentList {
  char** elements;
  size_t size;
  size_t capacity;
};

class Jli {
 public:
  explicit Jli(const char* home) {
    char link[PATH_MAX + sizeof "/lib/libjli.so"];
    char path[PATH_MAX];
    std::snprintf(link, sizeof link, "%s/lib/libjli.so", home);
    // By its real path, so that it finds the libraries that its own JDK ships.
    const bool exists = realpath(link, path) != nullptr;
    if (exists) library_ = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (library_ != nullptr) return;
    std::fprintf(stderr,
                 "Error: Siphon needs OpenJDK 17 for its class library, and cannot load %s%s%s.\n"
                 "Install it (Debian: openjdk-17-jre-headless), or point to one with\n"
                 "  %s/bin/siphon-use-jdk <home of an OpenJDK 17>\n",
                 link, exists ? ": " : "", exists ? dlerror() : "", home);
    std::exit(1);
  }

  template <typename Result, typename... Args>
  Result Call(const char* name, Args... arguments) const {
    void* function = dlsym(library_, name);
    if (function == nullptr) {
      std::fprintf(stderr, "Error: Siphon needs OpenJDK 17: %s\n", dlerror());
      std::exit(1);
    }
    return reinterpret_cast<Result (*)(Args...)>(function)(arguments...);
  }

 private:
  void* library_ = nullptr;
};

// Adds JDK_JAVA_OPTIONS (for `java` only) and the contents of argument files.
ArgumentList* ExpandArguments(const Jli& jli, bool is_tool, int argc, char** argv) {
  jli.Call<void>("JLI_InitArgProcessing", jboolean{is_tool}, jboolean{JNI_FALSE});
  auto* all = jli.Call<ArgumentList*>("JLI_List_new", static_cast<size_t>(argc) + 1);
  const auto add = [&](char* argument) { jli.Call<void>("JLI_List_add", all, argument); };
  add(strdup(argv[0]));
  jli.Call<jboolean>("JLI_AddArgsFromEnvVar", all, "JDK_JAVA_OPTIONS");
  for (int i = 1; i < argc; ++i) {
    // The tools read argument files themselves.
    auto* expanded =
        is_tool ? nullptr
                : jli.Call<ArgumentList*>("JLI_PreprocessArg", argv[i], jboolean{JNI_TRUE});
    if (expanded == nullptr) {
      add(strdup(argv[i]));
    } else {
      for (size_t j = 0; j < expanded->size; ++j) add(expanded->elements[j]);
    }
  }
  add(nullptr);
  --all->size;
  return all;
}

// Cuts the last name off `path` and returns it.
const char* CutLastName(char* path) {
  char* slash = std::strrchr(path, '/');
  if (slash == nullptr) return "";
  *slash = '\0';
  return slash + 1;
}

const Tool* FindTool(const char* name) {
  for (const Tool& tool : kTools) {
    if (std::strcmp(tool.name, name) == 0) return &tool;
  }
  return nullptr;
}

// By default jshell runs snippets in a second VM under a debugger's agent, which Siphon refuses.
bool NeedsLocalExecution(const Tool& tool, int argc, char** argv) {
  if (std::strcmp(tool.name, "jshell") != 0) return false;
  for (int i = 1; i < argc; ++i) {
    if (std::strstr(argv[i], "-execution") != nullptr) return false;
  }
  return true;
}

int Launch(int argc, char** argv) {
  char home[PATH_MAX] = {};
  if (readlink("/proc/self/exe", home, sizeof home - 1) < 0) {
    std::perror("Error: Siphon cannot find its home from /proc/self/exe");
    return 1;
  }
  const Tool* tool = FindTool(CutLastName(home));
  CutLastName(home);

  const char* tool_arguments[4];
  int tool_count = 0;
  if (tool != nullptr) {
    if (tool->vm_option != nullptr) tool_arguments[tool_count++] = tool->vm_option;
    tool_arguments[tool_count++] = "-m";
    tool_arguments[tool_count++] = tool->main;
    if (NeedsLocalExecution(*tool, argc, argv)) tool_arguments[tool_count++] = "--execution=local";
  }

  const Jli jli(home);
  const ArgumentList* arguments = ExpandArguments(jli, tool != nullptr, argc, argv);
  return jli.Call<int>("JLI_Launch", static_cast<int>(arguments->size), arguments->elements,
                       tool_count, tool_arguments,
                       /*class path entries*/ 0, static_cast<const char**>(nullptr),
                       /*full version*/ "17", /*short version*/ "17",
                       /*program*/ tool != nullptr ? tool->name : "java", /*launcher*/ "openjdk",
                       jboolean{tool != nullptr},
                       jboolean{tool == nullptr || tool->expands_wildcards},
                       /*javaw*/ jboolean{JNI_FALSE}, /*ergonomics*/ jint{0});
}

}  // namespace
}  // namespace siphon

#ifdef SIPHON_SANITIZE
// The VM handles faults itself, and frees nothing at exit.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:detect_leaks=0:"
         "detect_stack_use_after_return=0:allocator_may_return_null=1";
}
#endif

int main(int argc, char** argv) { return siphon::Launch(argc, argv); }
