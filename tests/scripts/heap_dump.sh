#!/usr/bin/env bash
# Dumps are private, fail cleanly, and open in VisualVM's reader if that is installed.
# also on: 25
# shellcheck source=subject.bash
source "$(dirname "$0")/subject.bash"

start_subject -Dshape=round
jcmd '^Heap dump file created \[[0-9]+ bytes' GC.heap_dump plain.hprof
expect 0 '^600$' stat -c %a plain.hprof
jcmd 'Unable to create plain.hprof: File exists' GC.heap_dump plain.hprof
chmod 644 plain.hprof
jcmd 'created' GC.heap_dump -overwrite plain.hprof
expect 0 '^600$' stat -c %a plain.hprof
jcmd 'Unable to create absent/x.hprof: No such file' GC.heap_dump absent/x.hprof
tool 0 'created' jmap -dump:live,gz=1,file=packed.hprof.gz $pid
expect 0 '^$' gunzip packed.hprof.gz
tool 0 'created' jcmd $pid GC.heap_dump -gz=1 "$PWD/command.hprof.gz"
expect 0 '^$' gzip -t command.hprof.gz
# A limit on the size of its files stands in for a full disk.
prlimit --pid $pid --fsize=1000000
jcmd 'Dump file is incomplete: File too large' GC.heap_dump cut.hprof
stop_subject

reader=/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar
if [ ! -e $reader ]; then
  echo 'The package visualvm is not installed, so the dumps were not read.'
  exit
fi
for dump in plain.hprof packed.hprof; do
  expect 0 '^links 777$' "$stock_jdk/bin/java" -cp $reader "$repository/tests/scripts/ReadDump.java" $dump
  also '^777 links from Subject$'
  also '^array 600000 ends with 42$'
  also '^held by Subject.main\(Subject.java:[0-9]+\)$'
  also '^without a path 0$'
  also '^shape round$'
done
