#include "runtime/loading/jimage.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/check.h"

namespace siphon {
namespace {

constexpr uint32_t kMagic = 0xcafe'dada;
constexpr uint32_t kVersion = 0x0001'0000;
constexpr uint32_t kHashMultiplier = 0x0100'0193;

uint32_t Hash(std::string_view text, uint32_t seed) {
  for (const char byte : text) seed = (seed * kHashMultiplier) ^ static_cast<uint8_t>(byte);
  return seed & 0x7fff'ffff;
}

// The JDK's own reader knows the formats of jlink --compress. Only such an image loads it.
void Decompress(const std::string& image_path, const std::string& module, const std::string& name,
                std::string& bytes) {
  const std::string library_path = image_path.substr(0, image_path.rfind('/')) + "/libjimage.so";
  void* library = dlopen(library_path.c_str(), RTLD_NOW);
  if (library == nullptr) Fatal("cannot decompress {}: {}", image_path, dlerror());
  const auto function = [&](const char* symbol) {
    void* address = dlsym(library, symbol);
    if (address == nullptr) Fatal("cannot decompress {}: {}", image_path, dlerror());
    return address;
  };
  using OpenImage = void* (*)(const char*, int32_t*);
  using FindResource = int64_t (*)(void*, const char*, const char*, const char*, int64_t*);
  using GetResource = int64_t (*)(void*, int64_t, char*, int64_t);
  const auto open_image = reinterpret_cast<OpenImage>(function("JIMAGE_Open"));
  const auto find = reinterpret_cast<FindResource>(function("JIMAGE_FindResource"));
  const auto get = reinterpret_cast<GetResource>(function("JIMAGE_GetResource"));

  int32_t error = 0;
  static void* const kImage = open_image(image_path.c_str(), &error);  // A process has one JDK.
  int64_t size = 0;
  const int64_t found =
      kImage != nullptr ? find(kImage, module.c_str(), "", name.c_str(), &size) : 0;
  if (found == 0 || size != std::ssize(bytes) || get(kImage, found, bytes.data(), size) != size) {
    Fatal("cannot decompress {} of {}", name, image_path);
  }
}

}  // namespace

// It is followed by the tables of a perfect hash, the locations, their strings and the contents.
struct Jimage::Header {
  uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;

  size_t index_size() const {
    return sizeof(Header) + size_t{8} * table_length + locations_size + strings_size;
  }
};

struct Jimage::Location {
  enum Key { kEnd, kModule, kParent, kBase, kExtension, kOffset, kCompressedSize, kSize, kCount };
  uint64_t values[kCount] = {};
};

std::string Jimage::Open(const std::string& path) {
  path_ = path;
  file_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file_ < 0) return fmt::format("cannot open {}: {}", path, strerror(errno));
  Header header{};
  if (pread(file_, &header, sizeof header, 0) != sizeof header || header.magic != kMagic ||
      header.version != kVersion || header.table_length == 0 ||
      lseek(file_, 0, SEEK_END) < static_cast<off_t>(header.index_size())) {
    return fmt::format("{} is not a module image that Siphon can read", path);
  }
  void* index = mmap(nullptr, header.index_size(), PROT_READ, MAP_SHARED, file_, 0);
  if (index == MAP_FAILED) return fmt::format("cannot map {}: {}", path, strerror(errno));
  header_ = static_cast<const Header*>(index);
  redirects_ = reinterpret_cast<const int32_t*>(header_ + 1);
  location_offsets_ = reinterpret_cast<const uint32_t*>(redirects_ + header.table_length);
  locations_ = reinterpret_cast<const uint8_t*>(location_offsets_ + header.table_length);
  strings_ = reinterpret_cast<const char*>(locations_ + header.locations_size);
  return {};
}

std::optional<Jimage::Location> Jimage::Find(std::string_view path) const {
  const int32_t redirect = redirects_[Hash(path, kHashMultiplier) % header_->table_length];
  if (redirect == 0) return {};
  const uint32_t slot = redirect < 0 ? -1 - redirect : Hash(path, redirect) % header_->table_length;

  // Each value is big-endian, after a byte that holds its key and its length less one.
  Location location;
  for (const uint8_t* next = locations_ + location_offsets_[slot]; *next >> 3 != Location::kEnd;) {
    const int key = *next >> 3;
    CHECK(key < Location::kCount);
    for (int length = (*next++ & 7) + 1; length > 0; --length) {
      location.values[key] = location.values[key] << 8 | *next++;
    }
  }

  // A perfect hash sends an absent name to some other resource.
  const auto skip = [&](char separator, Location::Key key) {
    const std::string_view part = strings_ + location.values[key];
    if (part.empty()) return true;
    if (!path.starts_with(separator) || !path.substr(1).starts_with(part)) return false;
    path.remove_prefix(1 + part.size());
    return true;
  };
  if (skip('/', Location::kModule) && skip('/', Location::kParent) && skip('/', Location::kBase) &&
      skip('.', Location::kExtension) && path.empty()) {
    return location;
  }
  return {};
}

std::optional<std::string> Jimage::ReadClass(std::string_view module,
                                             std::string_view class_name) const {
  return Read(module, fmt::format("{}.class", class_name));
}

std::optional<std::string> Jimage::Read(std::string_view module, std::string_view name) const {
  const std::string path = fmt::format("/{}/{}", module, name);
  const std::optional<Location> location = Find(path);
  if (!location) return {};
  std::string bytes(location->values[Location::kSize], '\0');
  if (location->values[Location::kCompressedSize] != 0) {
    Decompress(path_, std::string(module), std::string(name), bytes);
    return bytes;
  }
  const off_t offset = header_->index_size() + location->values[Location::kOffset];
  if (pread(file_, bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
    Fatal("cannot read {}: the module image is truncated or unreadable", path);
  }
  return bytes;
}

}  // namespace siphon
