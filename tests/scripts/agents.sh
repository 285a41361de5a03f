#!/usr/bin/env bash
# Loading native agents, at the start and into a running VM.
# also on: 21 25
# shellcheck source=subject.bash
source "$(dirname "$0")/subject.bash"

agent=$programs/libloud_agent.so
expect 0 '^agent: load 0,a=b$' "$java" "-agentpath:$agent=0,a=b" -Xlog:cache -version
also '^agent: death'
also '^agent: unload'
never 'No image is used|loaded Ljava/lang/ModuleLayer'
expect 0 '^agent: loaded Ljava/lang/ModuleLayer' "$java" "-agentpath:$agent=early" -version
LD_LIBRARY_PATH=$programs expect 0 '^agent: load \(no options\)$' "$java" -agentlib:loud_agent -version
LD_LIBRARY_PATH=$programs expect 0 '^agent: load 0$' "$java" -Xrunloud_agent:0 -version
JAVA_TOOL_OPTIONS=-agentpath:$agent expect 0 '^agent: load' "$java" -version
echo 'class Full { public static void main(String[] a) { var all = new long[1 << 28]; } }' > Full.java
"$stock_jdk/bin/javac" "${tool_flags[@]}" Full.java
expect 1 '^agent: out of Java heap space' "$java" "-agentpath:$agent" -Xmx64m -cp . Full

expect 1 '^agent library failed to init: ' "$java" "-agentpath:$agent=1" -version
also '^Error occurred during initialization of VM'
expect 1 '^Could not find agent library absent on the library path' "$java" -agentlib:absent -version
expect 1 '^Could not find agent library /absent.so in absolute path' "$java" -agentpath:/absent.so -version
expect 1 '^Could not find Agent_OnLoad' "$java" "-agentpath:$programs/libcrowd.so" -version

load() { expect "$1" "$2" "$stock_jdk/bin/java" -XX:TieredStopAtLevel=1 AgentLoader "$pid" "${@:3}"; }
start_subject
load 0 '^loaded$' "$agent" 0
load 1 'AgentInitializationException' "$agent" 3
load 1 'AgentLoadException.*not loaded' /absent.so 0
jcmd '^return code: 0$' JVMTI.agent_load "$agent" 00
jcmd '' JVMTI.data_dump
stop_subject
expect 0 '^agent: attach 00$' cat subject.out
also '^agent: dump'
also '^agent: unload'

start_subject -XX:-EnableDynamicAgentLoading
load 1 'Dynamic agent loading is not enabled' "$agent" 0
stop_subject
