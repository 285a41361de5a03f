// The JDK's tools. The build reads their names from this table, and siphon-use-jdk gives a home the
// launchers of those that the linked JDK has.
#pragma once

namespace siphon {

enum class ToolKind {
  kPlain,
  kWithWildcards,  // A `*` in its class path is expanded.
  kLinking,        // It makes run-time images, so its main class is Linker.java.
  kRefused,
};

struct Tool {
  const char* name;
  const char* main;  // As for --module; of a refused tool, the reason.
  ToolKind kind = ToolKind::kPlain;
  const char* vm_options[4] = {};  // With the prefix -J.
};

inline constexpr char kAllModules[] = "-J--add-modules=ALL-DEFAULT";

// clang-format off
inline constexpr Tool kTools[] = {
    {"jar", "jdk.jartool/sun.tools.jar.Main"},
    {"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"},
    {"javac", "jdk.compiler/com.sun.tools.javac.Main", ToolKind::kWithWildcards, {kAllModules}},
    {"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", ToolKind::kWithWildcards, {kAllModules}},
    {"javap", "jdk.jdeps/com.sun.tools.javap.Main", ToolKind::kWithWildcards},
    {"jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd"},
    {"jconsole", "jdk.jconsole/sun.tools.jconsole.JConsole", ToolKind::kPlain,
     {kAllModules, "-J--add-opens=java.base/java.io=jdk.jconsole", "-J-Djconsole.showOutputViewer",
      "-J-Djdk.attach.allowAttachSelf=true"}},
    {"jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY"},
    {"jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main", ToolKind::kWithWildcards},
    {"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main", ToolKind::kWithWildcards},
    {"jfr", "jdk.jfr/jdk.jfr.internal.tool.Main", ToolKind::kWithWildcards},
    {"jhsdb", "it reads HotSpot's memory. For a Siphon process use jcmd, jstack, jmap or siphon-inspect",
     ToolKind::kRefused},
    {"jimage", "jdk.jlink/jdk.tools.jimage.Main"},
    {"jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo"},
    {"jlink", nullptr, ToolKind::kLinking},
    {"jmap", "jdk.jcmd/sun.tools.jmap.JMap"},
    {"jmod", "jdk.jlink/jdk.tools.jmod.Main", ToolKind::kWithWildcards},
    {"jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main", ToolKind::kWithWildcards},
    {"jpackage", nullptr, ToolKind::kLinking},
    {"jps", "jdk.jcmd/sun.tools.jps.Jps", ToolKind::kPlain, {"-J-XX:+UsePerfData"}},
    {"jrunscript", "java.scripting/com.sun.tools.script.shell.Main", ToolKind::kPlain, {kAllModules}},
    {"jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", ToolKind::kWithWildcards},
    {"jstack", "jdk.jcmd/sun.tools.jstack.JStack"},
    {"jstat", "jdk.jcmd/sun.tools.jstat.Jstat"},
    {"jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd"},
    {"jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"},
    {"keytool", "java.base/sun.security.tools.keytool.Main"},
    {"rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl"},
    {"serialver", "jdk.compiler/sun.tools.serialver.SerialVer", ToolKind::kWithWildcards},
};
// clang-format on

}  // namespace siphon
