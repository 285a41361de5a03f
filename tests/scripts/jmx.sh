#!/usr/bin/env bash
# A client on HotSpot reads every bean over JMX, through the loopback interface.
# also on: 25
# shellcheck source=subject.bash
source "$(dirname "$0")/subject.bash"

start_subject -Djava.rmi.server.hostname=127.0.0.1
expect 0 '^read java.lang:.*name=Eden Space' "$stock_jdk/bin/java" JmxClient $pid
also '^read java.lang:.*name=MarkSweepCompact'
also '^read java.lang:type=Compilation'
also '^rival waits for main$'
also '^operation threadPrint$'
never '^operation gcHeapDump'
also ' Subject.Link$'
stop_subject
