#include "vm/native_symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <span>

namespace siphon {
namespace {

std::string Demangled(const char* name) {
  char* readable = name[0] == '_' ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
  std::string text = readable != nullptr ? readable : name;
  std::free(readable);
  return text;
}

std::string FindInImage(const char* image, uintptr_t offset) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(image);
  const auto* sections = reinterpret_cast<const Elf64_Shdr*>(image + header->e_shoff);
  for (const Elf64_Shdr& section : std::span(sections, header->e_shnum)) {
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    const auto* symbols = reinterpret_cast<const Elf64_Sym*>(image + section.sh_offset);
    const char* names = image + sections[section.sh_link].sh_offset;
    for (const Elf64_Sym& symbol : std::span(symbols, section.sh_size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && offset - symbol.st_value < symbol.st_size) {
        return fmt::format(" {}+{:#x}", Demangled(names + symbol.st_name),
                           offset - symbol.st_value);
      }
    }
  }
  return {};
}

std::string FindInFile(const char* path, uintptr_t offset) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const off_t size = lseek(file, 0, SEEK_END);
  void* image = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) return {};
  std::string found;
  if (std::memcmp(image, ELFMAG, SELFMAG) == 0)
    found = FindInImage(static_cast<char*>(image), offset);
  munmap(image, size);
  return found;
}

}  // namespace

std::string DescribeNativeCode(uintptr_t pc) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(pc), &library) == 0) return {};
  const uintptr_t offset = pc - reinterpret_cast<uintptr_t>(library.dli_fbase);
  const std::string_view path = library.dli_fname;
  return fmt::format("[{}+{:#x}] {}", path.substr(path.rfind('/') + 1), offset,
                     FindInFile(library.dli_fname, offset));
}

}  // namespace siphon
