#!/usr/bin/env bash
# Outside the collector, C++ holds no bare pointer to an object.
# shellcheck source=tests/scripts/harness.bash
source "$(dirname "$0")/harness.bash"

check=$repository/tools/check_references.py
"$check" "$repository/src" || fail "the sources break the rules"

mkdir -p src/heap src/jdk
cat > src/jdk/planted.cc <<'END'
// Only code counts: Object*, "Array*".
void Read(const Mirror* mirror);
void Write(Thread& self, Handle<ObjectArray> array) {
  array->Set(0, Decode(self.java_thread));
  array->Set(1, TRY(NewString(self, "text")));
  auto* raw = DecodeRaw(self.java_thread);
}
END
cp src/jdk/planted.cc src/heap
expect 1 'jdk/planted.cc:2: use a Ref' "$check" src
also 'jdk/planted.cc:5: the value may collect'
also 'jdk/planted.cc:6: use a Ref'
never 'planted.cc:[134]:|heap/'
