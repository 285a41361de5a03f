// The JDK's tools that get a launcher. The build reads their names from this table.
#pragma once

namespace siphon {

struct Tool {
  const char* name;
  const char* main;  // As for --module.
  bool expands_wildcards = false;
  const char* vm_option = nullptr;  // With the prefix -J.
};

// clang-format off
inline constexpr Tool kTools[] = {
    {"jar", "jdk.jartool/sun.tools.jar.Main"},
    {"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"},
    {"javac", "jdk.compiler/com.sun.tools.javac.Main", true, "-J--add-modules=ALL-DEFAULT"},
    {"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", true, "-J--add-modules=ALL-DEFAULT"},
    {"javap", "jdk.jdeps/com.sun.tools.javap.Main", true},
    {"jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd"},
    {"jconsole", "jdk.jconsole/sun.tools.jconsole.JConsole", false, "-J--add-opens=java.base/java.io=jdk.jconsole"},
    {"jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main", true},
    {"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main", true},
    {"jimage", "jdk.jlink/jdk.tools.jimage.Main"},
    {"jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo"},
    {"jlink", "jdk.jlink/jdk.tools.jlink.internal.Main", true, "-J--add-modules=ALL-DEFAULT"},
    {"jmap", "jdk.jcmd/sun.tools.jmap.JMap"},
    {"jmod", "jdk.jlink/jdk.tools.jmod.Main", true},
    {"jps", "jdk.jcmd/sun.tools.jps.Jps"},
    {"jrunscript", "java.scripting/com.sun.tools.script.shell.Main", false, "-J--add-modules=ALL-DEFAULT"},
    {"jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", true},
    {"jstack", "jdk.jcmd/sun.tools.jstack.JStack"},
    {"jstat", "jdk.jcmd/sun.tools.jstat.Jstat"},
    {"keytool", "java.base/sun.security.tools.keytool.Main"},
    {"rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl"},
    {"serialver", "jdk.compiler/sun.tools.serialver.SerialVer", true},
};
// clang-format on

}  // namespace siphon
