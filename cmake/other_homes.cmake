# A home like jdk/ for each of SIPHON_OTHER_JDKS, in <version>/jdk, with copies of the same programs.
# Sets `own_version`, `other_versions`, and jdk_<version> to the home of each stock JDK.

function(read_feature_version jdk result)
  file(STRINGS ${jdk}/release line REGEX "^JAVA_VERSION=")
  string(REGEX MATCH "[0-9]+" version "${line}")
  set(${result} ${version} PARENT_SCOPE)
endfunction()

read_feature_version(${SIPHON_JDK} own_version)
set(jdk_${own_version} ${SIPHON_JDK})
set(other_versions)
add_custom_target(homes ALL)
add_dependencies(homes jvm launcher)

foreach(jdk ${SIPHON_OTHER_JDKS})
  read_feature_version(${jdk} version)
  if(DEFINED jdk_${version})
    continue()
  endif()
  set(jdk_${version} ${jdk})
  list(APPEND other_versions ${version})
  set(other ${PROJECT_BINARY_DIR}/${version}/jdk)

  foreach(file bin/siphon-use-jdk bin/siphon-cache lib/jvm.cfg lib/launchers)
    configure_file(${home}/${file} ${other}/${file} COPYONLY)
  endforeach()
  execute_process(COMMAND ${other}/bin/siphon-use-jdk --keep-images ${jdk} OUTPUT_QUIET
    COMMAND_ERROR_IS_FATAL ANY)

  add_custom_command(OUTPUT ${other}/lib/server/libjvm.so DEPENDS jvm VERBATIM
    COMMAND cp --remove-destination $<TARGET_FILE:jvm> ${other}/lib/server/)
  find_tools_of(${jdk} other_tools)
  set(copies)
  foreach(tool siphon ${other_tools} java)
    list(APPEND copies COMMAND cp --remove-destination $<TARGET_FILE:launcher> ${other}/bin/${tool})
  endforeach()
  add_custom_command(OUTPUT ${other}/bin/java DEPENDS launcher VERBATIM ${copies})
  add_custom_target(home_${version} DEPENDS ${other}/lib/server/libjvm.so ${other}/bin/java)
  add_dependencies(homes home_${version})
endforeach()
