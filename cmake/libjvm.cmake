# libjvm.so, from all the layers.

# Each shared library that libjvm.so needs costs start-up time, so the small ones are linked in.
find_library(XXHASH_LIBRARY libxxhash.a REQUIRED)
set(exports ${PROJECT_SOURCE_DIR}/cmake/libjvm.map)
file(CONFIGURE OUTPUT no_sources.cc CONTENT "")
add_library(jvm SHARED ${PROJECT_BINARY_DIR}/no_sources.cc)
target_link_libraries(jvm PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${layers}>" ${XXHASH_LIBRARY})
target_link_options(jvm PRIVATE LINKER:--version-script=${exports},-Bsymbolic,-z,defs,--build-id)
if(NOT SIPHON_SANITIZE)
  target_link_options(jvm PRIVATE -static-libstdc++ -static-libgcc)
endif()
set_target_properties(jvm PROPERTIES LINK_DEPENDS ${exports} SKIP_BUILD_RPATH ON
  LIBRARY_OUTPUT_DIRECTORY jdk/lib/server)
