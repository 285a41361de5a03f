#!/usr/bin/env bash
# siphon-inspect without a browser: --trace, and what it says to bad input.
# also on: 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"
inspect=$home/bin/siphon-inspect

cat > Sum.java <<'JAVA'
public class Sum {
    static long twice(int n) { return 2L * n; }
    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 300; i++) sum += twice(i);
        System.out.println(sum);
        System.exit(3);
    }
}
JAVA
"$stock_jdk/bin/javac" -J-XX:TieredStopAtLevel=1 -g Sum.java

expect 3 '^Sum.twice\(I\)J in thread "main"' "$inspect" --trace Sum.twice -- -cp . Sum
also ' 5  lmul +\[2L, \^, 299L, \^\] +\[n=299\]'
also '^89700$'

# Each instruction appears once, however hot the method gets and whatever the tier.
for flag in -Xmixed -Xcomp -XX:StressGCInterval=500; do
  "$inspect" --json --trace Sum.twice -- "$flag" -cp . Sum > steps 2> /dev/null
  expect 0 '^1500$' grep -c '^{.*"pc":.*"instruction":.*"locals":.*"stack":.*}$' steps
  expect 0 '^1500 ' wc -l steps
done
expect 0 '"stack":\[\{"slot":0,"type":"long","value":598\}' tail -1 steps
expect 3 getstatic "$inspect" --trace Sum.main -- -cp . Sum
[ "$(grep -c getstatic <<< "$output")" = 1 ] || fail "resolving a constant repeats the step"

expect 3 'no bytecode of Sum.absent was run' "$inspect" --trace Sum.absent -- -cp . Sum
expect 2 'Class.method' "$inspect" --trace Sum -- -cp . Sum
expect 1 'did not start' "$inspect" --trace Sum.twice -- -Xnonsense Sum
expect 2 'goes with --trace' "$inspect" --json
expect 2 'not an option' "$inspect" --nonsense
expect 1 'no such example' "$inspect" --example nonsense

# A process that is not Siphon gets no signal. Job control keeps the shell from ignoring SIGQUIT.
set -m
sleep 60 &
other=$!
set +m
expect 1 "Process $other is not a Siphon VM" "$inspect" $other
kill $other || fail "the process was signalled"
wait $other
expect 1 "There is no process $other" "$inspect" $other
