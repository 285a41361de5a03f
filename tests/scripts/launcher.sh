#!/usr/bin/env bash
# The ways to start a program, and that each of them runs Siphon alone.
# also on: 21 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

expect 0 "^openjdk version \"$feature" "$java" -version
also Siphon
expect 0 '^java.vm.name=OpenJDK 64-Bit Server VM.*Siphon' "$home/bin/siphon" Show java.vm.name
jdk_version=$(sed -nE 's/^JAVA_VERSION="([0-9.]+).*/\1/p' "$home/release")
expect 0 "^java.vm.version=${jdk_version}[.+].*siphon" "$java" Show java.vm.version
expect 0 "^java.home=$home\$" "$java" Show java.home
expect 0 '^child=java.vm.name=.*Siphon' "$java" Show child
expect 0 "$home/lib/server/libjvm.so" "$java" Show maps
never "$(realpath "$stock_jdk")/(bin|lib/server)/"
expect 0 Siphon env "LD_LIBRARY_PATH=$stock_jdk/lib/server" "$java" Show java.vm.name
ln -s "$java" renamed
expect 0 Siphon ./renamed Show java.vm.name

mkdir '库 a'
"$stock_jdk/bin/jar" --create --file '库 a/show.jar' --main-class Show -C "$programs" Show.class
expect 0 '^note=1$' "$java" -Dnote=1 -jar '库 a/show.jar' note
expect 0 '^java.class.path=库 a/show.jar$' "$java" -cp '库 a/*' Show java.class.path
printf '# comment\n"-Dnote=a b"\nShow\n' > arguments
expect 0 '^note=a b$' "$java" @arguments note
expect 0 '^Hello from .*Siphon' "$java" "$repository/examples/Hello.java"
expect 0 "^openjdk full version \"$feature" "$java" -fullversion

[ "$feature" -ge 21 ] || exit 0
preview=()
[ "$feature" -ne 21 ] || preview=(--enable-preview --source 21)
echo 'String word = "instance"; void main() { System.out.println(word + " main"); }' > Compact.java
expect 0 '^instance main$' "$java" "${preview[@]}" Compact.java
[ "$feature" -ge 25 ] || exit 0
echo 'class Second { static String word = "second"; }' > Second.java
echo 'void main() { IO.println(Second.word + " file"); }' > First.java
expect 0 '^second file$' "$java" First.java
