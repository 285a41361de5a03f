// Which lock guards what, in the form that Clang's -Wthread-safety checks. The lint runs that
// check; to other compilers these are nothing.
//
// The analysis sees one function at a time and takes a lambda for a function of its own, so a
// lambda that touches guarded data begins with AssertHeld().
#pragma once

#ifdef __clang__
#define SIPHON_LOCK_ATTRIBUTE(attribute) __attribute__((attribute))
#else
#define SIPHON_LOCK_ATTRIBUTE(attribute)
#endif

// On data. The second is for what a pointer leads to.
#define GUARDED_BY(lock) SIPHON_LOCK_ATTRIBUTE(guarded_by(lock))

// On functions.
#define REQUIRES(...) SIPHON_LOCK_ATTRIBUTE(requires_capability(__VA_ARGS__))
#define ACQUIRE(...) SIPHON_LOCK_ATTRIBUTE(acquire_capability(__VA_ARGS__))
#define TRY_ACQUIRE(...) SIPHON_LOCK_ATTRIBUTE(try_acquire_capability(__VA_ARGS__))
#define RELEASE(...) SIPHON_LOCK_ATTRIBUTE(release_capability(__VA_ARGS__))
#define ASSERT_CAPABILITY(...) SIPHON_LOCK_ATTRIBUTE(assert_capability(__VA_ARGS__))
// With a comment that says why the function is right all the same.
#define NO_THREAD_SAFETY_ANALYSIS SIPHON_LOCK_ATTRIBUTE(no_thread_safety_analysis)

// On the classes of locks and of their scopes.
#define CAPABILITY(kind) SIPHON_LOCK_ATTRIBUTE(capability(kind))
#define SCOPED_CAPABILITY SIPHON_LOCK_ATTRIBUTE(scoped_lockable)
