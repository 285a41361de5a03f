// Preloaded, it does to the process what a host or a library might have done before the VM starts.
// TAKEN lists ranges of addresses to occupy, in MiB: "4-1040,2048-2050". LOCKED calls mlockall.
#include <jni.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

namespace {

[[gnu::constructor]] void Crowd() {
  if (getenv("LOCKED") != nullptr && mlockall(MCL_CURRENT | MCL_FUTURE) != 0) exit(77);
  for (char* next = getenv("TAKEN"); next != nullptr && *next != '\0'; next += *next == ',') {
    const size_t start = strtoul(next, &next, 10) << 20;
    const size_t end = strtoul(next + 1, &next, 10) << 20;
    if (mmap(reinterpret_cast<void*>(start), end - start, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED) {
      perror("TAKEN");
      exit(2);
    }
  }
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Java_Crowded_lockMemory(JNIEnv*, jclass) {
  return mlockall(MCL_CURRENT | MCL_FUTURE);
}
