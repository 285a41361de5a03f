#!/usr/bin/env bash
# The inspector's API on places, attributes, agents' changes and requests that are given up.
# shellcheck source=inspector.bash
source "$(dirname "$0")/inspector.bash"

launch() {
  rm -f input
  mkfifo input
  exec 9<> input
  attach "$@" < input
}

launch --stop InspectedShop.main -- InspectedShop
await answers stepping stopped
get session '"stopped":\{"class":"InspectedShop","line":[0-9]+,"method":"main","thread":"main"'
place() {
  ask break -X POST -G --data-urlencode "at=$1" > /dev/null
  get stepping "\"states\":\\[\"set\",\"$2"
  ask break -X POST -G --data-urlencode "at=$1" -d on=0 > /dev/null
}
for form in InspectedShop{:10,.java:10,.calc:10,::calc,#calc,'.calc(char, double)'} \
  src/InspectedShop.java:10 ' at app//InspectedShop.calc(InspectedShop.java:10) ' \
  java/lang/String.length Map.Entry.comparingByKey; do
  place "$form" set
done
place InspectedShop.clac 'no such method'
place InspectedShop.main:10 'no loaded code'
place InspectedShop:999 'no loaded code'
place Shop.calc 'no such class'

shop=$(class_id inspectedSHOP)
get "class?class=$shop" '"name":"SourceFile","lines":\["InspectedShop.java"\]'
also '"name":"BootstrapMethods","lines":\["0: java/lang/invoke/LambdaMetafactory.metafactory'
also '"name":"Signature","lines":\["Ljava/util/concurrent/BlockingQueue<Ljava/lang/Object;>;"\]'
get "method?class=$shop&index=4" '"name":"Exceptions","lines":\["java/lang/InterruptedException"\]'
also '"name":"LineNumberTable","lines":\["line 20: 0"'
get "class?class=$(class_id java.lang.Runnable)" '"lines":\["Ljava/lang/FunctionalInterface;\(\)"\]'
get 'profile?kind=heat' 'cpu, wall'
kill "$(output=$(ask session) number '"pid":')" "$inspector"

# What the VM drops comes from the class's file, unless that has changed.
pack() {
  cat - "$repository/tests/scripts/programs/InspectedMarks.java" > InspectedMarks.java
  "$stock_jdk/bin/javac" -J-XX:TieredStopAtLevel=1 InspectedMarks.java
  "$stock_jdk/bin/jar" -J-XX:TieredStopAtLevel=1 cf 'the marks.jar' InspectedMarks*.class
}
pack < /dev/null
launch --stop InspectedMarks.main -- -XX:-UseAppCache -cp 'the marks.jar' InspectedMarks
await answers stepping stopped
marks=$(class_id InspectedMarks)
get "class?class=$marks" '"RuntimeInvisibleAnnotations","lines":\["LInspectedMarks.Note;\(text=."on the class'
also '"name":"Deprecated","lines":\[\]'
also '"RuntimeInvisibleTypeAnnotations","lines":\["LInspectedMarks.Sure;\(\): field"\]'
get "method?class=$marks&index=1" '"hasAllAttributes":true'
also '"StackMapTable","lines":\["4: append \[long, int\]","20: same, stack \[long\]","21: locals \[int, long, int\], stack \[long, long\]","29: chop 1"\]'
also '\(\): local variable'
also '\(\): cast'
also '"RuntimeInvisibleParameterAnnotations","lines":\["LInspectedMarks.Note;\(text=."a limit'
get "class?class=$(class_id java.lang.Thread)" '"hasAllAttributes":true'
get "class?class=$(class_id InspectedMarks%24Row)" 'cells:Ljava/util/List;, Signature Ljava/util/List<'
also "marks=\['B'\], isShown=false"
pack <<< '// Only the line numbers change.'
get "method?class=$marks&index=1" '"hasAllAttributes":false'
: > 'the marks.jar'
get "method?class=$marks&index=1" '"hasAllAttributes":false'
also LineNumberTable
never StackMapTable
kill "$(output=$(ask session) number '"pid":')" "$inspector"

printf '%s\n' 'Premain-Class: Weaver' 'Can-Retransform-Classes: true' > manifest
"$stock_jdk/bin/jar" -J-XX:TieredStopAtLevel=1 cfm agent.jar manifest -C "$programs" Weaver.class
for change in 'swap transformed show' 'watch redefined show retransform'; do
  read -r option how steps <<< "$change"
  # shellcheck disable=SC2086  # The steps are words.
  WORD=OpenSesame4 launch -- -javaagent:agent.jar="$option" Weaver $steps
  await answers session '"ended":true'
  get 'classes?changed=1' "\"class\":\"Woven\"[^}]*\"changed\":\"$how\""
  never '"class":"Weaver"'
  kill "$inspector"
done

launch -- -Xmx600m InspectedLeaks
printf 'swell\n%.0s' {1..8} >&9
has_swollen() { [ "$(grep -c 'did swell' url)" = 8 ]; }
await has_swollen
post collect '^\{\}$'
# A brief request counts all objects in several pauses, and gives up a search that needs a long one.
get 'histogram?brief=1' '"class":"InspectedLeaks.Listed","count":8800100,'
get 'histogram?reachable=1&brief=1' '^\{"error":"This would stop the program'
get 'retained?brief=1' '^\{"error":"This would stop the program'
# A search that is cancelled ends early, and the answer of one whose asker has gone reaches nobody.
ask retained > cancelled &
until answers session progress || [ -s cancelled ]; do :; done
post cancel '^\{\}$'
wait $!
expect 0 Cancelled cat cancelled
ask retained --max-time 0.02 > /dev/null
get 'class?class=8' unloaded
get areas residentTotal
get session '"pid"'
never progress
kill "$(number '"pid":')" "$inspector"
