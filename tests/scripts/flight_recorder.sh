#!/usr/bin/env bash
# Flight recordings, by the API, the options and jcmd, hold what happened, and the stock tool reads them.
# also on: 21 25
# shellcheck source=subject.bash
source "$(dirname "$0")/subject.bash"
vm=("$java" -Djava.io.tmpdir="$scratch")

expect 0 '^checked$' "${vm[@]}" -Xverify:all \
  Recorded fields settings chunks memory unloading library vm virtual stream samples
never 'jfr'

printf '%s\n' 'Premain-Class: Weaver' 'Can-Retransform-Classes: true' > manifest
tool 0 '' jar cfm agent.jar manifest -C "$programs" Weaver.class
WORD=OpenSesame4 expect 0 '^checked$' "${vm[@]}" -javaagent:agent.jar=watch \
  -XX:FlightRecorderOptions=memorysize=1m Recorded redefinition forgetting
expect 0 '^checked$' "${vm[@]}" -XX:StartFlightRecording Recorded errors

# Events cost nothing while nothing records.
expect 0 '^checked$' "${vm[@]}" -Xlog:class+load Recorded idle
never 'jdk\.jfr\.internal'

expect 0 'Started recording 1\.' "${vm[@]}" -XX:StartFlightRecording:filename=exit.jfr \
  -XX:FlightRecorderOptions=stackdepth=1,repository=chunks Recorded idle
tool 0 '^ +count = 99999$' jfr print --events test.Counted exit.jfr
never 'Recorded\.idle'
[ -d chunks ] || fail 'the repository was not used'
expect 1 'Could not find|absent\.jfc' "${vm[@]}" -XX:StartFlightRecording=settings=absent.jfc Recorded
expect 1 "Unknown argument 'depth'" "${vm[@]}" -XX:FlightRecorderOptions=depth=1 Recorded

# A limit on the size of files stands for a full disk.
expect 0 'Could not write .*File too large' bash -c 'ulimit -f 2000; exec "$@"' - "${vm[@]}" \
  -XX:StartFlightRecording=filename=full.jfr Recorded flood
also '^checked$'

start_subject -Djava.io.tmpdir="$scratch"
jcmd 'Started recording 1\.' JFR.start name=late
jcmd 'name=late .*\(running\)' JFR.check
jcmd 'Stopped recording "late"' JFR.stop name=late filename="$scratch/late.jfr"
tool 1 'No recordings to dump' jcmd "$pid" JFR.dump name=late
stop_subject
tool 0 '^ jdk.JVMInformation +1 ' jfr summary late.jfr
