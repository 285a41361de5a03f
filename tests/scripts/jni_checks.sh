#!/usr/bin/env bash
# -Xcheck:jni names the common mistakes of native code, and has nothing to say of sound code.
# also on: 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

checked=("$java" --enable-native-access=ALL-UNNAMED -Xcheck:jni "-Djava.library.path=$programs" Misuse)
# fatal MESSAGE MISTAKE...
fatal() {
  expect 134 "^FATAL ERROR in native method: $1" "${checked[@]}" "${@:2}"
  also '^	at Misuse.make\(Native Method\)'
}
warns() {
  expect 0 "$1" "${checked[@]}" "$2"
  also '^sound: true'
}

expect 0 '^sound: true' "${checked[@]}" none
never 'WARNING|Warning'
expect 0 '^' "$home/bin/jar" -J-Xcheck:jni -J-Xshare:off -cf made.jar -C "$programs" Misuse.class
never .

fatal 'Bad global or local ref passed to JNI \(GetObjectClass\)' keep use-kept
fatal 'Bad global or local ref passed to JNI \(DeleteGlobalRef\)' deleted-global
fatal 'Bad global or local ref passed to JNI \(CallStaticVoidMethod\)' deleted-argument
fatal 'Bad global or local ref returned' deleted-result
fatal 'Invalid global JNI handle passed to DeleteGlobalRef' local-as-global
fatal 'Null object passed to JNI' null-object
fatal 'JNI received a class argument that is not a class \(GetFieldID: Misuse\)' object-as-class
fatal 'JNI string operation received a non-string' object-as-string
fatal 'Non-array passed' object-as-array
fatal 'Array element type mismatch in JNI \(GetLongArrayElements: int\[\]\)' array-type
fatal 'Field type \(instance\) mismatch .*long Misuse.size' field-type
fatal 'Wrong field ID' field-holder
fatal 'Static field ID' static-field
fatal 'Wrong object class or methodID' null-method
fatal 'Wrong object class or methodID .*static Misuse.take' static-method
fatal 'JNI Throw or ThrowNew received' throw-object
fatal 'Native code wrote outside its copy' overrun
fatal 'Release of memory that was released already' second-release
fatal 'Release of memory .* never gave' foreign-release
expect 134 'Using JNIEnv in non-Java thread' "${checked[@]}" other-thread

warns '^WARNING in native method: JNI call made with exception pending' pending
warns 'without checking exceptions when required to from CallStaticVoidMethod$' unchecked
warns '^Warning: Calling other JNI functions in the scope of' critical
warns 'FindClass received class descriptor "LMisuse;"' descriptor
warns 'not modified UTF-8' latin-1
warns 'MXCSR changed by native JNI code' rounding
