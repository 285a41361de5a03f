# Assembles jdk/ in the build folder: our launchers and libjvm.so among links into the JDK.

set(home ${PROJECT_BINARY_DIR}/jdk)

file(GLOB launcher_sources CONFIGURE_DEPENDS src/launcher/*.cc)
add_executable(launcher ${launcher_sources})
set_target_properties(launcher PROPERTIES OUTPUT_NAME java RUNTIME_OUTPUT_DIRECTORY ${home}/bin)

# The launcher picks the tool by the name of its own file, so each tool is a copy and not a link.
file(STRINGS src/launcher/tools.h tools REGEX "^    {\"")
list(TRANSFORM tools REPLACE "^    {\"([a-z]+)\".*" "\\1")
foreach(tool siphon ${tools})
  add_custom_command(TARGET launcher POST_BUILD COMMAND cp -f java ${tool}
    WORKING_DIRECTORY ${home}/bin)
endforeach()

configure_file(packaging/siphon-use-jdk ${home}/bin/siphon-use-jdk COPYONLY)
file(CONFIGURE OUTPUT ${home}/lib/jvm.cfg CONTENT "-server KNOWN\n-client IGNORE\n")
execute_process(COMMAND ${home}/bin/siphon-use-jdk ${SIPHON_JDK} OUTPUT_QUIET
  COMMAND_ERROR_IS_FATAL ANY)
