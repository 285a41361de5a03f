// The counter file that jps, jstat and jcmd read: /tmp/hsperfdata_<user>/<pid>.
//
// The VM keeps no counters for its sake. They are copied into the file from where they live, a few
// times a second and after each attach operation. A program that ends at once never makes the file.
#pragma once

#include <span>
#include <string>

#include "base/address_map.h"

namespace siphon {

inline constexpr size_t kCounterFileSize = 32 * kKiB;

// Makes the file if that has not been tried, and brings it up to date. Without a file the counters
// are in private memory. Empty for -XX:-UsePerfData. Any OS thread may call it.
std::span<const char> PublishCounters();
// The same, but only if they have been published.
void RefreshCounters();
void RemoveCounterFile();

// Another VM's file, or -1. An empty `user` stands for any.
int OpenCounterFileOf(int pid, const std::string& user);

}  // namespace siphon
