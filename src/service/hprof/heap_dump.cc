#include "service/hprof/heap_dump.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/objects/collection.h"
#include "service/hprof/heap_records.h"
#include "service/process.h"
#include "thread/threads.h"

namespace siphon {
namespace {

using Sink = FunctionRef<bool(std::string_view)>;

// Returns what went wrong, if so.
std::string WriteDump(Thread& self, Sink sink) {
  int error = 0;
  const auto noting_error = [&](std::string_view bytes) {
    const bool is_written = sink(bytes);
    if (!is_written) error = errno;
    return is_written;
  };
  HprofWriter writer(noting_error, VmStartMillis() + UptimeNanos() / kNanosPerMilli);
  {
    const SafepointScope safepoint(self, "HeapDumper");
    WriteHeapRecords(writer);
  }
  return writer.Finish() ? "" : strerror(error);
}

// zlib is loaded only here, which keeps it out of start-up.
std::string WriteCompressedDump(Thread& self, int file, int level) {
  void* zlib = dlopen("libz.so.1", RTLD_NOW);
  if (zlib == nullptr) return dlerror();
  const auto open = reinterpret_cast<void* (*)(int, const char*)>(dlsym(zlib, "gzdopen"));
  const auto write =
      reinterpret_cast<int (*)(void*, const void*, unsigned)>(dlsym(zlib, "gzwrite"));
  const auto close = reinterpret_cast<int (*)(void*)>(dlsym(zlib, "gzclose"));
  void* stream = open(fcntl(file, F_DUPFD_CLOEXEC, 0), fmt::format("wb{}", level).c_str());
  if (stream == nullptr) return strerror(errno);
  std::string error = WriteDump(self, [&](std::string_view bytes) {
    return write(stream, bytes.data(), bytes.size()) == std::ssize(bytes);
  });
  if (close(stream) != 0 && error.empty()) error = strerror(errno);
  return error;
}

int CreatePrivateFile(const DumpRequest& request) {
  constexpr mode_t kPrivate = S_IRUSR | S_IWUSR;
  const int mode = request.overwrite ? O_TRUNC | O_NOFOLLOW : O_EXCL;
  const int file = open(request.path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, kPrivate);
  // A file that is overwritten would keep its old mode.
  struct stat status;
  if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
      (status.st_mode & (S_IRWXG | S_IRWXO)) != 0 && request.overwrite &&
      fchmod(file, kPrivate) != 0) {
    close(file);
    errno = EPERM;
    return -1;
  }
  return file;
}

}  // namespace

DumpResult DumpHeap(Thread& self, const DumpRequest& request) {
  constexpr int kBestCompression = 9;
  if (request.gzip_level < 0 || request.gzip_level > kBestCompression) {
    return {.error = fmt::format("Compression level out of range (1-9): {}", request.gzip_level)};
  }
  const int file = CreatePrivateFile(request);
  if (file < 0) return {.error = strerror(errno)};
  if (request.live_only) CollectFully(self, "Heap Dump Initiated GC");
  DumpResult result{
      .error = request.gzip_level > 0
                   ? WriteCompressedDump(self, file, request.gzip_level)
                   : WriteDump(self, [&](auto bytes) { return WriteFully(file, bytes); }),
      .was_created = true};
  struct stat status;
  if (fstat(file, &status) == 0) result.bytes = status.st_size;
  if (close(file) != 0 && result.error.empty()) result.error = strerror(errno);
  return result;
}

void DumpHeapAndReport(Thread& self, const DumpRequest& request, Report& report) {
  report.Line("Dumping heap to {} ...", request.path);
  const int64_t start = MonotonicNanos();
  const DumpResult result = DumpHeap(self, request);
  if (!result.was_created) {
    report.Line("Unable to create {}: {}", request.path, result.error);
  } else if (!result.error.empty()) {
    report.Line("Dump file is incomplete: {}", result.error);
  } else {
    report.Line("Heap dump file created [{} bytes in {:.3f} secs]", result.bytes,
                static_cast<double>(MonotonicNanos() - start) / kNanosPerSecond);
  }
}

}  // namespace siphon
