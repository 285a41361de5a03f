# How everything is compiled and linked.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-O2 -g1 -Wall -Wno-invalid-offsetof -fno-exceptions -fno-rtti
  -fno-strict-aliasing -fno-omit-frame-pointer -fvisibility=hidden -fvisibility-inlines-hidden
  -ftls-model=initial-exec -fno-plt -ffunction-sections -fdata-sections
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
include_directories(src)
include_directories(SYSTEM ${SIPHON_JDK}/include ${SIPHON_JDK}/include/linux)
add_link_options(LINKER:--gc-sections,--as-needed,-z,now,-z,noexecstack,--hash-style=gnu)

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

if(SIPHON_DEBUG)
  add_compile_definitions(SIPHON_DEBUG)
  add_compile_options(-Og $<$<NOT:$<BOOL:${SIPHON_BRIEF}>>:-g>)
endif()

if(SIPHON_SANITIZE)
  add_compile_definitions(SIPHON_SANITIZE SIPHON_DEBUG)
  # Unsafe and the class-file readers load from unaligned addresses on purpose.
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize=alignment,vptr
    -fno-sanitize-recover=undefined)
  add_link_options(-fsanitize=address,undefined)
endif()
