#include "codegen/disassembly.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>

#include "base/vm_output.h"
#include "base/warning.h"
#include "codegen/code_cache.h"

namespace siphon {

void PrintDisassembly(const CompiledCode& code) {
  void* library = dlopen("libZydis.so.4.0", RTLD_LAZY);
  if (library == nullptr) {
    Warn(fmt::format("Printing code needs Zydis 4.0: {}", dlerror()));
    return;
  }
  const auto disassemble =
      reinterpret_cast<decltype(&ZydisDisassembleIntel)>(dlsym(library, "ZydisDisassembleIntel"));
  std::string text =
      fmt::format("{} code of {}\n", code.tier == Tier::kBaseline ? "baseline" : "optimized",
                  code.method->FullName());
  const uintptr_t end = code.start() + code.code_size;
  for (uintptr_t pc = code.start(); pc < end;) {
    ZydisDisassembledInstruction instruction;
    // A jump table is data, and may not decode.
    const bool decodes = ZYAN_SUCCESS(disassemble(
        ZYDIS_MACHINE_MODE_LONG_64, pc, reinterpret_cast<const void*>(pc), end - pc, &instruction));
    text += fmt::format("  {:#x}  {}\n", pc, decodes ? instruction.text : "(data)");
    pc += decodes ? instruction.info.length : 1;
  }
  PrintVmOutput(text);
}

}  // namespace siphon
