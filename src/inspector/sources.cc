#include "inspector/sources.h"

#include <fmt/core.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>

#include "inspector/processes.h"

namespace siphon::inspector {
namespace {

constexpr size_t kLargestPart = 16 << 20;

std::string ReadPart(std::ifstream& file, size_t offset, size_t size) {
  std::string bytes(std::min(size, kLargestPart), '\0');
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

// Little-endian. What lies past the end counts as zero.
size_t NumberAt(std::string_view bytes, size_t at, size_t size) {
  size_t number = 0;
  for (size_t i = std::min(at + size, bytes.size()); i > at; --i) {
    number = number << 8 | static_cast<uint8_t>(bytes[i - 1]);
  }
  return number;
}

std::string Inflate(std::string packed, size_t size) {
  std::string text(std::min(size, kLargestPart), '\0');
  z_stream stream = {};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(text.data());
  stream.avail_out = text.size();
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return "";
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return is_whole ? text : "";
}

// The offsets are those of the ZIP format's end record, directory entry and local header.
std::string ReadFromArchive(const std::string& archive, const std::string& path) {
  constexpr size_t kLongestEnd = 22 + UINT16_MAX, kEntrySize = 46, kHeaderSize = 30;
  std::ifstream file(archive, std::ios::binary | std::ios::ate);
  if (!file) return "";
  const size_t size = file.tellg();
  const std::string tail = ReadPart(file, size - std::min(size, kLongestEnd), kLongestEnd);
  const size_t end = tail.rfind("PK\5\6");
  if (end == std::string::npos) return "";
  const std::string directory =
      ReadPart(file, NumberAt(tail, end + 16, 4), NumberAt(tail, end + 12, 4));
  for (size_t at = 0; at + kEntrySize <= directory.size();) {
    const std::string_view entry = std::string_view(directory).substr(at);
    const std::string_view name = entry.substr(kEntrySize, NumberAt(entry, 28, 2));
    at += kEntrySize + name.size() + NumberAt(entry, 30, 2) + NumberAt(entry, 32, 2);
    const std::string_view folder = name.substr(0, name.find('/') + 1);
    const bool is_in_module = folder.find('.') != std::string::npos;
    if (name.substr(is_in_module ? folder.size() : 0) != path) continue;
    const size_t start = NumberAt(entry, 42, 4);
    const std::string header = ReadPart(file, start, kHeaderSize);
    const std::string data =
        ReadPart(file, start + kHeaderSize + NumberAt(header, 26, 2) + NumberAt(header, 28, 2),
                 NumberAt(entry, 20, 4));
    return NumberAt(entry, 10, 2) == Z_DEFLATED ? Inflate(data, NumberAt(entry, 24, 4)) : data;
  }
  return "";
}

}  // namespace

std::vector<std::string> UsualSourcePlaces(int pid, const std::string& class_path,
                                           const std::string& command) {
  std::vector<std::string> places;
  const std::filesystem::path directory = fmt::format("/proc/{}/cwd", pid);
  const auto add = [&](const std::string& path) {
    std::error_code error;
    const std::string real = std::filesystem::canonical(directory / path, error);
    if (!error) places.push_back(real);
  };
  for (const char* usual : {".", "src", "src/main/java"}) add(usual);
  // The class path, and the folder of a program which is run from its source.
  const std::string words = class_path + ':' + command + ' ';
  for (size_t at = 0, end; (end = words.find_first_of(": ", at)) != words.npos; at = end + 1) {
    const std::string word = words.substr(at, end - at);
    if (word.ends_with(".java")) add(word.substr(0, word.rfind('/') + 1));
    if (at >= class_path.size()) continue;
    add(word);
    if (word.ends_with(".jar")) add(word.substr(0, word.rfind('.')) + "-sources.jar");
  }
  add(JavaHome() + "/lib/src.zip");
  return places;
}

std::string FindSource(const std::vector<std::string>& places, const std::string& path) {
  if (!path.ends_with(".java") || path.find("..") != path.npos || path.find('\0') != path.npos) {
    return "";
  }
  for (const std::string& place : places) {
    std::error_code error;
    std::string text = std::filesystem::is_regular_file(place, error)
                           ? ReadFromArchive(place, path)
                           : ReadFile(fmt::format("{}/{}", place, path));
    if (!text.empty()) return text;
  }
  return "";
}

}  // namespace siphon::inspector
