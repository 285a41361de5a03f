// bin/java and the tools. The JDK's libjli reads the command line, loads lib/server/libjvm.so from
// the home that holds this program, and calls `main`. This program needs only the C library.
#include <dlfcn.h>
#include <fcntl.h>
#include <jni.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "launcher/tools.h"
#include "releases/tool_options.h"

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
                 "Error: Siphon needs OpenJDK 17, 21 or 25 for its class library, and cannot load "
                 "%s%s%s.\n"
                 "Install one (Debian: openjdk-17-jre-headless), or point to one with\n"
                 "  %s/bin/siphon-use-jdk <home of an OpenJDK>\n",
                 link, exists ? ": " : "", exists ? dlerror() : "", home);
    std::exit(1);
  }

  template <typename Result, typename... Args>
  Result Call(const char* name, Args... arguments) const {
    void* function = dlsym(library_, name);
    if (function == nullptr) {
      std::fprintf(stderr, "Error: Siphon needs OpenJDK 17, 21 or 25: %s\n", dlerror());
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

// As the JDK's `release` file has it, or empty. The VM says what is wrong with a JDK.
struct FullVersion {
  explicit FullVersion(const char* home) {
    char path[PATH_MAX + sizeof "/release"];
    std::snprintf(path, sizeof path, "%s/release", home);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    char contents[4096] = {};
    const bool is_read = read(file, contents, sizeof contents - 1) > 0;
    close(file);
    // Only the second is in an image that jlink made.
    for (const char* key : {"JAVA_RUNTIME_VERSION=\"", "JAVA_VERSION=\""}) {
      const char* line = is_read ? std::strstr(contents, key) : nullptr;
      if (line != nullptr && std::sscanf(line + std::strlen(key), "%127[^\"]", text) == 1) return;
    }
  }

  char text[128] = "";
};

// What goes before a tool's own arguments.
struct ToolArguments {
  void Add(const char* argument) { elements[count++] = argument; }

  const char* elements[16];
  int count = 0;
};

ToolArguments ArgumentsOf(const Tool& tool, const char* home, JdkVersion version) {
  ToolArguments arguments;
  for (const char* option : tool.vm_options) {
    if (option != nullptr) arguments.Add(option);
  }
  for (const auto& [name, versions, option] : kToolOptions) {
    if (std::strcmp(name, tool.name) == 0 && versions.Contains(version)) arguments.Add(option);
  }
  if (tool.kind == ToolKind::kLinking) {
    static char class_path[PATH_MAX + sizeof "/lib/linker"];
    std::snprintf(class_path, sizeof class_path, "%s/lib/linker", home);
    arguments.Add("-J--add-modules=ALL-DEFAULT,jdk.jlink");
    arguments.Add("-J--add-exports=jdk.jlink/jdk.tools.jlink.internal=ALL-UNNAMED");
    arguments.Add("-J--add-exports=jdk.jlink/jdk.tools.jlink.plugin=ALL-UNNAMED");
    arguments.Add("-cp");
    arguments.Add(class_path);
    arguments.Add("siphon.Linker");
    arguments.Add(tool.name);
  } else {
    arguments.Add("-m");
    arguments.Add(tool.main);
  }
  return arguments;
}

int Launch(int argc, char** argv) {
  char home[PATH_MAX] = {};
  if (readlink("/proc/self/exe", home, sizeof home - 1) < 0) {
    std::perror("Error: Siphon cannot find its home from /proc/self/exe");
    return 1;
  }
  const Tool* tool = FindTool(CutLastName(home));
  CutLastName(home);

  if (tool != nullptr && tool->kind == ToolKind::kRefused) {
    std::fprintf(stderr, "Error: %s does not work with Siphon: %s.\n", tool->name, tool->main);
    return 1;
  }
  const FullVersion version(home);
  ToolArguments own;
  if (tool != nullptr) own = ArgumentsOf(*tool, home, JdkVersion::Parse(version.text));

  const Jli jli(home);
  const ArgumentList* arguments = ExpandArguments(jli, tool != nullptr, argc, argv);
  return jli.Call<int>("JLI_Launch", static_cast<int>(arguments->size), arguments->elements,
                       own.count, own.elements,
                       /*class path entries*/ 0, static_cast<const char**>(nullptr), version.text,
                       /*short version*/ version.text,
                       /*program*/ tool != nullptr ? tool->name : "java", /*launcher*/ "openjdk",
                       jboolean{tool != nullptr},
                       jboolean{tool == nullptr || tool->kind == ToolKind::kWithWildcards},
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
