# Assembles jdk/ in the build folder: our launchers and libjvm.so among links into the JDK.

set(home ${PROJECT_BINARY_DIR}/jdk)

file(GLOB launcher_sources CONFIGURE_DEPENDS src/launcher/*.cc)
add_executable(launcher ${launcher_sources})
set_target_properties(launcher PROPERTIES OUTPUT_NAME java RUNTIME_OUTPUT_DIRECTORY ${home}/bin)

# The launcher picks the tool by the name of its own file, so each tool is a copy and not a link.
file(STRINGS src/launcher/tools.h tools REGEX "^    {\"")
list(TRANSFORM tools REPLACE "^    {\"([a-z]+)\".*" "\\1")
list(JOIN tools "\n" lines)
file(CONFIGURE OUTPUT ${home}/lib/launchers CONTENT "${lines}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/launcher/tools.h)

function(find_tools_of jdk result)
  set(found)
  foreach(tool ${tools})
    if(EXISTS ${jdk}/bin/${tool})
      list(APPEND found ${tool})
    endif()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

find_tools_of(${SIPHON_JDK} own_tools)
foreach(tool siphon ${own_tools})
  add_custom_command(TARGET launcher POST_BUILD COMMAND cp -f java ${tool}
    WORKING_DIRECTORY ${home}/bin)
endforeach()

configure_file(packaging/siphon-use-jdk ${home}/bin/siphon-use-jdk COPYONLY)
file(CONFIGURE OUTPUT ${home}/lib/jvm.cfg CONTENT "-server KNOWN\n-client IGNORE\n")
execute_process(COMMAND ${home}/bin/siphon-use-jdk --keep-images ${SIPHON_JDK} OUTPUT_QUIET
  COMMAND_ERROR_IS_FATAL ANY)

configure_file(packaging/siphon-cache ${home}/bin/siphon-cache COPYONLY)

# Installed, the home is <prefix>/lib/siphon. It is not under lib/jvm, where scripts that look for
# any Java would pick it up unasked.
install(DIRECTORY ${home}/bin DESTINATION lib/siphon USE_SOURCE_PERMISSIONS)
install(FILES ${home}/lib/jvm.cfg ${home}/lib/launchers DESTINATION lib/siphon/lib)
install(TARGETS jvm DESTINATION lib/siphon/lib/server)
install(CODE "
  set(prefix \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")
  execute_process(COMMAND \"\${prefix}/lib/siphon/bin/siphon-use-jdk\" --keep-images
    \"${SIPHON_JDK}\" COMMAND_ERROR_IS_FATAL ANY)
  file(MAKE_DIRECTORY \"\${prefix}/bin\")
  file(CREATE_LINK ../lib/siphon/bin/siphon \"\${prefix}/bin/siphon\" SYMBOLIC)")
