// Handshakes: a function runs for one thread while that thread stands still, and the rest go on.
//
// A running thread runs the function itself, at its next poll. For a safe one the requester runs
// it, and the thread cannot resume meanwhile. Whichever it is, it is running, so the function may
// touch the heap and no safepoint begins before it returns. The function may not collect, poll or
// block, and no two overlap, even of different handshakes.
//
// It may read its thread's frames, handles and lock stack, and add handles to the requester's
// scope. Other threads still change the heap, and move a thread out of a wait set.
#pragma once

#include "thread/thread.h"

namespace siphon {

using HandshakeFunction = FunctionRef<void(Thread& target)>;

// `self` is running, and waits until the function has run, so objects may move. `find` is called in
// a ThreadListScope, and gives the thread, which may be `self`, or null. False if it gave null, or
// if the thread was detached before its turn.
bool Handshake(Thread& self, const char* reason, FunctionRef<Thread*()> find,
               HandshakeFunction function);

// For each thread that is attached now and stays so until its turn, `self` included. They are asked
// all at once, and have their turns in the order in which they get ready.
void HandshakeWithEachThread(Thread& self, const char* reason, HandshakeFunction function);

}  // namespace siphon
