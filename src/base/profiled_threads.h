// How native profilers learn of the VM's threads. They look for the pthread key that holds a Java
// thread's `eetop`, and watch pthread_setspecific to start and stop their timers.
#pragma once

namespace siphon {

// On the thread itself: its Thread as it is attached, and null as it leaves.
void ShowThreadToProfilers(const void* thread);
// For one of the VM's threads that has no Thread and blocks signals. Unblocks those of profilers.
void ShowHelperToProfilers();

}  // namespace siphon
