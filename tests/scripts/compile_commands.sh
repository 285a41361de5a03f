#!/usr/bin/env bash
# -XX:CompileCommand in each form, also against the code of an image and of the cache.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

run=("$java" -Xbatch -XX:+PrintCompilation)
command=-XX:CompileCommand
blackhole=(-XX:+UnlockExperimentalVMOptions "$command=blackhole,Commanded.consume")
inlining="$command=PrintInlining,Commanded.work"

expect 0 'allocates=false$' "${run[@]}" "$inlining" Commanded
sum=$(grep -oE '^sum=\S+' <<< "$output")
also '^CompileCommand: PrintInlining Commanded.work bool PrintInlining = true$'
also 'Commanded.small.*: inline$'
also 'Commanded.large.*: too large$'
never '^inlining into Commanded.small'

expect 0 "^$sum allocates=true\$" "${run[@]}" "${blackhole[@]}" Commanded
also '^optimized Commanded.work'
expect 0 'allocates=false$' "${run[@]}" "${blackhole[1]}" Commanded
also 'need -XX:\+UnlockExperimentalVMOptions'
# A method that does something keeps its calls.
expect 0 "^$sum " "${run[@]}" "${blackhole[0]}" "$command=blackhole,Commanded.*" Commanded
also 'Only an empty static method can be a blackhole, which Commanded'

expect 0 'Commanded.large.*: inline$' "${run[@]}" "$inlining" "$command=inline Commanded::large" \
  "$command=dontinline,*.sm*,(I)I" "$command=quiet" "$command=exclude,*Holder.value" Commanded
also 'Commanded.small.*: disallowed by CompileCommand$'
also 'Holder.value.*: disallowed by CompileCommand$'
never '^(baseline|optimized) +Commanded.Holder.value|^CompileCommand: exclude'
also "^$sum "

for only in "$command=compileonly,Commanded::work" -XX:CompileOnly=Commanded.work,Other \
  -XX:CompileOnly=.work; do
  expect 0 '^optimized Commanded.work' "${run[@]}" "$only" Commanded
  never '^(baseline|optimized) +(java|Commanded.(small|main))'
done

printf 'quiet\r\n# A comment\r\n\r\n  exclude Commanded.* # all\r\nexclude,Commanded.small,false' > file
expect 0 '^baseline +Commanded.small' "${run[@]}" -XX:CompileCommandFile=file Commanded
never 'CompileCommand|Commanded.work'
expect 0 'Cannot read the compile commands in absent' "$java" -XX:CompileCommandFile=absent Show
expect 0 "^Error: Unrecognized option 'exclued'" "$java" "$command=exclued,a.b" Show
expect 0 '^  blackhole ' "$java" "$command=help" Show
expect 0 '^CompileCommand: dontinline a/B.c bool' "$java" "$command=option,a.B::c,bool,dontinline,true" Show

# The boot image has code for this method.
expect 0 '^baseline code of java.lang.String.hashCode' "$java" -Xbatch \
  "$command=print,java.lang.String::hashCode" Commanded
never '^baseline code of Commanded'
expect 0 '^baseline code of java.lang.String.hashCode' "$java" -XX:+PrintAssembly \
  "$command=compileonly,*String.hashCode" Commanded

export XDG_CACHE_HOME=$PWD/cache
for _ in image code; do expect 0 "^$sum " "$home/bin/siphon-cache" fill -Xbatch Commanded; done
expect 0 '^reused +Commanded.work' "${run[@]}" Commanded
expect 0 'allocates=true$' "${run[@]}" -XX:+FillAppCache "${blackhole[@]}" Commanded
never '^reused'
expect 0 "^$sum " "${run[@]}" -XX:+FillAppCache "$command=exclude,Commanded.work" Commanded
never '^(baseline|optimized|reused) +Commanded.work'
# Nor does what was compiled under a command reach a run without it.
expect 0 'allocates=false$' "${run[@]}" -XX:+FillAppCache Commanded
