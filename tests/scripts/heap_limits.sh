#!/usr/bin/env bash
# The largest heaps, a container whose limits change, and what the tools show of cycles.
# shellcheck source=subject.bash
source "$(dirname "$0")/subject.bash"

# All but one survivor space, of 24 MB.
for initial in 8m 31g; do
  expect 0 '^heap: 317(19|20)$' "$java" -Xms$initial -Xmx31g Crowded
  also '^small: true'
  never 'warning'
done
expect 0 '^arrays: 0' "$java" -Xms31g -XX:+PrintFlagsFinal HeapLimits reach
also ' MaxHeapSize += 33285996544 '
also ' ReservedCodeCacheSize += 21[0-9]{7} '
also '^CodeCache: 20[0-9]$'
also '^Compressed Class Space: 39[0-9]$'
expect 0 'warning: MaxHeapSize .* more than the 31744m' "$java" -Xmx32g -version
expect 0 'warning: MaxNewSize .* does not fit beside' "$java" -Xmx31g -Xmn8g -version
expect 0 'Mapped .*boot.image' "$java" -Xlog:cache -XX:MaxRAM=1t -XX:MaxRAMPercentage=90 -version
never 'warning'

mkdir -p groups/app
echo '0::/app' > cgroup
echo $((2 << 30)) > groups/app/memory.max
expect 0 '^noticed' env LD_PRELOAD="$programs/libmock_group.so" "$java" -XX:MinHeapFreeRatio=70 \
  HeapLimits container
also '^heap: 49[0-9]$'
also '^before: 1[0-9][0-9]$'

expect 0 '^cause: Concurrent Mark Cycle$' "$java" -XX:+ExplicitGCInvokesConcurrent \
  -Djava.io.tmpdir="$scratch" -XX:+PerfDataSaveToFile -XX:PerfDataSaveFile=counters HeapLimits cycles
also '^counted: true$'
also '^recorded: true Concurrent Mark$'
tool 0 'FGC +FGCT +CGC +CGCT +GCT' jstat -gcutil "file://$scratch/counters"
also ' 0 +0\.000 +([3-9]|[1-9][0-9]) +[0-9.]+ +[0-9.]+ *$'
