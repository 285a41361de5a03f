#pragma once

namespace siphon {

// What an OutOfMemoryError is about.
enum class Exhausted { kHeap, kMetaspace, kStringTable, kArrayLength, kThreads, kLocalReferences };

}  // namespace siphon
