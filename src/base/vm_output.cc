#include "base/vm_output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/flags.h"
#include "base/sync.h"
#include "base/text.h"

namespace siphon {
namespace {

constinit Mutex<LockRank::kVmOutput> log_lock;
constinit FILE* log_file GUARDED_BY(log_lock) = nullptr;

void CallHook(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vm_output_hook(stream, format, arguments);
  va_end(arguments);
}

// A closed stream or a full disk loses the text, but does not stop the program.
void Write(FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) == text.size()) std::fflush(stream);
}

void Display(FILE* usual, std::string_view text) {
  FILE* stream = flags.display_vm_output_to_stderr   ? stderr
                 : flags.display_vm_output_to_stdout ? stdout
                                                     : usual;
  if (vm_output_hook == nullptr) return Write(stream, text);
  CallHook(stream, "%.*s", static_cast<int>(text.size()), text.data());
}

void Log(std::string_view opening, std::string_view text, std::string_view closing) {
  if (LoadWithoutLock(&log_file) == nullptr) return;
  std::string xml(opening);
  for (const char letter : text) {
    if (letter == '<') {
      xml += "&lt;";
    } else if (letter == '>') {
      xml += "&gt;";
    } else if (letter == '&') {
      xml += "&amp;";
    } else {
      xml += letter;
    }
  }
  xml += closing;
  const MutexLock lock(log_lock);
  if (log_file != nullptr) Write(log_file, xml);
}

std::string LogPath() {
  std::string pattern = flags.log_file != nullptr ? flags.log_file : "hotspot_%p.log";
  if (const size_t at = pattern.find("%p"); at != std::string::npos) pattern.insert(at, "pid");
  return ExpandPlaceholders(pattern);
}

}  // namespace

void PrintVmOutput(std::string_view text) {
  if (flags.display_vm_output) Display(stdout, text);
  Log("", text, "");
}

void PrintVmProblem(std::string_view text) {
  Display(stderr, text);
  Log("", text, "");
}

std::string OpenVmOutputLog() {
  if (!flags.log_vm_output && !flags.log_compilation) return {};
  const std::string path = LogPath();
  FILE* file = std::fopen(path.c_str(), "we");
  if (file == nullptr)
    return fmt::format("Cannot open log file {}: {}", path, std::strerror(errno));
  Write(file, fmt::format("<?xml version='1.0' encoding='UTF-8'?>\n"
                          "<hotspot_log process='{}'>\n<tty>\n",
                          getpid()));
  const MutexLock lock(log_lock);
  StoreRelease(log_file, file);
  return {};
}

void LogVmOutputElement(std::string_view name, std::string_view text) {
  Log(fmt::format("<{}>", name), text, fmt::format("</{}>\n", name));
}

void CloseVmOutputLog() {
  const MutexLock lock(log_lock);
  if (log_file == nullptr) return;
  Write(log_file, "</tty>\n</hotspot_log>\n");
  if (std::fclose(log_file) != 0) std::perror("Siphon: cannot write the VM's log file");
  StoreRelease<FILE*>(log_file, nullptr);
}

}  // namespace siphon
