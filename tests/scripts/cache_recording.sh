#!/usr/bin/env bash
# A recording that starts from the application's image is as one that the library starts by itself.
# also on: 21 25
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"
mkdir first second
record=('-Xlog:jfr+startup=error' -XX:StartFlightRecording)
elsewhere=(-Djava.io.tmpdir=second -Duser.timezone=Asia/Tokyo)
mapped='Mapped .*/app-Recorded'

expect 0 'jdk/jfr/internal/TypeLibrary is initialised' "$java" -XX:+FillAppCache -Xlog:cache=debug \
  -Djava.io.tmpdir=first "${record[@]}" Recorded errors describe
never 'Not allowed|Starting again'

expect 0 '^in second at Asia/Tokyo$' "$java" -XX:-UseAppCache "${elsewhere[@]}" "${record[@]}" \
  Recorded describe
also '^jdk.ThreadPark#threshold=20 ms$'
unprepared=$output
expect 0 '' "$java" "${elsewhere[@]}" "${record[@]}" Recorded describe
diff <(echo "$unprepared") <(echo "$output") || fail 'the recording differs when it starts from the image'

# With no event of the program's own, the metadata is the image's to the end.
expect 0 "$mapped" "$java" -Xlog:cache,jfr "${elsewhere[@]}" -XX:StartFlightRecording=filename=bare.jfr Recorded
also 'Flight Recorder initialized'
also 'Started recording 1\.'
expect 0 '"startTime": ".*\+09:00"' "$stock_jdk/bin/jfr" -J-XX:TieredStopAtLevel=1 \
  print --json --events jdk.JVMInformation bare.jfr

expect 0 '^checked$' "$java" -Djava.io.tmpdir=first "${record[@]}" Recorded errors
expect 1 'Could not find|absent\.jfc' "$java" -XX:StartFlightRecording=settings=absent.jfc Recorded

# The stock settings are files that an administrator may edit.
cp -a "$home" edited
rm -r edited/lib/jfr
cp -rL "$home/lib/jfr" edited/lib/jfr
sed -i 's/>20 ms</>21 ms</' edited/lib/jfr/default.jfc
expect 0 "$mapped" edited/bin/java -Xlog:cache -Djava.io.tmpdir=first "${record[@]}" Recorded describe
also '^jdk.ThreadPark#threshold=21 ms$'

expect 0 '^checked$' "$java" -Xlog:cache Recorded
never "$mapped"

# The API works from that image too, and classes get their events when those are first enabled.
expect 0 "$mapped" "$java" -Xlog:cache -Djava.io.tmpdir=first \
  -XX:StartFlightRecording=delay=1h,settings=none Recorded fields settings library
also '^checked$'
await_writers
