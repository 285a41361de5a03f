// The socket through which jcmd, jstack, jmap and jinfo talk to the VM.
//
// A tool asks for it by making a file named .attach_pid<pid> and sending SIGQUIT. The socket
// belongs to the user that the VM runs as; the file and each peer, to that user or to root.
#pragma once

#include "thread/thread.h"

namespace siphon {

bool IsAttachRequested();
// If it runs already, it makes its socket anew: a tool asks only when the socket is missing.
ThrowOr<void> StartAttachListener(Thread& self);
void RemoveAttachSocket();
// A killed process that had our id may have left one, to which tools would try to connect.
void RemoveStaleAttachSocket();

}  // namespace siphon
