# siphon-inspect, its page and its examples. The target `inspector` is outside `all`, since it alone
# needs npm and the network.

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib zlib)
endif()
find_program(NPM npm)
if(NOT httplib_FOUND OR NOT NPM)
  add_custom_target(inspector COMMAND false
    COMMENT "The inspector needs npm and cpp-httplib: run ./dev build")
  return()
endif()

set(page ${PROJECT_SOURCE_DIR}/src/inspector/page)
set(page_packages ${page}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${page_packages} DEPENDS ${page}/package-lock.json
  COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
  WORKING_DIRECTORY ${page} COMMENT "Fetching the page's packages")
add_custom_target(inspector_packages DEPENDS ${page_packages})
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${page}/src/*)
add_custom_command(OUTPUT page.html DEPENDS ${page_sources} ${page}/bundle.js ${page_packages}
  COMMAND node bundle.js ${PROJECT_BINARY_DIR}/page.html
  WORKING_DIRECTORY ${page} COMMENT "Bundling the inspector's page")
# A compiler cache cannot see what .incbin reads, so the page is assembled without one.
add_custom_command(OUTPUT page.o DEPENDS ${PROJECT_BINARY_DIR}/page.html src/inspector/page.s
  COMMAND as ${PROJECT_SOURCE_DIR}/src/inspector/page.s -o page.o)

set(examples ${home}/lib/inspector)
file(GLOB example_sources CONFIGURE_DEPENDS examples/inspector/*.java)
add_custom_command(OUTPUT ${examples}/Example.class DEPENDS ${example_sources}
  COMMAND ${javac_for_every_jdk} -g -d ${examples} ${example_sources}
  COMMAND cp ${example_sources} ${examples} COMMENT "Compiling the inspector's examples")
add_library(callback MODULE EXCLUDE_FROM_ALL examples/inspector/callback.cc)
set_target_properties(callback PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${examples})

file(GLOB sources CONFIGURE_DEPENDS src/inspector/*.cc)
add_executable(inspector EXCLUDE_FROM_ALL ${sources} page.o ${examples}/Example.class)
target_compile_options(inspector PRIVATE -O1 -g0)
target_compile_definitions(inspector PRIVATE CPPHTTPLIB_NO_EXCEPTIONS)
target_link_libraries(inspector PRIVATE base PkgConfig::httplib)
set_target_properties(inspector PROPERTIES OUTPUT_NAME siphon-inspect
  RUNTIME_OUTPUT_DIRECTORY ${home}/bin)
add_dependencies(inspector inspector_packages callback jvm launcher)
foreach(version ${other_versions})
  add_custom_command(TARGET inspector POST_BUILD
    COMMAND cp --remove-destination $<TARGET_FILE:inspector> ${version}/jdk/bin/
    COMMAND cp -r ${examples} ${version}/jdk/lib/)
endforeach()

install(DIRECTORY ${examples} DESTINATION lib/siphon/lib OPTIONAL)
install(CODE "
  set(prefix \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")
  if(EXISTS \"\${prefix}/lib/siphon/bin/siphon-inspect\")
    file(CREATE_LINK ../lib/siphon/bin/siphon-inspect \"\${prefix}/bin/siphon-inspect\" SYMBOLIC)
  endif()")
