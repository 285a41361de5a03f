# lib/linker in each home: what makes jlink and jpackage put Siphon into their images.

file(GLOB sources CONFIGURE_DEPENDS src/launcher/*.java)
set(linker_class lib/linker/siphon/Linker.class)
add_custom_command(OUTPUT ${home}/${linker_class} DEPENDS ${sources}
  COMMAND ${javac_for_every_jdk} --add-modules=jdk.jlink
    --add-exports=jdk.jlink/jdk.tools.jlink.internal=ALL-UNNAMED
    --add-exports=jdk.jlink/jdk.tools.jlink.plugin=ALL-UNNAMED -d ${home}/lib/linker ${sources})
set(classes ${home}/${linker_class})
foreach(version ${other_versions})
  set(other ${PROJECT_BINARY_DIR}/${version}/jdk)
  add_custom_command(OUTPUT ${other}/${linker_class} DEPENDS ${home}/${linker_class}
    COMMAND cp -r ${home}/lib/linker ${other}/lib)
  list(APPEND classes ${other}/${linker_class})
endforeach()
add_custom_target(linker DEPENDS ${classes})
add_dependencies(homes linker)
install(DIRECTORY ${home}/lib/linker DESTINATION lib/siphon/lib)
