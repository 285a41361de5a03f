// What happens to a class when its loader dies, and the counts of classes that come and go.
#pragma once

#include "metaspace/class.h"
#include "thread/thread.h"

namespace siphon {

// Asks the collector to tell when it has unloaded. Once in each process.
void WatchForUnloading();
// At a safepoint, once the later layers have let go of the dead loaders: frees some of what those
// have, and more while `goes_on`. True if nothing is left.
bool UnloadSomeClasses(FunctionRef<bool()> goes_on);

// The metadata of such an owner holds its symbols, and unloading releases them. All other metadata
// interns its symbols for good, as do the classes of an image, whose owner has no loader.
inline bool MayBeUnloaded(const LoaderData* owner) {
  return owner->loader != nullptr && !owner->is_builtin;
}
// Null stays null.
const Symbol* SymbolFor(const LoaderData* owner, const Symbol* alive);
// For a class that was built and then refused, which unloading will not find.
void ReleaseSymbolsOf(const Class& klass);

// The file stays until the class is verified or unloaded.
void KeepBytesForVerification(Class& klass, std::span<const uint8_t> bytes);
void DropUnverifiedBytes(Class& klass);

// Symbols and unverified files can far outweigh the arenas, by which EnsureMetaspace() goes.
// This collects if they have grown much since it last did.
void UnloadIfTextsPileUp(Thread& self);

void CountLoadedClass(size_t bytes, int64_t nanos);
// An estimate of the metadata that belongs to the class alone.
size_t MetadataSize(const Class& klass);

}  // namespace siphon
